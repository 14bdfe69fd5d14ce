"""doctor reads the facts beside an error, and reasons from them."""

import re
import textwrap

import pytest

SMI = """\
+-----------------------------------------------------------------------------+
| NVIDIA-SMI 470.57.02    Driver Version: 470.57.02    CUDA Version: 11.4     |
|===============================+======================+======================|
|   0  NVIDIA GeForce ...  Off  | 00000000:01:00.0 Off |                  N/A |
|   1  NVIDIA A100-SXM...  On   | 00000000:07:00.0 Off |                    0 |
| N/A   31C    P0    61W / 400W |  39200MiB / 40536MiB |      0%      Default |
"""
COLLECT_ENV = """\
PyTorch version: 1.12.1+cu102
CUDA used to build PyTorch: 10.2
GCC version: (Ubuntu 9.4.0-1ubuntu1~20.04.1) 9.4.0
Python version: 3.8.13 (default, Mar 28 2022, 11:38:47)
CUDA runtime version: 11.6.55
GPU models and configuration: GPU 0: NVIDIA GeForce RTX 3060 Laptop GPU
Nvidia driver version: 512.78
[pip3] torch==1.12.1
"""
FORM = "### TensorFlow version\n\n2.2.0\n\n### CUDA/cuDNN version\n\n10.1/7.6\n\n### GPU model\n\n3090\n"
NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"
SGEMM = "RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm(handle)`\n"
NO_HANDLE = "E tensorflow/cuda_dnn.cc:385] could not create cudnn handle: CUDNN_STATUS_NOT_INITIALIZED\n"
NVCC = "Cuda compilation tools, release {0}, V{0}.89\n"


def explain(envforge, text, *arguments):
    return envforge.json("doctor", "--log", envforge.write("log", text), *arguments, status=None)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (SMI, {"driver": "470.57.02", "gpu": "A100 (compute capability 8.0)"}),
        (NVCC.format("11.8"), {"nvcc": "11.8"}),
        (
            COLLECT_ENV,
            {"framework": "PyTorch 1.12.1+cu102", "gcc": "9.4", "driver": "512.78", "nvcc": "11.6"},
        ),
        ("Package  Version\ntorch    2.0.1+cu118\ntqdm     4.66.1\n", {"framework": "PyTorch 2.0.1+cu118"}),
        (
            "pytorch  1.7.1  py3.8_cuda11.0.221_cudnn8.0.5_0  pytorch",
            {"framework": "PyTorch 1.7.1", "cuda": "11.0"},
        ),
        (FORM, {"framework": "TensorFlow 2.2.0", "cuda": "10.1", "cudnn": "7.6"}),
        (
            "- **PyTorch Version (e.g., 1.0)**: 1.9.0\n- OS: Windows 10",
            {"framework": "PyTorch 1.9.0", "system": "windows"},
        ),
        (
            'File "/e/lib/python3.7/site-packages/torch-1.4.0-py3.7.egg/torch/a.py", line 1',
            {"framework": "PyTorch 1.4.0", "python": "3.7"},
        ),
        ("Name: torch\nVersion: 1.7.1+cu92\ngtx3090", {"framework": "PyTorch 1.7.1+cu92", "cuda": "9.2"}),
        (
            "RTX 4090, torch 1.12",
            {"framework": "PyTorch 1.12", "gpu": "GeForce RTX 4090 (compute capability 8.9)"},
        ),
        (
            "我的显卡是3080ti，pytorch1.5",
            {"framework": "PyTorch 1.5", "gpu": "GeForce RTX 3080 Ti (compute capability 8.6)"},
        ),
    ],
)
def test_what_people_paste_is_read(envforge, text, facts):
    for form in (text, textwrap.indent(text, "> ").replace("\n", "\r\n")):
        assert facts.items() <= explain(envforge, form)["facts"].items()


@pytest.mark.parametrize(
    "text",
    [
        "This needs an A100 and torch 2.1 or newer",
        "Collecting torch==2.0.0",
        "I tried torch 1.7 and torch 1.8",
        "efficientnet-pytorch 0.7.1\npytorch-lightning 1.5.0",
        "epoch 3 step 3090 loss 0.25 lr 1.0e-4 in /data/T4/run",
    ],
)
def test_what_only_looks_like_a_fact_is_not(envforge, text):
    assert explain(envforge, text)["facts"] == {}


