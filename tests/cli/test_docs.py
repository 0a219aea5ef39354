"""Every command and scene that the documents show, and their links.

Each document gets an empty folder, and its displays run there in order, under bash.

- A command must exit with 0, or with N if its comment says `# exits with N`. After a prompt, `$ `,
  it must print the lines under it, in which `...` stands for anything.
- A scene that starts with `# NAME.yaml` is saved under that name. Any other is a fragment, which
  runs over a backdrop from shown_files.yaml.
- A file that a command takes for granted comes from there too, or is an example, or a recording of
  either. The documents in SELF_CONTAINED get none.
- `shortened` makes the commands quick, in all but the tutorial.
- Of a command in a sentence, or one in NOT_RUN, talus only parses its part.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import shown
from conftest import SECONDS_A_COMMAND, SOURCE

EXAMPLES = SOURCE / "scenes/examples"
TUTORIAL = "man/talus-tutorial.7"
SELF_CONTAINED = {"README.md", "scenes/examples/README.md", TUTORIAL}
RUN = {"talus", "python3", "h5dump", "mkdir", "cut", "jq", "$EDITOR"}
OPTIONAL = {"| jq ": "jq", ".mp4": "ffmpeg"}  # without the tool, the command is only parsed
NOT_RUN = {
    r"sudo|apt|apt-get|\./bootstrap": "installs packages; CI starts with bootstrap",
    r"make|cd|\.\./configure": "builds talus or runs long studies; the targets are checked",
    r"pip|man|\$HOME/.*": "needs an installation: make check-install, and test_python.py",
    r"sbatch|scontrol|srun|mpirun": "needs a cluster: make check-slurm",
    r"module|conda|micromamba": "needs a computing centre's software",
    r"scenes/bench/\w+\.py": "takes minutes; its words are checked, and test_bench.py runs it",
    r"tests/fuzz/fuzzer": "needs the fuzzing build and a fault",
}
BAD_USAGE = r'talus: error: .*(unknown (?!example "NAME")|unexpected|takes no|expected a|not ")'
SETTING = yaml.safe_load((SOURCE / "tests/cli/shown_files.yaml").read_text(encoding="utf-8"))


def found(*patterns):
    return sorted(str(path.relative_to(SOURCE)) for each in patterns for path in SOURCE.glob(each))


def read(document):
    return (SOURCE / document).read_text(encoding="utf-8")


MARKDOWN = found("*.md", "formats/**/*.md", "scenes/**/*.md", "src/**/*.md", "tests/*/*.md")
PAGES = found("man/*.[1-9]")
COMMANDS = [name[len("man/talus-"):-2] for name in found("man/talus-*.1")]
COMMENTED = [name for name in found("scenes/**/*.yaml") if any(shown.comment_blocks(read(name)))]


def shortened(command):
    """Every time becomes a hundredth, so one past the end of its scene is still an error, and
    `expect` no longer applies. Pictures are tiny, seeds few, and a spacing that is set coarser."""
    def cut_short(match):
        scene = Path(match[1]) if Path(match[1]).exists() else EXAMPLES / match[1]
        duration = re.search(r"(?m)^duration: (.*)", scene.read_text())[1]
        return f"{match[0]} --set 'duration=({duration}) / 100' --set expect=null"

    for pattern, replacement in (
        (r"(--(?:at|from|to|until|duration)[ =]|\bat=)([\d.]+)",
         lambda match: f"{match[1]}{float(match[2]) / 100:g}"),
        (r"(spacing=)([\d.]+)", lambda match: f"{match[1]}{float(match[2]) * 4:g}"),
        (r"--seeds \d+", "--seeds 2"),
        (r" --size \d+x\d+", ""),
        (r"talus render", "talus render --size 96x54"),
        (r"talus (?:run|sweep) (\S+\.yaml)", cut_short),
    ):
        command = re.sub(pattern, replacement, command)
    return command


def parse(talus, command):
    """Runs talus's part where it finds no file. Only an argument may be missing."""
    Path("nowhere").mkdir(exist_ok=True)
    for part in shown.talus_parts(command):
        error = talus(*shlex.split(part), cwd="nowhere", status=None).stderr
        assert not re.match(BAD_USAGE, error), command


