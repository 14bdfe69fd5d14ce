"""deploy/ansible over real sshd, on three hosts in network namespaces, each with its own driver double."""

import contextlib
import os
import re
import shutil

import pytest

import fakes
from harness import BINARY, OPEN_STACK, SOURCE, Envforge
from lab_site import daemon, listens, needs_root, new_user, nginx, public_folder, sh, wait_until
from real import slow

pytestmark = [slow, needs_root]
DRIVERS = {"one": "580.95.05", "two": "580.95.05", "three": "550.54.14"}
BRIDGE = "envforge-br"


@contextlib.contextmanager
def host(folder, name, number):
    """Its account exists only in its own view of /etc/passwd."""
    space, address, uid = f"envforge-{name}", f"198.18.7.{number}", 4000 + number
    home, _ = new_user(folder, uid)
    (folder / name).mkdir()
    (folder / name / "FAKE_DRIVER").write_text(DRIVERS[name])
    with open("/etc/passwd") as accounts:
        (folder / name / "passwd").write_text(f"{accounts.read()}student:*:{uid}:{uid}::{home}:/bin/sh\n")
    (folder / name / "sshd_config").write_text(
        f"HostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\nStrictModes no\n"
        f"PidFile none\nListenAddress {address}\n"
        "Subsystem sftp internal-sftp\n"
        f"SetEnv LD_LIBRARY_PATH={folder}/driver FAKE_STATE={folder / name} FAKE_GPUS=RTX3090:86\n"
    )
    sh("ip", "netns", "add", space)
    try:
        sh(
            "ip",
            "link",
            "add",
            space,
            "master",
            BRIDGE,
            "up",
            "type",
            "veth",
            "peer",
            "name",
            "eth0",
            "netns",
            space,
        )
        sh("ip", "-n", space, "address", "add", f"{address}/24", "dev", "eth0")
        sh("ip", "-n", space, "link", "set", "eth0", "up")
        start = f"hostname {name}; mount --bind {folder / name}/passwd /etc/passwd; "
        start += "mount -t tmpfs none /run; mkdir /run/sshd; "
        start += f"chmod 755 /run; exec /usr/sbin/sshd -D -f {folder / name}/sshd_config"
        with daemon("ip", "netns", "exec", space, "unshare", "--mount", "--uts", "sh", "-ec", start):
            wait_until(lambda: listens(address, 22))
            python = "ansible_python_interpreter=/usr/bin/python3"
            yield f"{name} ansible_host={address} ansible_user=student {python}\n"
    finally:
        sh("ip", "link", "delete", space)
        sh("ip", "netns", "delete", space)


@pytest.fixture
def lab():
    with public_folder() as folder, contextlib.ExitStack() as stack:
        sh("ip", "link", "add", BRIDGE, "up", "type", "bridge")
        stack.callback(sh, "ip", "link", "delete", BRIDGE)
        sh("ip", "address", "add", "198.18.7.1/24", "dev", BRIDGE)
        sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        fakes.install_driver(folder / "driver")
        for version in ("12.9.1", "13.0.2"):
            fakes.publish_cuda(folder / "upstream", version)
        fakes.publish_cudnn(folder / "upstream", "9.14.0", [12, 13])
        hosts = [stack.enter_context(host(folder, name, number)) for number, name in enumerate(DRIVERS, 2)]
        (folder / "inventory").write_text("".join(hosts))
        yield folder, stack.enter_context(nginx(folder, folder / "mirror", "198.18.7.1"))


def test_three_hosts_from_one_lock(lab):
    folder, url = lab
    envforge = Envforge(folder / "controller")
    envforge.env["ENVFORGE_NVIDIA_URL"] = str(folder / "upstream/nvidia")
    # One row for each driver, so that the lock has two entries.
    manifest = envforge.manifest(OPEN_STACK + "matrix: [{cuda: 13.0}, {cuda: 12.9}]\n")
    program = os.environ.get("ENVFORGE_TARBALL") or shutil.copy(BINARY, folder)

    def changed_by(*options):
        ssh = f"-F none -i {folder}/key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(envforge.folder),
            "LANG": "C.UTF-8",
            "ANSIBLE_SSH_ARGS": ssh,
            "ANSIBLE_PIPELINING": "1",
        }
        settings = [
            "-e",
            f"envforge_program={program} envforge_mirror={url} envforge_results={folder}/results",
        ]
        with open(os.devnull) as nothing:
            out = sh(
                "ansible-playbook",
                "-i",
                folder / "inventory",
                SOURCE / "deploy/ansible/site.yml",
                *settings,
                *options,
                env=env,
                stdin=nothing,
            )
        return {
            name for name, count in re.findall(r"^(\w+) +: ok=\d+ +changed=(\d+)", out, re.M) if count != "0"
        }

    assert changed_by("--check") == set(DRIVERS) and not list(folder.glob("user*/.local"))
    assert changed_by() == set(DRIVERS)
    envforge(
        "mirror",
        manifest,
        folder / "mirror",
        *(f"--host={file}" for file in folder.glob("results/hosts/*.yaml")),
    )
    follow = ["-e", f"envforge_manifest={manifest}"]
    assert changed_by(*follow) == set(DRIVERS)
    assert changed_by(*follow) == changed_by(*follow, "--check") == set()
    (folder / "two/FAKE_DRIVER").write_text("550.54.14")
    assert changed_by(*follow, "--check") == changed_by(*follow) == {"two"}
    hosts = envforge.json("report", *folder.glob("results/checks/*.json"), "--lock", manifest)["hosts"]
    assert [(each["host"], each["verdict"], each["stack"][:9], each["drift"]) for each in hosts] == [
        ("one", "passed", "CUDA 13.0", []),
        ("three", "passed", "CUDA 12.9", []),
        ("two", "passed", "CUDA 12.9", []),
    ]
    assert ".tar.xz" in (folder / "access.log").read_text()

    sh("ip", "link", "set", "envforge-three", "down")
    with pytest.raises(AssertionError, match="UNREACHABLE"):
        changed_by(*follow, "--timeout", "3")
    hosts = envforge.json("report", folder / "results/checks")["hosts"]
    assert [each["verdict"] for each in hosts] == ["passed", "no-answer", "passed"] and hosts[1]["time"]
