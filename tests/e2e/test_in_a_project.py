"""What editors find in a project's folder, and the commands that need no name there."""

import subprocess

import pytest

from harness import CLIENTS

FOLDER = ".venv-envforge"


def output(project, *command):
    env = {**project.envforge.env, "UV_OFFLINE": "1"}
    return subprocess.check_output(command, cwd=project.envforge.folder, env=env, text=True).strip()


def test_the_folder_is_a_venv_that_follows_the_environment_and_git_ignores(project):
    folder = project.envforge.folder / FOLDER
    project("create", "--dry-run", status=2)
    assert not folder.exists()
    project("create")
    project("add", "six")
    assert (folder / "pyvenv.cfg").is_file() and (folder / "bin/activate").is_file()
    code = "import os, six; print(os.environ['CUDA_HOME'])"
    assert output(project, folder / "bin/python", "-c", code) == str(
        project.envforge.path().resolve() / "cuda"
    )
    output(project, "git", "init", "-q")
    assert FOLDER not in output(project, "git", "status", "--short")
    project("remove")
    assert not folder.exists()


def test_uv_sync_harms_nothing_and_its_venv_stays(project):
    project("create")
    project.envforge.write("pyproject.toml", '[project]\nname = "p"\nversion = "1"\n')
    output(project, CLIENTS / "uv", "sync")
    output(project, "bash", "-c", f". {FOLDER}/bin/activate && {CLIENTS}/uv sync")
    own = project.envforge.write(".venv/mine", "mine")
    assert project.json("verify")["ok"] and project.installed("quill") == "2.0.0"
    project("add", "six")
    assert own.read_text() == "mine"


def test_a_folder_of_that_name_that_is_the_users_is_left_alone(project):
    own = project.envforge.write(f"{FOLDER}/notes", "mine")
    project("create")
    project("remove")
    assert list(own.parent.iterdir()) == [own]


@pytest.mark.parametrize(
    "command", ["audit", "build", "diff", "regenerate --dry-run", "kernel --remove", "doctor", "export"]
)
def test_a_command_finds_its_name_from_a_folder_below(project, command):
    project("create")
    named = project(*command.split(), "demo", status=None)
    project.envforge.folder = project.envforge.write("deep/down/file", "").parent
    found = project(*command.split(), status=None)
    assert (found.returncode, found.out) == (named.returncode, named.out) and found.returncode != 2


def test_doctor_knows_that_the_project_has_the_missing_module(project):
    project("create")
    (first, *_) = project.json("doctor", "ModuleNotFoundError: No module named 'quill'", status=4)["findings"]
    assert "`envforge run`" in first["fix"] and "pip install" not in first["fix"]
    said = project("doctor", "No module named 'cv2'", status=4).out
    assert "`envforge add opencv-python`" in said and "envforge run" not in said and "pip install" not in said


def test_a_gpus_name_needs_no_quotes(project):
    plan = project("plan", "--gpu", "RTX", "2080", "Ti", "envforge.yaml", "--driver", "580", status=None).out
    assert "2080 Ti" in plan


def test_packages_refuses_a_lock(project):
    project("lock")
    assert "envforge export" in project("packages", "envforge.lock", "--find", "six", status=2).said


def test_in_a_subfolder_of_a_clone_the_whole_clone_is_offered(envforge):
    script = envforge.write("clone/model/train.py", "import os\n")
    (envforge.folder / "clone/.git").mkdir()
    envforge.folder = script.parent
    assert "`envforge create ..`" in envforge("run", "train.py", status=2).err
