"""Follows the README and every guide, with real packages, in one home as a reader would."""

import os
import subprocess

import manual
from harness import SOURCE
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
    faults = "".join(
        manual.follow(page, env["HOME"], env, network=True) for page in [*manual.GUIDES, manual.PAGES[0]]
    )
    assert not faults, faults

    command = ["envforge", "run", "jupyter", "lab", "--no-browser", "--allow-root"]
    with subprocess.Popen(
        command, cwd=f"{env['HOME']}/vision", env=env, stderr=subprocess.PIPE, text=True
    ) as lab:
        has_started = any("http://localhost:" in line for line in lab.stderr)
        lab.terminate()
    assert has_started
