"""Paths into a generation go on working, and jobs and rollbacks stay where they are."""

import os
import subprocess

import pytest

JOB = """
import subprocess, sys
print("started", flush=True)
sys.stdin.readline()
for env in (None, {}):
    subprocess.run([sys.executable, "-c", "import six; print(six.version)"], env=env)
"""


def version_by(python):
    return subprocess.check_output(
        [python, "-c", "import six; print(six.version)"], env={}, text=True
    ).strip()


@pytest.mark.parametrize("with_prefix", [False, True])
def test_sys_executable_and_cuda_home_follow_the_environment_and_outlive_gc(project, with_prefix):
    prefix = project.envforge.folder / "place"
    project("add", "six", "--no-check", *(["--prefix", prefix] if with_prefix else []))
    code = "import os, sys; print(sys.executable); print(os.environ['CUDA_HOME'])"
    python, cuda = project.python("-c", code).stdout.splitlines()
    project.publish("six", "1.1")
    project("update", "six", "--no-check")
    assert version_by(python) == "1.1"
    project("gc", "--keep", "0")
    assert project.envforge.generations() == [2]
    assert version_by(python) == "1.1" and os.path.exists(f"{cuda}/include/cuda.h")
    project("remove", "demo")
    assert not project.envforge.leftovers() and not prefix.exists()


def test_a_job_and_its_children_stay_in_their_generation(project):
    project("add", "six", "--no-check")
    python = project.envforge.path().resolve() / "bin/python"
    with subprocess.Popen(
        [python, "-c", JOB], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as job:
        assert job.stdout.readline() == "started\n"
        project.publish("six", "1.1")
        project("update", "six", "--no-check")
        project("gc", "--keep", "0")
        assert version_by(python) == "1.1"
        assert job.communicate("\n")[0].split() == ["1.0", "1.0"]


@pytest.mark.parametrize("ending", ["create", "manifest", "forward"])
def test_run_keeps_a_rollback_until_the_user_moves_on(project, ending):
    project("create", "--no-check")
    project("add", "six", "--no-check")
    project("rollback", "demo")
    project.manifest.write_text(project.manifest.read_text() + "# a comment\n")
    assert "rolled back to generation 1" in project("run", "--", "true").err
    assert project.installed("six") is None
    if ending == "manifest":
        project.manifest.write_text(project.manifest.read_text() + "notes: more\n")
    else:
        project(*(["create", "--no-check"] if ending == "create" else ["rollback", "demo", "--to", "2"]))
    assert "rolled back" not in project("run", "--", "true").err
    assert project.installed("six") == "1.0"


def test_info_gives_the_date_and_the_change_of_each_generation(project):
    project("create", "--no-check")
    project("add", "six", "--no-check")
    project.publish("six", "1.1")
    project("update", "six", "--no-check")
    generations = project.json("info")["generations"]
    assert [each["change"] for each in generations] == ["created", "added six 1.0", "six 1.0 -> 1.1"]
    project("gc", "--keep", "0")
    assert generations[2]["made"][:10] in project("info").out and "six 1.0 -> 1.1" in project("info").out
