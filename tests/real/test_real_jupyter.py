"""A kernel, started by a Jupyter that knows nothing of the environment."""

import json
import subprocess
import sys

from real import MANIFESTS, slow

CELL = """
import ctypes, json, os, sys
{}
ctypes.CDLL("libcudnn.so.8")
paths = {{line.split()[-1] for line in open("/proc/self/maps") if "libcudnn" in line}}
print(json.dumps([sorted(paths), os.environ["TF_GPU_ALLOCATOR"], os.environ.get("CUDA_VISIBLE_DEVICES")]))
"""
# jupyter-run gives a cell ten seconds, which a first import of TensorFlow can exceed.
CLIENT = """
import sys
from jupyter_client.manager import run_kernel
with run_kernel(kernel_name=sys.argv[1]) as kernel:
    assert kernel.execute_interactive(open(sys.argv[2]).read(), timeout=600)["content"]["status"] == "ok"
"""


@slow
def test_a_kernel_has_the_libraries_and_the_variables(new_home):
    name = "tensorflow-2.16"
    envforge = new_home()
    envforge("create", MANIFESTS / f"{name}.yaml", "--locked", "--no-check")
    server = envforge.folder / "server"
    subprocess.run([sys.executable, "-m", "venv", server], check=True)
    subprocess.run([server / "bin/pip", "install", "-q", "jupyter-client"], check=True)
    cell = envforge.write(
        "cell.py", CELL.format("import tensorflow; assert tensorflow.__version__ == '2.16.1'")
    )
    for options, visible in (([], None), (["--cpu"], "")):
        kernel = envforge.json("kernel", name, *options)["kernel"]
        command = [server / "bin/python", "-c", CLIENT, kernel, cell]
        out = subprocess.check_output(command, env={"HOME": envforge.env["HOME"]}, text=True)
        library = str(envforge.path(name).resolve() / "cuda/lib64/libcudnn.so.8")
        assert json.loads(out.splitlines()[-1]) == [[library], "cuda_malloc_async", visible]
    assert (
        "tensorflow==2.16.1\n" in envforge("export", name).out
        and "ipykernel==" in envforge("export", name).out
    )
    envforge("remove", name)
    assert not list((envforge.folder / "user/.local/share/jupyter/kernels").iterdir())
