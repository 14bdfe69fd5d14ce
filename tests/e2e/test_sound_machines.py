"""Sound machines must not be called broken, and a broken one gets the right blame. No GPU is used."""

import json
import os
import shutil

import pytest

import fake_python
import fakes
import recordings
from harness import STACK, causes, errors

H100 = "NVIDIA H100 80GB HBM3:90"
TINY = {"FAKE_TOTAL": "16000000"}


@pytest.fixture
def deep(envforge, toolkit):
    def run(parts, gpus=H100, status=0, **settings):
        command = ["check", "--cuda-home", toolkit, "--deep", "--load", 1, "--part", parts]
        return envforge.with_gpu(gpus).json(*command, status=status, env={**TINY, **settings})

    return run


def blames_hardware(report):
    return any(
        each["at_fault"] == "hardware" or "the hardware" in each["message"] for each in report["findings"]
    )


@pytest.mark.parametrize("name", ["IDLE_L40S", "T4_AT_X8", "WINDOWS_DESKTOP", "H200_WITH_MIG"])
def test_a_recorded_machine_passes_and_counts_as_free(deep, name):
    report = deep("bandwidth", **getattr(recordings, name))
    assert {(run["verdict"], run["shared"]) for run in report["deep"]} == {("passed", False)}
    assert not blames_hardware(report) and "reseat" not in json.dumps(report)


@pytest.mark.parametrize("gpus", [H100, f"{H100},{H100}"])
def test_slow_copies_are_a_warning_while_no_twin_is_faster(deep, gpus):
    """An AWS p5 has PCIe 5 x16 from the switch to each GPU, and PCIe 4 x8 from the CPU to the switch."""
    report = deep("bandwidth", gpus, FAKE_LINK="5,16,5,16", FAKE_FAULT="long-copy:slow")
    assert {each["severity"] for each in report["findings"]} == {"warning"} and not blames_hardware(report)


@pytest.mark.parametrize(("other", "is_blamed"), [(H100, True), ("NVIDIA H100 PCIe:90", False)])
def test_slow_copies_beside_a_fast_twin_are_the_hardwares(deep, other, is_blamed):
    slow = {"FAKE_LINK": "5,16,5,16", "FAKE_FAULT_1": "long-copy:slow"}
    report = deep("bandwidth", f"{other},{H100}", 4 if is_blamed else 0, **slow)
    assert [(each["at_fault"], each["message"][:5]) for each in errors(report)] == [
        ("hardware", "GPU 1")
    ] * is_blamed


def test_a_mig_instance_is_not_the_twin_of_a_whole_gpu(deep):
    slow = {"FAKE_MIG": "2", "FAKE_LINK": "4,16,4,16", "FAKE_FAULT_0": "long-copy:slow"}
    assert not blames_hardware(deep("bandwidth", f"{H100},{H100}", **slow))


def test_only_the_same_model_is_a_twin(deep):
    gpus = "NVIDIA GeForce RTX 3090:86,NVIDIA GeForce RTX 3050:86"
    assert not blames_hardware(deep("cufft", gpus, 4, FAKE_FAULT_1="cufftPlan1d:abort"))


@pytest.mark.parametrize(
    ("gpu", "is_excused"),
    [
        ("Tesla T4:75", True),
        ("Quadro RTX 8000:75", True),
        ("NVIDIA T400 4GB:75", False),
        ("NVIDIA RTX 6000 Ada Generation:89", False),
    ],
)
def test_throttling_that_dcgm_excuses_is_a_warning(deep, gpu, is_excused):
    report = deep("load", gpu, 0 if is_excused else 4, FAKE_THROTTLE="0x48")
    assert "overheated" in report["findings"][0]["message"] and blames_hardware(report) != is_excused


@pytest.mark.parametrize("settings", [{"FAKE_THROTTLE": "0x20"}, {"FAKE_ECC": "3,0"}])
def test_what_a_sound_card_may_do_is_not_called_a_fault_of_the_hardware(deep, settings):
    report = deep("load", **settings)
    assert report["findings"] and not blames_hardware(report)


@pytest.mark.parametrize(
    "calls", [("Temperature", "CurrentClocksThrottleReasons"), ("TemperatureV", "CurrentClocksEventReasons")]
)
def test_throttling_is_judged_with_the_older_or_the_newer_calls_alone(deep, calls):
    lacking = ",".join(f"nvmlDeviceGet{call}:13" for call in calls)
    (finding,) = errors(deep("load", status=4, FAKE_THROTTLE="0x48", FAKE_FAULT=lacking))
    assert "overheated" in finding["message"] and "64 C" in finding["message"]


def test_a_crash_on_an_idle_gpu_that_shows_full_use_is_the_cards(deep):
    twins = {**recordings.IDLE_L40S, "FAKE_GPUS": "NVIDIA L40S:89,NVIDIA L40S:89"}
    report = deep("cufft", status=4, **twins, FAKE_FAULT_1="cufftPlan1d:abort")
    assert causes(report) == {"hardware"}


