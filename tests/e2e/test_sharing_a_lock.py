"""`lock --check`, and exports that other installers take."""

import re
import subprocess
import sys

import pytest
import tomllib

import fake_python
from daily import OLD_HOST
from harness import CLIENTS
from server import Server

NEW_HOST = ("--driver", "580", "--gpu", "A100")


def test_check_needs_no_network_no_gpu_and_no_home(project):
    bare = {
        "LD_LIBRARY_PATH": "",
        "ENVFORGE_MIRROR": "http://127.0.0.1:9",
        "ENVFORGE_HOME": str(project.envforge.folder / "unused"),
        "PATH": "/nonexistent",
    }
    assert "does not exist" in project("lock", "--check", status=2, env=bare).said
    project("lock", *OLD_HOST)
    locked = project.lock.read_bytes()
    project.edit("tasks: {a: b}\n")
    assert project.json("lock", "--check", env=bare)["ok"]
    assert "none of its entries" in project("lock", "--check", "--os", "windows", status=2, env=bare).said
    project.edit("pip: [six]\n")
    assert "manifest has changed" in project("lock", "--check", status=2, env=bare).said
    project("lock", "--check", "--upgrade", status=2)
    assert project.lock.read_bytes() == locked and not (project.envforge.folder / "unused").exists()


def test_check_sees_a_change_in_a_requirements_file(project):
    requirements = project.envforge.write("requirements.txt", "six\n")
    project.edit("requirements: [requirements.txt]\n")
    project("lock")
    project("lock", "--check")
    requirements.write_text("six\nnumbers-kit\n")
    project("lock", "--check", status=2)


def uv_install(project, file):
    target = project.envforge.folder / "target"
    command = [CLIENTS / "uv", "pip", "install", "--python", sys.executable, "--target", target, "-r", file]
    done = subprocess.run(
        [*command, "--no-cache", "--no-index", "--find-links", project.mirror / "pypi"],
        cwd=project.envforge.folder,
        env={},
        capture_output=True,
        text=True,
    )
    return done, target


@pytest.mark.parametrize("file", ["pylock.toml", "requirements.txt"])
def test_a_lock_alone_is_exported_for_a_described_gpu_and_its_hashes_hold(project, file):
    project("lock", *NEW_HOST)
    project("lock", *OLD_HOST)
    for host, version in ((NEW_HOST, "2.0.0"), (OLD_HOST, "1.0.0")):
        project("export", *host, "-o", file, "--force")
        done, target = uv_install(project, file)
        assert done.returncode == 0 and version in (target / "quill.py").read_text(), done.stderr
    assert not project.envforge.path().exists()
    assert project("export", "envforge.lock", *OLD_HOST).out == project("export", *OLD_HOST).out
    assert "no stack for" in project("export", "--gpu", "K80", "--driver", "470", status=3).said

    project("export", *NEW_HOST, "-o", file, "--force")
    project.publish("quill", "2.0.0", {"quill.py": "changed = True"})
    done, _ = uv_install(project, file)
    assert done.returncode != 0 and re.search("[Hh]ash mismatch|the lockfile records", done.stderr)


def test_pylock_names_the_indexs_files_without_its_password(project):
    private = project.envforge.folder / "private"
    fake_python.publish_wheel(private, "kit", "1.0", {"kit.py": ""})
    fake_python.write_index(private, {})
    with Server(private) as server:
        address = server.url.replace("://", "://me:hunter2secret@")
        project.edit(f"pip: [kit]\nindexes: [{{url: '{address}/simple', packages: [kit]}}]\n")
        project("lock")
        text = project("export", "--format", "pylock").out
    (kit,) = [each for each in tomllib.loads(text)["packages"] if each["name"] == "kit"]
    assert kit["wheels"][0]["url"].startswith(server.url) and "hunter2" not in text


def test_a_folder_is_named_from_the_files_own_place(project):
    project.envforge.write("kit/pyproject.toml", '[project]\nname = "kit"\nversion = "1.0"\n')
    project.edit("pip: [-e ./kit]\n")
    project("lock", "--allow-build")
    project.envforge.write("out/keep", "")
    project("export", "-o", "out/pylock.toml")
    written = tomllib.loads((project.envforge.folder / "out/pylock.toml").read_text())
    (kit,) = [each for each in written["packages"] if each["name"] == "kit"]
    assert kit == {"name": "kit", "directory": {"path": "../kit", "editable": True}}
    requirements = project("export")
    assert "--hash" not in requirements.out and "kit has none" in requirements.err
