"""doctor --log."""

import subprocess
import textwrap
from pathlib import Path

import pytest

from harness import causes, reports

LOST = ": cannot open shared object file: No such file or directory"
MISMATCH = (
    "E dnn.cc:371] Loaded runtime CuDNN library: 8.1.0 but source was compiled with: 8.6.0.  CuDNN library"
)


def explain(envforge, log, *arguments):
    (envforge.folder / "log").write_bytes(log if isinstance(log, bytes) else log.encode())
    report = envforge.json("doctor", "--log", "log", *arguments, status=None)
    assert all(
        "{" not in (f["message"].split("\n")[0] + f["fix"]).replace("${", "") for f in report["findings"]
    )
    return report


def ranked(envforge, log, *arguments):
    return [finding["cause"] for finding in explain(envforge, log, *arguments)["findings"]]


def test_every_public_report_gets_its_cause_however_it_is_wrapped(envforge):
    for row in reports("first-lines.tsv"):
        # In a few reports the line alone points elsewhere, so their real cause comes second.
        line, cause, rank = row["error"], row["cause"], int(row["rank"]) - 1
        found = ranked(envforge, line)
        assert found[rank] == cause and (cause != "harmless" or found == [cause]), (line, found)
        for wrapped in (
            textwrap.fill(line, 60),
            "\r\n".join(line[i : i + 72] for i in range(0, len(line), 72)),
        ):
            assert ranked(envforge, wrapped) == found, wrapped


