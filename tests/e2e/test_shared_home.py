"""A home on a cluster: locks across nodes, other users, a full or read-only disk, and killed commands."""

import fcntl
import os
import shutil
import struct
import subprocess
import time
from pathlib import Path

import pytest

import fake_python
from harness import BINARY, RELEASES, STACK, Envforge, wait_for_line
from lab_site import needs_root, public_folder, sh, wait_until

OTHER = STACK.replace("9.10", "9.14")
SOMEONE = {"user": 4711, "group": 4711, "extra_groups": []}


def record_lock(file, kind):
    """What another node's lock looks like on GPFS, where flock does not cross nodes."""
    fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", kind, 0, 0, 0, 0))


def test_a_record_lock_alone_keeps_a_generation_and_holds_a_writer_back(envforge):
    envforge.create()
    with (envforge.path() / ".envforge/in-use").open() as job:
        record_lock(job, fcntl.F_RDLCK)
        envforge.create(OTHER)
        for options in (["--dry-run"], []):
            assert "Keeping demo@1" in envforge("gc", "--keep", "0", *options).err
    with (envforge.home / "locks/env-demo").open("w") as writer:
        record_lock(writer, fcntl.F_WRLCK)
        waiting = envforge.start("rollback", "demo")
        wait_for_line(waiting, "Waiting for another envforge")
    waiting.communicate()
    assert waiting.returncode == 0


@pytest.mark.parametrize(
    "start", ["{envforge} run demo", "{home}/envs/demo/bin/python -c {wait} #", "source"]
)
def test_a_job_holds_both_kinds_of_lock(envforge, python_mirror, start):
    envforge.with_clients().create(STACK + fake_python.MANIFEST, mirror=python_mirror)
    start = start.replace("source", "source {home}/envs/demo/activate;")
    line = start.format(envforge=BINARY, home=envforge.home, wait="'print(flush=True); input()'")
    with subprocess.Popen(
        ["bash", "-c", f"{line} sh -c 'echo; read x'"], env=envforge.env, stdin=-1, stdout=-1
    ) as job:
        job.stdout.readline()
        with (envforge.path() / ".envforge/in-use").open("w") as other_node, pytest.raises(BlockingIOError):
            record_lock(other_node, fcntl.F_WRLCK)
        envforge.create(OTHER)
        assert "Keeping demo@1" in envforge("gc", "--keep", "0").err
        job.communicate(b"\n")


@pytest.mark.releases
def test_a_job_of_the_released_version_is_seen(envforge):
    envforge.binary = RELEASES / "39d9055/envforge"
    envforge.create()
    job = envforge.start("run", "demo", "--", "sh", "-c", "echo; read x", stdin=subprocess.PIPE)
    job.stdout.readline()
    envforge.binary = BINARY
    envforge.create(OTHER)
    assert "Keeping demo@1" in envforge("gc", "--keep", "0").err
    job.communicate("\n")


@pytest.mark.parametrize(
    ("mount", "advice"),
    [
        ("nfs4 server:/ rw,vers=4.2,local_lock=none", None),
        ("nfs server:/ rw,vers=3,local_lock=flock", None),
        ("nfs server:/ rw,vers=3,nolock,local_lock=all", "without `nolock`"),
        ("gpfs fs0 rw", None),
        ("lustre mgs:/fs rw,flock", None),
        ("lustre mgs:/fs rw,localflock", "with `flock`"),
        ("beegfs beegfs_nodev rw,cfgFile=/etc/beegfs/local.conf", "tuneUseGlobalFileLocks"),
        ("beegfs beegfs_nodev rw,cfgFile=/etc/beegfs/global.conf", None),
    ],
)
def test_doctor_and_gc_warn_where_locks_stay_on_one_node(envforge, mount, advice):
    envforge.env["ENVFORGE_HOME"] = str(envforge.folder / "lab disk/envforge")
    envforge.write("sysroot/etc/beegfs/local.conf", "# tuneUseGlobalFileLocks = true\n")
    envforge.write("sysroot/etc/beegfs/global.conf", "tuneUseGlobalFileLocks   = true\n")
    envforge.write(
        "sysroot/proc/self/mountinfo",
        "1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
        f"2 1 0:9 / {envforge.folder}/lab\\040disk rw shared:2 - {mount}\n"
        f"3 1 0:8 / {envforge.folder}/lab rw - nfs server:/ rw,nolock\n",
    )
    for said in (envforge("doctor").out, envforge("gc").err):
        assert ("do not reach other nodes" in said) == bool(advice)
        assert (advice or "") in said


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_no_process_outlives_a_killed_command(envforge, ending):
    run = "(setsid sh -c 'echo $$ >> pids; exec sleep 600' &); sh -c 'echo $$ >> pids; exec sleep 600'; true"
    pids = envforge.write("pids", "")
    manifest = envforge.manifest(f'{STACK}build:\n  - {{name: slow, run: "{run}"}}\n')
    process = envforge.start("create", manifest, "--mirror", envforge.mirror, "--allow-build")
    wait_until(lambda: len(pids.read_text().split()) == 2)
    getattr(process, ending)()
    process.communicate()
    wait_until(lambda: not any(Path("/proc", pid).exists() for pid in pids.read_text().split()), 10)
    envforge("gc")
    assert not envforge.leftovers()


