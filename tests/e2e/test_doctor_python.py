"""doctor --python on a venv of someone else's making, with the real loader."""

import subprocess
import sys

from harness import errors

TORCH = """
import ctypes, glob, sys
from types import SimpleNamespace as Names
for path in glob.glob(sys.prefix + "/lib/libcudnn.so.9"):
    ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
__version__ = "2.8.0+cu128"
version = Names(cuda="12.8")
_C = Names(_cuda_getArchFlags=lambda: "sm_86", _cudnn=Names(getCompileVersion=lambda: (9, 10, 2)))
"""


def cudnn(folder, minor):
    folder.mkdir(exist_ok=True)
    source = (
        f"void cudnnGetProperty(int part, int* value) {{ *value = part == 0 ? 9 : part == 1 ? {minor} : 0; }}"
    )
    library = folder / "libcudnn.so.9"
    command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcudnn.so.9", "-xc", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    return str(library)


def test_a_preloaded_cudnn_wins_over_one_that_is_opened_by_its_path(envforge):
    venv = envforge.folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "torch").mkdir()
    (site / "torch/__init__.py").write_text(TORCH)
    own, older = cudnn(venv / "lib", 10), cudnn(envforge.folder / "older", 1)

    sound = envforge.json("doctor", "--python", venv)
    assert sound["frameworks"][0]["libraries"] == {"libcudnn.so.9": own}
    shadowed = envforge.json("doctor", "--python", venv, env={"LD_PRELOAD": older}, status=4)
    assert shadowed["frameworks"][0]["libraries"] == {"libcudnn.so.9": older}
    assert f"would load 9.1.0 from {older}" in errors(shadowed)[0]["message"]
