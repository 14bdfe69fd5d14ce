"""A package never ends far behind in silence, and is never a placeholder or a namesake."""

import random

import pytest

import fake_python

FAR_BEHIND = "far behind"
LINUX = "manylinux2014_x86_64"


def test_the_framework_steps_back_for_a_recent_release(project):
    project.publish("app", "1.0")
    project.publish("app", "3.0", requires=["quill<2"])
    project.edit("pip: [app]\n")
    assert FAR_BEHIND not in project("lock").err
    assert (project.locked("app"), project.locked("quill")) == (["3.0"], ["1.0.0"])


def test_a_pinned_framework_is_named_with_what_would_help(project):
    project.publish("app", "1.0")
    project.publish("app", "3.0", requires=["quill>=2.1"])
    project.manifest.write_text("name: demo\nsource: nvidia\nframework: quill 1.0.0\npip: [app]\n")
    said = project("lock").err
    assert "app 1.0 (the newest is 3.0): held back by Quill 1.0.0; quill 2.1.0 would allow the newest" in said


def test_a_pin_of_another_package_is_named(project):
    project.publish("app", "1.0")
    project.publish("app", "3.0", requires=["six>=2"])
    project.publish("six", "2.0")
    project.edit("pip: [app, six==1.0]\n")
    assert "held back by `six==1.0`; six 2.0 would allow the newest" in project("lock").err


def test_a_dependency_gives_way_to_the_package_that_bounds_it(project):
    project.publish("app", "1.0")
    project.publish("app", "3.0", requires=["base<2"])
    for version in ("1.0", "2.0"):
        project.publish("base", version)
    project.edit("pip: [base, app]\n")
    assert "base 1.0 (the newest is 2.0): held back by app" in project("lock").err
    assert project.locked("app") == ["3.0"]


@pytest.mark.parametrize(("glibc", "taken"), [("2.39", "3.0"), ("2.28", "1.0")])
def test_a_newer_glibc_is_used_if_the_host_has_it(project, glibc, taken):
    project.publish("app", "1.0")
    fake_python.publish_wheel(
        project.mirror, "app", "3.0", {"app.py": "x"}, tag="py3-none-manylinux_2_34_x86_64"
    )
    host = project.envforge.write("host.yaml", f"name: node\ndriver: 580.95\nglibc: {glibc}\ngpus: [A100]\n")
    project.edit("pip: [app]\n")
    said = project("lock", "--host", host).err
    assert project.locked("app") == [taken]
    assert ("need glibc 2.34" if taken == "3.0" else "no wheel for glibc 2.28") in said


def test_the_source_of_a_recent_release_beats_an_ancient_wheel(project):
    project.publish("app", "0.1")
    fake_python.publish_source(project.mirror, "app", "2.0", {"app.py": "version = '2.0'"})
    project.edit("pip: [app]\n")
    project("lock", "--allow-build")
    assert project.locked("app") == ["2.0"]


@pytest.mark.parametrize("item", ["app<2", "app==1.0"])
def test_the_users_own_bound_gets_no_warning(project, item):
    for version in ("1.0", "3.0"):
        project.publish("app", version)
    project.edit(f"pip: ['{item}']\n")
    assert FAR_BEHIND not in project("lock").err


@pytest.mark.parametrize("has_real_release", [True, False])
def test_a_placeholder_is_refused(project, has_real_release):
    fake_python.publish_wheel(project.mirror, "app", "0.0.1", {"app/__init__.py": ""})
    if has_real_release:
        project.publish("app", "2.0", requires=["six>=9"])
    project.edit("pip: [app]\n")
    assert "an empty placeholder" in project("lock", status=3).err


@pytest.mark.parametrize("item", ["apex", "app"])
def test_a_namesake_is_never_offered_for_building(project, item):
    fake_python.publish_source(project.mirror, "apex", "0.9", {"apex.py": "x"})
    project.publish("app", "1.0", requires=["apex"])
    project.edit(f"pip: [{item}]\n")
    said = project("lock", status=3).err
    assert "not NVIDIA's Apex" in said and "--allow-build" not in said
    project.edit(f"pip: [{item}]\nfrom_pypi: [apex]\n")
    project("lock", "--allow-build")


def test_a_namesake_from_the_manifests_own_place_is_taken(project):
    fake_python.publish_wheel(project.envforge.folder / "own", "apex", "0.1", {"apex.py": "x"})
    project.edit("pip: [apex]\nfind_links: [./own/pypi]\n")
    project("lock")


@pytest.mark.parametrize(("old", "status"), [("0.1", 0), ("2.0", 3)], ids=["ancient", "stand-in"])
def test_later_releases_for_older_pythons_alone_are_seen(project, old, status):
    project.publish("app", old)
    files = {"app.py": "x", "weights": random.Random(1).randbytes(400_000)}
    fake_python.publish_wheel(
        project.mirror, "app", "2.1", files if status else {}, tag=f"cp37-cp37m-{LINUX}"
    )
    project.edit("pip: [app]\n")
    assert "later releases have no wheel for Python" in project("lock", status=status).err
    if status:
        assert f"ask for `app=={old}`" in project("lock", status=status).err
        project.edit(f"pip: [app=={old}]\n")
        project("lock")


def test_a_source_package_that_needs_another_does_not_go_back_in_time(project):
    fake_python.publish_source(project.mirror, "app", "2.2", {"app.py": "x"})
    fake_python.publish_source(project.mirror, "app", "2.3", {"app.py": "x"}, ["homemade"])
    project.edit("pip: [app]\n")
    project("lock", "--allow-build")
    assert project.locked("app") == ["2.3"]
