"""Kinds of machine that labs have, made of the doubles and a prepared /proc, /sys and /dev."""

import fakes

A100 = "NVIDIA A100-SXM4-80GB:80"
EIGHTY_GB = {"FAKE_TOTAL": "80000000000"}


def bus_id(slot):
    return f"0000:{10 + slot:02x}:00.0"


def server(envforge, count, nodes=None, **settings):
    """`nodes` are the GPUs that /dev has a file for."""
    envforge.with_gpu(",".join([A100] * count), **settings)
    envforge.write("sysroot/sys/module/nvidia/version", "580.95.05")
    for slot in range(count):
        card = f"sysroot/sys/bus/pci/devices/{bus_id(slot)}"
        envforge.write(f"{card}/vendor", "0x10de\n")
        envforge.write(f"{card}/class", "0x030200\n")
        (envforge.folder / card / "driver").symlink_to("../../drivers/nvidia")
        about = f"sysroot/proc/driver/nvidia/gpus/{bus_id(slot)}/information"
        envforge.write(about, f"Model: \t {A100.split(':')[0]}\n")
    for node in ("ctl", "-uvm", *(range(count) if nodes is None else nodes)):
        envforge.write(f"sysroot/dev/nvidia{node}", "").chmod(0o666)
    return envforge


def shared_node(envforge):
    """Eight GPUs. Another user has filled the first, and works on the sixth."""
    envforge.write("sysroot/proc/4242/comm", "train.py\n")
    full = {"FAKE_FREE_0": "90000000", "FAKE_HOLDER_0": "4242", "FAKE_FAULT_0": "cudaFree:2"}
    busy = {"FAKE_FREE_5": "20000000000", "FAKE_HOLDER_5": "4242", "FAKE_BUSY_5": "97"}
    return server(envforge, 8, **EIGHTY_GB, **full, **busy)


def slurm_job(envforge, own=2):
    """A job that has one of four GPUs, or none. A device cgroup keeps the others from it."""
    withheld = ",".join(str(slot) for slot in range(4) if slot != own)
    server(envforge, 4, FAKE_WITHHELD=withheld, SLURM_JOB_ID="7")
    envforge.env["LD_PRELOAD"] = str(fakes.DOUBLES / "device_cgroup.so")
    if own is not None:
        envforge.env["CUDA_VISIBLE_DEVICES"] = "0"
    return envforge


def mig(envforge):
    """One GPU in two instances. NVML does not tell the whole GPU's memory, nor any utilisation."""
    return server(envforge, 1, FAKE_MIG="2")


def container(envforge):
    """It was given the second of two GPUs. It sees the host's NVSwitches, but not its processes."""
    envforge.write("sysroot/.dockerenv", "")
    envforge.write("sysroot/proc/driver/nvidia-nvswitch/devices/0000:07:00.0/information", "")
    return server(envforge, 2, nodes=[1], FAKE_WITHHELD="0")


def wsl2(envforge):
    """There is no kernel module, and NVML lacks many of its answers."""
    envforge.write("sysroot/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n")
    lacking = [
        "GetUtilizationRates:3",
        "GetComputeRunningProcesses_v2:3",
        "GetGraphicsRunningProcesses_v2:3",
        "GetPowerUsage:999",
        "GetCurrPcieLinkGeneration:3",
        "GetCurrentClocksThrottleReasons:3",
        "GetCurrentClocksEventReasons:3",
        "GetTotalEccErrors:3",
        "GetRemappedRows:3",
    ]
    faults = ",".join("nvmlDevice" + each for each in lacking)
    return envforge.with_gpu("NVIDIA GeForce RTX 3050 Laptop GPU:86", "581.29", FAKE_FAULT=faults)
