"""Two projects never take each other's environment."""

import pytest

from daily import MANIFEST, append_in_place


def inside(project, folder, *arguments, **options):
    """Runs a command in another folder, with the same home."""
    envforge = project.envforge
    own, envforge.folder = envforge.folder, envforge.folder / folder
    try:
        return envforge(*arguments, **options)
    finally:
        envforge.folder = own


def test_a_second_clone_is_refused_the_name_and_can_have_another(project):
    project("create", "--no-check")
    project.envforge.write("clone/envforge.yaml", MANIFEST + "pip: [six]\n")
    for command in (["create"], ["run", "--", "true"], ["shell"], ["info"], ["add", "words"], ["update"]):
        said = inside(project, "clone", *command, status=2).err
        assert str(project.manifest) in said and "--name demo-2" in said
    assert "not to the project in this folder" in inside(project, "clone", "run", "demo", "--", "true").err
    inside(project, "clone", "create", "--name", "demo-2", "--no-check")
    for command in (["add", "words"], ["create"]):
        assert "demo-2 is" in inside(project, "clone", *command, "--no-check").out
    assert project.envforge.generations() == [1] and project("run", "demo", "--", "true").err == ""


def test_taking_a_name_over_takes_nothing_of_the_other_project_along(project):
    project("create", "--no-check")
    project.pip("install", "six")
    append_in_place(project.site() / "numbers_kit.py", "\nversion = 'patched'")
    other = project.envforge.write("clone/envforge.yaml", MANIFEST)
    project("create", other, "--take-over", "--no-check")
    assert (project.installed("six"), project.installed("numbers_kit")) == (None, "1.0")
    assert any(b"patched" in contents for contents in project.envforge.rescued())
    project("run", "--", "true", status=2)
    other.unlink()
    project("run", "--", "true")


def test_a_bundle_and_another_project_do_not_replace_each_other(project, wording):
    project("add", "six", "--no-check")
    project("bundle", "envforge.yaml", "demo.tar")
    project("drop", "six", "--no-check")
    wording.check(project("create", "--bundle", "demo.tar", status=2))
    project("create", "--bundle", "demo.tar", "--take-over", "--no-check")
    wording.check(project("create", status=2))


def test_importing_picks_a_free_name(project):
    for paper in ("a", "b"):
        project.envforge.write(f"{paper}/code/requirements.txt", "six\n")
    project("create", "--name", "code", "--no-check")
    assert "name: code-2" in inside(project, "a/code", "import", ".").out
    project("create", "--name", "code-2", "--no-check")
    assert "name: code-3" in inside(project, "b/code", "import", "requirements.txt").out
    inside(project, "b/code", "init")
    assert "name: code-3" in (project.envforge.folder / "b/code/envforge.yaml").read_text()


@pytest.mark.parametrize("link", ["link.yaml", "other/envforge.yaml"])
def test_a_manifest_and_a_link_to_it_are_one_project(project, link):
    path = project.envforge.folder / link
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(project.manifest)
    project("add", "six", "--manifest", path, "--no-check")
    assert project("run", "--", "true").err == ""
    assert path.is_symlink() and not path.with_suffix(".lock").exists()
