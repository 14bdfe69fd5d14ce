"""Large projects for `envforge import` to read."""

import sysconfig
from pathlib import Path


def real_sources() -> list[bytes]:
    """The standard library's modules of a usual size stand in for a project's."""
    library = Path(sysconfig.get_paths()["stdlib"])
    files = [file for file in sorted(library.rglob("*.py")) if "site-packages" not in file.parts]
    return [
        file.read_bytes()
        for file in files
        if 2_000 < file.stat().st_size < 20_000 and "test" not in str(file)
    ]


def write_project(folder: Path, count: int, reached: int) -> Path:
    """Its one script imports `reached` of its `count` modules."""
    sources = real_sources()
    names = [f"part{number // 100}/module{number}" for number in range(count)]
    for number, name in enumerate(names):
        file = folder / f"{name}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(sources[number % len(sources)])
    # A single file with every import would be past the limit of size.
    parts: dict[str, str] = {}
    for name in names[:reached]:
        part, module = name.split("/")
        parts[part] = parts.get(part, "") + f"from . import {module}\n"
    for part, imports in parts.items():
        (folder / part / "__init__.py").write_text(imports)
    (folder / "train.py").write_text("import numpy\n" + "".join(f"import {part}\n" for part in parts))
    return folder