@pytest.mark.parametrize("sign", [{"FAKE_JOB": "7"}, {"FAKE_FREE": str(44000 << 20)}])
def test_a_busy_gpu_is_in_use_if_a_process_or_its_memory_shows(deep, sign):
    (run,) = deep("cublas", **{**recordings.IDLE_L40S, **sign})["deep"]
    assert run["shared"]


def test_a_driver_that_hangs_in_nvrtc_is_the_hosts_fault(envforge, tmp_path):
    toolkit = fakes.installed(tmp_path / "cuda", "13.0.2", "9.14.0")
    envforge.with_gpu(FAKE_FAULT="cuInit:hang")
    report = envforge.json("check", "--cuda-home", toolkit, "--timeout", 2, status=4)
    assert (report["gpu"], report["fault"], causes(report)) == ("failed", "host", {"driver-broken"})


def test_a_driver_that_starts_slowly_is_waited_for(envforge):
    done = envforge.with_gpu(FAKE_FAULT="nvmlInit_v2:sleep-31")("probe", "--json")
    report = json.loads(done.out)
    assert "RTX 3090" in done.out and errors(report) == [] and "slow to start" in done.err
    assert "nvidia-smi -pm 1" in report["findings"][0]["fix"]


def test_an_nvml_that_does_not_load_is_named(envforge):
    library = envforge.write("sysroot/usr/lib64/libnvidia-ml.so.1", "")
    (finding,) = errors(envforge.json("doctor", status=4))
    assert finding["cause"] == "driver-broken" and f"{library}: file too short" in finding["message"]


@pytest.mark.parametrize(
    ("fault", "verdict", "found"),
    [
        ("bf16-descriptor:3004", "passed", set()),
        ("bf16-descriptor:2008", "passed", set()),
        ("bf16-descriptor:3009", "failed", {"missing-library"}),
        ("bf16-descriptor:3005", "failed", {"driver-too-old"}),
        ("16-bit-convolution:3004", "not-tested", set()),
        ("16-bit-convolution:3009", "failed", {"missing-library"}),
    ],
)
def test_the_finer_statuses_of_cudnn_9(deep, fault, verdict, found):
    report = deep("bf16", status=4 if found else 0, FAKE_FAULT=fault)
    assert (report["deep"][0]["verdict"], causes(report)) == (verdict, found)


def test_each_precision_trains_with_a_proposed_algorithm_and_its_math_type(deep):
    report = deep("fp16,bf16,tf32", FAKE_FAULT="algorithm:1")
    assert [(run["verdict"], run["note"]) for run in report["deep"]] == [("passed", None)] * 3


def test_wheels_pass_beside_the_same_cudnn_on_the_system(envforge, toolkit, tmp_path):
    """A wheel has each library only under its short name, and cuDNN prefers the system's long one."""
    wheels = tmp_path / "nvidia"
    for file in toolkit.glob("lib/*.so.*"):
        if file.is_symlink():
            fakes.put(wheels / "cu12/lib" / file.name, file.read_bytes())
    report = envforge.json("check", "--cuda-home", wheels, env={"LD_LIBRARY_PATH": str(toolkit / "lib")})
    assert "same release" in json.dumps(report["findings"])


def test_an_older_cudnn_in_a_later_folder_is_left_alone(envforge, toolkit, tmp_path):
    older = fakes.installed(tmp_path / "older", "12.9.1", "8.9.7")
    assert (
        envforge.json("check", "--cuda-home", toolkit, "--cuda-home", older)["versions"]["cudnn"] == "9.10.2"
    )


def test_no_library_is_loaded_from_the_current_folder(envforge, toolkit):
    """An empty item on the library path stands for the current folder, where Windows always looks."""
    shutil.copy(envforge.driver / "libcuda.so.1", envforge.folder)
    env = {"LD_LIBRARY_PATH": ".", "FAKE_GPUS": H100}
    assert envforge.json("check", "--cuda-home", toolkit, env=env)["devices"] == []


def test_packages_are_given_their_gpus_as_numbers(envforge, python_mirror):
    mirror = shutil.copytree(python_mirror, envforge.folder / "mirror")
    seen = envforge.folder / "seen"
    code = f"""import os
numbers = [int(each) for each in os.environ["CUDA_VISIBLE_DEVICES"].split(",")]
open({os.fspath(seen)!r}, "w").write(f"{{numbers}} {{os.environ['CUDA_DEVICE_ORDER']}}")
"""
    fake_python.publish_wheel(mirror, "cupy-cuda12x", "14.0", {"cupy.py": code})
    envforge.with_clients().with_gpu(",".join([H100] * 3), FAKE_WITHHELD="0", FAKE_FREE_1="700000000")
    envforge.create(f"{STACK}python: '{fake_python.SERIES}'\npip: [cupy]\n", mirror=mirror)
    assert seen.read_text() == "[1] PCI_BUS_ID"
