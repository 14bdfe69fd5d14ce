"""`audit` on venvs, conda prefixes and wheels that hold small real libraries."""

import json
import random
import zipfile

import pytest

import fake_python
import fakes
import manual
from fake_gpu import STATIC_RUNTIME_12, TAG, install, library
from harness import causes, errors

CUDA_12 = ("libcudart.so.12",)
CUDA_13 = ("libcudart.so.13",)


@pytest.fixture
def venv(envforge):
    """A framework on CUDA 12, as pip installs one."""
    folder = envforge.folder / "venv"
    runtime = {
        "nvidia/cuda_runtime/lib/libcudart.so.12": library("libcudart.so.12"),
        "nvidia/__init__.py": "",
    }
    install(folder, "nvidia-cuda-runtime-cu12", "12.8.90", runtime)
    cublas = {"nvidia/cublas/lib/libcublas.so.12": library("libcublas.so.12"), "nvidia/__init__.py": ""}
    install(folder, "nvidia-cublas-cu12", "12.8.4", cublas)
    core = library("libtorch_cuda.so", CUDA_12, (70, 80, 90) * 9, 90, "void _ZN3c103newEv() {}")
    # A smaller part with more architectures must not make the framework seem to run on those.
    extra = library("libtorch_linalg.so", CUDA_12, (50, 60, 70, 80))
    install(folder, "torch", "2.8.0", {"torch/lib/libtorch_cuda.so": core, "torch/lib/liblinalg.so": extra})
    return folder


def audit(envforge, target, *options, status=0):
    return envforge.json("audit", target, *options, status=status)


def package(report, name):
    return next(each for each in report["packages"] if each["name"] == name)


def test_a_sound_venv_is_described_and_has_no_finding(envforge, venv):
    report = audit(envforge, venv, "--gpu", "A100", "--driver", "535")
    assert (report["ok"], report["findings"]) == (True, [])
    assert package(report, "torch") == {
        "name": "torch",
        "version": "2.8.0",
        "cuda": "12",
        "native": ["7.0", "8.0", "9.0"],
        "partly_native": [],
        "ptx": ["9.0"],
        "findings": [],
    }


@pytest.mark.parametrize(
    ("gpu", "driver", "status", "cause"),
    [
        ("GTX 1080 Ti", "580", 4, "gpu-unsupported"),
        ("RTX 5090", "580", 0, "ptx-jit"),
        ("A100", "470", 4, "driver-too-old"),
    ],
)
def test_it_is_held_against_the_described_host(envforge, venv, gpu, driver, status, cause):
    report = audit(envforge, venv, "--gpu", gpu, "--driver", driver, status=status)
    assert [each["cause"] for each in package(report, "torch")["findings"]] == [cause]


@pytest.mark.parametrize(
    ("name", "version", "needs", "fix"),
    [
        ("torchaudio", "2.11.0", (*CUDA_13, "libtorch_cuda.so"), "pip install 'torchaudio==2.8.0'"),
        ("onnxruntime-gpu", "1.32.0", CUDA_13, "pip install 'onnxruntime-gpu>=1.19,<1.27'"),
        (
            "cupy-cuda13x",
            "14.2.0",
            ("libcublas.so.13",),
            "pip uninstall -y cupy-cuda13x && pip install 'cupy-cuda12x",
        ),
        ("in-no-table", "1.0", CUDA_13, "take a build of in-no-table for CUDA 12"),
    ],
)
def test_a_build_for_another_cuda_is_an_error_with_its_fix(envforge, venv, name, version, needs, fix):
    install(venv, name, version, {"it/module.so": library(needs=needs)})
    # A CUDA 13 on the machine itself does not make the environment sound.
    for needed in (*CUDA_13, "libcublas.so.13"):
        envforge.write(f"sysroot/usr/lib/{needed}", "")
    (error,) = errors(audit(envforge, venv, status=4))
    assert f"{name} {version}" in error["message"] and "CUDA 13" in error["message"]
    assert fix in error["fix"]


def test_a_runtime_that_is_linked_in_shows_its_cuda(envforge, venv):
    install(venv, "whole", "1.0", {"whole.so": library(code=STATIC_RUNTIME_12)})
    assert package(audit(envforge, venv), "whole")["cuda"] == "12"
    assert "driver 525" in str(package(audit(envforge, venv, "--driver", "470", status=4), "whole"))