@pytest.mark.parametrize(
    ("text", "cause", "said"),
    [
        (
            NO_HANDLE + "tensorflow version: 1.5.0\nCUDA: 9.0\nDriver Version: 384.69",
            "driver-too-old",
            "384.81",
        ),
        (SGEMM + COLLECT_ENV, "gpu-unsupported", "torch==1.12.1+cu113"),
        (NO_KERNEL + "RTX 5090, torch 2.4.0", "gpu-unsupported", "PyTorch 2.7.0 (cu128)"),
        (NO_KERNEL + "RTX 3090, torch 2.1.0+cu118", "gpu-unsupported", "so it is an extension"),
        ("RuntimeError: CUDA error: unspecified launch failure\n" + COLLECT_ENV, "gpu-unsupported", "cu113"),
        ("RuntimeError: something new about CUDA\n" + COLLECT_ENV, "gpu-unsupported", "line 1"),
        ("torch.cuda.is_available() returns False\ntorch 2.1.0+cpu", "python-package", "+cpu"),
        ("Is CUDA available: False\nPyTorch version: 2.1.0+cu121\n" + SMI, "driver-too-old", "cu118"),
        (
            "ptxas /t, line 5; fatal : Unsupported .version 6.0; current version is '5.0'",
            "toolchain",
            "old ptxas",
        ),
        (
            "A100 with CUDA capability sm_80 is not compatible with the current PyTorch installation\n"
            "torch 1.9.0+cu111",
            "gpu-unsupported",
            "This build has no code",
        ),
        ("Num GPUs Available: 0\nWindows 11, tensorflow 2.15", "python-package", "WSL2"),
        (
            "RuntimeError: operator torchvision::nms does not exist\ntorch==2.4.1\ntorchvision==0.16.0",
            "python-package",
            "torchvision==0.19.1",
        ),
        (
            "RuntimeError: Error compiling objects for extension\ntorch 2.1.0+cu121\n" + NVCC.format("11.5"),
            "toolchain",
            "CUDA 12.1 toolkit",
        ),
        (
            "error: command '/usr/bin/nvcc' failed with exit status 1\ngcc 11.4\n" + NVCC.format("11.3"),
            "toolchain",
            "GCC up to 10",
        ),
        (
            "Could not load dynamic library 'libcudart.so.10.1'\nTF 2.2, CUDA 11.2",
            "missing-library",
            "CUDA 10.1 and cuDNN 7.6",
        ),
        ("ERROR: No matching distribution found for torch==1.7.1\nPython 3.11", "version-conflict", "<=3.9"),
        (
            "nvrtc: error: invalid value for --gpu-architecture (-arch)\nGPU: RTX 4090\ncudatoolkit=11.6",
            "gpu-unsupported",
            "11.8",
        ),
        (
            "Error 804: forward compatibility was attempted on non supported HW\n"
            "docker run x\nDriver Version: 525",
            "driver-too-old",
            "host's driver",
        ),
        (
            "RuntimeError: cutlassF: no kernel found to launch!\nGPU: Nvidia T4 (15GB)",
            "gpu-unsupported",
            "float16",
        ),
        ("AttributeError: module 'torch' has no attribute 'compile'", "python-package", "torch>=2.0"),
    ],
)
def test_a_cause_that_the_facts_prove_comes_first(envforge, text, cause, said):
    first = explain(envforge, text)["findings"][0]
    assert (first["cause"], first["severity"]) == (cause, "error")
    assert said in first["message"] + first["fix"]


def test_a_cause_that_the_facts_rule_out_goes(envforge):
    def causes(text):
        return {each["cause"] for each in explain(envforge, text)["findings"]}

    assert causes(SGEMM) - causes(SGEMM + "A100, torch 2.1.0+cu121") == {"gpu-unsupported"}
    assert causes(NO_HANDLE) - causes(NO_HANDLE + "TF 2.10, driver 535.54") == {"driver-too-old"}


def test_a_release_that_the_tables_lack_is_not_judged_as_another(envforge):
    report = explain(
        envforge, "XlaRuntimeError: DNN library initialization failed\njax 0.4.10, driver 510.108"
    )
    assert "supported by" not in str(report)


def test_a_fault_that_did_not_cause_the_error_follows_it(envforge):
    first, second = explain(envforge, "ModuleNotFoundError: No module named 'cv2'\n" + COLLECT_ENV)[
        "findings"
    ][:2]
    assert (first["cause"], second["cause"], second["severity"]) == (
        "python-package",
        "gpu-unsupported",
        "warning",
    )


def test_a_fault_of_only_some_builds_proves_nothing(envforge):
    report = explain(envforge, SGEMM + "RTX 3090, torch 1.10")
    assert "That is PyPI's build" in report["findings"][0]["message"]
    assert report["next_command"] == "python -m torch.utils.collect_env"


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (SGEMM, "python -m torch.utils.collect_env"),
        (NO_HANDLE, "nvidia-smi"),
        ("RuntimeError: Error building extension 'fused'", "nvcc --version"),
        (SGEMM + COLLECT_ENV, None),
        ("OSError: [Errno 28] No space left on device", None),
    ],
)
def test_where_the_facts_do_not_decide_it_says_so(envforge, text, command):
    assert explain(envforge, text)["next_command"] == command
    assert ("not enough to be sure" in envforge("doctor", "--log", "log", status=4).out) == bool(command)


