"""Locking and creating environments whose packages are tied to a CUDA, with made-up wheels."""

import re
import shutil

import pytest

import fake_python
import fakes
from fake_gpu import TAG, library
from harness import OPEN_STACK, STACK, causes, errors

PYTHON = f"python: '{fake_python.SERIES}'\n"
OLD = ("--driver", "575", "--gpu", "A100")
NEW = ("--driver", "580", "--gpu", "A100")


@pytest.fixture
def envforge(envforge, python_mirror):
    envforge.mirror = shutil.copytree(python_mirror, envforge.folder / "mirror")
    return envforge.with_clients()


def publish(envforge, name, version, files=None, requires=(), tag=TAG):
    fake_python.publish_wheel(envforge.mirror, name, version, files or {}, requires, tag=tag)


def lock(envforge, body, *options, **expected):
    (envforge.folder / "demo.lock").unlink(missing_ok=True)
    return envforge("lock", envforge.manifest(body), "--mirror", envforge.mirror, *options, **expected).err


def locked(envforge):
    text = (envforge.folder / "demo.lock").read_text()
    versions = dict(re.findall(r'name: ([\w-]+), version: "([^"]+)", source: pypi', text))
    return {**versions, "CUDA": re.search(r'cuda: "?([\w.]+)', text)[1]}


def test_a_plain_name_gets_the_variant_and_a_variant_chooses_the_cuda(envforge):
    for name in ("cupy-cuda12x", "cupy-cuda13x"):
        publish(envforge, name, "14.0")
    for item, host, package, cuda in (
        ("cupy", NEW, "cupy-cuda13x", "13.0"),
        ("cupy", OLD, "cupy-cuda12x", "12.9"),
        ("cupy-cuda12x", NEW, "cupy-cuda12x", "12.9"),
    ):
        lock(envforge, f"{OPEN_STACK}{PYTHON}pip: [{item}]\n", *host)
        assert (locked(envforge)[package], locked(envforge)["CUDA"]) == ("14.0", cuda)
    assert "cupy-cuda12x" in lock(envforge, f"{OPEN_STACK}{PYTHON}pip: [cupy-cuda13x]\n", *OLD, status=3)


def test_a_package_that_only_comes_with_another_is_held_or_moves_the_stack(envforge):
    for version in ("1.26.0", "1.32.0"):
        publish(envforge, "onnxruntime-gpu", version)
    publish(envforge, "faces", "1.0", requires=["onnxruntime-gpu"])
    publish(envforge, "faces", "2.0", requires=["onnxruntime-gpu==1.26.0"])
    lock(envforge, f"{OPEN_STACK}{PYTHON}pip: [faces==1.0]\n", *OLD)
    assert locked(envforge)["onnxruntime-gpu"] == "1.26.0"
    assert "need onnxruntime-gpu==1.26.0" in lock(envforge, f"{OPEN_STACK}{PYTHON}pip: [faces]\n", *NEW)
    assert locked(envforge)["CUDA"] == "12.9"
    fixed = f"source: nvidia\ncuda: 13.0\ncudnn: 9.14\n{PYTHON}pip: [faces]\n"
    lock(envforge, fixed, *NEW)
    assert (locked(envforge)["faces"], locked(envforge)["onnxruntime-gpu"]) == ("1.0", "1.32.0")
    assert "is built for CUDA 12" in lock(envforge, fixed.replace("faces", "faces==2.0"), *NEW, status=3)


@pytest.mark.parametrize("has_source", [False, True])
def test_a_wheel_for_a_newer_glibc_is_named_as_that(envforge, has_source):
    publish(envforge, "recent", "1.0", tag="py3-none-manylinux_2_31_x86_64")
    if has_source:
        fake_python.publish_source(envforge.mirror, "recent", "1.0", {})
    body = f"{STACK}{PYTHON}pip: [recent]\n"
    old = envforge.write("old.yaml", "driver: 580\ngpus: [A100]\n")
    assert "recent need glibc 2.31" in lock(envforge, body, "--host", old, status=3)
    new = envforge.write("new.yaml", "driver: 580\ngpus: [A100]\nglibc: 2.39\n")
    assert "recent need glibc 2.31" in lock(envforge, body, "--host", new, "--allow-build")
    text = (envforge.folder / "demo.lock").read_text()
    assert 'glibc: "2.31"' in text and "recent-1.0-py3" in text


