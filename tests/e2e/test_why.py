"""`why`, `tree` and `outdated`."""

import pytest

import cluster


@pytest.fixture
def project(project):
    project.publish(
        "plots", "1.0", requires=["numbers-kit>=1", "six; extra == 'old_style'", "absent; os_name == 'nt'"]
    )
    project.edit("pip: ['plots[old-style]<2']\n")
    return project


def test_why_and_tree_follow_needs_and_extras(project):
    project("create")
    assert project("why", "Numbers_Kit").out.splitlines() == [
        "numbers-kit 1.0",
        "├── plots 1.0 needs numbers-kit>=1 [in the manifest as `plots[old-style]<2`]",
        "└── quill 2.0.0 needs numbers-kit<2 [the manifest's framework]",
    ]
    assert "plots 1.0\n├── numbers-kit 1.0 (>=1)\n└── six 1.0\nquill 2.0.0\n" in project("tree").out
    assert "numbers-kit" not in project("tree", "--depth", "0").out
    assert project.json("why", "six")["package"]["needed_by"] == [{"name": "plots", "versions": None}]
    assert "did you mean `plots`" in project("why", "plost", status=2).said


def test_packages_that_need_each_other_are_drawn_once(project):
    project.publish("hen", "1.0", requires=["egg"])
    project.publish("egg", "1.0", requires=["hen"])
    project("add", "hen")
    assert "hen 1.0\n└── egg 1.0\n    └── hen 1.0 (*)\n" in project("tree").out


def test_outdated_names_what_holds_each_package(project):
    project("create")
    before = project.state()
    for name in ("plots", "numbers-kit", "six"):
        project.publish(name, "2.0")
    found = {each["name"]: each for each in project.json("outdated")["packages"]}
    assert (found["six"]["update"], found["six"]["held_by"]) == ("2.0", None)
    assert (found["plots"]["update"], found["plots"]["held_by"]) == ("1.0", "manifest")
    assert found["numbers-kit"]["why"] == "quill needs <2"
    assert project.state() == before


@pytest.mark.parametrize(
    ("gpu", "version", "pin", "holder"),
    [
        (("NVIDIA A100-SXM4-80GB", 80), "550.54.14", "", "driver"),
        (("NVIDIA GeForce GTX 1080 Ti", 61), "580.95.05", "", "gpu"),
        (("NVIDIA A100-SXM4-80GB", 80), "580.95.05", " 1.0.0", "manifest"),
    ],
)
def test_all_three_say_what_holds_the_framework(project, gpu, version, pin, holder):
    project.envforge.env.update(cluster.node(project.envforge, *gpu, version))
    project.manifest.write_text(f"name: demo\nframework: quill{pin}\nsource: nvidia\n")
    project("create")
    for command in (["why", "quill"], ["tree"], ["outdated"]):
        hold = project.json(*command)["holds"][0]
        assert (hold["part"], hold["newer"], hold["by"]) == ("quill", "2.0.0", holder)
        assert hold["message"] in project(*command).out
    (quill,) = [each for each in project.json("outdated")["packages"] if each["name"] == "quill"]
    assert quill["held_by"] == holder


def test_outdated_names_a_package_that_is_known_to_break(project):
    project.publish("protobuf", "3.20.3")
    project.publish("protobuf", "4.0")
    project.publish("tensorboard", "2.8.0", requires=["protobuf"])
    project("add", "tensorboard", "--no-check")
    (held,) = [each for each in project.json("outdated")["packages"] if each["name"] == "protobuf"]
    assert (held["held_by"], held["why"]) == ("package", "tensorboard 2.8.0 fails with newer releases")
