"""Small real shared libraries, with the dependencies and the GPU code that a test asks for."""

import functools
import subprocess
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path

import fake_python
import fakes

TAG = "py3-none-manylinux2014_x86_64"
# What NVIDIA's static runtime of CUDA 12 has among its texts.
STATIC_RUNTIME_12 = 'const char marks[] = "/cudart.shm.%x cuCtxResetPersistingL2Cache cuLibraryLoadData";'


@functools.cache
def library(soname="", needs=(), sass=(), ptx=None, code=""):
    """`needs` are sonames. `sass` and `ptx` are architectures such as 80."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if sass:
            data = ",".join(map(str, fakes.fatbin(sass, ptx)))
            code += f'__attribute__((section(".nv_fatbin"), aligned(8))) const char gpu[] = {{{data}}};'
        for needed in needs:
            (folder / needed).write_bytes(library(needed))
        command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-Wl,--no-as-needed", "-L.", "-o", "made"]
        options = [f"-l:{needed}" for needed in needs] + ([f"-Wl,-soname,{soname}"] if soname else [])
        subprocess.run([*command, *options], input=code, text=True, cwd=folder, check=True)
        return (folder / "made").read_bytes()


def install(venv, name, version, files, requires=()):
    """Puts a package where pip would, and returns site-packages."""
    site = venv / "lib/python3.12/site-packages"
    zipfile.ZipFile(BytesIO(fake_python.wheel(name, version, files, requires)[1])).extractall(site)
    (venv / "pyvenv.cfg").write_text("home = /nowhere/bin\n")
    return site
