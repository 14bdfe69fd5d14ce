"""A manifest with `base` is a layer on another environment."""

import shutil
import subprocess

import pytest

import fake_python
from cluster import NODES, node, without_gpu, write_host

TOOL = {
    "tool.py": "version = '1.0'\ndef main():\n    import extra\n    print(extra.version)\n",
    "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n",
}
LAYER = "student/envforge.yaml"
PYPROJECT = """[project]
name = "mine"
version = "1.0"
optional-dependencies = {dev = ["extra"]}
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = """import glob, shutil
def build_wheel(folder, *_, **__):
    shutil.copy(glob.glob("*.whl")[0], folder)
    return glob.glob("*.whl")[0]
build_editable = build_wheel
"""


@pytest.fixture
def course(project):
    project.publish("tool", "1.0", TOOL)
    project.publish("extra", "1.0")
    project.edit("pip: [six, tool]\n")
    project.envforge.write(LAYER, "name: mine\nbase: ../envforge.yaml\npip: [extra]\n")
    return project


def in_layer(project, *arguments, **options):
    return project(arguments[0], "--manifest", LAYER, *arguments[1:], **options)


def version_of(project, module, *how):
    code = f"import {module}; print({module}.version)"
    return project("run", *(how or ["mine"]), "--", "python", "-c", code).out.strip()


def own_packages(project):
    return sorted(path.name for path in project.site("mine").glob("*.dist-info"))


def test_a_layer_installs_only_the_rest(course):
    course.edit("pip: [six, tool]\nenv: {TERM_OF_COURSE: spring}\n")
    course("create", "--allow-build")
    course.publish("six", "2.0")
    course("create", LAYER)
    assert own_packages(course) == ["extra-1.0.dist-info"]
    assert [course.installed(name, "mine") for name in ("quill", "six", "extra")] == ["2.0.0", "1.0", "1.0"]
    assert course.installed("extra") is None
    assert course("run", "mine", "--", "tool").out == "1.0\n"
    assert course("run", "mine", "--", "printenv", "TERM_OF_COURSE").out == "spring\n"
    assert course.trainings() == 1
    for command in ("verify", "audit", "check"):
        course(command, "mine")
    assert {"six", "extra"} <= {each["name"] for each in course.json("packages", "mine")["packages"]}
    assert {"six==1.0", "extra==1.0"} <= set(course("export", "mine").out.split())
    assert not course.json("create", LAYER)["changed"]


def test_a_missing_base_is_installed_first(course):
    assert version_of(course, "six", "--manifest", LAYER) == "1.0"
    assert course.installed("six") == "1.0" and own_packages(course) == ["extra-1.0.dist-info"]


def test_a_layer_replaces_a_package_with_a_note(course):
    course("create", LAYER)
    course.publish("six", "2.0")
    assert "six 2.0 takes the place of the base's 1.0" in in_layer(course, "add", "six>=2").err
    assert (course.installed("six", "mine"), course.installed("six")) == ("2.0", "1.0")
    in_layer(course, "drop", "six")
    assert course.installed("six", "mine") == "1.0"
    assert "comes from the base" in in_layer(course, "drop", "six", status=2).err


def test_a_new_package_may_need_a_newer_one_than_the_base_has(course):
    course("create", LAYER)
    course.publish("six", "2.0")
    course.publish("modern", "1.0", requires=["six>=2"])
    assert "six 2.0 takes the place" in in_layer(course, "add", "modern").err
    assert course.installed("six", "mine") == "2.0"


@pytest.mark.parametrize(
    ("text", "status"),
    [("pip: [quill==1.0.0]", 3), ("framework: quill 1.0.0", 3), ("cuda: 12.9", 3), ("gpu: 8.0", 2)],
)
def test_a_layer_cannot_change_the_stack(course, text, status):
    course("create")
    course.envforge.write(LAYER, f"name: mine\nbase: ..\n{text}\n")
    assert "base" in course("create", LAYER, status=status).err


def test_a_package_cannot_change_the_stack_either(course):
    course("create", LAYER)
    course.publish("old", "1.0", requires=["quill<2"])
    in_layer(course, "add", "old", status=3)
    assert course.installed("quill", "mine") == "2.0.0"


@pytest.mark.parametrize(
    ("base", "said"),
    [("missing.yaml", "missing.yaml"), ("envforge.yaml", "its own base"), ("[a, b]", "base")],
)
def test_a_bad_base_is_named(course, base, said):
    course.envforge.write(LAYER, f"name: mine\nbase: {base}\n")
    assert said in course("create", LAYER, status=2).err


def test_pip_sees_the_base_and_never_changes_it(course):
    course("create", LAYER)
    assert "already satisfied" in course.pip("install", "six", name="mine").stdout
    course.publish("six", "2.0")
    assert course.pip("install", "six==2.0", name="mine").returncode == 0
    assert (course.installed("six", "mine"), course.installed("six")) == ("2.0", "1.0")
    course("verify", "demo")


def test_the_next_run_follows_the_base_and_a_job_keeps_the_old_one(course):
    course("create", LAYER)
    code = "print(flush=True); input(); import six; print(six.version)"
    job = course.envforge.start("run", "mine", "--", "python", "-c", code, stdin=subprocess.PIPE)
    job.stdout.readline()
    course.publish("six", "2.0")
    course("update", "six")
    assert version_of(course, "six") == "2.0" and own_packages(course) == ["extra-1.0.dist-info"]
    course("gc", "--keep", "0")
    assert job.communicate("\n")[0] == "1.0\n"
    course("gc", "--keep", "0")
    assert course.envforge.generations() == [2]


def test_gc_keeps_the_base_of_a_layer_and_a_removed_base_comes_back(course):
    course("create", LAYER)
    course("drop", "tool")
    assert "it is the base of mine@1" in course("gc", "--keep", "0").err
    assert course.installed("tool", "mine") == "1.0"
    assert "are layers on demo" in course("remove", "demo").err
    course("gc")
    assert "the base environment of mine is no longer" in course.python("-c", "", name="mine").stderr
    assert version_of(course, "six") == "1.0"
    assert "layers" not in course("remove", "mine").err + course("remove", "demo").err


def test_the_base_may_be_in_the_shared_home(course):
    course("create")
    student = {
        "ENVFORGE_HOME": str(course.envforge.folder / "student-home"),
        "ENVFORGE_SHARED_STORE": str(course.envforge.home),
    }
    course("create", LAYER, env=student)
    assert course("run", "mine", "--", "tool", env=student).out == "1.0\n"
    assert [each["name"] for each in course.json("list", env=student)["environments"]] == ["mine"]
    course("drop", "six")
    course("gc", "--keep", "0")
    course("run", "mine", "--", "python", "-c", "import six", env=student, status=1)
    assert course("run", "mine", "--", "tool", env=student).out == "1.0\n"
    found = course.json("packages", "--find", "extra", "--users", course.envforge.folder)["packages"]
    assert [(each["user"], each["environment"]) for each in found] == [(student["ENVFORGE_HOME"], "mine")]


def test_a_variant_beside_its_project_and_a_layer_on_that(course):
    course.publish("docs-kit", "1.0")
    course.envforge.write("dev.yaml", "name: dev\nbase: envforge.yaml\npip: [extra]\n")
    course.envforge.write("docs.yaml", "name: docs\nbase: dev.yaml\npip: [docs-kit]\n")
    for module in ("six", "extra", "docs_kit"):
        assert version_of(course, module, "--manifest", "docs.yaml") == "1.0"
    assert course("run", "docs", "--", "tool").out == "1.0\n"


def test_a_layer_serves_the_nodes_of_its_base(course):
    envforge = course.envforge
    for name in ("pascal", "ampere"):
        write_host(envforge, name, NODES[name][0], NODES[name][2])
    without_gpu(envforge)
    course.edit("matrix: [{framework: quill 2.0.0}, {}]\n")
    course("create", "--host", "hosts")
    course("create", LAYER)
    for name, version in (("pascal", "1.0.0"), ("ampere", "2.0.0")):
        code = "import extra, quill; print(quill.version)"
        done = course("run", "mine", "--", "python", "-c", code, env=node(envforge, *NODES[name]))
        assert (done.out, done.err) == (version + "\n", "")


def test_the_bundle_of_a_layer_needs_no_base(course):
    course("create", LAYER)
    course("bundle", LAYER, "mine.bundle")
    shutil.rmtree(course.envforge.home)
    course.manifest.unlink()
    course("create", "--bundle", "mine.bundle")
    assert course("run", "mine", "--", "tool").out == "1.0\n"


@pytest.mark.parametrize("item", ["mine[dev]", "-e .[dev]"])
def test_an_extra_of_the_bases_own_project_never_comes_from_an_index(course, item):
    course.publish("mine", "9.0")
    course.envforge.write("pyproject.toml", PYPROJECT)
    course.envforge.write("backend.py", BACKEND)
    name, data = fake_python.wheel("mine", "1.0", {"mine.py": "version = 'own'"}, ['extra; extra == "dev"'])
    (course.envforge.folder / name).write_bytes(data)
    course.edit("pip: ['-e .']\n")
    course.envforge.write("dev.yaml", f"name: dev\nbase: envforge.yaml\npip: ['{item}']\n")
    course("create", "dev.yaml", "--allow-build")
    assert (course.installed("mine", "dev"), course.installed("extra", "dev")) == ("own", "1.0")


def test_a_student_goes_on_while_the_base_is_being_edited(course):
    course("create")
    student = {
        "ENVFORGE_HOME": str(course.envforge.folder / "student-home"),
        "ENVFORGE_SHARED_STORE": str(course.envforge.home),
    }
    course("create", LAYER, env=student)
    course.edit("pip: [tool]\n")
    done = in_layer(course, "run", "--", "tool", env=student)
    assert done.out == "1.0\n" and "not yet locked" in done.err
