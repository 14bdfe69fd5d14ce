"""A folder under `pip` is followed when it changes."""

import inspect

import pytest

import fake_python
import fakes

BACKEND = f"""import base64, hashlib, io, os, pathlib, tomllib, zipfile

class fakes:
    {inspect.getsource(fakes.zip_archive).replace(chr(10), chr(10) + "    ")}
{inspect.getsource(fake_python.wheel)}
def build_wheel(folder, *_, files=None, **__):
    project = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
    needs = project.get("dependencies") or pathlib.Path("requirements.txt").read_text().split()
    files = files or {{str(path): path.read_text() for path in pathlib.Path("app").glob("*.*")}}
    name, data = wheel("app", "1.0", files, needs)
    pathlib.Path(folder, name).write_bytes(data)
    return name

def build_editable(folder, *_, **__):
    return build_wheel(folder, files={{"app.pth": os.getcwd()}})
"""
STATIC = 'dependencies = ["words"]'
DYNAMIC = 'dynamic = ["dependencies"]\n[tool.setuptools.dynamic]\ndependencies = {file = "requirements.txt"}'


def start(project, item, needs=STATIC):
    write = project.envforge.write
    write("backend.py", BACKEND)
    write("app/__init__.py", "version = 'first'")
    write("requirements.txt", "words\n")
    write(
        "pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        f'[project]\nname = "app"\nversion = "1.0"\n{needs}\n',
    )
    project.edit(f"pip: [{item}]\n")
    project("create", "--no-check", "--allow-build")


def need_six(project):
    file = project.envforge.folder / "pyproject.toml"
    file.write_text(file.read_text().replace('["words"]', '["words", "six"]'))
    project.envforge.write("requirements.txt", "words\nsix\n")


@pytest.mark.parametrize("needs", [STATIC, DYNAMIC])
@pytest.mark.parametrize("item", ["-e .", "."])
def test_a_new_dependency_makes_the_lock_out_of_date(project, item, needs, wording):
    start(project, item, needs)
    assert project("run", "--", "true").err == ""
    project.publish("words", "2.0")
    need_six(project)
    wording.check(project("create", "--locked", status=2))
    project("run", "--", "python", "-c", "import six")
    assert (project.locked("six"), project.locked("words")) == (["1.0"], ["1.0"])
    assert "nothing changed" in project("create", "--locked", "--no-check").out


def test_a_lock_that_does_not_say_what_the_folder_needed_still_serves(project):
    start(project, "-e .")
    lines = project.lock.read_text().splitlines(keepends=True)
    project.lock.write_text(
        "".join(
            line.split("-")[0].rstrip('"').replace('"', "") + "\n" if "inputs:" in line else line
            for line in lines
        )
    )
    before = project.lock.read_text()
    project("create", "--no-check")
    assert project.lock.read_text() == before
    need_six(project)
    project("run", "--", "python", "-c", "import six")


@pytest.mark.parametrize("command", [["run", "--", "true"], ["create"], ["update", "app"]])
def test_a_copied_folder_is_built_again_when_its_code_changes_and_only_then(project, command):
    start(project, ".")
    project.envforge.write("runs/1/log.txt", "loss 0.1")
    project(command[0], "--no-check", *command[1:])
    assert project.envforge.generations() == [1]
    project.envforge.write("app/__init__.py", "version = 'second'")
    assert "its folder has changed: app" in project(command[0], "--no-check", *command[1:]).err
    assert project.python("-I", "-c", "import app; print(app.version)").stdout == "second\n"


def test_a_step_that_patches_a_copied_folder_does_not_bring_its_old_code_back(project):
    start(project, ".")
    script = (
        'cd "$ENVFORGE_PREFIX"/lib/python3.*/site-packages; printf "\\nversion += \'!\'" >>app/__init__.py'
    )
    with project.manifest.open("a") as manifest:
        manifest.write(f"build:\n  - name: fix\n    run: |\n      {script}\n")
    project("create", "--no-check", "--allow-build")
    project.envforge.write("app/__init__.py", "version = 'second'")
    project("create", "--no-check")
    assert project.python("-I", "-c", "import app; print(app.version)").stdout == "second!\n"


def test_a_new_dependency_is_seen_although_uv_has_cached_the_old_ones(project):
    start(project, ".", DYNAMIC)
    project.envforge.write("requirements.txt", "words\nsix\n")
    project("lock")
    assert project.locked("six") == ["1.0"]
