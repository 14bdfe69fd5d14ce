"""Source packages with CUDA code, built by a made-up backend that writes down what it was given."""

import inspect
import json

import pytest
import yaml

import fake_python
import fakes
from fake_gpu import TAG, library
from server import Server

BACKEND = f"""import base64, hashlib, io, json, os, pathlib, zipfile

class fakes:
    {inspect.getsource(fakes.zip_archive).replace(chr(10), chr(10) + "    ")}
{inspect.getsource(fake_python.wheel)}
def build_wheel(folder, config_settings=None, *_, **__):
    import six
    given = {{**os.environ, **(config_settings or {{}})}}
    is_on = "KIT_CUDA=on" in given.get("CMAKE_ARGS", "") + given.get("cmake.args", "")
    core = pathlib.Path("gpu" if is_on else "cpu").read_bytes()
    files = {{"kit.json": json.dumps(given), "libkit.so": core}}
    name, data = wheel("kit", "1.0", files, tag="{TAG}")
    pathlib.Path(folder, name).write_bytes(data)
    return name
"""
PREBUILT = """prebuilt:
  - {{packages: [kit], library: quill, publisher: Its maker, key: {key}, address: "{address}",
     builds: [{{library: 1.0, cuda: 12.9, versions: [1.0]}}]}}
"""


@pytest.fixture
def project(project):
    files = {
        "PKG-INFO": b"Metadata-Version: 2.2\nName: kit\nVersion: 1.0\n",
        "pyproject.toml": b'# CUDA\n[build-system]\nrequires = ["six"]\n'
        b'build-backend = "backend"\nbackend-path = ["."]',
        "backend.py": BACKEND.encode(),
        "src/kernel.cu": b"// a kernel",
        "gpu": library(sass=(86,)),
        "cpu": library(),
    }
    archive = fakes.tar({f"kit-1.0/{path}": data for path, data in files.items()}, "w:gz")
    fakes.put(project.mirror / "pypi/kit-1.0.tar.gz", archive)
    for version in ("12.9.1", "13.0.2"):
        parts = fakes.toolkit(version)
        parts["cuda_nvcc"] = {**parts.get("cuda_nvcc", {}), "bin/nvcc": b"#!/bin/sh\necho sm_80 sm_86\n"}
        fakes.publish_cuda(project.mirror, version, parts)
    names = {
        "gxx_impl_linux-64": ("13.0", "14.0"),
        "sysroot_linux-64": ("2.28",),
        "libzlib": ("1",),
        "libstdcxx-ng": ("1",),
    }
    compiler = [
        (name, version, {f"share/{name}": b"made up"})
        for name, versions in names.items()
        for version in versions
    ]
    fake_python.add_to_channel(project.mirror / "conda-forge", compiler)
    return project


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "maker") as running:
        yield running


def create(project, switches="", **options):
    project.edit(f"pip: [kit]\nbuild_switches: {{kit: [{switches}]}}\n")
    return project("create", "--allow-build", "--no-check", **options)


def given(project):
    return json.loads((project.site() / "kit.json").read_text())


@pytest.mark.parametrize("switch", ["CMAKE_ARGS=-DKIT_CUDA=on", "-C cmake.args=-DKIT_CUDA=on"])
def test_a_switch_reaches_a_build_with_the_toolchain_and_the_gpus(project, switch):
    assert "no GPU code" not in create(project, switch).err
    assert "-DCMAKE_CUDA_ARCHITECTURES=86" in given(project)["CMAKE_ARGS"]
    assert given(project)["CUDACXX"].endswith("cuda/bin/nvcc")


def test_cuda_code_alone_brings_the_toolchain_and_another_switch_builds_again(project):
    assert "the result has no GPU code, although its source has some" in create(project).err
    assert given(project)["FORCE_CUDA"] == "1"
    assert "Compiling kit" in create(project, "CMAKE_ARGS=-DKIT_CUDA=on").err
    assert "Compiling kit" not in project("add", "words", "--no-check").err


def test_a_result_with_no_gpu_code_is_an_error_and_its_fix_works(project):
    for _ in range(2):
        said = create(project, "CMAKE_ARGS=-DWRONG_CUDA=on", status=1).err
        assert "kit 1.0 was built, but the result has no GPU code" in said and "FORCE_CUDA=0" in said
    assert "no GPU code" not in create(project, "FORCE_CUDA=0").err


def test_a_switch_for_cuda_passes_over_a_wheel_that_has_none(project):
    fake_python.publish_wheel(project.mirror, "kit", "1.0", {"libkit.so": library()}, tag=TAG)
    assert "Compiling kit" in create(project, "CMAKE_ARGS=-DKIT_CUDA=on").err


def test_a_switch_needs_consent(project):
    create(project, "CMAKE_ARGS=-DKIT_CUDA=on")
    project.edit("pip: [kit]\nbuild_switches: {kit: [LD_PRELOAD=/tmp/x.so]}\n")
    assert "a switch for the build of kit: LD_PRELOAD" in project("create", status=2).err


@pytest.mark.parametrize(
    ("key", "address"),
    [
        ("pip", "pypi/kit-{version}+cu{cuda}-" + TAG + ".whl"),
        ("find_links", "simple/kit/index.html"),
        ("indexes", "simple/"),
    ],
)
def test_the_lines_for_a_published_wheel_are_given_before_a_build_and_work(project, server, key, address):
    fake_python.publish_wheel(server.root, "kit", "1.0+cu129", {"libkit.so": library(sass=(86,))}, tag=TAG)
    fake_python.write_index(server.root, {})
    project.matrix.write_text(
        project.matrix.read_text() + PREBUILT.format(key=key, address=f"{server.url}/{address}")
    )
    project.edit("pip: [kit]\n")
    said = project("lock", status=2).err
    assert not server.requests
    lines = said.split("give the manifest these keys:\n")[1].split("error:")[0].split("Resolving")[0]
    keys = {**yaml.safe_load(project.manifest.read_text()), **yaml.safe_load(lines)}
    project.manifest.write_text(yaml.safe_dump(keys))
    assert "Compiling" not in project("create").err


@pytest.mark.parametrize(
    ("files", "has_toolchain"),
    [
        ({"jit/kernel.cu": "", "jit/build_it/run.py": "run(['nvcc', 'kernel.cu'])"}, True),
        ({"jit/nvrtc_binder.cpp": "", "jit/find.py": "header = 'nvrtc.h'"}, True),
        ({"jit/kernel.cu": "", "jit/run.py": "from x.cpp_extension import (\n  a,\n  load)"}, True),
        ({"jit/kernel.cu": "", "jit/run.py": "RawModule(path='kernel.cu')"}, False),
        ({"jit/kernel.cu": "", "jit/tests/run.py": "run(['nvcc'])"}, False),
        ({"jit/kernel.cu": "", **{f"jit/model{i}.py": "run(['nvcc'])" for i in range(60)}}, False),
    ],
    ids=["nvcc", "nvrtc", "helper", "no compiler", "only in tests", "one optional kernel"],
)
def test_a_package_that_compiles_while_it_runs_gets_the_toolchain(project, files, has_toolchain):
    project.publish("jit", "1.0", files)
    project.edit("pip: [jit]\n")
    project("lock")
    assert ("toolchain:" in project.lock.read_text()) == has_toolchain
    project.edit("pip: [jit, six]\n")
    project("lock")
    assert ("toolchain:" in project.lock.read_text()) == has_toolchain
