"""Users, servers and hosts for the tests of a whole lab. They need root, and leave the system as it was."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import SOURCE

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def sh(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextlib.contextmanager
def public_folder():
    """Unlike pytest's own, other users can enter it."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def new_user(folder, uid):
    """The start of a command that runs as an ordinary user, with only the base system on PATH."""
    home = folder / f"user{uid}"
    home.mkdir()
    os.chown(home, uid, uid)
    identity = ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]
    return home, [*identity, "env", "-i", f"--chdir={home}", f"HOME={home}", "PATH=/usr/bin:/bin"]


@contextlib.contextmanager
def daemon(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "a server did not come up"
        time.sleep(0.05)


def listens(address, port):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def nginx(folder, root, address="127.0.0.1"):
    """Serves `root` with deploy/nginx's settings."""
    port = free_port()
    server = (SOURCE / "deploy/nginx/envforge-mirror.conf").read_text()
    server = server.replace("8080", f"{address}:{port}").replace("/srv/envforge", str(root))
    temporary = "".join(
        f"{kind}_temp_path {folder}/nginx-temp;"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; pid {folder}/nginx.pid; events {{}} "
        f"http {{ access_log {folder}/access.log; {temporary}\n{server} }}"
    )
    with daemon(
        shutil.which("nginx") or "/usr/sbin/nginx", "-e", folder / "nginx.log", "-c", folder / "nginx.conf"
    ):
        wait_until(lambda: listens(address, port))
        yield f"http://{address}:{port}"
