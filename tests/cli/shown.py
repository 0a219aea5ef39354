"""Finds the commands and scenes that Markdown, manual pages, help texts and comments show."""

import re
from typing import Iterator, NamedTuple

ROFF_ESCAPES = {"\\-": "-", "\\e": "\\", "\\&": "", "\\(aq": "'", "\\(dq": '"', "\\(ha": "^"}
ROFF_DISPLAY = re.compile(
    r"^\.(?:Bd -literal.*|EX|nf)\n(?P<lines>(?:.*\n)*?)\.(?:Ed|EE|fi)$|^\.Dl (?P<line>.*)", re.M)
MARKDOWN_DISPLAY = re.compile(
    r"^```(?P<language>\w*)\n(?P<lines>(?:.*\n)*?)```$|(?<=\n\n)(?P<indented>(?:    .*\n)+)", re.M)
SCENE = re.compile(r"# \S+\.yaml\n|# yaml-language-server|\w+:\s|\s*- \{|--set ")
COMMAND = re.compile(r"^\$ |^(?:#SBATCH|sbatch|srun|mpirun|make) |^(?:.*[\s'(])?talus [a-z-]", re.M)
STATEMENT = re.compile(r"for (?:.*\n)+?done$|.*<<END\n(?:.*\n)*?END$|(?:.*\\\n)*.+", re.M)


class Block(NamedTuple):
    """A display. Its language is sh, yaml, or text for a formula, a table or a message."""

    language: str
    text: str


class Statement(NamedTuple):
    """A command, with the status that its comment gives and the output that is shown under it."""

    text: str
    status: int
    output: list[str]


def markdown_blocks(text: str) -> Iterator[Block]:
    for found in MARKDOWN_DISPLAY.finditer(text):
        if found["language"] == "python":
            yield Block("sh", f"python3 - <<END\n{found['lines']}END\n")
        elif found["indented"]:
            yield Block("sh", re.sub(r"(?m)^    ", "", found["indented"]))
        else:
            assert found["language"] in ("sh", "yaml", "text"), f"what language is {found[0]}?"
            yield Block(found["language"], found["lines"])


def plain(roff: str) -> str:
    return re.sub("|".join(map(re.escape, ROFF_ESCAPES)), lambda m: ROFF_ESCAPES[m[0]], roff)


def manual_blocks(text: str) -> Iterator[Block]:
    for found in ROFF_DISPLAY.finditer(text):
        shown = plain(found["lines"] or found["line"] + "\n")
        section = re.findall(r"(?m)^\.S[Hh] (.*)", text[:found.start()])[-1]
        if SCENE.match(shown):
            yield Block("yaml", shown)
        else:
            yield Block("sh" if section == "EXAMPLES" or COMMAND.search(shown) else "text", shown)


def help_blocks(text: str) -> Iterator[Block]:
    examples = text.split("Examples:\n")[1].split("\n\n")[0]
    yield Block("sh", re.sub(r"(?m)^  ", "", examples))


def comment_blocks(text: str) -> Iterator[Block]:
    """A scene's comments show a command indented, or with its file in a sentence."""
    for found in re.finditer(r"(?m)(?:^#   +talus .*\n(?:#   +-.*\n)*)+", text):
        yield Block("sh", re.sub(r"(?m)^# +", "", found[0]))
    for command in re.findall(r"(?m)^#(?!   ).*?\b(talus [a-z ]+[\w-]+\.(?:yaml|h5)[^`\n]*)", text):
        yield Block("sh", command)


def mentions(text: str) -> Iterator[str]:
    """The commands inside sentences, which may lack arguments or have placeholders."""
    yield from re.findall(r"`(?:[^`\n]* )?(talus [^`\n]+)`", text)
    roff = re.sub(r" (?:Ar|Cm|Pa) ", " ", plain(text)).replace(" Fl ", " -")
    yield from re.findall(
        r'(?m)^\.(?:Ql|Li|Ic|Cm|BR?) "?(talus [a-z-][^"\n]*?)(?:".*| [.,;:])?$', roff)


def statements(script: str) -> Iterator[Statement]:
    """In a block with prompts, the lines that have none are output."""
    prompted = script.startswith("$ ")
    for part in re.split(r"(?m)^\$ ", script) if prompted else [script]:
        texts = STATEMENT.findall(part)
        for text in texts[:1] if prompted else texts:
            status = re.search(r"# exits with (\d+)", text)
            if not text.startswith("#"):
                yield Statement(re.sub(r"(?m) +# .*", "", text), int(status[1]) if status else 0,
                                texts[1:] if prompted else [])


def programs(statement: str) -> set[str]:
    """What a statement starts: the first word of each command in its lists, pipes and loops."""
    text = re.sub(r"(?s)<<END.*|\\\n|'[^']*'", " ", statement)
    commands = re.split(r"&&|\|\|?|[;&\n]", text)
    words = (re.sub(r"^\s*(?:do\b|\w+=\S* )*", "", command).split() for command in commands)
    return {each[0].strip('"') for each in words if each} - {"for", "done", "export", "["}


def talus_parts(statement: str) -> list[str]:
    """The words after each talus, up to what the shell would take for itself."""
    return re.findall(r"""\btalus"? ([a-z-](?:"[^"]*"|'[^']*'|[^"'|&;<>)\n])*)""",
                      statement.replace("\\\n", " "))
