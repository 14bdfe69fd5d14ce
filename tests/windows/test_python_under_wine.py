"""Real Python packages, locked and mirrored on Linux, and installed under Wine with no network."""

import json
import re
import shutil
import subprocess

import pytest

from windows import WINE, EnvforgeOnWindows, on_z

HOST = ["--os", "windows", "--gpu", "RTX 3090", "--driver", "581"]
WHERE = """import ctypes
def where(name):
    text = ctypes.create_unicode_buffer(1000)
    handle = ctypes.windll.kernel32.GetModuleHandleW
    handle.restype = ctypes.c_void_p
    ctypes.windll.kernel32.GetModuleFileNameW(ctypes.c_void_p(handle(name) or -1), text, 1000)
    return text.value
"""
AWKWARD = '100% a!b ^c & d "e" é李'


def prepared(linux, folder, body):
    """A Windows machine that has been given the manifest, its lock and a mirror."""
    manifest = linux.manifest(body)
    manifest.with_suffix(".lock").unlink(missing_ok=True)
    linux("mirror", manifest, folder / "mirror", *HOST)
    envforge = EnvforgeOnWindows(folder, folder / "mirror")
    for suffix in (".yaml", ".lock"):
        shutil.copy(manifest.with_suffix(suffix), folder / f"envforge{suffix}")
    return envforge


def test_tensorflow_trains_and_opens_its_own_cuda(linux, tmp_path):
    envforge = prepared(linux, tmp_path, "framework: tensorflow 2.5\n")
    report = envforge.json("create", "--locked", "--mirror", envforge.mirror)["check"]
    (framework,) = report["frameworks"]
    assert [model["ok"] for model in framework["models"]] == [True] * 3
    assert report["gpu"] == "not-tested"
    opened = envforge.python(WHERE + "import tensorflow; print(where('cudart64_110.dll'))")
    assert opened.startswith(on_z(envforge.home / "generations/demo/1"))
    assert envforge.json("audit", "demo", *HOST)["ok"]
    envforge("verify", "demo")
    shutil.rmtree(tmp_path)


@pytest.fixture(scope="module")
def small(linux, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    body = f"python: 3.12\ncuda: 12.9\ncudnn: none\nenv: {{AWKWARD: {json.dumps(AWKWARD)}}}\n"
    # NumPy 2 calls a function that Wine's C library lacks.
    prepared(linux, folder, body + "pip: [numpy<2, tabulate, six, ipykernel]\n")
    envforge = prepared(linux, folder, body + "pip: [numpy<2, tabulate]\n")
    envforge.env["ENVFORGE_MIRROR"] = on_z(envforge.mirror)
    envforge("create", "--locked", "--allow-build")
    yield envforge
    shutil.rmtree(folder)


def test_python_needs_no_activation(small):
    code = "import numpy, os; ctypes.CDLL('cudart64_12.dll'); print(where('cudart64_12.dll'))"
    code += "; print(os.environ['AWKWARD'])"
    opened, value = small.python(WHERE + code).splitlines()
    assert opened.startswith(on_z(small.home / "generations/demo")) and value == AWKWARD
    arguments = ["a b", 'say "hi"', "back\\", "", "%PATH%", "é李"]
    python = small.path() / "Scripts/python.exe"
    echoed = small.other(python, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *arguments)
    assert json.loads(echoed) == arguments
    assert "Pretty-print" in small.other(python.with_name("tabulate.exe"), "--help")
    assert "numpy" in small.other(python.with_name("pip.exe"), "list")
    small("run", "--", "python", "-c", "raise SystemExit(5)", status=5)


def test_a_package_is_added_and_dropped_while_python_runs(small):
    code = (
        "import numpy, sys; print('started', flush=True); sys.stdin.read(); import numpy.fft; print('whole')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    job = subprocess.Popen([WINE, small.path() / "Scripts/python.exe", "-c", code], env=small.env, **pipes)
    assert job.stdout.readline().strip() == "started"
    small("add", "six")
    assert small.python("import six; print(six.__name__)") == "six"
    small("drop", "six")
    small("gc", "--keep", "0")
    assert job.communicate("")[0].strip() == "whole"
    small("gc", "--keep", "0")
    assert len(list(small.home.glob("generations/demo/*"))) == 1
    small("verify", "demo")


def test_the_kernel_starts_the_environments_python(small):
    small("kernel", "demo")
    spec = json.loads((small.folder / "jupyter/kernels/envforge-demo/kernel.json").read_text())
    assert spec["argv"][0] == on_z(small.path() / "Scripts/python.exe")
    code = """from jupyter_client.manager import run_kernel
with run_kernel(kernel_name="envforge-demo") as client:
    client.execute_interactive("import os; print(os.environ['ENVFORGE_NAME'])", timeout=120)"""
    assert small.python(code).endswith("demo")


def test_a_project_is_imported_with_the_markers_of_windows(envforge):
    lines = "tensorflow==2.10.1\r\npywin32; sys_platform == 'win32'\r\nuvloop; sys_platform == 'linux'\r\n"
    (envforge.folder / "requirements.txt").write_text(lines, encoding="utf-16")
    text = envforge.json("import", "requirements.txt")["text"]
    assert "tensorflow 2.10.1" in text and "pywin32" in text
    # The manifest may be locked for Linux too, so that line stays with its condition.
    assert re.search(r"uvloop ?; sys_platform == .linux", text)


def test_editors_find_the_environment_in_the_project(small):
    folder = small.folder / ".venv-envforge"
    python = folder / "Scripts/python.exe"
    assert (folder / "pyvenv.cfg").read_text() == (small.path() / "pyvenv.cfg").read_text()
    code = "import numpy, os; print(os.environ['ENVFORGE_NAME'])"
    assert small.other(python, "-c", code).strip() == "demo"
    assert "Pretty-print" in small.other(python.with_name("tabulate.exe"), "--help")
    script = small.folder / "activated.bat"
    script.write_text("@call .venv-envforge\\Scripts\\activate.bat\r\n@echo %ENVFORGE_NAME%\r\n")
    assert small.other("cmd", "/c", on_z(script)).strip() == "demo"
    # As `git clean -x` would.
    shutil.rmtree(folder)
    small("verify", "demo")
    small("create", "--locked")
    assert small.other(python, "-c", code).strip() == "demo"
    small("remove", "demo")
    assert not folder.exists()
