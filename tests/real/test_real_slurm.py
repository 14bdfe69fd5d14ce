"""deploy/slurm on a real Slurm with two nodes, whose GPUs are doubles."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest

import fakes
import manual
import manual_machines
from cluster import NODES, node
from harness import BINARY, SOURCE, STACK, Envforge
from lab_site import daemon, free_port, needs_root, public_folder, sh, wait_until
from real import slow, written_to_user_home

pytestmark = [slow, needs_root]
SCRIPTS = SOURCE / "deploy/slurm"


@contextlib.contextmanager
def slurm(folder, env, nodes):
    """`nodes` has the variables that make each node what it is. A node without any is down."""
    controller = socket.gethostname().split(".")[0]
    lines = "\n".join(
        f"NodeName={name} NodeAddr=127.0.0.1 Port={free_port()} CPUs=2 Gres=gpu:2" for name in nodes
    )
    for name, variables in nodes.items():
        (folder / f"{name}.env").write_text(
            "".join(f"export {key}={value}\n" for key, value in variables.items())
        )
    (folder / "prolog").write_text(
        f'#!/bin/sh\n[ -n "${{FAKE_DRIVER-}}" ] || /bin/cat {folder}/$SLURMD_NODENAME.env\n'
    )
    (folder / "prolog").chmod(0o755)
    (folder / "names").write_text(f"127.0.0.1 localhost {controller} {' '.join(nodes)}\n")
    (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n")
    (folder / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost={controller}(127.0.0.1)
SlurmctldPort={free_port()}
TaskProlog={folder}/prolog
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
GresTypes=gpu
{lines}
PartitionName=gpu Nodes=ALL Default=YES
""")
    env["SLURM_CONF"] = str(folder / "slurm.conf")
    sh("/usr/sbin/mungekey", "--create", f"--keyfile={folder}/munge.key")
    files = [
        f"--{name}={folder}/munge.{name.split('-')[0]}"
        for name in ("socket", "key-file", "pid-file", "seed-file")
    ]
    with daemon("/usr/sbin/munged", "--foreground", "--force", *files):
        wait_until((folder / "munge.socket").exists)
        with daemon("/usr/sbin/slurmctld", "-D", env=env), contextlib.ExitStack() as running:
            up = [name for name in nodes if nodes[name]]
            for name in up:
                start = f"hostname {name}; mount --bind {folder}/names /etc/hosts; "
                start += f"exec /usr/sbin/slurmd -D -N {name}"
                running.enter_context(daemon("unshare", "--uts", "--mount", "sh", "-ec", start, env=env))
            states = ["sinfo", "-hN", "-o%t"]
            wait_until(
                lambda: subprocess.run(states, env=env, capture_output=True, check=False)
                .stdout.split()
                .count(b"idle")
                == len(up)
            )
            yield


def test_a_mixed_cluster_from_probe_to_jobs():
    with public_folder() as folder:
        for cuda, cudnn in (("12.9.1", "9.10.2"), ("13.0.2", "9.14.0")):
            fakes.publish_cuda(folder / "mirror", cuda)
            fakes.publish_cudnn(folder / "mirror", cudnn, [int(cuda[:2])])
        envforge = Envforge(folder / "user", folder / "mirror", fakes.install_driver(folder / "driver"))
        del envforge.env["ENVFORGE_HOME"]
        envforge.write("user/.config/envforge/config.yaml", f"home: {envforge.home}\n")
        envforge.env.update(ENVFORGE=str(BINARY), WAIT="10")
        nodes = {name: node(envforge, *NODES[name]) for name in ("ampere", "pascal")}
        nodes["ampere"]["FAKE_GPUS"] = "NVIDIA A100:80,NVIDIA A100:80"
        options = {"env": envforge.env, "cwd": envforge.folder}
        with slurm(folder, envforge.env, {**nodes, "down": {}}):
            sh("env", "NODES=ampere,pascal", SCRIPTS / "on-gpu-nodes", "probe", "hosts", **options)
            rows = "matrix: [{cuda: 13.0, cudnn: 9.14}, {}]\nsettings: {visible_devices: [0, 1]}\n"
            envforge.create(STACK + rows, "--no-check", "--host", "hosts")
            envforge.write("checks/down.json", '{"ok": true, "gpu": "passed", "findings": []}')
            # Another job has the first GPU.
            with daemon(
                "srun", "-w", "ampere", "--gres=gpu:1", "sh", "-c", "touch holding; sleep 600", **options
            ):
                wait_until((envforge.folder / "holding").exists)
                assert (
                    subprocess.run(
                        [SCRIPTS / "on-gpu-nodes", "check", "demo", "checks"], check=False, **options
                    ).returncode
                    == 1
                )
                for name in nodes:
                    # The module is loaded on the login node already, and sbatch hands its variables on.
                    job = f"sbatch --wait -w {name} --output={name}.out {SCRIPTS}/train.sbatch demo"
                    job += " printenv CUDA_HOME CUDA_VISIBLE_DEVICES"
                    sh(
                        "bash",
                        "-lec",
                        f"module use {envforge.home}/modules; module load envforge/demo; {job}",
                        **options,
                    )
        result = (envforge.folder / "checks/ampere.json").read_text()
        assert '"GPU-1"' in result and '"GPU-0"' not in result
        assert [
            (each["host"], each["verdict"], (each["stack"] or "")[:9])
            for each in envforge.json("report", "checks")["hosts"]
        ] == [
            ("ampere", "passed", "CUDA 13.0"),
            ("down", "no-answer", ""),
            ("pascal", "passed", "CUDA 12.9"),
        ]
        for name, stack, gpu in (("ampere", ".", "1"), ("pascal", ".envforge/stacks/2", "0")):
            wanted = [os.path.realpath(envforge.path() / stack / "cuda"), gpu]
            assert (envforge.folder / f"{name}.out").read_text().split()[-2:] == wanted