def check_words(command):
    """The targets of make exist, and so do the options and benchmarks of a script."""
    program, *words = shlex.split(command.removeprefix("sudo ").replace("\\\n", " "))
    if program == "make":
        rules = "\n".join(map(read, found("Makefile.am", "*/local.mk", "*/*/local.mk")))
        for word in set(words) - {"build", "check", "install"}:
            assert not re.fullmatch(r"[a-z][a-z-]+", word) or f"\n{word}:" in rules, command
    elif program.endswith(".py"):
        scripts = "\n".join(map(read, found(f"{Path(program).parent}/*.py")))
        assert (SOURCE / program).exists()
        for word in words:
            assert "." in word or re.search(rf'"{word}"|def {word}\(', scripts), command


class Reader:
    """Someone who types in what one document shows."""

    recordings = {}  # by the text of their scenes, for all documents

    def __init__(self, talus, document):
        self.talus = talus
        self.document = document
        self.exports = ""
        Path("bin").mkdir()
        Path("bin/talus").symlink_to(talus.program)
        Path("bin/python3").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        Path("bin/python3").chmod(0o755)
        self.environment = {
            **os.environ, "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", "EDITOR": "true",
            "OMP_NUM_THREADS": "1", "PYTHONPATH": str(SOURCE / "formats/python")}

    def follow(self, blocks):
        for block in blocks:
            if block.language == "yaml":
                self.try_scene(block.text)
            elif block.language == "sh":
                for statement in shown.statements(block.text):
                    self.try_statement(statement)

    def shell(self, command, status=0):
        if self.document != TUTORIAL:
            command = shortened(command)
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", self.exports + command], env=self.environment,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            encoding="utf-8", timeout=SECONDS_A_COMMAND)
        assert done.returncode == status, f"{command}\n{done.stdout}"
        return done.stdout

    def try_statement(self, statement):
        command = statement.text
        others = shown.programs(command) - RUN
        for program in others:
            assert any(re.fullmatch(pattern, program) for pattern in NOT_RUN), \
                f"add {program} to RUN or to NOT_RUN"
        lacking = any(sign in command and not shutil.which(OPTIONAL[sign]) for sign in OPTIONAL)
        if others or lacking:
            parse(self.talus, command)
            check_words(command)
            return
        if self.document not in SELF_CONTAINED and not command.startswith("talus example"):
            self.provide(command)
        printed = self.shell(command, statement.status)
        if command.startswith("export "):
            self.exports += command + "\n"
        if statement.output:
            lines = (re.escape(line).replace(r"\.\.\.", ".*") for line in statement.output)
            assert re.fullmatch("\n".join(lines) + "\n", printed, re.S), f"{command}\n{printed}"

    def provide(self, text):
        """Makes the files that a command or a scene reads."""
        for name in re.findall(r"(?<![\w./$*-])(?<!-o )[\w/*-]+\.[a-z]\w+\b", text):
            path = Path(name.replace("*", "tank"))
            if path.exists():
                continue
            path.parent.mkdir(exist_ok=True)
            if str(path) in SETTING["files"]:
                path.write_text(SETTING["files"][str(path)])
                self.provide(path.read_text())
            elif str(path) in SETTING["made_by"]:
                self.try_statement(shown.Statement(SETTING["made_by"][str(path)], 0, []))
            elif path.suffix == ".h5":
                self.record(path)
            elif (EXAMPLES / path).exists() and path.suffix == ".yaml":
                self.talus("example", path)
            elif (EXAMPLES / path).exists() and path.suffix != ".png":
                shutil.copy(EXAMPLES / path, path)

    def record(self, path):
        scene = path.with_suffix(".yaml")
        self.provide(str(scene))
        if scene.read_text() not in self.recordings:
            self.shell(f"talus run {scene}")
            self.recordings[scene.read_text()] = path.read_bytes()
        path.write_bytes(self.recordings[scene.read_text()])

    def try_scene(self, text):
        if named := re.match(r"# (\S+\.yaml)\n", text):
            Path(named[1]).write_text(text)
            assert self.talus("check", named[1]).stderr == ""
            return
        backdrop = next((scene for start, scene in SETTING["backdrops"].items()
                         if text.lstrip().startswith(start)), "{}")
        self.provide(text + backdrop)
        Path("backdrop.yaml").write_text(backdrop)
        for scene, words in variants(text):
            Path("fragment.yaml").write_text("include: backdrop.yaml\n" + scene)
            if "expect:" in scene:
                self.talus("check", "fragment.yaml", "--duration=100")
            self.talus("run", "fragment.yaml", "-fj1", "--duration=0.001", "--set=expect=null",
                       *words)


