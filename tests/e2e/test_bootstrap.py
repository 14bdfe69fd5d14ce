"""How scripts/install gets micromamba on a machine that has none."""

import hashlib
import re
import subprocess

import pytest

from harness import SOURCE
from server import Server

PROGRAM = b"#!/bin/sh\necho fetched\n"


@pytest.mark.parametrize("served", [PROGRAM, b"#!/bin/sh\necho changed\n"], ids=["intact", "changed"])
def test_the_download_is_used_only_with_its_pinned_hash(envforge, served):
    for platform in ("linux-64", "linux-aarch64"):
        envforge.write(f"release/micromamba-{platform}", served.decode())
    with Server(envforge.folder / "release") as server:
        table = (SOURCE / "manifests/clients/clients.yaml").read_text()
        table = re.sub(r"release: \S+", f"release: {server.url}", table)
        table = re.sub(r"[0-9a-f]{64}", hashlib.sha256(PROGRAM).hexdigest(), table)
        envforge.write("manifests/clients/clients.yaml", table)
        done = subprocess.run(
            [
                "bash",
                "-euc",
                'root=$PWD; source "$0"; need_micromamba; micromamba',
                SOURCE / "scripts/portable.sh",
            ],
            cwd=envforge.folder,
            env={"PATH": "/usr/bin:/bin", "HOME": str(envforge.folder)},
            capture_output=True,
            text=True,
        )
    if served == PROGRAM:
        assert done.stdout == "fetched\n", done.stderr
    else:
        assert (done.returncode, done.stdout) == (1, "") and "could not be fetched" in done.stderr