@pytest.mark.parametrize("page", manual.pages_with("slurm"), ids=lambda page: page.stem)
def test_a_reference_page_does_what_it_shows(page):
    with public_folder() as folder:
        envforge = Envforge(folder / "reader", driver=fakes.install_driver(folder / "driver"))
        env, machines = manual_machines.prepare(envforge)
        (envforge.folder / "user/deploy").symlink_to(SOURCE / "deploy")
        nodes = {name: {**machines["a100"], "SLURM_TMPDIR": folder / name} for name in ("node1", "node2")}
        for name in nodes:
            (folder / name).mkdir()
        # The job script starts a login shell, which sets PATH anew.
        env["ENVFORGE"] = str(BINARY)
        with slurm(folder, env, nodes):
            faults = manual.follow(page, env["HOME"], env, "slurm")
        assert not faults, faults


RANK = """import os, torch
weight = torch.ones(1, requires_grad=True)
for _ in range(20):
    (weight**2).sum().backward()
    weight.data -= 0.2 * weight.grad
    weight.grad = None
print("rank", os.environ["SLURM_PROCID"], "trained" if abs(weight.item()) < 0.01 else "failed")
"""


def test_four_ranks_train_from_one_bundle(new_home):
    envforge = new_home("bundle")
    envforge.write("envforge.yaml", "name: job\nframework: pytorch\n")
    envforge.write("train.py", RANK)
    envforge("create", "--no-check")
    envforge("bundle", "envforge.yaml", "job.tar")
    with public_folder() as folder:
        nodes = {name: {"SLURM_TMPDIR": folder / name, "FAKE_DRIVER": "none"} for name in ("one", "two")}
        for name in nodes:
            (folder / name).mkdir()

        def calls_to_shared_disk(*how):
            trace = f"strace -f -y -qq -e trace=%file,%desc -o {folder}/trace.$SLURM_PROCID"
            command = f"{trace} {BINARY} run {' '.join(how)} -- python train.py"
            said = sh("srun", "-N2", "-n4", "sh", "-c", command, env=envforge.env, cwd=envforge.folder)
            assert sorted(said.splitlines()) == [f"rank {rank} trained" for rank in range(4)]
            lines = [line for file in folder.glob("trace.*") for line in file.read_text().splitlines()]
            # strace names the working folder in every call that could start there.
            return sum(
                str(envforge.folder) in line.replace(f"AT_FDCWD<{envforge.folder}>", "") for line in lines
            )

        with slurm(folder, envforge.env, nodes):
            envforge("run", "job", "--", "python", "-c", "import torch")
            from_home = calls_to_shared_disk("job")
            shutil.rmtree(envforge.home)
            in_home = written_to_user_home(envforge)
            cold, warm = (calls_to_shared_disk("--bundle", "job.tar") for _ in range(2))
        print(f"calls to the shared disk: {from_home} from the home, {cold} cold, {warm} warm")
        # Most that remain are Python looking for modules beside the script.
        assert warm < from_home / 100 and cold < from_home / 50
        assert [len(list(folder.glob(f"{name}/*/bundles/envs/*"))) for name in nodes] == [1, 1]
    assert not envforge.home.exists() and written_to_user_home(envforge) == in_home
