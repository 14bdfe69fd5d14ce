"""Kills each command before the calls that change the disk, and fails each such call once."""

import os
import shutil
import subprocess

import pytest

import fakes
import windows
from harness import OPEN_STACK
from windows import EnvforgeOnWindows, on_z

CREATE = ["create", "demo.yaml", "--no-check", "--driver", "581", "--gpu", "3090"]
REGENERATE = ["regenerate", "demo", "--no-check", "--driver", "560"]
# The commands that lead up to it, the command, and the CUDA before and after it.
SCENARIOS = {
    "create": ([], CREATE, None, "13.0"),
    "regenerate": ([CREATE], REGENERATE, "13.0", "12.9"),
    "rollback": ([CREATE, REGENERATE], ["rollback", "demo", "--to", "1"], "12.9", "13.0"),
    "gc": ([CREATE, REGENERATE], ["gc", "--keep", "0"], "12.9", "12.9"),
}
KILLED, DEVICE_ERROR = 137, 1117


@pytest.fixture(scope="module")
def small_mirror(tmp_path_factory):
    root = tmp_path_factory.mktemp("small")
    for version in ("12.9.1", "13.0.2"):
        fakes.publish_cuda(root, version, {"cuda_cudart": {}})
        files = {f"bin/cudart64_{version[:2]}.dll": version.encode()}
        windows.add_zips(root / f"nvidia/cuda/redist/redistrib_{version}.json", lambda *_, files=files: files)
    fakes.publish_cudnn(root, "9.14.0", [12, 13], {"lib/libcudnn.so.9": b"cudnn"})
    windows.add_zips(
        root / "nvidia/cudnn/redist/redistrib_9.14.0.json", lambda *_: {"bin/cudnn64_9.dll": b"cudnn"}
    )
    return root


def prepared(folder, mirror, commands):
    envforge = EnvforgeOnWindows(folder / "live")
    envforge.env["ENVFORGE_MIRROR"] = on_z(mirror)
    envforge.manifest(OPEN_STACK)
    for command in commands:
        envforge(*command)
    subprocess.run(["cp", "-a", envforge.folder, folder / "saved"], check=True)
    return envforge


def run_afresh(envforge, command, **faults):
    """Returns the finished process, and the number of its calls."""
    shutil.rmtree(envforge.folder)
    subprocess.run(["cp", "-a", envforge.folder.with_name("saved"), envforge.folder], check=True)
    trace = envforge.write("trace", "")
    done = envforge.with_disk_faults(*command, DISK_TRACE=on_z(trace), **faults)
    return done, len(trace.read_text().splitlines())


def cuda_of(envforge):
    """By the files that a job would get, and only if they verify."""
    if not envforge.json("list")["environments"]:
        return None
    envforge("verify", "demo")
    (marker,) = envforge.path().glob(".envforge/current-*")
    (library,) = envforge.home.glob(f"generations/demo/{marker.name[8:]}/cuda/bin/cudart64_*.dll")
    assert len(list(envforge.path().glob("cuda/bin/*"))) in (0, 2)
    return library.read_text()[:4]


@pytest.mark.parametrize("fault", ["kill", DEVICE_ERROR])
@pytest.mark.parametrize("name", SCENARIOS)
def test_the_environment_is_wholly_old_or_wholly_new(tmp_path, small_mirror, name, fault):
    preparation, command, old, new = SCENARIOS[name]
    envforge = prepared(tmp_path, small_mirror, preparation)
    done, count = run_afresh(envforge, command)
    assert done.returncode == 0 and count > 5, done.said
    envforge("gc", "--keep", "0")
    store, seen = envforge.store(), set()
    sample = {*range(1, count, count // 10 + 1), *range(count, max(0, count - 50), -3)}
    for step in range(1, count + 1) if os.environ.get("ENVFORGE_EVERY_STEP") else sorted(sample):
        done, calls = run_afresh(envforge, command, DISK_FAULT=f"{step}:{fault}")
        # Threads vary the count a little.
        if calls < step:
            continue
        where = f"step {step}: {done.said}"
        state = cuda_of(envforge)
        seen.add(state)
        assert done.returncode in ([KILLED] if fault == "kill" else [0, 1]), where
        assert state in ([new] if done.returncode == 0 else [old, new]), where
        envforge(*command)
        envforge("gc", "--keep", "0")
        assert cuda_of(envforge) == new and envforge.store() == store, where
        assert (envforge.path() / f"cuda/bin/cudart64_{new[:2]}.dll").is_file(), where
        assert (
            len([*envforge.home.glob("generations/demo/*"), *envforge.home.glob("store/tmp/work-*")]) == 1
        ), where
    assert seen == {old, new}


def test_a_virus_scanner_that_holds_each_file_for_a_moment_does_no_harm(tmp_path, small_mirror):
    envforge = prepared(tmp_path, small_mirror, [CREATE])
    done, _ = run_afresh(envforge, REGENERATE, DISK_SCANNER="1")
    assert done.returncode == 0 and cuda_of(envforge) == "12.9", done.said
