# Bash completion for talus. The program says what fits, from its own tables of commands and
# options; see src/cli/complete.c.

_talus() {
    local program=${1/#\~\//$HOME/} kind
    COMPREPLY=()
    {
        IFS= read -r kind && mapfile -t COMPREPLY
    } < <("$program" complete -- "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    case $kind in
    names) compopt -o filenames 2>/dev/null ;;
    shell) compopt -o bashdefault -o default 2>/dev/null ;;
    esac
    return 0
}

complete -F _talus talus