@pytest.mark.parametrize(
    "text", ["RuntimeError: No CUDA GPUs are available", SGEMM, NO_KERNEL, "Found no NVIDIA driver"]
)
def test_this_machine_says_nothing_about_a_log_from_elsewhere(envforge, text):
    without_gpu = explain(envforge, text)
    envforge.with_gpu(FAKE_FREE="1000", FAKE_HOLDER="7", CUDA_VISIBLE_DEVICES="")
    assert explain(envforge, text) == without_gpu


def test_facts_at_both_ends_of_a_long_log_are_read(envforge):
    steps = "step 1 loss 0.25\n" * 150_000
    report = explain(envforge, f"torch 1.4.0\n{steps}{SGEMM}{steps}GPU: RTX 3090\n")
    assert report["findings"][0]["cause"] == "gpu-unsupported" and report["next_command"] is None


def test_the_facts_of_a_sound_stack_are_no_error(envforge):
    report = explain(envforge, SMI + "torch 1.12.1+cu113\ntorchvision 0.13.1+cu113\nnumpy 1.23.5\n")
    assert report["findings"] == []


@pytest.mark.parametrize(
    "text",
    [
        "GPU 0: NVIDIA GeForce RTX 5090\nGPU 1: GeForce GT 710\ntorch 2.8.0+cu128",
        "If you get CUDA out of memory, use less",
    ],
)
def test_a_sound_run_gets_no_error(envforge, text):
    assert explain(envforge, text)["ok"]


@pytest.mark.parametrize(
    ("row", "holder"),
    [
        (
            "|    0   N/A  N/A      4242    C+G   ...Games/Cyberpunk2077.exe     4100MiB |",
            "Cyberpunk2077.exe",
        ),
        ("|    0      4242      G   /usr/games/supertuxkart        4100MiB |", "/usr/games/supertuxkart"),
        ("|    0   N/A  N/A      1100      G   /usr/lib/xorg/Xorg      120MiB |", None),
        ("|    0   N/A  N/A      4242      C   python                 4100MiB |", None),
    ],
)
def test_a_pasted_table_of_processes_names_the_program_that_has_the_memory(envforge, row, holder):
    log = envforge.write("train.log", f"InternalError: GPU sync failed\n{row}\n")
    first = envforge.json("doctor", "--log", log, status=4)["findings"][0]
    assert first["cause"] == "out-of-memory"
    if holder:
        assert f"{holder} holds 4100 MiB" in first["message"]
    else:
        assert " holds " not in first["message"] and "may have taken it" in first["message"]


def test_a_failed_launch_on_a_full_gpu_points_to_other_programs(envforge):
    log = envforge.write(
        "train.log",
        "E could not synchronize on CUDA context: CUDA_ERROR_LAUNCH_FAILED: unspecified launch failure\n"
        "InternalError: GPU sync failed\n"
        "| NVIDIA-SMI 528.49       Driver Version: 528.49       CUDA Version: 12.0     |\n"
        "| 61%   74C    P0   151W / 160W |   5871MiB /  6144MiB |     97%      Default |\n",
    )
    report = envforge.json("doctor", "--log", log, status=4)
    assert [each["cause"] for each in report["findings"] if each["severity"] == "error"] == ["out-of-memory"]
    assert report["next_command"] == "envforge watch python train.py"


@pytest.mark.parametrize(
    ("system", "commands", "never"),
    [
        ("Ubuntu 22.04", ["`export TF_FORCE_GPU_ALLOW_GROWTH=true XLA_", "unset LD_LIBRARY_PATH"], "Windows"),
        ("Windows 10", ['`set "TF_FORCE_GPU_ALLOW_GROWTH=true" && set "XLA_', "PATH"], "export|LD_LIBRARY"),
    ],
)
def test_the_advice_has_the_commands_of_the_system_that_failed(envforge, system, commands, never):
    log = f"OS: {system}\nCould not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR\n"
    fixes = " ".join(each["fix"] for each in envforge.json("doctor", log, status=4)["findings"])
    assert all(command in fixes for command in commands) and not re.search(never, fixes)


def test_a_slow_start_with_no_error_is_put_down_to_compiling(envforge):
    said = envforge("doctor", "tensorflow 2.2.0 on an RTX 3090 takes 5 minutes to start", status=4).out
    assert said.count("which takes minutes") == 1 and "does not run" not in said


def test_on_windows_only_releases_with_a_gpu_build_there_are_named(envforge):
    said = envforge("doctor", "TensorFlow 2.1.0, RTX 3060 Ti, Windows 10, starts slowly", status=4).out
    assert "the newest is TensorFlow 2.10" in said


@pytest.mark.parametrize(
    ("text", "gpu", "driver", "said"),
    [
        (
            "CUDA driver version is insufficient for CUDA runtime version. torch 2.5.1",
            "V100",
            "470",
            "another may fit",
        ),
        ("no kernel image is available for execution. torch 2.4.1", "RTX 5090", "580", "do not fit either"),
    ],
)
def test_it_says_whether_another_build_of_the_release_could_fit(envforge, text, gpu, driver, said):
    assert said in envforge("doctor", text, "--gpu", gpu, "--driver", driver, status=4).out
