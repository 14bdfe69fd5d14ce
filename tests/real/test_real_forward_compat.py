"""conda-forge's forward-compatibility package. It is loaded, but never started: that would need a GPU."""

import json
import re
import subprocess
import sys

import cluster
import fakes
from harness import SOURCE
from real import micromamba, slow

pytestmark = slow

LOAD_LIBCUDA = """import ctypes
ctypes.CDLL("libcuda.so.1")
print(next(line.split()[-1] for line in open("/proc/self/maps") if "/libcuda.so" in line))
"""
CLIENT = """import sys
from jupyter_client.manager import run_kernel
with run_kernel(kernel_name="envforge-demo") as kernel:
    assert kernel.execute_interactive(sys.stdin.read(), timeout=120)["content"]["status"] == "ok"
"""


def test_the_table_has_what_each_release_says_of_itself(tmp_path):
    for line in (SOURCE / "tests/facts/forward_compat.tsv").read_text().splitlines()[1:]:
        release, version, branches = line.split("\t")[:3]
        (tmp_path / release).mkdir()
        prefix = micromamba(tmp_path / release, "--no-deps", f"cuda-compat-impl={version}")
        library = (prefix / "cuda-compat/libcuda.so.1").read_bytes()
        note = json.loads(re.search(rb'\{"format":1,"CUDA version"[^}]*\}', library)[0])
        assert release.startswith(note["CUDA version"]) and note["driver"] == list(map(int, branches.split()))


def test_the_loader_takes_it_on_the_old_driver_alone(new_home, tmp_path):
    envforge = new_home()
    envforge.driver = fakes.install_driver(tmp_path)
    manifest = envforge.manifest("cuda: 13.2\ncudnn: none\nforward_compat: allow\npip: [ipykernel]\n")
    envforge("create", manifest, "--gpu", "A100", "--driver", "535", "--no-check")
    envforge("kernel", "demo")
    server = envforge.folder / "server"
    subprocess.run([sys.executable, "-m", "venv", server], check=True)
    subprocess.run([server / "bin/pip", "install", "-q", "jupyter-client"], check=True)
    path = envforge.path()
    for command in (
        [envforge.binary, "run", "demo", "--", sys.executable],
        [path / "bin/python"],
        ["bash", "-c", f". {path}/activate && {sys.executable}"],
        [server / "bin/python", "-c", CLIENT],
    ):
        for version in ("535.183.01", "595.71.05"):
            node = cluster.node(envforge, "NVIDIA A100-SXM4-80GB", 80, version)
            env = {**envforge.env, **node}
            loaded = subprocess.check_output(command, env=env, input=LOAD_LIBCUDA, text=True).strip()
            of_package = f"{path.resolve()}/cuda/compat/libcuda.so.595.45.04"
            assert loaded == (of_package if version < "580" else f"{node['LD_LIBRARY_PATH']}/libcuda.so.1")
