"""What a job on a cluster needs: the site's hosts, a bundle on the node's disk, and local caches."""

import os
import shutil
import signal

import pytest

import fake_python
from cluster import NODES, bash, node, ways_to_start, without_gpu, write_host
from harness import wait_for_line

SHOW_QUILL = ("--", "python", "-c", "import quill; print(quill.version)")


def mount(envforge, folder, kind="ext4", options="rw"):
    envforge.write("sysroot/proc/self/mountinfo", f"1 0 0:1 / {folder} {options} - {kind} device rw\n")


@pytest.fixture
def site(project):
    envforge = without_gpu(project.envforge)
    for name in ("pascal", "ampere"):
        write_host(envforge, name, NODES[name][0], NODES[name][2])
    envforge.write("user/.config/envforge/config.yaml", f"hosts: {envforge.folder}/hosts\n")
    project.edit("matrix: [{framework: quill 2.0.0}, {}]\n")
    return project


def versions_on_nodes(project):
    nodes = [node(project.envforge, *NODES[name]) for name in ("pascal", "ampere")]
    return [project("run", "demo", *SHOW_QUILL, env=each).said.strip() for each in nodes]


def test_a_login_node_serves_the_hosts_of_the_config_file(site):
    assert [each["name"] for each in site.json("plan")["hosts"]] == ["ampere", "pascal"]
    site("lock")
    site("create", "--locked")
    site("add", "six")
    assert versions_on_nodes(site) == ["1.0.0", "2.0.0"] and site.locked("six") == ["1.0", "1.0"]
    site("init", "other.yaml", "--framework", "quill")
    assert "framework: quill 1.0.0" in (site.envforge.folder / "other.yaml").read_text()


def test_a_gpu_or_an_option_comes_before_the_setting(site):
    assert len(site.json("plan", "--gpu", "A100", "--driver", "580")["hosts"]) == 1
    assert len(site.json("plan", env=node(site.envforge, *NODES["ampere"]))["hosts"]) == 1
    assert len(site.json("plan", env={"ENVFORGE_HOSTS": "none"})["hosts"]) == 1
    assert "does not exist" in site("plan", env={"ENVFORGE_HOSTS": "/no/such"}, status=2).err


def test_a_host_that_nothing_fits_does_not_stop_an_add(site):
    site("create")
    write_host(site.envforge, "kepler", NODES["kepler"][0], NODES["kepler"][2])
    assert "there will be no stack for kepler" in site("add", "six").err
    assert versions_on_nodes(site) == ["1.0.0", "2.0.0"]


@pytest.fixture
def job(project):
    project("bundle", "envforge.yaml", "demo.bundle")
    shutil.rmtree(project.envforge.home)
    shutil.rmtree(project.mirror)
    project.disk = project.envforge.folder / "disk"
    project.disk.mkdir()
    project.envforge.env["SLURM_TMPDIR"] = str(project.disk)
    return project


RUN = ("run", "--bundle", "demo.bundle", *SHOW_QUILL)


def test_ranks_install_a_bundle_once_and_a_later_job_reuses_it(job):
    ranks = [job.envforge.start(*RUN) for _ in range(6)]
    results = [rank.communicate() for rank in ranks]
    assert [out for out, _ in results] == ["2.0.0\n"] * 6, results
    assert sum("Installing demo.bundle" in err for _, err in results) == 1
    assert job(*RUN).said == "2.0.0\n"
    assert not job.envforge.home.exists() and not list((job.envforge.folder / "user").iterdir())
    shown = job(
        "run", "--bundle", "demo.bundle", "--", "printenv", "ENVFORGE_HOME", "VIRTUAL_ENV"
    ).out.split()
    assert shown[0] == str(job.envforge.home) and shown[1].startswith(str(job.disk))
    assert (job.disk / f"envforge-{os.geteuid()}").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("moment", ["Installing demo.bundle", "Unpacking", "Quill 2.0.0"])
