"""What a wheel's own files show decides the stack. No table knows these packages."""

import pytest
import yaml

import fake_python
import fakes
from fake_gpu import STATIC_RUNTIME_12, TAG, install, library

HEAD = f"name: demo\npython: '{fake_python.SERIES}'\nsource: nvidia\n"
STACKS = "matrix:\n  - {cuda: '>=12.9,<=13.0', cudnn: 9.14}\n"
LOAD = "import ctypes; ctypes.CDLL('libcublas.so.12')"


def opening(*names):
    return library(code="".join(f'const char name{i}[] = "{name}";' for i, name in enumerate(names)))


def publish(project, core, version="1.0", tag=TAG):
    files = {"engine/__init__.py": f"version = '{version}'", "engine/libengine.so": core}
    fake_python.publish_wheel(project.mirror, "engine", version, files, tag=tag)


def publish_second_cuda(project):
    files = {f"lib/{name}.so.12": library(f"{name}.so.12") for name in ("libcublas", "libcublasLt")}
    packages = [("libcublas", "12.9.1", files), ("cuda-version", "12.9", {"share/cuda-version": b"12.9"})]
    fake_python.add_to_channel(project.mirror / "conda-forge", packages)


def entry(project):
    return yaml.safe_load(project.lock.read_text())["entries"][0]


@pytest.mark.parametrize("core", [opening("libcublas.so.12"), library(needs=("libcublas.so.12",))])
def test_the_stack_moves_to_the_wheels_cuda_before_any_cuda_is_fetched(project, core):
    publish(project, core)
    project.manifest.write_text(HEAD + "pip: [engine]\n" + STACKS)
    assert "need CUDA 12 (engine 1.0)" in project("lock").err
    assert entry(project)["stack"]["cuda"].startswith("12.9")
    assert not [key for key in project.envforge.store() if "cublas" in str(key)]
    project("create", "--locked")
    project("run", "--", "python", "-c", LOAD)


@pytest.mark.parametrize(
    "core",
    [
        opening("libcublas.so.12", "libcublas.so.13"),
        opening("cannot load libcublas.so.12"),
        opening("libcublas.so"),
    ],
)
def test_alternatives_and_mere_words_move_nothing(project, core):
    publish(project, core)
    project.manifest.write_text(HEAD + "pip: [engine]\n" + STACKS)
    project("create")
    assert entry(project)["stack"]["cuda"].startswith("13.0")


@pytest.mark.parametrize("tag", [TAG, "py3-none-any"], ids=["read by lock", "found by the audit"])
def test_beside_a_framework_the_other_cudas_library_is_added_and_kept(project, tag):
    publish(project, opening("libcublas.so.12"), tag=tag)
    publish_second_cuda(project)
    project.edit("pip: [engine]\n")
    project("create")
    for _ in range(2):
        assert entry(project)["stack"]["cuda"].startswith("13.0")
        project("run", "--", "python", "-c", LOAD)
        assert (
            (project.envforge.path() / "cuda/lib64/libcublas.so").resolve().name.startswith("libcublas.so.13")
        )
        project("audit", "demo")
        project("add", "six")
    project("bundle", "envforge.yaml", "all.bundle")
    project("create", "--bundle", "all.bundle", "--name", "copy", env={"ENVFORGE_MIRROR": ""})
    project("run", "copy", "--", "python", "-c", LOAD)


def test_a_cuda_that_the_driver_cannot_run_is_refused(project):
    publish(project, library(needs=("libcudart.so.13",)))
    project.manifest.write_text(HEAD + "pip: [engine]\ncuda: 12.9\ncudnn: 9.10\n")
    said = project("lock", "--gpu", "A100", "--driver", "550", status=3).err
    assert "engine 1.0 needs libcudart.so.13" in said


def test_an_earlier_release_is_taken_if_only_that_has_code_for_the_gpu(project):
    publish(project, library(sass=(60, 70, 80), code=STATIC_RUNTIME_12), "1.0")
    publish(project, library(sass=(75, 80, 90), code=STATIC_RUNTIME_12), "1.1")
    project.edit("pip: [engine]\n")
    assert (
        "Taking engine 1.0, because engine 1.1 has no code for"
        in project("lock", "--gpu", "P100", "--driver", "550").err
    )
    assert project.locked("engine") == ["1.0"]


