"""Real interpreters and Python packages. CUDA is a double here, to keep these quick."""

import io
import os
import re
import shutil
import subprocess
import zipfile

import pytest

import fakes
from harness import DEAD_END, OPEN_STACK
from real import slow, written_to_user_home
from server import Server

HOST = ["--driver", "580", "--gpu", "3090"]
PYTHON = OPEN_STACK + "python: 3.11\n"


@pytest.fixture(scope="module")
def envforge(new_home):
    made = new_home("a lab's home")
    for version in ("12.9.1", "13.0.2"):
        fakes.publish_cuda(made.folder, version)
    fakes.publish_cudnn(made.folder, "9.14.0", [12, 13])
    made.env["ENVFORGE_NVIDIA_URL"] = str(made.folder / "nvidia")
    return made


def create(envforge, name, body, *arguments, **options):
    return envforge("create", envforge.manifest(body, name), *HOST, *arguments, **options)


def python(envforge, name, code, program="python"):
    """With no activation, and no variables at all."""
    return subprocess.run(
        [envforge.path(name) / "bin" / program, "-c", code],
        env={},
        capture_output=True,
        text=True,
        check=True,
    ).stdout.strip()


def wheel(name, version, tag="py3-none-any", requires=()):
    buffer = io.BytesIO()
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(f"{name}.py", f"__version__ = {version!r}\n")
        archive.writestr(
            f"{info}/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            + "".join(f"Requires-Dist: {each}\n" for each in requires),
        )
        archive.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        archive.writestr(
            f"{info}/RECORD", "".join(f"{each},,\n" for each in [*archive.namelist(), f"{info}/RECORD"])
        )
    return f"{name}-{version}-{tag}.whl", buffer.getvalue()


def test_python_works_unactivated_and_sees_pip_and_conda_packages(envforge):
    create(envforge, "mixed", PYTHON + "pip: [six]\nconda: [jq, pygments]\nenv: {WANDB_MODE: on}\n")
    root = envforge.path("mixed").resolve()
    code = "import os, sys, six, ssl, pygments, ctypes; ctypes.CDLL('libcudnn.so.9'); "
    code += "print(sys.prefix, os.environ['WANDB_MODE'])"
    assert python(envforge, "mixed", code) == python(envforge, "mixed", code, "python3.11") == f"{root} on"
    assert "jq-" in envforge("run", "mixed", "jq", "--version").out
    assert "Pygments" in envforge("run", "mixed", "pygmentize", "-V").out
    assert str(root) in envforge("run", "mixed", "pip", "--version").out
    assert not (root / "bin/openssl").exists()
    assert "store/tmp" not in python(envforge, "mixed", "import ssl; print(ssl.get_default_verify_paths())")
    envforge("run", "mixed", "python", "-m", "venv", "--without-pip", "nested")
    assert (
        envforge("run", "mixed", "nested/bin/python", "-c", "import sys; print(sys.prefix)")
        .out.strip()
        .endswith("nested")
    )
    envforge("verify", "mixed")
    assert not written_to_user_home(envforge)


def test_packages_installed_by_hand_are_shown_and_never_dropped_silently(envforge):
    create(envforge, "hand", PYTHON + "pip: [six]\n")
    own = envforge.folder.parent / wheel("own", "1.0")[0]
    own.write_bytes(wheel("own", "1.0")[1])
    envforge("run", "hand", "pip", "install", "--no-cache-dir", "idna==3.7", "six==1.15.0", own)
    report = envforge.json("verify", "hand", status=4)
    assert [(each["name"], each["installed"]) for each in report["packages"]] == [
        ("idna", "3.7"),
        ("own", "1.0"),
        ("six", "1.15.0"),
    ]
    assert (report["damage"], report["foreign_files"]) == ([], [])
    assert "3.7 (installed by hand)" in envforge("diff", "hand").out

    envforge("regenerate", "hand", "--driver", "550")
    assert (
        python(envforge, "hand", "import idna, own, six; print(idna.__version__, six.__version__)")
        == "3.7 1.15.0"
    )
    own.unlink()
    other_python = PYTHON.replace("3.11", "3.12") + "pip: [six]\n"
    assert "--drop-extras" in create(envforge, "hand", other_python, status=1).err
    assert envforge.cuda("hand") == "12.9"
    assert "dropping own" in create(envforge, "hand", other_python, "--drop-extras").err
    assert envforge.json("verify", "hand")["packages"] == []


