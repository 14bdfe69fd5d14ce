"""envforge.exe under Wine. `scripts/cross windows test` builds it, and runs this folder."""

import os
import subprocess

import pytest

import fakes
import windows
from harness import SOURCE, Envforge
from windows import EnvforgeOnWindows


@pytest.fixture(autouse=True)
def running_wine():
    """Wine's server ends after an idle minute, and would start again with a test's variables."""
    subprocess.run(
        ["bash", "-c", "source scripts/lib.sh; source scripts/targets/windows.sh; start_wine"],
        cwd=SOURCE,
        check=True,
    )


@pytest.fixture(scope="session")
def mirror(tmp_path_factory):
    """NVIDIA's layout, with two whole stacks of doubles that are built as DLLs."""
    root = tmp_path_factory.mktemp("mirror")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fakes, "DOUBLES", windows.DOUBLES)
        for version in ("12.9.1", "13.0.2"):
            fakes.publish_cuda(root, version)
        fakes.publish_cudnn(root, "9.10.2", [12])
        fakes.publish_cudnn(root, "9.14.0", [12, 13])
        windows.publish_archives(root)
    return root


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    return windows.install_driver(tmp_path_factory.mktemp("driver"))


@pytest.fixture
def envforge(tmp_path, mirror, driver):
    return EnvforgeOnWindows(tmp_path, mirror, driver)


@pytest.fixture(scope="session")
def linux(tmp_path_factory):
    """The machine that locks and mirrors real packages for Windows."""
    envforge = Envforge(tmp_path_factory.mktemp("linux"), base_env=os.environ)
    for setting in (".condarc", ".mambarc", ".netrc", ".config"):
        if os.path.exists(original := os.path.expanduser(f"~/{setting}")):
            (envforge.folder / "user" / setting).symlink_to(original)
    return envforge