def test_a_missing_part_of_cuda_is_named_but_an_optional_binding_is_no_error(envforge, venv):
    files = {"it/core.so": library(needs=CUDA_12), "it/nccl.so": library(needs=("libnccl.so.2",))}
    install(venv, "binder", "1.0", files)
    assert [each["severity"] for each in audit(envforge, venv)["findings"]] == ["info"]
    install(venv, "dice", "1.0", {"dice.so": library(needs=(*CUDA_12, "libcurand.so.10"))})
    (error,) = errors(audit(envforge, venv, status=4))
    assert "libcurand.so.10" in error["message"] and "pip install nvidia-curand-cu12" in error["fix"].replace(
        "'", ""
    )


def test_one_build_among_several_is_enough(envforge, venv):
    builds = {
        f"many/libmany_cuda{major}0.so": library(needs=(f"libcudart.so.{major}",)) for major in (11, 12, 13)
    }
    install(venv, "many", "1.0", {**builds, "many/libmany_rocm.so": library(needs=("libhipblas.so.2",))})
    report = audit(envforge, venv, "--gpu", "V100", "--driver", "535")
    assert (package(report, "many")["cuda"], report["findings"]) == ("12", [])


@pytest.mark.parametrize(
    ("gpu", "driver", "cuda"), [("A100", "580", "13"), ("A100", "535", "12"), ("V100", "580", "12")]
)
def test_a_wheel_with_several_builds_is_judged_by_the_one_that_the_host_runs(envforge, gpu, driver, cuda):
    builds = {f"libmany_cuda{major}0.so": library(needs=(f"libcudart.so.{major}",)) for major in (7, 12, 13)}
    name, data = fake_python.wheel("many", "1.0", builds, tag=TAG)
    (envforge.folder / name).write_bytes(data)
    assert package(audit(envforge, name, "--gpu", gpu, "--driver", driver), "many")["cuda"] == cuda


@pytest.mark.parametrize(
    ("gpu", "driver", "said"), [("V100", "595", "does not support"), ("RTX 5090", "550", "needs driver 570")]
)
def test_a_driver_that_cannot_work_with_the_gpu_fails_whatever_uses_cuda(envforge, venv, gpu, driver, said):
    envforge.create()
    wheels = {}
    for name, needs in (("fast", CUDA_12), ("plain", ())):
        wheels[name], data = fake_python.wheel(name, "1.0", {"core.so": library(needs=needs)}, tag=TAG)
        (envforge.folder / wheels[name]).write_bytes(data)
    machine = ("--gpu", gpu, "--driver", driver)
    for target in (venv, wheels["fast"], "demo"):
        assert said in str(errors(audit(envforge, target, *machine, status=4))), target
    audit(envforge, wheels["plain"], *machine)


def test_an_extension_for_another_release_of_the_framework_lacks_a_symbol(envforge, venv):
    for name in ("new", "old"):
        code = f"void _ZN3c103{name}Ev(); void use() {{ _ZN3c103{name}Ev(); }}"
        install(venv, name, "1.0", {f"{name}.so": library(needs=("libtorch_cuda.so",), code=code)})
    (error,) = errors(audit(envforge, venv, status=4))
    assert error["message"].startswith("old 1.0") and "_ZN3c103oldEv" in error["message"]


def test_a_plain_c_symbol_counts_only_if_it_is_of_the_frameworks_own_kind(envforge, venv):
    install(
        venv, "base", "1.0", {"base/libbase.so": library("libbase.so", CUDA_12, code="void base_old() {}")}
    )
    for name, wanted in (("sound", "system_call"), ("newer", "base_new")):
        code = f"void base_old(), {wanted}(); void use() {{ base_old(); {wanted}(); }}"
        install(venv, name, "1.0", {f"{name}.so": library(needs=("libbase.so",), code=code)})
    (error,) = audit(envforge, venv, status=4)["findings"]
    assert "needs the symbol base_new" in error["message"]


def test_an_editable_package_is_judged_by_the_modules_in_its_project(envforge, venv):
    module = envforge.write("my project/src/mine/_C.so", "")
    module.write_bytes(library(needs=CUDA_13))
    origin = {"url": (envforge.folder / "my project").as_uri(), "dir_info": {"editable": True}}
    files = {"mine-1.dist-info/top_level.txt": "mine", "mine-1.dist-info/direct_url.json": json.dumps(origin)}
    install(venv, "mine", "1", files)
    assert "mine 1 needs libcudart.so.13" in errors(audit(envforge, venv, status=4))[0]["message"]


