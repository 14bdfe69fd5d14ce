"""Nodes that share one home. Each is a set of variables for the doubles, and a host file."""

import os
import shutil
import subprocess

import pytest

from harness import SOURCE

NODES = {
    "pascal": ("NVIDIA GeForce GTX 1080 Ti", 61, "535.183.01"),
    "ampere": ("NVIDIA A100-SXM4-80GB", 80, "580.95.05"),
    "kepler": ("Tesla K80", 37, "470.256.02"),
}
MODULE_SYSTEMS = {
    "Lmod": "/usr/share/lmod/lmod/libexec/lmod",
    "Environment Modules": str(SOURCE / "build/test-tools/bin/modulecmd"),
}
each_module_system = pytest.mark.parametrize(
    "program",
    [
        pytest.param(
            program,
            id=name,
            marks=pytest.mark.skipif(
                not os.path.exists(program), reason=f"needs {name}; scripts/test --real installs it"
            ),
        )
        for name, program in MODULE_SYSTEMS.items()
    ],
)


def write_host(envforge, name, model, driver, folder="hosts"):
    return envforge.write(f"{folder}/{name}.yaml", f"name: {name}\ndriver: {driver}\ngpus: [{model}]\n")


def node(envforge, model, capability, driver, *, has_files=True):
    """Without `has_files`, /proc and /sys show nothing, and only the driver can tell what the GPU is."""
    root = f"roots/{capability}-{driver}-{has_files}-{model.split()[-1]}"
    libraries = envforge.folder / root / "usr/lib"
    if not libraries.exists():
        shutil.copytree(envforge.driver, libraries, ignore=shutil.ignore_patterns("libnvidia-ml*"))
        shutil.copy(envforge.driver / "libnvidia-ml.so.1", libraries / f"libnvidia-ml.so.{driver}")
        (libraries / "libnvidia-ml.so.1").symlink_to(f"libnvidia-ml.so.{driver}")
    if has_files:
        envforge.write(f"{root}/sys/module/nvidia/version", driver + "\n")
        envforge.write(f"{root}/proc/driver/nvidia/gpus/0000:01:00.0/information", f"Model: \t\t {model}\n")
    return {
        "ENVFORGE_SYSROOT": str(envforge.folder / root),
        "LD_LIBRARY_PATH": str(libraries),
        "FAKE_GPUS": f"{model}:{capability}",
        "FAKE_DRIVER": driver,
    }


def without_gpu(envforge):
    """Makes the machine a login node."""
    for name in ("LD_LIBRARY_PATH", "FAKE_GPUS", "FAKE_DRIVER"):
        envforge.env.pop(name, None)
    return envforge


def bash(envforge, script, env):
    done = subprocess.run(
        ["bash", "-ec", script],
        env={**envforge.env, **env},
        cwd=envforge.folder,
        text=True,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done


def ways_to_start(envforge, name, arguments):
    """A script for each way to start the environment's Python."""
    ways = {
        "run": f"{envforge.binary} run {name} -- python {arguments}",
        "python": f"{envforge.path(name)}/bin/python {arguments}",
        "activate": f"source {envforge.path(name)}/activate; python {arguments}",
    }
    for system, program in MODULE_SYSTEMS.items():
        if os.path.exists(program):
            load = f'eval "$(MODULEPATH={envforge.home}/modules {program} bash load envforge/{name})"'
            # bin/python would choose again, so this shows that the module's own variables are right.
            started = "python -c 'import sys; print(sys.executable)' 2>/dev/null"
            check = f'test "$(command -v python)" = "$({started})"'
            ways[system] = f"{load}; {check}; python {arguments}"
    return ways
