"""Kills each command before the calls that change the disk, and fails each such call once."""

import errno
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import fake_python
import fakes
from cluster import write_host
from daily import append_by_replacing
from harness import OPEN_STACK, Envforge

HOST = ["--driver", "580", "--gpu", "3090"]
CREATE = ["create", "demo.yaml", "--no-check", *HOST]
REGENERATE = ["regenerate", "demo", "--no-check", "--driver", "550"]
OLD_HOST = ["--no-check", "--driver", "550", "--gpu", "3090"]
CREATE_WITH_PYTHON = ["create", "envforge.yaml", *OLD_HOST]
PYTHON_STACK = f"{OPEN_STACK}python: '{fake_python.SERIES}'\npip: [greeting, nvidia-nccl-cu12]\n"
DROP = ["drop", "greeting", *OLD_HOST]
# The store then has this stack's archives, since the first scenario covers those.
WITHOUT_PYTHON = [["lock", *OLD_HOST[1:]], ["gc"], ["create", "demo.yaml", *OLD_HOST]]
OLD_WORDS = [["add", "words==1.0", *OLD_HOST], ["drop", "words", *OLD_HOST], ["gc", "--keep", "0"]]
BOTH_STACKS = ["--no-check", "--host", "hosts"]
OLD_WORDS_IN_BOTH = [
    ["create", "envforge.yaml", *BOTH_STACKS],
    *([command, package, *BOTH_STACKS] for command, package in (("add", "words==1.0"), ("drop", "words"))),
    ["lock", "--upgrade", "--host", "hosts"],
    ["gc", "--keep", "0"],
]

# The commands that lead up to it, the command, and the CUDA and the greeting before and after it.
SCENARIOS = {
    "create": ([], CREATE, None, "13.0"),
    "regenerate": ([CREATE], REGENERATE, "13.0", "12.9"),
    "rollback": ([CREATE, REGENERATE], ["rollback", "demo", "--to", "1"], "12.9", "13.0"),
    "gc": ([CREATE, REGENERATE], ["gc", "--keep", "0"], "12.9", "12.9"),
    "python": (WITHOUT_PYTHON, [*CREATE_WITH_PYTHON, "--take-over"], "12.9", "12.9 hi"),
    "add": ([DROP, ["gc", "--keep", "0"]], ["add", "greeting", *OLD_HOST], "12.9", "12.9 hi"),
    "drop": ([CREATE_WITH_PYTHON], DROP, "12.9 hi", "12.9"),
    "update": (OLD_WORDS, ["update", "words", *OLD_HOST], "12.9 hello", "12.9 hi"),
    "run": (
        [*OLD_WORDS, ["lock", "--upgrade", *OLD_HOST[1:]]],
        ["run", *OLD_HOST, "--", "true"],
        "12.9 hello",
        "12.9 hi",
    ),
    "stacks": (OLD_WORDS_IN_BOTH, ["create", *BOTH_STACKS], "13.0 hello, 12.9 hello", "13.0 hi, 12.9 hi"),
}
EDITS = ("add", "drop", "update")


