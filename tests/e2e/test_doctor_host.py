"""doctor on a prepared /proc, /sys and /dev, and its report."""

import socket

import pytest

import fakes
from harness import causes, errors

CARD = "sysroot/sys/bus/pci/devices/0000:01:00.0"


def card(envforge, driver=None):
    envforge.write(f"{CARD}/vendor", "0x10de\n")
    envforge.write(f"{CARD}/class", "0x030000\n")
    if driver:
        (envforge.folder / CARD / "driver").symlink_to(f"../../drivers/{driver}")


def module(envforge, version="580.95.05"):
    card(envforge, "nvidia")
    envforge.write("sysroot/sys/module/nvidia/version", version)


@pytest.fixture
def working(envforge):
    module(envforge.with_gpu())
    for node in ("nvidiactl", "nvidia0", "nvidia-uvm"):
        envforge.write(f"sysroot/dev/{node}", "").chmod(0o666)
    return envforge


def fault(envforge, *arguments, **env):
    (finding,) = errors(envforge.json("doctor", *arguments, status=4, env=env))
    return f"{finding['cause']}: {finding['message']} | {finding['fix']}"


def test_a_sound_host_and_environment_have_no_finding(working):
    working.create()
    assert working.json("doctor")["findings"] == working.json("doctor", "demo")["findings"] == []


def test_a_machine_with_no_gpu_is_told_so(envforge):
    assert "no NVIDIA GPU" in envforge("doctor").out


@pytest.mark.parametrize(
    ("driver", "said"),
    [
        (None, "driver-broken: the NVIDIA GPU at 0000:01:00.0 has no driver"),
        ("nouveau", "driver-broken: the GPU at 0000:01:00.0 is bound to nouveau"),
        ("vfio-pci", "gpu-hidden: the GPU at 0000:01:00.0 is bound to vfio-pci"),
    ],
)
def test_a_card_without_nvidias_driver(envforge, driver, said):
    card(envforge, driver)
    assert fault(envforge).startswith(said)


def test_module_and_libraries_that_differ(working):
    working.write("sysroot/sys/module/nvidia/version", "550.54.14")
    assert "are 580.95.05, but the loaded kernel module is 550.54.14" in fault(
        working, FAKE_FAULT="nvmlInit_v2:18"
    )


def test_device_nodes(working):
    (working.folder / "sysroot/dev/nvidia0").chmod(0)
    assert "/dev/nvidia0 cannot be opened" in working("doctor", status=None).out
    (working.folder / "sysroot/dev/nvidia0").chmod(0o666)
    (working.folder / "sysroot/dev/nvidia-uvm").unlink()
    assert "/dev/nvidia-uvm is missing" in fault(working)


def test_the_fabric_manager(working):
    working.write("sysroot/proc/driver/nvidia-nvswitch/devices/0000:07:00.0/information", "")
    assert "fabric manager is not running" in fault(working)
    working.write("sysroot/proc/40/comm", "nv-fabricmanage\n")
    working("doctor")
    assert "fabric manager" in fault(working, FAKE_FAULT="cuInit:802")
    assert "nvidia_uvm" in fault(working, FAKE_FAULT="cuInit:999")


def test_a_container_without_the_gpu(envforge):
    module(envforge)
    envforge.write("sysroot/.dockerenv", "")
    assert fault(envforge).startswith("gpu-hidden: the host runs driver 580.95.05, but this container")


def test_a_linux_driver_inside_wsl2(envforge):
    envforge.with_gpu().write("sysroot/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n")
    envforge("doctor")
    envforge.write("sysroot/usr/lib/x86_64-linux-gnu/libcuda.so.535.104.05", "")
    assert "Linux driver is installed inside WSL2" in fault(envforge)


def test_wsl1_is_told_to_convert(envforge):
    envforge.write("sysroot/proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft\n")
    assert "wsl --set-version" in envforge("doctor", status=4).out
    assert envforge.json("probe")["os"] == "linux"


def test_visible_devices(working):
    for value in ("", "-1", "1", "GPU-7", "NoDevFiles", "2,0"):
        assert fault(working, CUDA_VISIBLE_DEVICES=value).startswith("gpu-hidden: CUDA_VISIBLE_DEVICES")
    for value in ("0", "0,5", "GPU-0"):
        working("doctor", env={"CUDA_VISIBLE_DEVICES": value})