def test_a_killed_job_does_not_break_the_next(job, moment):
    first = job.envforge.start(*RUN)
    wait_for_line(first, moment)
    first.send_signal(signal.SIGKILL)
    first.communicate()
    assert job(*RUN).out == "2.0.0\n"


def test_files_that_the_node_has_cleaned_away_come_back(job):
    job(*RUN)
    next(job.disk.glob("*/bundles/envs/*/lib/*/site-packages/quill.py")).unlink()
    os.utime(next(job.disk.glob("*/bundles/envs/*/.envforge/inspected")), (0, 0))
    assert job(*RUN).out == "2.0.0\n"


def test_a_disk_that_cannot_serve_is_named(job):
    mount(job.envforge, job.disk, options="rw,noexec")
    assert "`noexec`" in job(*RUN, status=1).err
    mount(job.envforge, job.disk)
    (job.disk / f"envforge-{os.geteuid()}").symlink_to(job.envforge.folder)
    assert "not a folder of your own" in job(*RUN, status=1).err
    assert "SLURM_TMPDIR" in job(*RUN, env={"SLURM_TMPDIR": "/no/such"}, status=1).err
    assert "is not a bundle" in job("run", "--bundle", "envforge.yaml", "--", "true", status=2).err


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_full_disk_is_named(job):
    script = f"mount -t tmpfs -o size=64k none disk; {job.envforge.binary} run --bundle demo.bundle -- true"
    done = bash(job.envforge, f"unshare --mount sh -ec '{script}' || echo $?", {})
    assert done.stdout == "1\n" and "there is no room for the bundle" in done.stderr


def test_kernel_caches_leave_a_network_home(project):
    envforge = project.envforge
    project.edit("env: {CUPY_CACHE_DIR: /of/manifest}\n")
    project("create", "--no-check", "--allow-build")
    names = "TRITON_CACHE_DIR TORCHINDUCTOR_CACHE_DIR CUPY_CACHE_DIR CUDA_CACHE_PATH"
    script = envforge.write("show.py", f"import os; print(*map(os.getenv, {names.split()}))")
    assert project("run", "--", "python", script).out == "None None /of/manifest None\n"

    mount(envforge, envforge.folder / "user", "nfs4")
    local = envforge.write("local/file", "").parent
    env = {"TMPDIR": str(local), "CUDA_CACHE_PATH": "/of/user"}
    env["TRITON_CACHE_DIR"] = "/of/login-node/kernel-caches/triton"
    caches = local / f"envforge-{os.geteuid()}/kernel-caches"
    for way, start in ways_to_start(envforge, "demo", script).items():
        expected = f"{caches}/triton {caches}/torchinductor /of/manifest /of/user\n"
        assert bash(envforge, start, env).stdout == expected, way


def test_files_of_the_project_that_the_node_has_cleaned_away_come_back(project):
    name, data = fake_python.wheel("local", "1.0", {"local.py": ""})
    (project.envforge.folder / name).write_bytes(data)
    project.edit(f"pip: [./{name}]\n")
    project("bundle", "envforge.yaml", "demo.bundle")
    disk = project.envforge.write("disk/file", "").parent
    project(*RUN, env={"SLURM_TMPDIR": str(disk)})
    (kept,) = disk.glob(f"*/bundles/projects/*/{name}")
    kept.unlink()
    os.utime(next(disk.glob("*/bundles/envs/*/.envforge/inspected")), (0, 0))
    project(*RUN, env={"SLURM_TMPDIR": str(disk)})
    assert kept.read_bytes() == data


def test_a_private_bundle_does_not_keep_the_mode_of_an_earlier_one(project):
    for mode in (0o644, 0o600):
        project.manifest.chmod(mode)
        project("bundle", "envforge.yaml", "demo.bundle")
        assert (project.envforge.folder / "demo.bundle").stat().st_mode & 0o777 == mode
