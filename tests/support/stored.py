"""What each release has stored for one small project, as text in tests/stored/COMMIT.json.

To record a release, build it with `scripts/test --releases`, and run `/usr/bin/python3 THIS_FILE COMMIT`.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
import sys
from pathlib import Path

import fake_python
import fakes
from harness import RELEASES, SOURCE, STACK, Envforge

# The records hold this path, and hashes of it, so they are put back where they were made.
FOLDER = Path("/tmp/envforge-stored")
HOST = ("--driver", "580", "--gpu", "A100", "--no-check")
MANIFEST = f"""{STACK}{fake_python.MANIFEST}notes: "Written by an \\u00e4lder release"
env: {{PYTHONWARNINGS: ignore}}
build: [{{name: count, run: 'echo ran >>steps.log; touch "$ENVFORGE_PREFIX/made"', inputs: [input.txt]}}]
"""
LEFT_OUT = ("mirror/", "user/", "home/cache/", "home/locks/")
# The launcher is a binary, and micromamba's history names the machine's own programs.
EMPTIED = (".envforge/launcher", "1/bin/python", "conda-meta/history")
HASH_OF_NOTHING = "99aa06d3014798d86001c324468d497f"


@contextlib.contextmanager
def empty_folder():
    lock = os.open(FOLDER.parent, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        shutil.rmtree(FOLDER, ignore_errors=True)
        yield Envforge(FOLDER, FOLDER / "mirror").with_clients()
    finally:
        shutil.rmtree(FOLDER)
        os.close(lock)


def describe(path):
    if path.is_symlink():
        return {"link": str(path.readlink())}
    text = "" if str(path).endswith(EMPTIED) else path.read_text()
    if path.name == "listing":
        names = r"^(\.envforge/launcher|bin/python|conda-meta/history)"
        text = re.sub(
            names + r"\t([fx])\t\w+\t\d+", rf"\1\t\2\t{HASH_OF_NOTHING}\t0", text, flags=re.MULTILINE
        )
    return {"text": text, "mode": path.stat().st_mode & 0o777, "time": path.stat().st_mtime_ns}


def record(release):
    with empty_folder() as envforge:
        parts = {name: {f"lib/{name}.so.12": b"made up"} for name in fakes.toolkit("12.9.1")}
        fakes.publish_cuda(envforge.mirror, "12.9.1", parts)
        fakes.publish_cudnn(envforge.mirror, "9.10.2", [12], {"lib/libcudnn.so.9": b"cudnn"})
        fake_python.publish(envforge.mirror)
        envforge.binary = RELEASES / release / "envforge"
        envforge.write("input.txt", "1")
        envforge.create(MANIFEST, "--allow-build", *HOST)
        paths = {str(path.relative_to(FOLDER)): path for path in sorted(FOLDER.rglob("*"))}
        lines = [
            f"{json.dumps(name)}: {json.dumps(describe(path))}"
            for name, path in paths.items()
            if not name.startswith(LEFT_OUT) and (path.is_symlink() or path.is_file())
        ]
    (SOURCE / f"tests/stored/{release}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


@contextlib.contextmanager
def restored(recording):
    with empty_folder() as envforge:
        for name, file in json.loads(recording.read_text()).items():
            path = FOLDER / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if "link" in file:
                path.symlink_to(file["link"])
                continue
            path.write_text(file["text"])
            path.chmod(file["mode"])
            os.utime(path, ns=(file["time"], file["time"]))
        yield envforge


if __name__ == "__main__":
    record(sys.argv[1])
