"""Follows the manual with real packages: the guides in one home, and each reference page in a new one."""

import os
import shutil
import subprocess

import pytest

import fakes
import manual
import manual_machines
from harness import BUILD, CLIENTS, SOURCE
from real import slow


@slow
def test_the_guides_do_what_they_show(new_home):
    """ENVFORGE_PACKAGE may name a tarball, which is then installed in place of this clone."""
    env = new_home("guides").env
    del env["ENVFORGE_HOME"]
    prefix = f"{env['HOME']}/.local"
    if package := os.environ.get("ENVFORGE_PACKAGE"):
        os.mkdir(prefix)
        subprocess.run(["tar", "-xf", package, "-C", prefix, "--strip-components=1"], check=True)
    else:
        subprocess.run([SOURCE / "scripts/install", prefix], check=True)
    env["PATH"] = f"{prefix}/bin:{env['PATH']}"
    # The README's commands start in a clone.
    os.symlink(SOURCE / "manifests", f"{env['HOME']}/manifests")
    pages = [*manual.GUIDES, manual.PAGES[0]]
    faults = "".join(manual.follow(page, env["HOME"], env, "network") for page in pages)
    # Only these commands need uv itself, to make another tool's environment. A new user has none.
    with_uv = {**env, "PATH": f"{env['PATH']}:{CLIENTS}"}
    faults += manual.follow(manual.SENTENCES, env["HOME"], with_uv, "network")
    assert not faults, faults

    command = ["envforge", "run", "jupyter", "lab", "--no-browser", "--allow-root"]
    with subprocess.Popen(
        command, cwd=f"{env['HOME']}/vision", env=env, stderr=subprocess.PIPE, text=True
    ) as lab:
        has_started = any("http://localhost:" in line for line in lab.stderr)
        lab.terminate()
    assert has_started


@slow
@pytest.mark.parametrize("page", manual.pages_with("network"), ids=lambda page: page.stem)
def test_a_reference_page_does_what_it_shows(new_home, page):
    envforge = new_home(page.stem)
    env = {**envforge.env, "PATH": f"{BUILD}:{envforge.env['PATH']}:{CLIENTS}"}
    del env["ENVFORGE_HOME"]
    envforge.driver = fakes.install_driver(envforge.folder / "driver")
    faults = manual.follow(page, env["HOME"], env, "network", manual_machines.every_machine(envforge))
    shutil.rmtree(envforge.folder, ignore_errors=True)
    assert not faults, faults