def test_tools_interpreter_and_wheels_all_come_from_a_mirror(envforge, new_home):
    body = PYTHON + "pip: [six, termcolor==1.1.0]\n"
    manifest = envforge.manifest(body, "served")
    other = new_home()
    mirror = other.folder / "mirror"
    assert "--allow-build" in envforge("mirror", manifest, mirror, *HOST, status=2).err
    envforge("mirror", manifest, mirror, "--allow-build", *HOST)
    assert (
        list(mirror.glob("pypi/termcolor-*.whl")) and envforge.json("mirror", manifest, mirror)["added"] == 0
    )
    # Any request that is not for the mirror would go to a dead proxy.
    other.env.update(PATH="/usr/bin:/bin", https_proxy=DEAD_END)
    with Server(mirror) as server:
        arguments = ["--allow-build", "--mirror", server.url, *HOST]
        other("create", manifest, "--locked", *arguments)
        assert not server.transfers("termcolor-1.1.0.tar.gz")
        other("create", other.manifest(body, "relocked"), *arguments)
        next(mirror.glob("pypi/six-*")).write_bytes(b"rot")
        shutil.rmtree(stored := next(other.home.glob("store/v1/six-*")))
        assert "six-" in other("create", manifest, "--locked", "--name", "rot", *arguments, status=1).err
        assert not stored.exists()
    for name in ("served", "relocked"):
        assert python(other, name, "import six, termcolor; print(termcolor.VERSION)") == "(1, 1, 0)"


def test_tensorflow_2_21_locks_on_the_cuda_that_it_was_tested_with(envforge):
    envforge("lock", envforge.manifest("framework: tensorflow 2.21\n", "tested"))
    assert 'nvidia-cuda-runtime-cu12, version: "12.5.82"' in (envforge.folder / "tested.lock").read_text()


def test_a_damaged_interpreter_is_repaired(envforge):
    create(envforge, "mend", PYTHON)
    os.unlink(python(envforge, "mend", "import csv; print(csv.__file__)"))
    assert "csv.py" in envforge("verify", "mend", status=4).out
    envforge("verify", "mend", "--repair")
    assert python(envforge, "mend", "import csv; print('back')") == "back"


def test_a_source_package_is_built_only_with_consent(envforge):
    body = PYTHON + "pip: [termcolor==1.1.0]\n"
    shutil.rmtree(envforge.home / "consents", ignore_errors=True)
    assert "--allow-build" in create(envforge, "source", body, status=2).err
    create(envforge, "source", body, "--allow-build")
    create(envforge, "source", body, "--locked", "--name", "remembered")
    shutil.rmtree(envforge.home / "consents")
    assert "--allow-build" in create(envforge, "source", body, "--locked", "--name", "other", status=2).err


def test_a_wheel_with_another_hash_is_refused(envforge):
    envforge("lock", envforge.manifest(PYTHON + "pip: [six]\n", "hash"), *HOST)
    lock = envforge.folder / "hash.lock"
    lock.write_text(re.sub(r'(name: six,.*sha256: ")\w{8}', r"\g<1>00000000", lock.read_text()))
    assert "Hash mismatch" in envforge("create", "hash.yaml", "--locked", status=1).err
    assert not (envforge.home / "generations/hash").exists()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (PYTHON + "pip: [nvidia-cublas-cu12]\n", "would replace or shadow"),
        (PYTHON + "pip: [six==1.15.0, six==1.16.0]\n", "`six==1.15.0`, `six==1.16.0` cannot be installed"),
    ],
)
def test_requirements_that_collide_are_exit_3(envforge, body, words):
    assert words in create(envforge, "clash", body, status=3).err


def test_a_pytorch_build_from_its_own_index(envforge):
    """The index is on loopback, and its torch is a stand-in."""
    name, data = wheel("torch", "2.8.0+cu126", requires=["nvidia-cuda-runtime-cu12==12.6.77"])
    digest = fakes.put(envforge.folder / "index/files" / name, data)["sha256"]
    page = f'<a href="/files/{name.replace("+", "%2B")}#sha256={digest}">{name}</a>'.encode()
    with Server(envforge.folder / "index") as server:
        server.scripts["/cu126/torch"] = [
            lambda handler: handler.reply(200, page, Content_Type="text/html")
        ] * 9
        arguments = [
            envforge.manifest("framework: pytorch 2.8\npython: 3.11\n", "pascal"),
            "--driver",
            "580",
            "--gpu",
            "1080 Ti",
            "--no-check",
        ]
        envforge("create", *arguments, env={"ENVFORGE_TORCH_INDEX": server.url})
    assert python(envforge, "pascal", "import torch; print(torch.__version__)") == "2.8.0+cu126"
    assert "source: pytorch" in (envforge.folder / "pascal.lock").read_text()
    assert (envforge.path("pascal") / "cuda/lib64/libcudart.so.12").is_file()


@slow
def test_lines_from_a_forum_import_to_a_manifest_that_creates(new_home):
    envforge = new_home()
    envforge.write(
        "setup.bat",
        "conda create -n myenv python=3.8\n"
        "call conda install -y -q -c conda-forge cudatoolkit=11.2.2\n"
        "call conda install -y -q -c conda-forge cudnn=8.1.0.77\n"
        "pip install -q --no-input tensorflow-gpu==2.5.0\n",
    )
    envforge("import", "setup.bat", "-o", "envforge.yaml")
    (framework,) = envforge.json("create")["check"]["frameworks"]
    assert framework["version"] == "2.5.0" and [model["ok"] for model in framework["models"]] == [True] * 3
    assert "Python 3.8." in envforge("run", "myenv", "--", "python", "--version").out
