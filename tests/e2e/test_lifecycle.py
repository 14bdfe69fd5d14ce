"""regenerate, rollback, diff, verify, gc and remove."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import OPEN_STACK, STACK, wait_for_line
from server import stall

OLD_DRIVER = "550.54.15"


def downgraded(envforge, name="demo"):
    """Generation 1 on CUDA 13, and generation 2 on CUDA 12."""
    envforge.create(OPEN_STACK, "--driver", "580", "--gpu", "3090", name=name)
    envforge("regenerate", name, "--driver", OLD_DRIVER)


def generations(envforge):
    return [each["generation"] for each in envforge.json("info", "demo")["generations"]]


def test_a_generation_keeps_its_manifest_lock_host_and_check(envforge):
    envforge.with_gpu().create()
    records = envforge.path() / ".envforge"
    assert (records / "manifest.yaml").read_text() == (envforge.folder / "demo.yaml").read_text()
    assert (records / "manifest.lock").read_text() == (envforge.folder / "demo.lock").read_text()
    assert (records / "host.yaml").read_text() == envforge("probe").out
    assert '"gpu": "passed"' in (records / "check.json").read_text()


def test_a_changed_driver_gets_one_line_until_regenerated(envforge, server):
    def notices():
        activation = subprocess.run(
            ["bash", "-c", ". home/envs/demo/activate"],
            cwd=envforge.folder,
            env=envforge.env,
            capture_output=True,
            text=True,
            check=True,
        )
        return [activation.stderr, envforge("list").err, envforge("run", "demo", "true").err]

    envforge.with_gpu().create(mirror=server.url)
    assert notices() == [""] * 3
    envforge.with_gpu(version="590.48.01")
    assert all(
        text.count("\n") == 1 and "590.48.01" in text and "regenerate demo" in text for text in notices()
    )
    server.requests.clear()
    (result,) = envforge.json("regenerate", "demo")["environments"]
    assert (result["changed"], result["check"]["gpu"], server.requests) == (False, "passed", [])
    assert notices() == [""] * 3


def test_the_driver_is_not_asked_while_the_kernels_files_are_unchanged(envforge):
    version = envforge.write("sysroot/sys/module/nvidia/version", "580.95.05\n")
    envforge.with_gpu().create()
    assert envforge("run", "demo", "true", env={"FAKE_FAULT": "nvmlInit_v2:abort"}).err == ""
    version.write_text("590.48.01\n")
    assert "590.48.01" in envforge("run", "demo", "true", env={"FAKE_DRIVER": "590.48.01"}).err


def test_a_stack_that_no_longer_fits_changes_least_and_rolls_back(envforge, wording):
    envforge.with_gpu().create(OPEN_STACK)
    shown = envforge.with_gpu(version=OLD_DRIVER)("regenerate", "demo").out
    assert "needs driver 580" in shown and "13.0 -> 12.9" in shown and "Check passed" in shown
    stack = [
        (each["name"], each["from"], each["to"])
        for each in envforge.json("diff", "demo@1", "demo")["differences"]
        if each["kind"] == "stack"
    ]
    assert stack == [("cuda", "13.0", "12.9")]
    envforge("rollback", "demo")
    assert envforge.cuda() == "13.0"
    wording.check(envforge("rollback", "demo", status=1))
    envforge("rollback", "demo", "--to", "2")
    assert envforge.cuda() == "12.9"


def test_only_upgrade_takes_what_a_new_driver_allows(envforge):
    envforge.with_gpu(version=OLD_DRIVER).create(OPEN_STACK)
    envforge.with_gpu()("regenerate", "demo")
    assert envforge.cuda() == "12.9"
    envforge("regenerate", "demo", "--upgrade")
    assert envforge.cuda() == "13.0"


def test_a_regenerate_that_fails_its_check_leaves_the_old_generation(envforge):
    envforge.with_gpu().create(OPEN_STACK)
    envforge.with_gpu(version=OLD_DRIVER, FAKE_FAULT="cublasSgemm_v2:wrong")("regenerate", "demo", status=4)
    assert (envforge.cuda(), generations(envforge)) == ("13.0", [1])


def test_dry_run_tells_what_an_update_would_break(envforge):
    envforge.create(STACK, "--driver", "580", "--gpu", "GTX 1080 Ti", name="pascal")
    envforge.create(OPEN_STACK, "--driver", "580", "--gpu", "RTX 3090")
    done = envforge("regenerate", "--all", "--dry-run", "--driver", "590", status=3)
    assert "the last driver for Pascal GPUs is 580" in done.err and "demo    would be kept" in done.out
    assert "13.0 -> 12.9" in envforge("regenerate", "demo", "--dry-run", "--driver", "550").out
    assert generations(envforge) == [1]


def test_all_goes_on_after_a_failure_and_reports_each(envforge):
    envforge.with_gpu().create(OPEN_STACK.replace(">=12.9", ">=13.0"), name="a-pinned")
    envforge.create(OPEN_STACK)
    results = envforge.with_gpu(version=OLD_DRIVER).json("regenerate", "--all", status=3)["environments"]
    assert [(each["name"], each["ok"]) for each in results] == [("a-pinned", False), ("demo", True)]
    assert (envforge.cuda("a-pinned"), envforge.cuda()) == ("13.0", "12.9")


def test_new_libraries_on_an_old_module_mean_reboot(envforge):
    envforge.with_gpu().create(OPEN_STACK)
    envforge.write("sysroot/sys/module/nvidia/version", OLD_DRIVER)
    envforge.with_gpu(FAKE_FAULT="nvmlInit_v2:18")
    said = envforge("regenerate", "demo", status=1).err
    assert "reboot" in said and OLD_DRIVER in said and "580.95.05" in said
    assert "reboot" in envforge("run", "demo", "true").err
    assert generations(envforge) == [1]


def test_diff_compares_environments_and_locks(envforge):
    envforge.create()
    envforge.create(STACK.replace("9.10", "9.14") + "env: {SEED: b}\n", name="other")
    assert envforge("diff", "demo", "demo.lock").out == "No differences.\n"
    assert {each["kind"] for each in envforge.json("diff", "demo", "other")["differences"]} == {
        "stack",
        "cuda",
        "variable",
    }
    assert "9.10.2.1 -> 9.14.0.1" in envforge("diff", "demo.lock", "other.lock").out


def flip_a_byte(path):
    """Leaves size and time as they were."""
    before = path.stat()
    path.chmod(0o644)
    path.write_bytes(b"X" + path.read_bytes()[1:])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("file", "harm"),
    [
        ("cuda/include/cuda.h", flip_a_byte),
        ("cuda/include/cuda.h", Path.unlink),
        ("cuda/lib64/libcudnn.so.9", Path.unlink),
        ("cuda/lib64/libcudnn.so.9", lambda path: (path.unlink(), path.symlink_to("libcudart.so.12"))),
        ("cuda/bin/ptxas", lambda path: path.chmod(0o444)),
        ("activate", flip_a_byte),
        (".envforge/launch", Path.unlink),
        (".envforge/listing", flip_a_byte),
    ],
)
def test_verify_names_damage_and_repair_mends_it(envforge, file, harm):
    envforge.create()
    harm(envforge.path() / file)
    assert file in envforge("verify", "demo", status=4).out
    envforge("verify", "demo", "--repair")
    assert envforge.json("verify", "demo")["damage"] == []
    assert (envforge.path() / "cuda/include/cuda.h").read_text() == "// header"
    envforge("gc")
    assert generations(envforge) == [2]


def test_an_edit_in_one_environment_is_never_silent_elsewhere(envforge):
    envforge.create()
    envforge.create(name="sibling")
    header, library = "cuda/include/cuda.h", "cuda/lib64/libcufft.so.12.9.1"
    for file in (header, library):
        (envforge.path() / file).chmod(0o644)
        (envforge.path() / file).write_text("edited")
    assert (envforge.path("sibling") / header).read_text() == "// header"
    # A library is a hard link, unless the file system has reflinks.
    reached = (envforge.path("sibling") / library).read_bytes() == b"edited"
    assert envforge.json("verify", "demo", status=4)["shared_with"] == (["sibling"] if reached else [])
    envforge("verify", "sibling", status=4 if reached else 0)
    envforge.create(name="later")
    assert (envforge.path("later") / library).read_bytes().startswith(b"\x7fELF")


def test_gc_frees_only_what_nothing_keeps(envforge):
    downgraded(envforge)
    both = envforge.store()
    envforge("gc")
    assert (generations(envforge), envforge.store()) == ([1, 2], both)
    foreseen = envforge.json("gc", "--keep", "0", "--dry-run")["items"]
    assert (generations(envforge), envforge.store()) == ([1, 2], both)
    assert envforge.json("gc", "--keep", "0")["items"] == foreseen
    assert generations(envforge) == [2] and not [key for key in envforge.store() if "13.0.2" in key]
    envforge("verify", "demo")
    envforge("remove", "demo")
    envforge("gc")
    assert not envforge.store() and not envforge.leftovers()


@pytest.mark.parametrize("how", ["run", "bash", "zsh"])
def test_a_running_job_keeps_its_generation(envforge, how):
    envforge.create(OPEN_STACK, "--driver", "580", "--gpu", "3090")
    script = 'echo started >&2; read -r line; ls "$CUDA_HOME/lib64"'
    if how == "run":
        job = envforge.start("run", "demo", "--", "sh", "-c", script, stdin=subprocess.PIPE)
    else:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        job = subprocess.Popen(
            [how, "-c", f". {envforge.path()}/activate; {script}"], env=envforge.env, text=True, **pipes
        )
    wait_for_line(job, "started")
    envforge("regenerate", "demo", "--driver", OLD_DRIVER)
    envforge("remove", "demo")
    assert "Keeping demo@1" in envforge("gc", "--keep", "0").err
    assert "libcudart.so.13" in job.communicate("\n")[0]
    envforge("gc")
    assert not envforge.store() and not envforge.leftovers()


def test_what_envforge_did_not_make_is_never_deleted(envforge, wording):
    envforge.create()
    mine = [
        envforge.write(f"home/{place}/mine", "mine")
        for place in ("envs/own", "generations/demo/7", "store/v1/own", "store/tmp/own", "cache")
    ]
    envforge.write("home/envs/demo/data/results.csv", "mine")
    wording.check(envforge.create(name="own", status=2))
    envforge("remove", "own", status=2)
    assert "had 1 file of yours" in envforge("remove", "demo").err
    envforge("gc", "--keep", "0")
    assert [path.read_text() for path in [*mine, envforge.home / "rescued/demo-1/data/results.csv"]] == [
        "mine"
    ] * 6


def test_prefix_takes_only_an_empty_folder_and_gives_it_back(envforge, wording):
    full = envforge.write("full/mine", "mine").parent
    wording.check(envforge.create(STACK, "--prefix", full, status=2))
    assert os.listdir(full) == ["mine"]
    empty = envforge.folder / "empty"
    empty.mkdir()
    envforge.create(STACK, "--prefix", empty)
    assert "nothing changed" in envforge.create(STACK, "--prefix", empty).out
    assert "exists already" in envforge.create(STACK, "--prefix", "elsewhere", status=2).err
    envforge.write("empty/mine", "mine")
    envforge("remove", "demo")
    assert os.listdir(empty) == ["mine"]


def test_an_environment_on_another_file_system(envforge, wording):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        prefix = Path(other) / "env"
        assert os.stat(other).st_dev != envforge.folder.stat().st_dev
        envforge.create(OPEN_STACK, "--prefix", prefix, "--driver", "580", "--gpu", "3090", "--no-check")
        envforge("regenerate", "demo", "--driver", OLD_DRIVER, "--no-check")
        assert (prefix / "cuda/lib64/libcudart.so.12").resolve().is_relative_to(prefix)
        envforge("verify", "demo")
        shutil.move(prefix, f"{other}/unmounted")
        before = envforge.store()
        wording.check(envforge.create(OPEN_STACK, status=1))
        assert "keeping all packages" in envforge("gc").err and envforge.store() == before
        shutil.move(f"{other}/unmounted", prefix)
        envforge("remove", "demo")
        assert not prefix.exists()


def test_a_second_create_waits_says_so_and_shares_the_download(envforge, server):
    envforge("lock", envforge.manifest(), "--mirror", server.url)
    server.scripts["cudnn-linux"] = [stall(0.5)]
    first = envforge.start("create", "demo.yaml", "--mirror", server.url)
    assert server.stalled.wait(30)
    second = envforge.start("create", "demo.yaml", "--mirror", server.url, "--name", "second")
    wait_for_line(second, "Waiting for another envforge that is fetching cudnn")
    envforge("gc", "--keep", "0")
    server.release.set()
    assert [(process.communicate(), process.returncode)[1] for process in (first, second)] == [0, 0]
    for archive in server.root.rglob("*12.9.1*.tar.xz"):
        assert len(server.transfers(archive.name)) == 1
    assert [start for start, _ in server.transfers("cudnn-linux")].count(0) == 1


def test_eight_creates_beside_a_gc_all_end_sound(envforge, server):
    bodies = [STACK, STACK.replace("9.10", "9.14"), OPEN_STACK]
    names = [f"env{i % 6}" for i in range(8)]
    manifests = [envforge.manifest(bodies[int(name[-1]) % 3], name) for name in names]
    creates = [envforge.start("create", manifest, "--mirror", server.url) for manifest in manifests]
    collections = 0
    while not collections or any(process.poll() is None for process in creates):
        envforge("gc", "--keep", "0")
        collections += 1
    for process, name in zip(creates, names):
        assert process.returncode == 0, process.communicate()
        envforge("verify", name)
