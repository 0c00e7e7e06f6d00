"""What installs and starts a runtime-only export: this very fstag as a wheel, its requirements, and a Dockerfile.

The wheel holds no bundled checkpoint, and asks for none of the libraries that only training and converting need.
"""

import base64
import hashlib
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import fstag
from fstag.core.bundled import BUNDLED

_NOT_FOR_SERVING = {"accelerate", "datasets", "evaluate", "onnx", "pandas", "peft", "torch", "transformers"}
_PACKAGE = Path(fstag.__file__).parent
_SOURCE_SUFFIXES = (".py", ".pyi", ".typed", ".css", ".html", ".js", ".svg", ".txt")

_DOCKERFILE = """FROM python:{python}-slim
WORKDIR /tagger
COPY requirements.txt {wheel} ./
RUN pip install --no-cache-dir -r requirements.txt
COPY --chown=nobody . .
USER nobody
EXPOSE 8000
CMD ["fstag", "serve", "--model", "/tagger", "--host", "0.0.0.0"]
"""


def write_deployment(folder: Path) -> None:
    stated = map(Requirement, metadata.requires("fstag") or ())
    needed = [one for one in stated if one.marker is None and one.name not in _NOT_FOR_SERVING]
    wheel = folder / f"fstag-{fstag.__version__}-py3-none-any.whl"
    _write_wheel(wheel, needed)
    pinned = [f"{one.name}=={metadata.version(one.name)}" for one in needed]
    (folder / "requirements.txt").write_text("\n".join([f"./{wheel.name}", *pinned, ""]), encoding="utf-8")
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    (folder / "Dockerfile").write_text(_DOCKERFILE.format(python=python, wheel=wheel.name), encoding="utf-8")


def _write_wheel(path: Path, needed: list[Requirement]) -> None:
    sources = (file for file in sorted(_PACKAGE.rglob("*")) if file.suffix in _SOURCE_SUFFIXES)
    files = {
        file.relative_to(_PACKAGE.parent).as_posix(): file.read_bytes()
        for file in sources
        if BUNDLED not in file.parents
    }
    about = f"fstag-{fstag.__version__}.dist-info"
    descriptions = {
        "METADATA": ["Metadata-Version: 2.1", "Name: fstag", f"Version: {fstag.__version__}", "License: Apache-2.0"]
        + [f"Requires-Dist: {one}" for one in needed],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "fstag = fstag.cli.main:main"],
    }
    files |= {f"{about}/{name}": "\n".join([*lines, ""]).encode() for name, lines in descriptions.items()}
    record = [f"{name},sha256={_hashed(content)},{len(content)}" for name, content in files.items()]
    files[f"{about}/RECORD"] = "\n".join([*record, f"{about}/RECORD,,", ""]).encode()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def _hashed(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
