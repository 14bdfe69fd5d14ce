"""deploy/slurm on a real Slurm with one node, whose two GPUs are doubles."""

import contextlib
import os
import socket
import subprocess

import fakes
from harness import BINARY, SOURCE, STACK, Envforge
from lab_site import daemon, free_port, needs_root, public_folder, sh, wait_until
from real import slow

pytestmark = [slow, needs_root]
SCRIPTS = SOURCE / "deploy/slurm"


@contextlib.contextmanager
def slurm(folder, env):
    node = socket.gethostname().split(".")[0]
    (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n")
    (folder / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost={node}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={node} NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2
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
        with (
            daemon("/usr/sbin/slurmctld", "-D", env=env),
            daemon("/usr/sbin/slurmd", "-D", "-N", node, env=env),
        ):
            wait_until(
                lambda: subprocess.run(
                    ["sinfo", "-h", "-o%t"], env=env, capture_output=True, check=False
                ).stdout
                == b"idle\n"
            )
            yield node


def test_probe_check_and_a_job():
    with public_folder() as folder:
        fakes.publish_cuda(folder / "mirror", "12.9.1")
        fakes.publish_cudnn(folder / "mirror", "9.10.2", [12])
        envforge = Envforge(folder / "user", folder / "mirror", fakes.install_driver(folder / "driver"))
        envforge.with_gpu("NVIDIA A100:80,NVIDIA A100:80", ENVFORGE=str(BINARY))
        envforge.create(STACK + "settings: {visible_devices: [0, 1]}\n", "--no-check")
        options = {"env": envforge.env, "cwd": envforge.folder}
        with slurm(folder, envforge.env) as node:
            sh(SCRIPTS / "on-gpu-nodes", "probe", "hosts", **options)
            envforge("plan", "demo.yaml", "--host", f"hosts/{node}.yaml")
            # Another job has the first GPU.
            with daemon("srun", "--gres=gpu:1", "sh", "-c", "touch holding; sleep 600", **options):
                wait_until((envforge.folder / "holding").exists)
                sh(SCRIPTS / "on-gpu-nodes", "check", "demo", "checks", **options)
                job = [SCRIPTS / "train.sbatch", "demo", "printenv", "CUDA_HOME", "CUDA_VISIBLE_DEVICES"]
                sh("sbatch", "--wait", "--output=job.out", *job, **options)
        result = (envforge.folder / f"checks/{node}.json").read_text()
        assert '"GPU-1"' in result and '"GPU-0"' not in result
        assert "1 passed" in envforge("report", f"checks/{node}.json").out
        assert (envforge.folder / "job.out").read_text().split()[-2:] == [
            os.path.realpath(envforge.path() / "cuda"),
            "1",
        ]
