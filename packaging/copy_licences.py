"""copy_licences.py PREFIX STAGE: copies the licence of each conda package whose library is in the stage."""

import json
import shutil
import sys
from pathlib import Path


def copy_licences(prefix: Path, stage: Path) -> None:
    bundled = {f"lib/{library.name}" for library in (stage / "lib/envforge").iterdir()}
    for file in (prefix / "conda-meta").glob("*.json"):
        record = json.loads(file.read_text(encoding="utf-8"))
        licences = Path(record["extracted_package_dir"], "info/licenses")
        if licences.is_dir() and bundled.intersection(record["files"]):
            shutil.copytree(licences, stage / "share/doc/envforge/licenses" / record["name"])


if __name__ == "__main__":
    copy_licences(Path(sys.argv[1]), Path(sys.argv[2]))