def test_with_no_cuda_nothing_of_it_is_fetched_or_set(envforge):
    shutil.rmtree(envforge.mirror / "nvidia")
    said = envforge.with_gpu().create("cuda: none\n" + fake_python.MANIFEST).said
    assert "NVIDIA" not in said and not any("cud" in key for key in envforge.store())
    assert envforge("run", "demo", "--", "python", *fake_python.HELLO).out == "hello\n"
    envforge("run", "demo", "--", "printenv", "CUDA_HOME", status=1)
    assert envforge.json("info", "demo")["stack"]["cuda"] is None
    assert "cuda: none" in envforge("check", "demo", "--require-gpu", status=4).out
    for command in (["regenerate"], ["verify"], ["audit"], ["export", "--format", "conda"], ["doctor"]):
        envforge(*command, "demo")
    assert "needs no GPU" in envforge("runbook", "demo.yaml", "-o", "-").out


def test_a_library_that_cannot_load_keeps_the_old_generation(envforge):
    publish(envforge, "stranger", "1.0", {"stranger.so": library(needs=("libcudart.so.13",))})
    envforge.create(STACK + PYTHON)
    body = f"{STACK}{PYTHON}pip: [stranger]\n"
    refused = envforge.create(body, status=4).out
    assert "built for CUDA 13, and the environment has CUDA 12" in refused and "left as it was" in refused
    envforge.create(body, "--no-check")
    assert causes(envforge.json("check", "demo", status=4)) == {"missing-library"}


def test_a_missing_part_of_cuda_is_added_to_the_lock_unless_that_is_forbidden(envforge):
    extra = {"libnvjpeg": fakes.library("libnvjpeg", "inert", "12.9.1", 12)}
    fakes.publish_cuda(envforge.mirror, "12.9.1", {**fakes.toolkit("12.9.1"), **extra})
    publish(envforge, "pictures", "1.0", {"pictures.so": library(needs=("libnvjpeg.so.12",))})
    body = f"{STACK}{PYTHON}pip: [pictures]\n"
    lock(envforge, body)
    before = (envforge.folder / "demo.lock").read_text()
    assert "add nvjpeg to `components`" in envforge.create(body, "--locked", status=4).out
    assert (envforge.folder / "demo.lock").read_text() == before
    assert "Completing the lock" in envforge.create(body).err
    assert (envforge.path() / "cuda/lib64/libnvjpeg.so.12").exists()
    assert "nothing changed" in envforge.create(body, "--locked").out


CUPY = """class Square:
    def __matmul__(self, other): return self
    def __add__(self, other): return self
    def sum(self): return {}
def ones(*_, **__): return Square()
"""


def test_check_imports_each_known_package_and_runs_an_operation_on_the_gpu(envforge):
    body = STACK + PYTHON + "pip: [cupy-cuda12x=={}]\n"
    for version, code in (
        ("14.0", CUPY.format(80)),
        ("14.1", CUPY.format(7)),
        ("14.2", "raise OSError('no')"),
    ):
        publish(envforge, "cupy-cuda12x", version, {"cupy.py": code})
    assert "14.0 imported" in envforge.create(body.format("14.0")).out
    (run,) = envforge.with_gpu().json("check", "demo")["packages"]
    assert run == {"name": "cupy-cuda12x", "version": "14.0", "ok": True, "device": "gpu"}
    assert "wrong-result" in envforge.create(body.format("14.1"), status=4).out
    assert "OSError: no" in envforge.create(body.format("14.2"), status=4).out
    publish(envforge, "cupy-cuda12x", "14.3", {"cupy.py": "other = 1"})
    assert "lacks the function" in envforge.create(body.format("14.3")).out


def test_of_two_packages_that_own_one_file_the_same_one_always_wins(envforge):
    publish(envforge, "viewer", "1.0", {"cv.py": "kind = 'window'", "big": "x" * 30_000_000})
    publish(envforge, "viewer-headless", "1.0", {"cv.py": "kind = 'headless'"})
    report = envforge.json(
        "create",
        envforge.manifest(f"{STACK}{PYTHON}pip: [viewer, viewer-headless]\n"),
        "--mirror",
        envforge.mirror,
    )
    assert not errors(report["check"]) and "both install cv.py" in str(report)
    assert envforge("run", "demo", "--", "python", "-c", "import cv; print(cv.kind)").out == "headless\n"
    envforge("verify", "demo")