def test_a_step_leaves_nothing_running(envforge):
    envforge.create(STACK + "build:\n  - {name: quick, run: 'sleep 600 & echo $! > pid'}\n", "--allow-build")
    status = Path("/proc", (envforge.folder / "pid").read_text().strip(), "stat")
    time.sleep(0.1)
    assert not status.exists() or ") Z" in status.read_text()


def test_gc_removes_the_lock_files_of_what_is_gone(envforge):
    envforge.create()
    envforge("remove", "demo")
    envforge("gc")
    assert [path.name for path in envforge.home.glob("locks/*")] == ["cache"]


@pytest.fixture
def administrator(python_mirror, driver):
    """Everything that it needs can be reached by other users too."""
    with public_folder() as folder:
        mirror = shutil.copytree(python_mirror, folder / "mirror")
        envforge = Envforge(folder, mirror, shutil.copytree(driver, folder / "driver", symlinks=True))
        envforge.binary = shutil.copy(BINARY, folder / "envforge")
        yield envforge.with_clients().with_gpu()


@needs_root
@pytest.mark.parametrize("is_declared", [False, True])
def test_the_shared_store_serves_others_whatever_the_umask(administrator, is_declared):
    if is_declared:
        administrator.env["ENVFORGE_SHARED_STORE"] = str(administrator.home)
    else:
        administrator.home.mkdir(0o755)
    administrator.create(STACK + fake_python.MANIFEST, umask=0o077)
    for name in ("demo.yaml", "demo.lock"):
        (administrator.folder / name).chmod(0o644)
    own = administrator.folder / "own"
    own.mkdir()
    os.chown(own, 4711, 4711)
    administrator.env.update(ENVFORGE_HOME=str(own), ENVFORGE_SHARED_STORE=str(administrator.home))
    assert "Nothing to download" in administrator("create", "demo.yaml", "--locked", **SOMEONE).err
    assert administrator("run", "demo", "python", *fake_python.HELLO, **SOMEONE).out == "hello\n"


@needs_root
def test_commands_that_only_read_work_on_a_read_only_home(administrator):
    administrator.create(OTHER)
    administrator.create(STACK + fake_python.MANIFEST)
    before = sh("find", administrator.home, "-printf", "%p %s %T@\n")
    for command in (
        "list",
        "info demo",
        "check demo",
        "verify demo",
        "audit demo",
        "doctor demo",
        "diff demo demo@1",
        "export demo --format requirements -o -",
        "runbook demo -o -",
        "plan demo.yaml",
        "run demo true",
        "create demo.yaml --dry-run",
        "build demo --dry-run",
        "regenerate demo --dry-run",
    ):
        administrator(*command.split(), **SOMEONE)
    assert "demo@1" in administrator("gc", "--dry-run", "--keep", "0", **SOMEONE).out
    assert sh("find", administrator.home, "-printf", "%p %s %T@\n") == before


@needs_root
@pytest.mark.parametrize("limit", ["size=8m", "nr_inodes=900"])
def test_check_and_gc_work_on_a_full_disk(envforge, limit):
    envforge.home.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", limit, "none", envforge.home], check=False).returncode:
        pytest.skip("needs the right to mount")
    try:
        envforge.with_gpu().create(OTHER)
        (envforge.path() / "results.csv").write_text("mine")
        envforge.create()
        envforge.create(STACK.replace("12.9", "13.0").replace("9.10", "9.14"), name="gone")
        envforge("remove", "gone")
        shutil.rmtree(envforge.home / "locks")
        (envforge.home / "locks").mkdir()
        with pytest.raises(OSError, match="No space left"):
            for number in range(10**6):
                (envforge.home / f"filler{number}").write_bytes(bytes(4096 * limit.startswith("size")))
        assert envforge.json("check", "demo")["ok"]
        envforge("verify", "demo")
        assert "Freed" in envforge("gc", "--keep", "0").out
        assert [path.read_text() for path in envforge.home.rglob("results.csv")] == ["mine"]
        envforge("verify", "demo")
    finally:
        sh("umount", envforge.home)
