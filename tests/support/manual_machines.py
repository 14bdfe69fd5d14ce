"""The simulated machines on which the manual's examples run. Each is a set of variables for the doubles."""

import shutil

import cluster
import fake_python
import fakes
from harness import BUILD, STACK

A100 = ("NVIDIA A100-SXM4-80GB", 80)
DRIVER = "580.95.05"
# The doubles keep a GPU's memory in the host's, so a GPU whose whole memory is tested must be tiny.
TINY = {"FAKE_TOTAL": "16000000"}


def machine(envforge, name, gpu=A100, driver=DRIVER, files=None, **variables):
    """`files` are put into the machine's own root folder."""
    common = cluster.node(envforge, *gpu, driver)
    root = shutil.copytree(common["ENVFORGE_SYSROOT"], envforge.folder / "machines" / name, symlinks=True)
    devices = {f"dev/nvidia{ending}": "" for ending in ("ctl", "-uvm", "0")}
    for path, text in {**devices, **(files or {})}.items():
        envforge.write(root / path, text).chmod(0o666)
    return {**common, "ENVFORGE_SYSROOT": str(root), "LD_LIBRARY_PATH": str(root / "usr/lib"), **variables}


def home_on_nfs(envforge, options):
    return {"proc/self/mountinfo": f"1 0 0:1 / {envforge.env['HOME']} rw - nfs server:/home {options}\n"}


def every_machine(envforge):
    twins = {"FAKE_GPUS": ",".join([f"{A100[0]}:{A100[1]}"] * 2)}
    descriptions = {
        "a100": {},
        "a100-on-535": {"driver": "535.183.01"},
        "a100-on-595": {"driver": "595.71.05"},
        "gtx-1080-ti": {"gpu": ("NVIDIA GeForce GTX 1080 Ti", 61), "driver": "535.183.01"},
        "two-gpus": {**twins, **TINY},
        "bad-memory": {**twins, **TINY, "FAKE_FAULT_1": "fill_pattern:flip"},
        "wrong-twin": {**twins, "FAKE_FAULT_1": "cublasSgemm_v2:very-wrong"},
        "wrong-alone": {"FAKE_FAULT": "cublasSgemm_v2:very-wrong"},
        "hot": {**TINY, "FAKE_THROTTLE": "0x20"},
        "full": {
            "files": {"proc/4242/comm": "kart\n"},
            "FAKE_FREE": "90000000",
            "FAKE_HOLDER": "4242",
            "FAKE_FAULT": "cudaFree:2",
        },
        "refuses-the-package": {"driver": "535.183.01", "FAKE_FAULT": "cudaGetDeviceCount:803"},
        "not-rebooted": {
            "driver": "595.71.05",
            "files": {"sys/module/nvidia/version": f"{DRIVER}\n"},
            "FAKE_FAULT": "nvmlInit_v2:18",
        },
        "home-on-nfs": {"files": home_on_nfs(envforge, "rw")},
        "nfs-without-locks": {"files": home_on_nfs(envforge, "rw,nolock")},
    }
    return {name: machine(envforge, name, **each) for name, each in descriptions.items()}


def prepare(envforge):
    """Gives the reader a mirror of made-up packages, and the project `vision` with its environment.

    Returns the variables of the reader's shell, and those of each machine.
    """
    mirror = envforge.folder / "made-up"
    for cuda, cudnn in (("12.9.1", "9.10.2"), ("13.0.2", "9.14.0")):
        fakes.publish_cuda(mirror, cuda)
        fakes.publish_cudnn(mirror, cudnn, [int(cuda[:2])])
    fake_python.publish(mirror)
    fake_python.publish_wheel(mirror, "six", "1.17.0", {"six.py": ""})
    fake_python.publish_forward_compat(mirror, "590.48.01")
    del envforge.with_clients().env["ENVFORGE_HOME"]
    envforge.env.update(ENVFORGE_MIRROR=str(mirror), PATH=f"{BUILD}:{envforge.env['PATH']}")
    machines = every_machine(envforge)
    manifest = f"name: vision\npython: '{fake_python.SERIES}'\n{STACK}"
    envforge("create", envforge.write("user/vision/envforge.yaml", manifest), env=machines["a100"])
    return envforge.env, machines
