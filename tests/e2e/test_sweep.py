"""Kills each command before every call that changes the disk, and fails each such call once."""

import errno
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import fake_python
import fakes
from harness import OPEN_STACK, Envforge

HOST = ["--driver", "580", "--gpu", "3090"]
CREATE = ["create", "demo.yaml", "--no-check", *HOST]
REGENERATE = ["regenerate", "demo", "--no-check", "--driver", "550"]
CREATE_WITH_PYTHON = ["create", "python.yaml", "--no-check", "--driver", "550", "--gpu", "3090"]
PYTHON_STACK = f"{OPEN_STACK}python: '{fake_python.SERIES}'\npip: [greeting, nvidia-nccl-cu12]\n"

# The commands that lead up to it, the command, and the CUDA before and after it.
SCENARIOS = {
    "create": ([], CREATE, None, "13.0"),
    "regenerate": ([CREATE], REGENERATE, "13.0", "12.9"),
    "rollback": ([CREATE, REGENERATE], ["rollback", "demo", "--to", "1"], "12.9", "13.0"),
    "gc": ([CREATE, REGENERATE], ["gc", "--keep", "0"], "12.9", "12.9"),
    # The store has this stack's archives already, since the first scenario covers those.
    "python": (
        [
            ["lock", *CREATE_WITH_PYTHON[1:2], *CREATE_WITH_PYTHON[3:]],
            ["create", "demo.yaml", *CREATE_WITH_PYTHON[2:]],
        ],
        CREATE_WITH_PYTHON,
        "12.9",
        "12.9 hello",
    ),
}


@pytest.fixture(scope="module")
def small_mirror(tmp_path_factory):
    """Two archives a stack: more would only repeat the same steps."""
    root = tmp_path_factory.mktemp("small")
    for version in ("12.9.1", "13.0.2"):
        fakes.publish_cuda(
            root, version, {"cuda_cudart": {f"lib/libcudart.so.{version[:2]}": version.encode()}}
        )
    fakes.publish_cudnn(root, "9.14.0", [12, 13], {"lib/libcudnn.so.9": b"cudnn"})
    fake_python.publish(root)
    return root


class Bench:
    """A home that can be put back as it was. Its path stays the same, as generations hold that."""

    def __init__(self, folder, mirror, preparation):
        self.envforge = Envforge(folder / "live").with_clients()
        self.envforge.env["ENVFORGE_MIRROR"] = str(mirror)
        self.envforge.manifest(OPEN_STACK)
        self.envforge.write("python.yaml", "name: demo\n" + PYTHON_STACK)
        for command in preparation:
            self.envforge(*command)
            if command[0] == "lock":
                # Locking installed the interpreter, and the sweep is to cover that too.
                self.envforge("gc")
        self.saved = folder / "saved"
        subprocess.run(["cp", "-a", self.envforge.folder, self.saved], check=True)

    def run_afresh(self, command, **env):
        shutil.rmtree(self.envforge.folder)
        subprocess.run(["cp", "-a", self.saved, self.envforge.folder], check=True)
        return self.envforge(
            *command,
            status=None,
            env={
                "LD_PRELOAD": str(fakes.DOUBLES / "disk_faults.so"),
                "DISK_TRACE": str(self.envforge.folder / "trace"),
                **env,
            },
        )

    def calls(self):
        return [line.split(" ") for line in (self.envforge.folder / "trace").read_text().splitlines()]

    def trace(self, command):
        assert self.run_afresh(command).returncode == 0
        return self.calls()

    def cuda(self):
        """By the files themselves, and only if they verify."""
        if not self.envforge.path().is_symlink():
            return None
        self.envforge("verify", "demo")
        (library,) = self.envforge.path().glob("cuda/lib64/libcudart.so.1?")
        python = self.envforge.path() / "bin/python"
        said = subprocess.check_output([python, *fake_python.HELLO], text=True) if python.exists() else ""
        return f"{library.read_text()[:4]} {said}".strip()


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_environment_is_wholly_old_or_wholly_new(tmp_path, small_mirror, name, capsys):
    preparation, command, old, new = SCENARIOS[name]

    def sweep(fault):
        bench = Bench(tmp_path / fault, small_mirror, preparation)
        seen = set()
        step = unharmed = 0
        # Threads vary the count a little, so an unharmed run may have skipped the last calls.
        while unharmed < 1 or (new not in seen and unharmed < 20):
            step += 1
            done = bench.run_afresh(command, DISK_FAULT=f"{step}:{fault}")
            if len(bench.calls()) < step:
                unharmed += 1
                step = len(bench.calls()) - 1
                continue
            state = bench.cuda()
            where = f"step {step} ({fault}): {done.said}"
            assert done.returncode in ([-signal.SIGKILL] if fault == "kill" else [0, 1]), where
            assert state in ([new] if done.returncode == 0 else [old, new]), where
            assert done.returncode != 1 or "Input/output error" in done.err, where
            seen.add(state)
            # Whatever the store shows must be finished, even before anything has cleaned up.
            assert all((entry / "listing").exists() for entry in bench.envforge.home.glob("store/v1/*")), (
                where
            )
            bench.envforge(*command)
            bench.envforge("gc", "--keep", "0")
            assert bench.cuda() == new, where
            assert len(bench.envforge.store()) == (4 if name == "python" else 2), where
            assert (
                len(
                    [
                        *bench.envforge.home.glob("generations/demo/*"),
                        *bench.envforge.home.glob("store/tmp/work-*"),
                    ]
                )
                == 1
            ), where
        assert seen == {old, new}
        return step + 1

    with ThreadPoolExecutor() as pool:
        steps, _ = pool.map(sweep, ["kill", str(errno.EIO)])
    with capsys.disabled():
        print(f" {name}: {steps} steps ", end="")


def test_a_full_disk_is_called_that(tmp_path, small_mirror):
    bench = Bench(tmp_path, small_mirror, [CREATE])
    step = next(
        i
        for i, call in enumerate(bench.trace(REGENERATE), 1)
        if call[0] == "write" and call[1].endswith("activate")
    )
    said = bench.run_afresh(REGENERATE, DISK_FAULT=f"{step}:{errno.ENOSPC}").err
    assert "No space left" in said and "envforge gc" in said
    assert bench.cuda() == "13.0" and len(list(bench.envforge.home.glob("generations/demo/*"))) == 1


def test_data_is_synced_before_the_rename_that_publishes_it(tmp_path, small_mirror):
    """A kill leaves the page cache whole, so only the order of calls says anything about power loss."""
    bench = Bench(tmp_path, small_mirror, [])
    home = bench.envforge.home
    unsynced = set()
    awaited = []
    published = 0
    for call, *paths in bench.trace(CREATE):
        if call == "write":
            unsynced.add(paths[0])
        elif call == "sync":
            unsynced.discard(paths[0])
            awaited = [folder for folder in awaited if folder != paths[0]]
        elif call == "rename":
            source, target = paths
            moved = {path for path in unsynced if path == source or path.startswith(source + "/")}
            unsynced = unsynced - moved | {target + path[len(source) :] for path in moved}
            if "/store/tmp/" not in target:
                assert not moved, target
                assert target != str(home / "envs/demo") or not (unsynced or awaited)
                awaited.append(target.rsplit("/", 1)[0])
                published += target.startswith((f"{home}/store/v1/", f"{home}/envs/"))
    assert published == 3 and not awaited
