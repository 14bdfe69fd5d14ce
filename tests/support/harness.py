"""Runs the real binary in a folder and a home of its own."""

import csv
import json
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ENVFORGE_BUILD", SOURCE / "build")).resolve()
BINARY = BUILD / "envforge"
# scripts/test puts micromamba and uv here, and --releases builds each released commit under RELEASES.
CLIENTS = SOURCE / "build/test-clients"
RELEASES = SOURCE / "build/releases"
# Nothing listens here: a test that forgets its mirror fails, rather than reach a public server.
DEAD_END = "http://127.0.0.1:9"
STACK = "source: nvidia\ncuda: 12.9\ncudnn: 9.10\n"
# Served by CUDA 13 on driver 580, and by CUDA 12 on older ones.
OPEN_STACK = "source: nvidia\ncuda: '>=12.9,<13.1'\ncudnn: 9.14\n"


class Envforge:
    def __init__(self, folder, mirror=None, driver=None, base_env=None):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.binary = BINARY
        self.mirror = mirror
        self.driver = driver
        for name in ("user", "sysroot"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        self.env = {
            **(base_env or {"PATH": "/usr/bin:/bin", "https_proxy": DEAD_END}),
            "HOME": str(self.folder / "user"),
            "ENVFORGE_HOME": str(self.home),
            "ENVFORGE_SYSROOT": str(self.folder / "sysroot"),
            "ENVFORGE_NVIDIA_URL": DEAD_END,
            "ASAN_OPTIONS": "verify_asan_link_order=0:exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99",
        }

    def with_gpu(self, gpus="NVIDIA GeForce RTX 3090:86", version="580.95.05", **more):
        self.env.update(LD_LIBRARY_PATH=str(self.driver), FAKE_GPUS=gpus, FAKE_DRIVER=version, **more)
        return self

    def with_clients(self):
        self.env["PATH"] += f":{CLIENTS}"
        return self

    def start(self, *arguments, env=None, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen(
            [self.binary, *map(str, arguments)],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            encoding="utf-8",
            **{**streams, **options},
        )

    def __call__(self, *arguments, status=0, env=None, **options):
        """Returns the finished process, with `said` for both its streams. A status of None takes any."""
        process = self.start(*arguments, env=env, **options)
        process.out, process.err = process.communicate(timeout=900)
        process.said = process.out + process.err
        assert status is None or process.returncode == status, process.said
        return process

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).out)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def manifest(self, body=STACK, name="demo"):
        return self.write(f"{name}.yaml", f"name: {name}\n{body}")

    def create(self, body=STACK, *arguments, name="demo", mirror=None, **options):
        return self(
            "create", self.manifest(body, name), "--mirror", mirror or self.mirror, *arguments, **options
        )

    def path(self, name="demo"):
        return self.home / "envs" / name

    def cuda(self, name="demo"):
        return self.json("info", name)["stack"]["cuda"]

    def generations(self, name="demo"):
        """Their numbers. One that gc has freed leaves a link, which does not count."""
        folders = (self.home / "generations" / name).glob("[0-9]*")
        return sorted(int(folder.name) for folder in folders if not folder.is_symlink())

    def rescued(self):
        """The contents of every file under rescued/."""
        return [path.read_bytes() for path in (self.home / "rescued").rglob("*") if path.is_file()]

    def store(self):
        return sorted(path.name for path in self.home.glob("store/v1/*"))

    def leftovers(self):
        """Whatever a failed first create must not leave."""
        return [
            path for part in ("envs", "generations", "store/tmp") for path in self.home.glob(f"{part}/[!.]*")
        ]


def reports(name):
    """The rows of a table of public bug reports."""
    lines = (SOURCE / "tests/reports" / name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


def causes(report):
    return {finding["cause"] for finding in errors(report)}


def wait_for_line(process, text):
    """Reads stderr until a line has `text`."""
    seen = []
    for line in process.stderr:
        if text in line:
            return
        seen.append(line)
    raise AssertionError(f"{text!r} never came: {seen}")
