"""A project with a made-up framework, and a mirror of its own to publish more packages to."""

import re
import shutil
import subprocess
from pathlib import Path

import fake_python

MATRIX = f"""
libraries:
  - {{id: quill, title: Quill, packages: [quill], module: quill, probe: probes/check_quill.py}}
frameworks:
  - name: quill
    package: quill
    bare: ["quill=={{version}}"]
    python: "{fake_python.SERIES}"
    rows:
      - {{releases: [1.0.0], cuda: 12.9, cudnn: 9.10, sass: [6.0, 8.0]}}
      - {{releases: [2.0.0], cuda: 13.0, cudnn: 9.14, sass: [8.0]}}
"""
LATER_ROW = "      - {releases: [2.1.0], cuda: 13.0, cudnn: 9.14, sass: [8.0]}\n"
PROBE = """import os
from common import say, say_imports
import quill

with open(os.environ["TRAINING_LOG"], "a") as log:
    log.write("trained\\n")
say("framework", quill.version, "cuda")
say("gpus", 1)
say("model", "dense", "gpu", 1, 0.1)
say("done")
say_imports()
"""
QUILL = """import numbers_kit
version = "{}"
try:
    import speedup
except ImportError:
    pass
"""
MANIFEST = "# Our paper.\nname: demo  # short\nframework: quill\nsource: nvidia\n"
OLD_HOST = ("--driver", "550", "--gpu", "GTX 1080 Ti")


def append_in_place(file, text):
    """As vim's :w! does, which makes a read-only file writable and keeps its inode."""
    file.chmod(file.stat().st_mode | 0o200)
    with file.open("a") as stream:
        stream.write(text)


def append_by_replacing(file, text):
    """As `sed -i` does."""
    draft = file.with_name("draft")
    draft.write_text(file.read_text() + text)
    draft.chmod(file.stat().st_mode)
    draft.rename(file)


class Project:
    def __init__(self, envforge, python_mirror):
        self.envforge = envforge.with_clients().with_gpu()
        self.mirror = envforge.mirror = shutil.copytree(python_mirror, envforge.folder / "mirror")
        for version in ("1.0.0", "2.0.0", "2.1.0"):
            self.publish("quill", version, {"quill.py": QUILL.format(version)}, ["numbers-kit<2"])
        for name in ("numbers-kit", "six"):
            self.publish(name, "1.0")
        envforge.write("site/probes/check_quill.py", PROBE)
        self.matrix = envforge.write("site/matrix.yaml", MATRIX)
        self.log = envforge.write("training.log", "")
        self.manifest = envforge.write("envforge.yaml", MANIFEST)
        self.lock = envforge.folder / "envforge.lock"
        envforge.env.update(
            ENVFORGE_MATRIX=str(self.matrix), ENVFORGE_MIRROR=str(self.mirror), TRAINING_LOG=str(self.log)
        )

    def __call__(self, *arguments, **options):
        return self.envforge(*arguments, **options)

    def json(self, *arguments, **options):
        return self.envforge.json(*arguments, **options)

    def publish(self, name, version, files=None, requires=()):
        module = {f"{name.replace('-', '_')}.py": f"version = '{version}'"}
        fake_python.publish_wheel(self.mirror, name, version, files or module, requires)

    def release_later_framework(self):
        self.matrix.write_text(MATRIX + LATER_ROW)

    def edit(self, more):
        self.manifest.write_text(MANIFEST + more)

    def entries(self):
        """The version of each Python package, for each entry that is not outdated."""
        entries = self.lock.read_text().split("\noutdated:")[0].split("\n  - row")[1:]
        return [
            dict(re.findall(r'name: ([\w-]+), version: "([^"]+)", source: pypi', each)) for each in entries
        ]

    def locked(self, name):
        return [entry.get(name) for entry in self.entries()]

    def site(self, name="demo"):
        return self.envforge.path(name) / f"lib/python{fake_python.SERIES}/site-packages"

    def python(self, *arguments, name="demo", env=None):
        """With ENVFORGE_PREFIX in `env` it is that generation's, as in an activated shell."""
        root = Path((env or {}).get("ENVFORGE_PREFIX", self.envforge.path(name)))
        command = [root / "bin/python", *arguments]
        return subprocess.run(command, env=env or {}, text=True, capture_output=True, check=False)

    def installed(self, module, name="demo"):
        return (
            self.python("-c", f"import {module}; print({module}.version)", name=name).stdout.strip() or None
        )

    def pip(self, *arguments, name="demo", env=None):
        """The real pip, as `%pip` starts it."""
        pip = next(Path("/usr/share/python-wheels").glob("pip-*.whl")) / "pip"
        links = ["--no-index", "--find-links", self.mirror / "pypi"] if arguments[0] == "install" else ["-y"]
        return self.python(pip, *arguments, *links, name=name, env=env)

    def state(self):
        return self.manifest.read_bytes(), self.lock.read_bytes(), self.envforge.path().readlink()

    def trainings(self):
        return len(self.log.read_text().split())