@pytest.mark.parametrize(
    ("line", "cause", "drawn_out"),
    [
        ("nvcc fatal   : Unsupported gpu architecture 'compute_89'", "toolchain", "CUDA 11.8 or later"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_86'", "toolchain", "CUDA 11.1 or later"),
        ("Value 'sm_121' is not defined for option 'gpu-name'", "toolchain", "CUDA 12.9 or later"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_61'", "toolchain", "CUDA 8.0 to 12.9"),
        ("Error 805: MPS client failed to connect to the MPS control daemon", "driver-broken", "MPS"),
        ("CUDA error: device doesn't have valid Grid license", "driver-broken", "licence"),
        ("CUDA error: uncorrectable NVLink error detected during the execution", "hardware", "link"),
        ("[Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)", "multi-gpu", "rank"),
        ("RuntimeError: cuFFT error: CUFFT_INTERNAL_ERROR", "gpu-unsupported", "Ada"),
        ("LLVM ERROR: PTX version 8.5 does not support target 'sm_120'.", "gpu-unsupported", "12.0"),
        (f"ImportError: libcublas.so.11{LOST}", "missing-library", "CUDA 11"),
        (
            f"RuntimeError: CuPy failed to load libnvrtc.so.12: OSError: libnvrtc.so.12{LOST}",
            "missing-library",
            "CUDA 12",
        ),
        ("Unable to load any of {libcudnn_ops.so.9.1.0, libcudnn_ops.so.9}", "missing-library", "cuDNN 9"),
        (
            "Could not load dynamic library 'cudart64_110.dll'; dlerror: cudart64_110.dll not found",
            "missing-library",
            "CUDA 11",
        ),
        (
            "PyTorch was compiled against (9, 1, 0) but found runtime version (8, 9, 2)",
            "wrong-library",
            "8.9.2",
        ),
        ("Found cuDNN version 8600, but JAX was built against version 90100", "wrong-library", "9.1.0"),
        ("The NVIDIA driver on your system is too old (found version 11040).", "driver-too-old", "11.4"),
        ("RTX 5090 with CUDA capability sm_120 is not compatible with the", "gpu-unsupported", "12.8 to"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_86'", "toolchain", "8.6"),
        ("#error -- unsupported GNU version! gcc versions later than 11", "toolchain", "host compiler"),
        (
            "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB.",
            "out-of-memory",
            "20.00 MiB",
        ),
        ("cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 8 bytes", "out-of-memory", "memory"),
        (
            "RuntimeError: Library libcublas.so.12 is not found or cannot be loaded",
            "missing-library",
            "libcublas.so.12",
        ),
        (
            'DynamicLibNotFoundError: Failure finding "libnvrtc.so.12": No such file',
            "missing-library",
            "CUDA 12",
        ),
        ("RuntimeError: CUDA error 35: insufficient driver", "driver-too-old", "too old"),
        ("cuda runtime error (2) : out of memory at THCStorage.cu:58", "out-of-memory", "memory"),
        ("tensorflow 2.13.0 requires numpy<=1.24.3, but you have numpy 1.26.4", "python-package", "version"),
        ("UserWarning: Failed to initialize NumPy: No module named 'numpy'", "harmless", "NumPy"),
        ("CompileException: nvrtc: error: failed to load builtins", "missing-library", "libnvrtc-builtins"),
        ("RuntimeError: The cuSPARSE library was not found.", "missing-library", "cuSPARSE"),
        ("FileNotFoundError: Could not find module 'nvrtc64_120_0.dll'", "missing-library", "CUDA 12"),
        ("Loaded cudnn library: 4007 but source was compiled against 4004.", "wrong-library", "4.0.7"),
        ("[222] Call to cuLinkAddData results in UNKNOWN_CUDA_ERROR", "driver-too-old", "newer toolkit"),
        ("NvJitLinkError: NVJITLINK_ERROR_PTX_COMPILE error when calling", "gpu-unsupported", "target"),
        ("OP_REQUIRES failed at xla_ops.cc:489 : Not found: ./bin/ptxas not found", "toolchain", "ptxas"),
        ("Can't find ptxas binary in ${CUDA_DIR}/bin.", "toolchain", "ptxas"),
        ("NumbaPerformanceWarning: Grid size 1 will likely result in GPU under", "harmless", "Numba"),
        ("InternalError: GPU sync failed", "out-of-memory", "Another program"),
        ("Error 802: system not yet initialized", "driver-broken", "fabric manager"),
        ("RuntimeError: No CUDA GPUs are available", "gpu-hidden", "cannot see any GPU"),
        ("AssertionError: Torch not compiled with CUDA enabled", "python-package", "CPU-only"),
        (
            "A module that was compiled using NumPy 1.x cannot be run in\nNumPy 2.0.1 as it",
            "python-package",
            "2.0.1",
        ),
        ("_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi", "python-package", "another version"),
        (
            f"Could not load dynamic library 'libnvinfer.so.7'; dlerror: libnvinfer.so.7{LOST}",
            "harmless",
            "TensorRT",
        ),
        (
            f"Unable to initialize backend 'tpu': INTERNAL: Failed to open libtpu.so: libtpu.so{LOST}",
            "harmless",
            "JAX",
        ),
    ],
)
def test_kinds_of_failure(envforge, line, cause, drawn_out):
    report = explain(envforge, line)
    said, shown = report["findings"][0]["message"].rsplit("\n", 1)
    assert (report["findings"][0]["cause"], report["ok"]) == (cause, cause == "harmless")
    assert drawn_out in said and shown.startswith("line 1: ")


@pytest.mark.parametrize(
    "form",
    [
        lambda text: text.replace("8.1.0", "\x1b[1;31m8.1.0\x1b[0m").replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: textwrap.indent(text, "> ").replace("but source", "but\n> source").encode(),
        lambda text: text.replace("E dnn", "x" * 20_000).encode() + b"\xff\x00\x1b]",
    ],
)
def test_forms_of_one_log(envforge, form):
    (finding,) = explain(envforge, form(f"Epoch 1/5\n{MISMATCH}\n"))["findings"]
    assert "loaded, 8.1.0," in finding["message"] and "\nline 2: " in finding["message"]
    assert "`cudnn: 8.6.0`" in finding["fix"]


def test_the_matrix_and_the_host_choose_between_causes(envforge):
    failure = "E blas.cc:428] failed to run cuBLAS routine: CUBLAS_STATUS_EXECUTION_FAILED\n"
    old = "Successfully opened dynamic library libcudart.so.10.0\n" + failure
    assert ranked(envforge, old, "--gpu", "A100")[0] == "gpu-unsupported"
    assert ranked(envforge, old, "--gpu", "GTX 1080 Ti")[0] == "out-of-memory"
    assert ranked(envforge, "compute capability: 6.1\n" + old, "--gpu", "A100")[0] == "out-of-memory"


def test_a_run_on_the_cpu_is_an_error_only_beside_a_gpu(envforge):
    line = "I cudart_stub.cc:32] Could not find cuda drivers on your machine, GPU will not be used."
    assert explain(envforge, line)["ok"]
    assert causes(explain(envforge, line, "--gpu", "3090")) == {"driver-broken"}


def test_an_ordinary_line_counts_only_at_the_end(envforge):
    line = "I gpu_device.cc:1484] Adding visible gpu devices: 0\n"
    assert (ranked(envforge, line), ranked(envforge, line + "Epoch 1/5\n")) == (["ptx-jit"], [])


def test_it_admits_what_it_does_not_know(envforge):
    report = explain(envforge, "TF-TRT Warning: Could not find TensorRT\nKeyError: 'label'\n")
    assert report["unrecognised"] == ["line 2: KeyError: 'label'"]
    assert "recognised nothing" in envforge("doctor", "--log", "-").out
    assert "readable file" in envforge("doctor", "--log", "absent", status=2).err


def test_memory_does_not_grow_with_the_log(envforge):
    envforge.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0"

    def peak(megabytes):
        process = envforge.start("doctor", "--log", "-", stdin=subprocess.PIPE)
        for index in range(megabytes):
            process.stdin.write(f"step {index} loss 0.25 " * 50_000 + "\n" * (index % 2))
        process.stdin.write(MISMATCH)
        process.stdin.flush()
        # The peak that wait4 gives starts at pytest's own, which would hide any growth.
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert "wrong-library" in process.communicate()[0]
        return int(status.split("VmHWM:")[1].split()[0])

    assert peak(24) < peak(4) + 8_000


def test_a_quoted_line_keeps_other_alphabets(envforge):
    line = "ImportError: /home/zoë/数据/lib/libcudnn.so.8: cannot open shared object file"
    assert line in explain(envforge, line + "\n")["findings"][0]["message"]


def test_a_log_that_goes_on_as_utf_8_after_utf_16_keeps_its_second_part(envforge):
    error = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 GiB\n"
    (envforge.folder / "mixed.log").write_bytes("epoch 1\r\n".encode("utf-16") + error.encode())
    envforge.write("plain.log", "epoch 1\n" + error)
    mixed, plain = (envforge("doctor", "--log", name, status=None) for name in ("mixed.log", "plain.log"))
    assert "memory" in mixed.said and mixed.returncode == plain.returncode
