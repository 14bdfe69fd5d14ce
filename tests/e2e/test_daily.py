"""`add`, `drop`, `update`, and the commands that need no name."""

import re
import subprocess

import pytest

import fake_python
from daily import MANIFEST
from harness import BINARY
from server import Server


def changes(result):
    return {each["name"]: (each["from"], each["to"]) for each in result["differences"]}


def test_adding_and_dropping_changes_one_package_and_gives_the_files_back(project):
    project("create")
    before = project.state()
    said = project("add", "six").out
    assert "added six to `pip`" in said and re.search(r"^\+ pip +six +1.0$", said, re.M)
    assert project.manifest.read_text() == MANIFEST + "pip:\n  - six\n"
    assert project.installed("six") == "1.0"
    assert not project.json("add", "Six")["changed"]
    assert changes(project.json("drop", "six")) == {"six": ("1.0", None)}
    assert project.state()[:2] == before[:2] and project.installed("six") is None


def test_only_update_raises_versions_and_only_those_that_it_names(project):
    project("add", "six", "greeting")
    for name in ("six", "numbers-kit", "other"):
        project.publish(name, "1.1")
    project.release_later_framework()
    assert changes(project.json("add", "other")) == {"other": (None, "1.1")}
    assert changes(project.json("update", "six")) == {"six": ("1.0", "1.1")}
    assert set(changes(project.json("update", "quill"))) == {"framework", "quill"}
    assert changes(project.json("update")) == {"numbers-kit": ("1.0", "1.1")}
    assert changes(project.json("add", "six<1.1")) == {"six": ("1.1", "1.0")}
    assert "`six<1.1` allow" in project("update", "six").err
    assert project.manifest.read_text().count("six") == 1


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (["add", "no-such-package"], 3, "no-such-package"),
        (["add", "six", "numbers-kit>=2"], 3, "numbers-kit"),
        (["add", "six=="], 2, "is not a package"),
        (["add", "speedup"], 4, "left as they were"),
        (["add", "homemade"], 2, "--allow-build"),
        (["add", "six", "--locked"], 2, "--locked"),
        (["add", "six", "--dry-run"], 0, "+ pip  six"),
        (["drop", "greting"], 2, "did you mean `greeting`"),
        (["drop", "greeting", "words"], 2, "another package needs it"),
        (["drop", "quill"], 2, "is the framework"),
        (["update", "six"], 2, "envforge add"),
    ],
)
def test_what_fails_changes_nothing(project, command, status, said):
    project.publish("numbers-kit", "2.0")
    project.publish("speedup", "1.0", {"speedup.py": "raise RuntimeError('broken')"})
    project("add", "greeting")
    before = project.state()
    assert said in project(*command, status=status).said
    assert project.state() == before


def test_a_check_that_has_failed_once_does_not_disarm_the_next(project):
    project.publish("speedup", "1.0", {"speedup.py": "raise RuntimeError('broken')"})
    project("create")
    project("check", status=None, env={"FAKE_FAULT": "cudnnCreate:abort"})
    assert project.json("info")["check"] == "failed"
    manifest = project.envforge.folder / "envforge.yaml"
    manifest.write_text(manifest.read_text() + "pip: [speedup]\n")
    assert project("run", "--", "true", status=None).returncode != 0
    assert project.json("info", "demo")["generation"] == 1
    project("create", "--force", status=None)
    manifest.write_text(manifest.read_text().replace("[speedup]", "[speedup, six]"))
    project("run", "--", "true")
    assert project.json("info")["generation"] > 2


def test_a_small_change_gets_a_small_check(project):
    project.publish("speedup", "1.0")
    project.publish("hook", "1.0", {"hook.pth": "import os"})
    project.publish("plugin", "1.0", {"plugin-1.0.dist-info/entry_points.txt": "[quill.backends]\na = b:c\n"})
    whole = project.json("create")["check"]
    small = project.json("add", "six")["check"]
    assert small["carried_over"]["frameworks"] == ["quill"] and small["carried_over"]["audit"]
    assert {**small, "carried_over": None} == whole
    assert "training with quill" in project("drop", "six").out and project.trainings() == 1
    for count, name in enumerate(["speedup", "hook", "plugin"], 2):
        assert project.json("add", name)["check"]["carried_over"]["frameworks"] == []
        assert project.trainings() == count
    project.envforge.with_gpu(version="590.44.01")
    assert project.json("add", "six")["check"]["carried_over"] is None
    assert project.json("drop", "six", "--require-gpu")["check"]["carried_over"] is None