def test_a_stub_or_a_second_cuda_on_the_library_path(working):
    one, two = (
        fakes.install(working.folder / v, fakes.toolkit(v)["cuda_cudart"]) / "lib"
        for v in ("11.8.0", "12.9.1")
    )
    stubs = {"LD_LIBRARY_PATH": f"{one}/stubs:{working.driver}"}
    assert [each["severity"] for each in working.json("doctor", env=stubs)["findings"]] == ["warning"]
    (one / "stubs/libcuda.so.1").symlink_to("libcuda.so")
    working("doctor", env={"LD_LIBRARY_PATH": f"{working.driver}:{one}/stubs"})
    said = fault(working, LD_LIBRARY_PATH=f"{one}/stubs:{working.driver}")
    assert said.startswith("wrong-library") and said.endswith(f"`export LD_LIBRARY_PATH={working.driver}`")
    (finding,) = working.json("doctor", env={"LD_LIBRARY_PATH": f"{one}:{two}:{one}:{working.driver}"})[
        "findings"
    ]
    assert f"{one}/libcudart.so.11.8.0 comes before {two}/libcudart.so.12.9.1" in finding["message"]


def test_memory_that_others_hold(working):
    working.write("sysroot/proc/77/comm", "witcher3.exe\n")
    assert "held by witcher3.exe (pid 77, 3.9 GB)" in fault(working, FAKE_FREE="100000000", FAKE_HOLDER="77")


def test_an_environment_that_is_damaged_or_outgrown(working):
    working.create()
    assert causes(working.json("doctor", "demo", "--driver", "470", status=4)) == {"driver-too-old"}
    (working.path() / "cuda/nvvm/libdevice/libdevice.10.bc").unlink()
    assert fault(working, "demo").startswith("toolchain")
    (working.path() / "cuda/lib64/libcudnn_ops.so.9.10.2").unlink()
    assert causes(working.json("doctor", "demo", status=4)) == {"toolchain", "missing-library"}


def test_the_report_names_nobody_and_keeps_no_secret(working, wording):
    private = [
        "mallory",
        "trudy",
        "Eve Smith",
        "node17",
        "hunter2",
        "hf_abcdefghijklmnop",
        "10.1.2.3",
        "lab.example",
    ]
    working.write(
        "log",
        "trudy@node17:~$ ImportError: /home/trudy/x/libcudnn.so.8.1.0.77: cannot open shared object ```\n"
        "KeyError: C:\\Users\\Eve Smith\\a https://a:hunter2@lab.example/x hf_abcdefghijklmnop 10.1.2.3:80\n"
        f"ValueError: password=hunter2 on {socket.gethostname()} of mallory\n",
    )
    env = {"USER": "mallory", "CUDA_HOME": "/data/mallory/cuda", "OTHER": "hunter2", "JAX_TOKEN": "hunter2"}
    working("doctor", "--log", "log", "--report", status=4, env=env)
    page = (working.folder / "envforge-report.md").read_text()
    assert [word for word in [*private, f" {socket.gethostname()} "] if word in page] == []
    assert all(
        word in page
        for word in ("libcudnn.so.8.1.0.77", "RTX 3090", "580.95.05", "/data/<user>/cuda", "````text")
    )
    wording.check(working("doctor", "--report", "log", status=2))


@pytest.mark.parametrize(
    "line",
    [
        "on gpu07.cs.example.edu. It is gpu07's fault",
        "on tiger.hpc.example.ac.uk, again",
        "gpu07:1234:5678 [0] NCCL WARN",
        "srun: error: gpu07: task 0: Killed",
        "slurmstepd: error: *** JOB 42 ON gpu07 CANCELLED",
        "  host      : gpu07",
    ],
)
def test_the_report_hides_the_other_machines_that_a_log_names(envforge, line):
    code = "self.model.net(x) in torch.distributed.run, scipy.io, model.v2.pt"
    envforge.write("train.log", f"CUDA out of memory {line} {code}\n")
    envforge("doctor", "train.log", "--report", status=4)
    page = (envforge.folder / "envforge-report.md").read_text()
    assert "<host>" in page and code in page
    assert not any(name in page for name in ("gpu07", "tiger", "example."))
