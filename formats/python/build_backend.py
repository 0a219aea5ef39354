"""Packs the package for pip (PEP 517).

It needs only the standard library, so `pip install` works on machines without a network, where pip
could not fetch setuptools. It writes nothing in this folder.
"""

from __future__ import annotations

import base64
import hashlib
import io
import re
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
VERSION = re.findall('__version__ = "(.*)"', (HERE / "talus/__init__.py").read_text("utf-8"))[0]
STEM = f"talus-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.1
Name: talus
Version: {VERSION}
Summary: Read the recordings of the talus physics simulator
Requires-Python: >=3.9
Requires-Dist: h5py>=3.0
Requires-Dist: numpy>=1.21
Requires-Dist: zstandard>=0.15; python_version < "3.14"
Description-Content-Type: text/markdown

{(HERE / "README.md").read_text("utf-8")}""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: talus\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _read(*patterns: str) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in HERE.glob(pattern))
    return {path.relative_to(HERE).as_posix(): path.read_bytes() for path in paths}


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    info = f"{STEM}.dist-info"
    files = _read("talus/*.py", "talus/py.typed")
    files.update({f"{info}/METADATA": METADATA, f"{info}/WHEEL": WHEEL})
    record = "".join(_record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel_name = f"{STEM}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, data in files.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = _read("talus/*.py", "talus/py.typed", "*.py", "pyproject.toml", "README.md")
    files["PKG-INFO"] = METADATA
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(f"{STEM}/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return f"{STEM}.tar.gz"