def test_run_follows_the_manifest_from_any_folder_below_it(project, wording):
    below = project.envforge.write("src/deep/file", "").parent

    def run(*arguments):
        options = {"cwd": below, "env": project.envforge.env, "capture_output": True, "text": True}
        done = subprocess.run([BINARY, *arguments], check=True, **options)
        return done.stdout, done.stderr

    assert run("run", "--", "pwd")[0] == f"{below}\n"
    assert run("run", "--", "echo", "-v") == ("-v\n", "")
    project.edit("pip: [six]\n")
    assert "has changed since" in run("info")[1] and project.installed("six") is None
    run("run", "--no-update", "--", "true")
    assert project.installed("six") is None
    assert run("run", "--", "python", "-c", "import six; print(six.version)")[0] == "1.0\n"
    assert "Check passed" in run("check")[0]
    name, data = fake_python.wheel("near", "1.0", {"near.py": "version = 'near'"})
    (below / name).write_bytes(data)
    run("add", name)
    assert f"./src/deep/{name}" in project.manifest.read_text() and project.installed("near") == "near"
    run("drop", "near")
    assert project.manifest.read_text() == MANIFEST + "pip: [six]\n"
    wording.check(project("run", "python", "--", "a.py", status=2))


def test_commands_at_one_time_lose_nothing(project):
    project("create")
    names = [f"part{number}" for number in range(3)]
    for name in names:
        project.publish(name, "1.0")
    started = [project.envforge.start("add", name) for name in names]
    started.append(project.envforge.start("lock", "--driver", "550", "--gpu", "A100"))
    assert [(each.communicate(), each.returncode)[1] for each in started] == [0] * 4
    for name in names:
        assert project.locked(name) == ["1.0", "1.0"] and project.installed(name) == "1.0"


def test_a_package_from_a_file_under_requirements_is_not_dropped_in_vain(project):
    project.envforge.write("requirements.txt", "six\n")
    project.edit("requirements: [requirements.txt]\n")
    project("add", "greeting")
    assert "under `requirements`" in project("drop", "six", status=2).err


@pytest.mark.parametrize(
    ("words", "pointer"),
    [
        ("install six", "envforge add"),
        ("sync", "envforge create"),
        ("ls", "envforge list"),
        ("create -n lab python=3.11", "--name NAME"),
        ("add -r requirements.txt", "`requirements`"),
        ("add six", "envforge init"),
    ],
)
def test_words_from_other_tools_get_a_pointer(envforge, words, pointer):
    assert pointer in envforge(*words.split(), status=2).err


def test_verbose_shows_the_clients_and_the_stages(project):
    said = project("-v", "add", "six").err
    assert re.search(r"\$ \S*uv\S* pip compile", said) and re.search(r"Linking the packages: [\d.]+ s", said)
    assert "pip compile" not in project("drop", "six").err
    for command in re.findall(r"^  (\w+)  ", project("--help").out, re.M):
        assert "--verbose" in project(command, "--help").out


def test_a_mirror_on_a_server_gives_the_same_lock_as_its_folder(project):
    links = (f'<a href="{file.name}">a</a>' for file in (project.mirror / "pypi").iterdir())
    (project.mirror / "pypi/index.html").write_text("\n".join(links))
    with Server(project.mirror) as server:
        project.envforge.env["ENVFORGE_MIRROR"] = server.url
        project("add", "greeting", "--no-check")
        assert project.locked("words") == project.locked("numbers-kit") == ["1.0"]
        assert set(changes(project.json("add", "six", "--no-check"))) == {"six"}
    from_server = project.lock.read_text()
    project.lock.unlink()
    project("lock", "--mirror", project.mirror)
    assert project.lock.read_text() == from_server
