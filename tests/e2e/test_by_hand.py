"""What people install with pip and uv inside an environment."""

import shutil

import pytest


@pytest.fixture
def project(project):
    project.envforge.home = project.envforge.folder / "a home"
    project.envforge.env["ENVFORGE_HOME"] = str(project.envforge.home)
    project("create", "--no-check")
    project.publish("numbers-kit", "1.5")
    project.publish("numbers-kit", "2.0")
    project.publish("tables", "1.0", requires=["numbers-kit", "six"])
    project.publish("tables", "2.0", requires=["numbers-kit>=2"])
    return project


def test_pip_and_uv_keep_to_the_limits_of_the_stack(project):
    assert project.pip("install", "tables").returncode == 0
    assert (project.installed("tables"), project.installed("numbers_kit")) == ("1.0", "1.0")
    assert project.pip("install", "quill==1.0.0").returncode != 0
    uv = ["run", "demo", "--", "uv", "pip", "install", "--no-index", "--find-links", project.mirror / "pypi"]
    project(*uv, "--upgrade", "tables")
    assert (project.installed("tables"), project.installed("numbers_kit")) == ("1.0", "1.5")
    assert project.pip("install", "quill==1.0.0", env={"PIP_CONSTRAINT": "/dev/null"}).returncode == 0


@pytest.mark.parametrize(
    "command",
    [
        ["verify", "demo", "--repair"],
        ["create", "--no-check"],
        ["run", "--", "true"],
        ["drop", "numbers-kit", "--no-check"],
    ],
)
def test_a_replaced_package_is_seen_and_restored(project, command):
    project.pip("install", "six", "numbers-kit==1.5")
    assert "numbers-kit 1.5 (locked: 1.0)" in project("verify", "demo", status=4).out
    # What was added is copied, so it needs no index.
    shutil.rmtree(project.mirror / "pypi")
    project(*command)
    assert (project.installed("numbers_kit"), project.installed("six")) == ("1.0", "1.0")
    project("verify", "demo")
    project("rollback", "demo")
    assert project.installed("numbers_kit") == "1.5"


def test_packages_are_adopted_or_dropped_one_by_one(project):
    project.pip("install", "tables", "greeting", "numbers-kit==1.5")
    project.publish("tables", "1.1")
    project.publish("six", "1.1")
    project("add", "tables", "numbers-kit", "--no-check")
    assert [project.locked(name) for name in ("tables", "six", "numbers-kit")] == [["1.0"], ["1.0"], ["1.5"]]

    def by_hand():
        return [each["name"] for each in project.json("verify", "demo")["packages"]]

    assert by_hand() == ["greeting", "words"]
    project("drop", "greeting", "--no-check")
    assert by_hand() == ["words"]


def test_a_registered_kernel_keeps_its_ipykernel(project):
    project.publish("ipykernel", "1.0")
    project.publish("notebook", "1.0", requires=["ipykernel"])
    project("add", "notebook", "--no-check")
    project("kernel", "demo")
    for command in (["drop", "notebook"], ["create", "--drop-extras"]):
        project(*command, "--no-check")
        assert project.installed("ipykernel") == "1.0"
    project("kernel", "demo", "--remove")
    project("drop", "ipykernel", "--no-check")
    assert project.installed("ipykernel") is None
