"""Helpers for the tests on real packages."""

import os
import subprocess

import pytest

from harness import SOURCE

MANIFESTS = SOURCE / "manifests"
slow = pytest.mark.skipif(not os.environ.get("ENVFORGE_ALL_RUNBOOKS"), reason="needs scripts/test --runbooks")


def micromamba(folder, *arguments):
    """Installs into folder/prefix, with the archives kept under folder/pkgs."""
    env = {**os.environ, "MAMBA_ROOT_PREFIX": str(folder), "CONDA_PKGS_DIRS": str(folder / "pkgs")}
    command = [
        "micromamba",
        "create",
        "-qy",
        "-p",
        folder / "prefix",
        "--override-channels",
        "-c",
        "conda-forge",
    ]
    subprocess.run([*command, *arguments], env=env, check=True, capture_output=True)
    return folder / "prefix"


def recorded_cuda(envforge, name):
    """The hash or link target of each file in cuda/, once `verify` has confirmed them."""
    envforge("verify", name)
    lines = (envforge.path(name) / ".envforge/listing").read_text().splitlines()
    return [line.split("\t")[:3] for line in lines if line.startswith("cuda/")]


def written_to_user_home(envforge):
    return [path.name for path in (envforge.folder / "user").iterdir() if not path.is_symlink()]