def test_a_placeholder_and_a_file_with_two_owners_are_reported(envforge, venv):
    install(venv, "cudf-cu13", "0.0.0a0", {"cudf/__init__.py": ""})
    install(venv, "viewer", "1.0", {"cv/main.py": "window"})
    install(venv, "viewer-headless", "1.0", {"cv/main.py": "none"})
    error, warning = audit(envforge, venv, status=4)["findings"]
    assert "cudf-cu13 0.0.0a0 is an empty placeholder" in error["message"]
    assert warning["message"] == "viewer 1.0 and viewer-headless 1.0 both install cv/main.py"


def test_a_newer_glibc_than_the_hosts_is_an_error(envforge, venv):
    code = "#include <stdlib.h>\nvoid *grow(void *p) { return reallocarray(p, 2, 2); }"
    install(venv, "recent", "1.0", {"recent.so": library(code=code)})
    host = envforge.write("old.yaml", "driver: 535\ngpus: [V100]\nglibc: 2.17\n")
    (error,) = errors(audit(envforge, venv, "--host", host, status=4))
    assert "recent 1.0 needs glibc 2.26" in error["message"]


def test_a_damaged_binary_gets_a_finding(envforge, venv):
    file = venv / "lib/python3.12/site-packages/torch/lib/libtorch_cuda.so"
    whole = file.read_bytes()
    for damaged in (b"", whole[:30], whole[: len(whole) // 2], random.Random(1).randbytes(5000)):
        file.write_bytes(damaged)
        assert "libtorch_cuda.so of torch 2.8.0 is damaged" in str(audit(envforge, venv, status=4))
    file.unlink()
    assert "it is missing" in str(audit(envforge, venv, status=4))


def test_a_conda_prefix_is_read_from_its_own_records(envforge):
    prefix = envforge.folder / "conda"
    for name, version, path, data in (
        ("cuda-cudart", "12.4.127", "lib/libcudart.so.12", library("libcudart.so.12")),
        ("dice", "1.0", "lib/libdice.so", library(needs=(*CUDA_12, "libcurand.so.10"))),
    ):
        record = {"name": name, "version": version, "files": [path]}
        envforge.write(f"conda/conda-meta/{name}.json", json.dumps(record))
        envforge.write(f"conda/{path}", "").write_bytes(data)
    (error,) = errors(audit(envforge, prefix, status=4))
    assert error["fix"] == "run `conda install libcurand`"


def test_a_wheel_is_judged_without_the_libraries_that_it_would_be_given(envforge):
    name, data = fake_python.wheel("fast", "1.0", {"fast.so": library(needs=CUDA_13, sass=(80,))}, tag=TAG)
    wheel = envforge.write(name, "")
    wheel.write_bytes(data)
    assert package(audit(envforge, wheel, "--gpu", "A100", "--driver", "580"), "fast")["cuda"] == "13"
    refused = audit(envforge, wheel, "--gpu", "V100", "--driver", "535", status=4)
    assert causes(refused) == {"gpu-unsupported", "driver-too-old"}
    assert all("take a build of fast for CUDA 12" in each["fix"] for each in errors(refused))

    class Unseekable:
        """A zip that is written as a stream states each size after the file."""

        def __init__(self, file):
            self.write, self.flush = file.write, file.flush

    with zipfile.ZipFile(wheel) as whole:
        files = {each: whole.read(each) for each in whole.namelist()}
    with wheel.open("wb") as file, zipfile.ZipFile(Unseekable(file), "w", zipfile.ZIP_DEFLATED) as streamed:
        for path, content in files.items():
            streamed.writestr(path, content)
    assert package(audit(envforge, wheel), "fast")["native"] == ["8.0"]
    wheel.write_bytes(data[:200])
    assert "cannot unpack" in errors(audit(envforge, wheel, status=4))[0]["message"]
    assert envforge.leftovers() == []


def test_an_environment_is_audited_by_its_name(envforge):
    envforge.create()
    assert package(audit(envforge, "demo", "--gpu", "A100", "--driver", "580"), "cuda")["cuda"] == "12"
    assert causes(audit(envforge, envforge.path(), "--gpu", "K80", status=4)) == {"gpu-unsupported"}


def test_what_cannot_be_audited_is_refused(envforge, wording):
    wording.check(envforge("audit", "./nothing", status=2))
    wording.check(envforge("audit", envforge.folder / "user", status=2))
    assert "neither" in envforge("audit", envforge.write("notes.txt", "x"), status=2).err


@pytest.mark.parametrize(
    ("isa", "gpu", "driver", "expected"),
    [
        ((8, 5), "H100", "550", ["driver-too-old", "ptx-jit"]),
        ((8, 5), "H100", "560", ["ptx-jit"]),
        ((8, 0), "H100", "535", []),
        ((8, 5), "A100", "535", []),
    ],
)
def test_kernels_outside_the_section_for_them_count(envforge, isa, gpu, driver, expected):
    generated = ",".join(map(str, fakes.fatbin([80], 90, isa)))
    code = f"const unsigned char generated[] = {{{generated}}};"
    built = library(needs=("libcudart.so.12",), sass=(80, 90), ptx=90, code=code)
    name, data = fake_python.wheel("fast", "1.0", {"fast.so": built}, tag=TAG)
    (envforge.folder / name).write_bytes(data)
    report = envforge.json("audit", name, "--gpu", gpu, "--driver", driver, status=None)
    assert (report["packages"][0]["native"], report["packages"][0]["partly_native"]) == (["8.0"], ["9.0"])
    assert [each["cause"] for each in report["findings"] if each["severity"] != "info"] == expected


@pytest.mark.parametrize(
    ("version", "gpu", "status"),
    [("2.16.2", "RTX 5080", 4), ("2.16.2", "A100", 0), ("2.17.0+nv25.2", "RTX 5080", 0)],
)
def test_a_release_that_is_known_to_fail_on_the_gpu_does_not_pass(envforge, venv, version, gpu, status):
    core = library("libtensorflow_cc.so", CUDA_12, (70, 80, 90) * 9, 90)
    install(venv, "tensorflow", version, {"tensorflow/libtensorflow_cc.so": core})
    report = audit(envforge, venv, "--gpu", gpu, "--driver", "580", status=status)
    assert ("CUDA_ERROR_INVALID_PTX" in str(report)) == (status == 4)


def test_each_example_in_the_manual_is_found_with_its_severity(envforge, venv):
    generated = ",".join(map(str, fakes.fatbin([70], 70)))
    registers_kernels = '__attribute__((section(".nvFatBinSegment"))) const char kernels[] = "x";'
    libraries = {
        "resample": library(needs=CUDA_13),
        "dice": library(needs=(*CUDA_12, "libcurand.so.10")),
        "fastops": library(
            needs=("libtorch_cuda.so",), code="void _ZN3c103oldEv(); void use() { _ZN3c103oldEv(); }"
        ),
        "fastconv": library(needs=CUDA_12, sass=(90,)),
        "resize": library()[:30],
        "oldconv": library(needs=CUDA_12, sass=(70,), ptx=70),
        "bigconv": library(
            needs=CUDA_12, sass=(70, 80), code=f"const unsigned char more[] = {{{generated}}};"
        ),
        "plotter": library(needs=("libGL.so.1",)),
    }
    for name, data in libraries.items():
        install(venv, name, "1.0", {f"{name}.abi3.so": data})
    parts = {"core.so": library(needs=CUDA_12), "tensorrt.so": library(needs=("libnvinfer.so.10",))}
    install(venv, "inferkit", "1.0", parts)
    install(venv, "cudf-cu13", "0.0.0a0", {"cudf/__init__.py": ""})
    for name in ("viewer", "viewer-headless"):
        install(venv, name, "1.0", {"cv/main.py": name})
    found = audit(envforge, venv, "--gpu", "A100", "--driver", "580", status=4)["findings"]
    found += audit(envforge, venv, "--gpu", "V100", "--driver", "595", status=4)["findings"]

    without_cuda = envforge.folder / "without-cuda"
    data = ",".join(map(str, fakes.fatbin([80], 90, (8, 0))))
    gpu_code = f'__attribute__((section(".nv_fatbin"), aligned(8))) const char gpu[] = {{{data}}};'
    core = library("libtensorflow_cc.so", code=gpu_code + registers_kernels)
    install(without_cuda, "tensorflow", "2.16.2", {"tensorflow/libtensorflow_cc.so": core})
    found += audit(envforge, without_cuda, "--gpu", "RTX 5080", "--driver", "580", status=4)["findings"]

    for example, severity in manual.examples("audit.md", "Severity"):
        wanted = {"Error": "error", "Warning": "warning", "Note": "info"}[severity.partition(";")[0]]
        messages = [each["message"] for each in found if each["severity"] == wanted]
        assert any(example.strip("`") in message for message in messages), (example, messages)
