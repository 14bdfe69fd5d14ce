"""A freshly cloned project, which has no manifest yet."""

import inspect
import os
import subprocess

import yaml

import fake_python
import fakes

# It puts only packages that have an __init__.py into a wheel, and runs `prepare.txt` first if there is one.
BACKEND = f"""import base64, hashlib, io, os, pathlib, runpy, zipfile

class fakes:
    {inspect.getsource(fakes.zip_archive).replace(chr(10), chr(10) + "    ")}
{inspect.getsource(fake_python.wheel)}
def build_wheel(folder, *_, files=None, **__):
    if os.path.exists("prepare.txt"):
        runpy.run_path("prepare.txt")
    files = files or {{str(path): path.read_text() for path in pathlib.Path().glob("*/__init__.py")}}
    name, data = wheel("toy", "1.0", files)
    pathlib.Path(folder, name).write_bytes(data)
    return name

def build_editable(folder, *_, **__):
    return build_wheel(folder, files={{"toy.pth": os.getcwd()}})
"""
PYPROJECT = (
    '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = [".build"]\n'
    '[project]\nname = "toy"\nversion = "1.0"\n'
)
PACKAGE = {"pyproject.toml": PYPROJECT, ".build/backend.py": BACKEND}


class Clone:
    """Commands run in its folder. `project` has the mirror and the made-up framework."""

    def __init__(self, project):
        self.project = project
        self.envforge = project.envforge
        project.manifest.unlink()
        self.folder = self.envforge.folder = self.envforge.folder / "paper"
        self.write({".python-version": fake_python.SERIES})

    def __call__(self, *arguments, **options):
        return self.envforge(*arguments, **options)

    def write(self, files):
        for name, text in files.items():
            self.envforge.write(name, text)

    def text(self):
        return (self.folder / "envforge.yaml").read_text()

    def manifest(self):
        return yaml.safe_load(self.text())

    def imported(self, files):
        self.write(files)
        self.said = self("import", ".", "-o", "envforge.yaml").said
        return self.manifest()

    def output_of(self, script):
        return self("run", "--", "python", script).out.strip()

    def on_terminal(self, answers, *arguments):
        """Returns the exit status and what was shown."""
        primary, secondary = os.openpty()
        process = self.envforge.start(*arguments, stdin=secondary, stderr=secondary, stdout=secondary)
        os.close(secondary)
        os.write(primary, answers.encode())
        shown = b""
        try:
            while chunk := os.read(primary, 4096):
                shown += chunk
        except OSError:
            os.close(primary)
        return process.wait(), shown.decode()


def commit_all(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "all"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