def variants(fragment):
    """A fragment as scenes and options. Keys that SETTING places are tried one at a time."""
    if fragment.startswith("--set"):
        yield from (("", shlex.split(line)) for line in fragment.splitlines())
    elif fragment.lstrip().startswith("- "):
        yield "timeline:\n" + fragment, []
    elif fragment.split(":")[0] in SETTING["places"]:
        for entry in re.split(r"\n(?=\S)", fragment):
            place = SETTING["places"][entry.split(":")[0]]
            yield place.replace("KEY", entry.replace("\n", "\n    ")), []
    else:
        yield fragment, []


@pytest.mark.parametrize("document", MARKDOWN)
def test_what_markdown_shows_runs(talus, document):
    Reader(talus, document).follow(shown.markdown_blocks(read(document)))


@pytest.mark.parametrize("page", PAGES)
def test_what_the_manual_shows_runs(talus, page):
    blocks = list(shown.manual_blocks(read(page)))
    assert not page.endswith(".1") or "sh" in {block.language for block in blocks}
    Reader(talus, page).follow(blocks)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_what_the_help_shows_runs(talus, command):
    Reader(talus, "help").follow(shown.help_blocks(talus(*command.split(), "--help").stdout))


@pytest.mark.parametrize("scene", COMMENTED)
def test_what_a_scenes_comments_show_runs(talus, scene):
    Reader(talus, scene).follow(shown.comment_blocks(read(scene)))


def test_the_commands_in_sentences_parse(talus):
    texts = map(read, MARKDOWN + PAGES + found("scenes/**/*.yaml"))
    commands = {command for text in texts for command in shown.mentions(text)}
    assert {"talus check --resolved", "talus render --camera"} <= commands
    for command in sorted(commands):
        parse(talus, command)


@pytest.mark.parametrize("script", [
    "talus example toss\ntalus run toss.yaml --fast",
    "talus dump tank.h5 probes.nothing",
    "talus dump tank.h5 probes --at 9",
    "talus run unheard-of.yaml",
    "talus check tank.yaml  # exits with 1",
    "$ talus check tank.yaml\ntank.yaml: fine",
    "mpirun -n 4 talus run tank.yaml --fast",
    "make -C build nothing",
    "gnuplot tank.gp",
])
def test_a_wrong_example_is_noticed(talus, script):
    with pytest.raises((AssertionError, FileNotFoundError)):
        Reader(talus, "wrong").follow([shown.Block("sh", script)])


def test_links_lead_to_files_and_headings():
    for document in MARKDOWN:
        for target, anchor in re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", read(document)):
            path = (SOURCE / document).parent / target if target else SOURCE / document
            assert path.exists(), f"{document}: {target}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", read(path).lower())
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{document}: {target}#{anchor}"


def test_references_lead_to_pages_and_every_page_is_installed_and_listed():
    for document in MARKDOWN + PAGES + found("scenes/**/*.yaml", "src/cli/**/*.c"):
        references = re.findall(r"(?:\.Xr (talus\S*) (\d)|(talus[a-z-]*) ?\((\d)\))",
                                shown.plain(read(document)))
        for parts in references:
            assert "man/" + ".".join(filter(None, parts)) in PAGES, document
    for page in PAGES:
        assert page in read("man/local.mk").split()
        name, section = Path(page).name.split(".")
        assert name == "talus" or f"Xr {name} {section}" in read("man/talus.1")


@pytest.mark.skipif(not shutil.which("mandoc"), reason="needs mandoc")
def test_the_manual_passes_mandocs_lint():
    done = subprocess.run(["mandoc", "-T", "lint", "-W", "warning", *PAGES], cwd=SOURCE,
                          capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
