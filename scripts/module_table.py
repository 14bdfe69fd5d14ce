#!/usr/bin/env python3
"""Fills manifests/import/modules.yaml with the modules that each package's real wheel installs.

It needs uv and PyYAML. Only the empty rows are filled, unless --all is given. A package that has no wheel is
built, which runs its build script.
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

TABLE = Path(__file__).resolve().parent.parent / "manifests/import/modules.yaml"
# Wheels ship these by accident, and projects use the same names for folders of their own.
ACCIDENTS = {
    *("app", "benchmark", "benchmarks", "bin", "build", "config", "configs", "data", "demo", "dev", "doc"),
    *("docs", "example", "examples", "experiments", "lib", "models", "notebooks", "samples", "scripts"),
    *(
        "setup",
        "site",
        "src",
        "test",
        "testing",
        "tests",
        "third_party",
        "tools",
        "train",
        "training",
        "utils",
    ),
}
# Several packages each put a part of their own into these.
NAMESPACES = {"google", "google.cloud", "jaraco", "mpl_toolkits", "orbax", "ruamel"}


def module_of(path: str) -> str:
    *folders, file = path.split("/")
    if not file.endswith((".py", ".so")) or (file == "__init__.py" and ".".join(folders) in NAMESPACES):
        return ""
    parts = [*folders, file.split(".")[0]]
    count = 1
    while ".".join(parts[:count]) in NAMESPACES:
        count += 1
    is_public = all(part.isidentifier() and not part.startswith("__") for part in parts[:count])
    return (
        ".".join(parts[:count])
        if is_public and "__mypyc" not in parts[0] and parts[0] not in ACCIDENTS
        else ""
    )


def install(package: str, folder: str, *options: str) -> bool:
    command = ["uv", "pip", "install", "--quiet", "--no-deps", "--no-cache", "--python", sys.executable]
    return subprocess.run([*command, "--target", folder, *options, package]).returncode == 0


def read_package(package: str) -> tuple[list[str], bool]:
    """Returns its modules, and whether it had to be built."""
    with tempfile.TemporaryDirectory() as folder:
        # Asking for a wheel alone would give an old release of a package that now has only source.
        if not install(package, folder):
            return [], False
        metadata = next(Path(folder).glob("*.dist-info"))
        with (metadata / "RECORD").open(newline="") as record:
            modules = {module_of(row[0]) for row in csv.reader(record)}
        return sorted(modules - {""}), (metadata / "uv_build.json").exists()


def main() -> None:
    text = TABLE.read_text()
    table = yaml.safe_load(text)
    packages, source_only = table["packages"], set(table.get("source_only", []))
    for package in packages:
        if packages[package] and "--all" not in sys.argv:
            continue
        packages[package], was_built = read_package(package)
        source_only = source_only | {package} if was_built else source_only - {package}
        print(package, *packages[package], flush=True)
    heading = text[: text.index("packages:\n")]
    rows = yaml.safe_dump(
        {"packages": packages, "source_only": sorted(source_only)},
        default_flow_style=None,
        sort_keys=False,
        width=120,
    )
    TABLE.write_text(heading + rows)


if __name__ == "__main__":
    main()
