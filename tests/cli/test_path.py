"""talus path. `make check-install` tries it on real installations."""

import shutil
import subprocess
from pathlib import Path


def test_a_program_that_is_only_built_has_its_plugin(talus):
    assert talus("path", "plugin").stdout == f"{talus.program.parent / 'plugin'}\n"


def test_a_moved_program_finds_its_plugin_also_through_a_link(talus):
    folder = Path("new place").resolve()
    shutil.copytree(talus.program.parent / "plugin", folder / "plugin")
    Path("link").symlink_to(shutil.copy(talus.program, folder))
    printed = subprocess.check_output(["./link", "path", "plugin"], text=True)
    assert printed == f"{folder / 'plugin'}\n"


def test_an_unknown_name_is_answered_with_the_known_ones(talus):
    assert "plugin|manual|examples" in talus("path", "man", status=2).stderr
