"""The command line itself: options, help, the version and the manual."""

import re

import pytest


def commands(talus):
    listing = talus("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_with_examples_and_a_manual_page_with_its_options(talus):
    assert {"run", "info", "dump", "hash", "diff"} <= set(commands(talus))
    overview = (talus.source / "man" / "talus.1").read_text()
    for command in commands(talus):
        text = talus(command, "--help").stdout
        assert text.startswith(f"Usage: talus {command}")
        assert f"talus {command}" in text.split("Examples:\n")[1]
        assert text == talus("help", command).stdout
        assert f"talus-{command} 1" in overview
        page = (talus.source / "man" / f"talus-{command}.1").read_text().replace("\\-", "-")
        for option in set(re.findall(r"^  (?:-\w,|   ) --([\w-]+)", text, re.M)) - {"help"}:
            assert re.search(rf"[ -]-{option}\b", page), f"{command} --{option}"


def test_version_names_the_instruction_set_in_use(talus):
    available = talus("--version").stdout.split("available:")[1].split()
    assert "baseline" in available
    for name in available:
        assert f"instruction set: {name}\n" in talus("--version", env={"TALUS_SIMD": name}).stdout
    assert "TALUS_SIMD=mmx" in talus("--version", env={"TALUS_SIMD": "mmx"}, status=2).stderr


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "no command"),
        ("rnu a.yaml", 'unknown command "rnu"; did you mean "run"?'),
        ("tank.yaml", 'did you mean "talus run tank.yaml"?'),
        ("-j 2 a.yaml", 'no command to go with "-j"'),
        ("replay a.h5 --budget=soon", "--budget"),
        ("run", "usage: talus run SCENE"),
        ("run a.yaml b.yaml", 'unexpected argument "b.yaml"'),
        ("run a.yaml --treads 2", 'did you mean "--threads"?'),
        ("run a.yaml --dur=2", 'did you mean "--duration"?'),
        ("run a.yaml -force", 'did you mean "--force"?'),
        ("run a.yaml -x", 'unknown option "-x"'),
        ("run a.yaml -o", "--output needs a value"),
        ("run a.yaml -o --force", "--output needs a value"),
        ("run a.yaml --output=", "its value is empty"),
        ("run a.yaml --force=no", "--force takes no value"),
        ("run a.yaml -j 0", 'from 1 to 1024, not "0"'),
        ("run a.yaml -j 1.5", "a whole number"),
        ("diff a b --atol -1", "a number from 0 up"),
        ("diff a b --rtol nan", "a number from 0 up"),
        ("diff a b --until 1,5", "expected a time"),
        ("hash", "usage: talus hash"),
        ("hash a.h5 --check list", "--check takes one list"),
    ],
)
def test_bad_usage_is_named_with_status_2(talus, words, message):
    done = talus(*words.split(), status=2)
    assert done.stderr.startswith("talus: error: ") and message in done.stderr
    assert done.stdout == ""


def test_options_take_every_gnu_form(talus, tmp_path):
    talus.scene(talus.tank[2], "-scene.yaml")
    forms = [
        ["--output=a.h5", "--duration=0.02", "./-scene.yaml"],
        ["./-scene.yaml", "--output", "b.h5", "--duration", "20ms"],
        ["-qfoc.h5", "-j2", "--set", "duration=0.02", "--", "-scene.yaml"],
    ]
    for words in forms:
        talus("run", *words)
    talus("-o", "d.h5", "--duration", "0.02", "run", "./-scene.yaml")
    assert len({(tmp_path / f"{name}.h5").read_bytes() for name in "abcd"}) == 1
    assert talus("run", "--version").stdout == talus("--version").stdout


def test_output_that_cannot_be_written_is_status_4(talus):
    with open("/dev/full", "w") as full:
        assert "No space left" in talus("--help", stdout=full, status=4).stderr


def test_control_characters_in_a_message_do_not_reach_the_terminal(talus):
    assert "\x1b" not in talus("info", "a\x1b[2Jb.h5", status=2).stderr