def test_the_audit_fails_a_package_that_opens_another_cuda(envforge):
    venv = envforge.folder / "venv"
    for name in ("libcudart", "libcublas"):
        install(
            venv, f"nvidia-{name[3:]}", "13.0.1", {f"nvidia/cu13/lib/{name}.so.13": library(f"{name}.so.13")}
        )
    install(venv, "engine", "1.0", {"engine/libengine.so": opening("libcublas.so.12")})
    (finding,) = envforge.json("audit", venv, status=4)["findings"]
    assert "engine 1.0 loads libcublas.so.12" in finding["message"] and "nvidia-cublas-cu12" in finding["fix"]
    install(
        venv,
        "nvidia-cublas-cu12",
        "12.9.1",
        {"nvidia/cublas/lib/libcublas.so.12": library("libcublas.so.12")},
    )
    envforge("audit", venv)


def test_such_a_package_can_still_be_used_on_the_cpu(project):
    publish(project, opening("libcublas.so.12"))
    project.manifest.write_text(f"name: demo\npython: '{fake_python.SERIES}'\ncuda: none\npip: [engine]\n")
    project("create")


@pytest.fixture
def labelled(project):
    text = project.matrix.read_text().replace("module: quill,", "module: quill, build_labels: [quill],")
    project.matrix.write_text(text + "released: {quill: {1.0.0: 2020-01-01, 2.0.0: 2022-01-01}}\n")
    return project


@pytest.mark.parametrize(
    ("framework", "builds", "taken"),
    [("quill", ["1.0"], ("1.0.0", "1.0")), ("quill 1.0.0", ["1.0", "2.0"], ("1.0.0", "1.0"))],
)
def test_a_wheel_that_names_its_framework_gets_that_release(labelled, framework, builds, taken):
    for build in builds:
        publish(labelled, library(), f"3.0+quill{build}")
    labelled.manifest.write_text(f"name: demo\nsource: nvidia\nframework: {framework}\npip: [engine]\n")
    labelled("lock")
    assert (labelled.locked("quill"), labelled.locked("engine")) == ([taken[0]], [f"3.0+quill{taken[1]}"])


def test_a_pin_of_another_framework_than_the_wheel_names_is_refused(labelled):
    publish(labelled, library(), "3.0+quill1.0")
    labelled.manifest.write_text("name: demo\nsource: nvidia\nframework: quill 2.0.0\npip: [engine]\n")
    assert "write `framework: quill 1.0`" in labelled("lock", status=3).err


def test_a_wheel_that_uses_the_frameworks_cxx_gets_the_release_of_its_day(labelled):
    code = "void _ZN5quill3runEv(); void use() { _ZN5quill3runEv(); }"
    files = {"engine/libengine.so": library(needs=("libquill.so",), code=code)}
    name, data = fake_python.wheel("engine", "1.0", files, tag=TAG)
    own = labelled.envforge.folder / "own"
    fakes.put(own / "pypi" / name, data)
    fake_python.write_index(own, {"engine-1.0": "2021-01-01"})
    labelled.edit("pip: [engine]\nindexes: [./own/simple]\n")
    labelled("lock")
    assert labelled.locked("quill") == ["1.0.0"]


def test_a_wheel_that_hides_its_compiled_code_is_read(project):
    publish(project, opening("libcublas.so.12"), tag=f"py{fake_python.SERIES.replace('.', '')}-none-any")
    project.manifest.write_text(HEAD + "pip: [engine]\n" + STACKS)
    assert "need CUDA 12" in project("lock").err


def test_an_earlier_release_is_taken_if_the_driver_cannot_run_the_newest(project):
    publish(project, opening("libcublas.so.12"), "1.0.2")
    publish(project, opening("libcublas.so.13"), "1.0.3")
    project.edit("pip: [engine]\n")
    project("lock", "--gpu", "A100", "--driver", "550")
    assert project.locked("engine") == ["1.0.2"]


def test_a_release_stays_if_the_driver_runs_one_of_its_builds(project):
    publish(project, opening("libcublas.so.12"), "1.0.2")
    builds = {f"engine/libengine_cuda{n}.so": library(needs=(f"libcublas.so.{n}",)) for n in (12, 13)}
    fake_python.publish_wheel(project.mirror, "engine", "1.0.3", builds, tag=TAG)
    project.edit("pip: [engine]\n")
    project("lock", "--gpu", "A100", "--driver", "550")
    assert project.locked("engine") == ["1.0.3"]


