"""Bash completion, by pressing Tab in a real interactive Bash."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

# Control-T prints the line being edited between two marks, and clears it.
SETUP = r"""
bind 'set bell-style none'
bind -x '"\C-t": printf "\1%s\2" "$READLINE_LINE"; READLINE_LINE='
bind '"\C-g": insert-completions'
source "$SCRIPT"
printf '\1\2'
"""


class Shell:
    def __init__(self, terminal):
        self.terminal = terminal
        self.read_line()

    def read_line(self):
        text = b""
        while b"\2" not in text:
            assert select.select([self.terminal], [], [], 600)[0], "Bash hangs"
            text += os.read(self.terminal, 65536)
        return re.search(b"\1(.*)\2", text, re.S)[1].decode()

    def tab(self, line, keys="\t"):
        """The line after Tab."""
        os.write(self.terminal, f"{line}{keys}\x14".encode())
        return self.read_line()

    def offers(self, line):
        """Every candidate for the line's last word."""
        return set(self.tab(line, "\x07")[line.rindex(" "):].split())


@pytest.fixture(scope="module")
def shell(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    (folder / "old runs").mkdir()
    for name in ("notes.txt", "data.csv", "figure.svg", "other.yml", "old runs/t=1:a.h5"):
        (folder / name).touch()
    (folder / "tank.yaml").write_text(
        talus.tank[2] + '  "g.1 $(touch x)": {type: level, position: [0.2, 0]}\n')
    talus("run", "tank.yaml", cwd=folder)
    (folder / ".setup").write_text(SETUP)
    env = {
        **os.environ,
        "PATH": f"{talus.program.parent}:{os.environ['PATH']}",
        "SCRIPT": str(talus.source / "src" / "cli" / "talus.bash"),
        "HOME": str(folder), "INPUTRC": os.devnull, "HISTFILE": os.devnull,
        "TERM": "dumb", "LC_ALL": "C.UTF-8",
    }
    leader, follower = pty.openpty()
    with subprocess.Popen(["bash", "--rcfile", ".setup", "-i"], cwd=folder, env=env, stdin=follower,
                          stdout=follower, stderr=follower, start_new_session=True) as bash:
        try:
            yield Shell(leader)
        finally:
            bash.kill()
            os.close(leader)
            os.close(follower)
    assert not Path(folder / "x").exists()


def test_the_commands_and_options_offered_are_those_of_help(talus, shell):
    commands = shell.offers("talus ") - {"help"}
    assert commands == set(re.findall(r"^  ([a-z]+)  ", talus("--help").stdout, re.M))
    for command in commands:
        listed = re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", talus(command, "--help").stdout, re.M)
        assert shell.offers(f"talus {command} -") == set(listed)


def test_examples_are_offered(talus, shell):
    names = {line.split()[0] for line in talus("example").stdout.splitlines()}
    assert shell.offers("talus example ") == names


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("talus pl", "talus plot "),
        ("talus --v", "talus --version "),
        ("talus help du", "talus help dump "),
        ("talus plot --ag", "talus plot --against "),
        ("talus plot --size 19", "talus plot --size 1920x1080 "),
        ("talus plot --size=19", "talus plot --size=1920x1080 "),
        ("talus plot --title t", "talus plot --title t"),
        ("talus plot --against d", "talus plot --against data.csv "),
        ("talus plot --against=d", "talus plot --against=data.csv "),
        ("talus plot --against n", "talus plot --against n"),
        ("talus plot -fo f", "talus plot -fo figure.svg "),
        ("talus plot -o d", "talus plot -o d"),
        ("talus run t", "talus run tank.yaml "),
        ("talus run --set a=b ot", "talus run --set a=b other.yml "),
        ("talus info t", "talus info tank.h5 "),
        ("talus info ~/t", "talus info ~/tank.h5 "),
        ("talus info o", "talus info old\\ runs/"),
        ("talus info old\\ runs/", "talus info old\\ runs/t\\=1\\:a.h5 "),
        ("talus info old\\ runs/t=1:", "talus info old\\ runs/t=1:a.h5 "),
        ("talus info 'old runs/", "talus info 'old runs/t=1:a.h5' "),
        ("talus info tank.h5 > n", "talus info tank.h5 > notes.txt "),
        ("talus dump tank.h5 probes.d", "talus dump tank.h5 probes.depth "),
        ("talus dump tank.h5 e", "talus dump tank.h5 events "),
        ("talus dump ~/tank.h5 totals.k", "talus dump ~/tank.h5 totals.kinetic_energy "),
        ("talus plot tank.h5 totals.momentum.y", "talus plot tank.h5 totals.momentum.y "),
        ("talus plot tank.h5 ta", "talus plot tank.h5 tank.h5 "),
        ("talus dump tank.h5 'probes.\"", "talus dump tank.h5 'probes.\"g.1 $(touch x)\"' "),
        ("talus diff tank.h5 tank.h5 --only totals.ma",
         "talus diff tank.h5 tank.h5 --only totals.mass "),
        ("talus export tank.h5 --only w", "talus export tank.h5 --only water "),
        ("talus export tank.h5 --only=t", "talus export tank.h5 --only=tank "),
        ("talus dump data.csv probes.", "talus dump data.csv probes."),
        ("talus query t", "talus query tank.h5 "),
        ("talus query tank.h5 --at 1 s", "talus query tank.h5 --at 1 sphere "),
        ("talus query tank.h5 ray -1,0 t", "talus query tank.h5 ray -1,0 t"),
        ("talus nonsense t", "talus nonsense t"),
    ],
)
def test_tab_completes(shell, typed, completed):
    assert shell.tab(typed) == completed


def test_a_sweep_is_offered_its_scenes_probes_and_its_tables(shell):
    assert shell.offers("talus sweep tank.yaml --collect probes.d") == {"probes.depth"}
    assert shell.offers("talus sweep tank.yaml --cases d") == {"data.csv"}
    assert shell.offers("talus sweep tank.yaml --keep ") == {"all", "failed", "none"}