def steps_to_try(count):
    """The last ones, around the switch, matter most. `scripts/test --every-step` takes them all."""
    if os.environ.get("ENVFORGE_EVERY_STEP"):
        return range(1, count + 1)
    return sorted({*range(1, count, count // 12 + 1), *range(max(1, count - 18), count + 1)})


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
    fake_python.publish_wheel(root, "words", "1.1", {"words.py": "text = 'hi'"})
    return root


class Bench:
    """A home that can be put back as it was. Its path stays the same, as generations hold that."""

    def __init__(self, folder, mirror, preparation):
        self.envforge = Envforge(folder / "live").with_clients()
        self.envforge.env["ENVFORGE_MIRROR"] = str(mirror)
        self.envforge.manifest(OPEN_STACK)
        self.envforge.write("envforge.yaml", "name: demo\n" + PYTHON_STACK)
        if preparation is OLD_WORDS_IN_BOTH:
            rows = "matrix: [{cuda: 13.0}, {cuda: 12.9}]\n"
            self.envforge.write(
                "envforge.yaml", "name: demo\n" + PYTHON_STACK.replace(", nvidia-nccl-cu12", "") + rows
            )
            for driver in ("580", "550"):
                write_host(self.envforge, "new" if driver == "580" else "old", "3090", driver)
        for command in preparation:
            self.envforge(*command)
        self.saved = folder / "saved"
        self.save()

    def save(self):
        shutil.rmtree(self.saved, ignore_errors=True)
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

    def has_saved_project(self):
        files = ("envforge.yaml", "envforge.lock")
        return all(
            (self.envforge.folder / name).read_bytes() == (self.saved / name).read_bytes() for name in files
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
        first = self.envforge.path()
        states = []
        for number, stack in enumerate([first, *first.glob(".envforge/stacks/*")], 1):
            (library,) = stack.glob("cuda/lib64/libcudart.so.1?")
            command, env = [first / "bin/python", *fake_python.HELLO], {"ENVFORGE_STACK": str(number)}
            has_greeting = list(stack.glob("lib/*/site-packages/greeting.py"))
            said = subprocess.check_output(command, text=True, env=env) if has_greeting else ""
            states.append(f"{library.read_text()[:4]} {said}".strip())
        return ", ".join(states)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_environment_is_wholly_old_or_wholly_new(tmp_path, small_mirror, name):
    preparation, command, old, new = SCENARIOS[name]

    def sweep(fault):
        bench = Bench(tmp_path / fault, small_mirror, preparation)
        count = len(bench.trace(command))
        bench.envforge("gc", "--keep", "0")
        store = bench.envforge.store()
        seen = set()

        def steps():
            yield from steps_to_try(count)
            # Threads vary the number of calls, so the last ones of one run may miss the switch of another.
            for _ in range(5):
                if new not in seen:
                    yield from steps_to_try(len(bench.trace(command)))[-18:]

        for step in steps():
            done = bench.run_afresh(command, DISK_FAULT=f"{step}:{fault}")
            # Threads vary the count a little.
            if len(bench.calls()) < step:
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
            if name in EDITS and done.returncode == 1:
                assert bench.has_saved_project() == (state == old), where
            # An edit that has reached the project's files is finished by any command that follows them.
            is_saved = name in EDITS and not bench.has_saved_project()
            bench.envforge(*(CREATE_WITH_PYTHON if is_saved else command))
            bench.envforge("gc", "--keep", "0")
            assert bench.cuda() == new, where
            assert bench.envforge.store() == store, where
            assert len(bench.envforge.generations()) == 1, where
            assert not list(bench.envforge.home.glob("store/tmp/work-*")), where
        assert seen == {old, new}
        return count

    with ThreadPoolExecutor() as pool:
        steps, _ = pool.map(sweep, ["kill", str(errno.EIO)])
    print(f"{name}: {steps} steps")


@pytest.mark.parametrize(
    "command",
    [
        ["update", "words", *OLD_HOST],
        ["verify", "demo", "--repair", "--no-check"],
        ["gc", "--keep", "0"],
        ["remove", "demo"],
    ],
    ids=lambda command: command[0],
)
def test_no_fault_loses_an_edit(tmp_path, small_mirror, command):
    def sweep(fault):
        bench = Bench(tmp_path / fault, small_mirror, [*OLD_WORDS[:2]])
        envforge, texts = bench.envforge, []
        places = [*envforge.home.glob("generations/demo/*/lib/*/site-packages")]
        for file in (site / name for site in places for name in ("words.py", "greeting.py", "mine.txt")):
            texts.append(f"\n# edit {len(texts)}\n")
            file.touch()
            append_by_replacing(file, texts[-1])
        bench.save()

        def lost():
            files = [*envforge.home.glob("generations/demo/*/lib/*/site-packages/*.*")]
            kept = b"".join(envforge.rescued() + [file.read_bytes() for file in files if file.is_file()])
            return [text for text in texts if text.encode() not in kept]

        count = len(bench.trace(command))
        saving = [step for step, call in enumerate(bench.calls(), 1) if "/rescued" in call[1]]
        stride = 1 if os.environ.get("ENVFORGE_EVERY_STEP") else 5
        assert saving and len(places) == 2
        for step in sorted({*steps_to_try(count)[::stride], *saving[::stride]}):
            done = bench.run_afresh(command, DISK_FAULT=f"{step}:{fault}")
            assert not lost(), f"step {step} ({fault}): {done.said}"
            envforge("remove", "demo", status=None)
            envforge("gc")
            assert not lost() and not envforge.generations(), f"step {step} ({fault}): {done.said}"

    with ThreadPoolExecutor() as pool:
        list(pool.map(sweep, ["kill", str(errno.EIO)]))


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