@pytest.mark.parametrize(
    ("file", "symbol"),
    [("libengine_quill_1.0.0.so", "_ZN5quill3runEv"), ("libengine.so", "_ZN5quill3runERKSs")],
)
def test_a_files_name_or_its_strings_show_the_frameworks_release(labelled, file, symbol):
    labelled.matrix.write_text(
        labelled.matrix.read_text().replace("build_labels", "new_strings_since: 2, build_labels")
    )
    core = library(needs=("libquill.so",), code=f"void {symbol}(); void use() {{ {symbol}(); }}")
    fake_python.publish_wheel(labelled.mirror, "engine", "1.0", {file: core}, tag=TAG)
    labelled.edit("pip: [engine]\n")
    assert "has no GPU code" in labelled("lock").err
    assert labelled.locked("quill") == ["1.0.0"]


def test_a_wheel_with_builds_for_several_releases_is_not_held_to_the_oldest(labelled):
    labelled.matrix.write_text(
        labelled.matrix.read_text().replace("build_labels", "new_strings_since: 2, build_labels")
    )
    symbols = {
        "libold.so": "_ZN5quill3runERKSs",
        "libnew.so": "_ZN5quill3runERKNSt7__cxx1112basic_stringIcEE",
    }
    files = {
        file: library(needs=("libquill.so",), code=f"void {symbol}(); void use() {{ {symbol}(); }}")
        for file, symbol in symbols.items()
    }
    fake_python.publish_wheel(labelled.mirror, "engine", "1.0", files, tag=TAG)
    labelled.edit("pip: [engine]\n")
    labelled("lock")
    assert labelled.locked("quill") == ["2.0.0"]


@pytest.mark.parametrize(("core", "is_idle"), [(library(), True), (opening("libcublas.so.13"), False)])
def test_a_cuda_that_no_package_uses_is_named(project, core, is_idle):
    publish(project, core)
    project.manifest.write_text(HEAD + "pip: [engine]\ncudnn: 9.14\n")
    assert ("run on the CPU alone" in project("lock").err) == is_idle


def test_a_switch_for_no_package_is_named(project):
    project.edit("pip: [six]\nbuild_switches: {sxi: [USE_CUDA=1]}\n")
    assert "`build_switches` names sxi" in project("lock").err


@pytest.fixture
def in_parts(project):
    extras = {"engine-quill": "quill", "engine-cuda-13": "cuda13", "engine-other": "other", "six": "quill"}
    project.publish(
        "engine", "1.0", requires=[f'{name}; extra == "{extra}"' for name, extra in extras.items()]
    )
    for name in ("engine-quill", "engine-cuda-13", "engine-other"):
        project.publish(name, "1.0")
    return project


def test_a_packages_own_part_for_the_framework_is_taken_and_stays(in_parts):
    in_parts.edit("pip: [engine]\n")
    said = in_parts("lock").err
    assert "Taking engine[quill]" in said and "write `engine[cuda13]`" in said
    in_parts.edit("pip: [engine, numbers-kit]\n")
    in_parts("lock")
    assert [in_parts.locked(f"engine-{part}") for part in ("quill", "cuda-13", "other")] == [
        ["1.0"],
        [None],
        [None],
    ]


def test_an_extra_that_the_user_names_is_the_only_one(in_parts):
    in_parts.edit("pip: ['engine[other]']\n")
    assert "engine[" not in in_parts("lock").err
    assert in_parts.locked("engine-quill") == [None]


def test_a_part_that_does_not_fit_is_named(project):
    project.publish("engine", "1.0", requires=['engine-quill; extra == "quill"'])
    project.edit("pip: [engine]\n")
    assert "engine is installed without engine-quill" in project("lock").err


@pytest.mark.parametrize("glibc", ["2.28", "2.39"])
def test_an_extra_for_cuda_is_not_passed_over(in_parts, glibc):
    in_parts.publish("solver", "1.0")
    needs = ['engine-cuda-13; extra == "cuda13"']
    fake_python.publish_wheel(in_parts.mirror, "solver", "1.1", {}, needs, "py3-none-manylinux_2_34_x86_64")
    host = in_parts.envforge.write("host.yaml", f"driver: 580.95\nglibc: {glibc}\ngpus: [A100]\n")
    in_parts.edit("pip: ['solver[cuda13]']\n")
    said = in_parts("lock", "--host", host).err
    assert ("has no extra `cuda13`" in said) == (glibc == "2.28")
    assert in_parts.locked("engine-cuda-13") == [None if glibc == "2.28" else "1.0"]
