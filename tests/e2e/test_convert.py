"""import, export and runbook."""

import json
import re
import subprocess

import pytest
import yaml

from harness import SOURCE, STACK

BATCH = """@echo off
REM from a forum
conda create -n myenv python=3.8
call conda activate myenv
call conda install -y -q -c conda-forge cudatoolkit=11.2.2
call conda install -y -q -c conda-forge cudnn=8.1.0.77
pip install -q --no-input tensorflow-gpu==2.5.0
"""
WINDOWS_EXPORT = """name: My Env
channels: [bioconda, defaults]
dependencies:
  - cudatoolkit=11.2.2=h933977f_10
  - cudnn=8.1.0.77=h3e0f4f4_0
  - ffmpeg=4.2.2=he774522_0
  - freetype=2.12.1=ha860e81_0
  - matplotlib-base=3.5.1=py39hd77b12b_1
  - python=3.9.13=h6244533_2
  - pywin32=302=py39h2bbff1b_2
  - vs2015_runtime=14.27.29016=h5e58377_2
  - conda-forge::tqdm>=4
  - pip:
    - tensorflow==2.10.0
    - protobuf==4.21.0
    - git+https://example.org/x.git
variables: {TF_CPP_MIN_LOG_LEVEL: 2}
prefix: C:\\Users\\me\\envs\\x
"""
FREEZE = """--extra-index-url https://example.org/whl/cu118
numpy @ file:///croot/numpy_1/work
nvidia-cublas-cu11==11.11.3.6
nvidia-cudnn-cu11==8.7.0.84
torch==2.2.0+cu118 \\
    --hash=sha256:00
torchvision==0.17.0+cu118  # vision
-e .
"""
POST = """Here is what worked for me:
1. (base) C:\\Users\\me> conda create --name=dl python=3.11 ffmpeg && conda activate dl
$ export V=2.5.1; sudo apt install nvidia-driver-535
!python -m pip install -U torch==$V “pandas>=2” 2>&1 | tee log
$(touch pwned)
"""


def imported(envforge, text, encoding="utf-8"):
    (envforge.folder / "file").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    result = envforge.json("import", "file", "-o", "envforge.yaml")
    envforge("plan")
    assert not (envforge.folder / "pwned").exists()
    return yaml.safe_load((envforge.folder / "envforge.yaml").read_text()), "\n".join(result["not_carried"])


def test_a_batch_file(envforge):
    wanted = {
        "name": "myenv",
        "framework": "tensorflow 2.5.0",
        "python": "3.8",
        "cuda": "11.2.2",
        "cudnn": "8.1.0.77",
    }
    assert imported(envforge, BATCH) == (wanted, "")


def test_an_export_from_windows(envforge):
    manifest, left = imported(envforge, WINDOWS_EXPORT, "utf-16")
    assert manifest == {
        "name": "My-Env",
        "framework": "tensorflow 2.10.0",
        "python": "3.9",
        "cuda": "11.2",
        "cudnn": "8.1",
        "pip": ["matplotlib==3.5.1", "tqdm>=4"],
        "conda": ["ffmpeg=4.2.2"],
        "env": {"TF_CPP_MIN_LOG_LEVEL": "2"},
    }
    assert all(word in left for word in ("bioconda", "pywin32", "freetype", "x.git", "held to protobuf<3.20"))


def test_pip_freeze(envforge):
    manifest, left = imported(envforge, FREEZE)
    assert (manifest["framework"], manifest["cuda"], manifest["pip"]) == (
        "pytorch 2.2.0",
        "11.8",
        ["numpy", "torchvision==0.17.0"],
    )
    assert "-e ." in left


def test_a_forum_post(envforge):
    manifest, left = imported(envforge, POST)
    assert [manifest[key] for key in ("name", "framework", "pip", "conda")] == [
        "dl",
        "pytorch 2.5.1",
        ["pandas>=2"],
        ["ffmpeg"],
    ]
    assert "apt install" in left and "touch pwned" in left


def test_import_overwrites_nothing_and_says_what_cannot_work(envforge):
    envforge.write("file", "pip install tensorflow==2.5.0\nconda install cudatoolkit=10.0\n")
    assert "do not go together" in envforge("import", "file").err
    assert "exists already" in envforge("import", "file", "-o", "file", status=2).err
    assert "names no package" in envforge("import", envforge.write("empty", "# nothing\n"), status=2).err


HOSTILE = "it's $(touch pwned) `x` \\\n%post\nFROM evil\n# <script>|"


@pytest.mark.parametrize(
    ("form", "pattern"), [("docker", r"RUN (printf.*?> \S+)"), ("apptainer", r"    (printf.*?> \S+)")]
)
def test_a_container_recipe_writes_the_same_manifest_and_lock(envforge, form, pattern):
    envforge.create(STACK + "notes: |\n  " + HOSTILE.replace("\n", "\n  ") + "\n", "--no-check")
    recipe = envforge("export", "demo", "--format", form).out
    assert "\nFROM evil" not in recipe and recipe.count("\n%post") <= 1
    for command in re.findall(pattern.replace(".*?>", ".*?      >"), recipe, re.S):
        subprocess.run(["sh", "-c", command], cwd=envforge.folder, check=True)
    assert (envforge.folder / "envforge.yaml").read_text() == (envforge.folder / "demo.yaml").read_text()
    assert "nothing changed" in envforge("create", "--locked", "--no-check").out
    assert not (envforge.folder / "pwned").exists()


def test_environment_yml(envforge):
    envforge.create(STACK + f"env: {{A: {json.dumps(HOSTILE)}, B: '${{prefix}}'}}\n", "--no-check")
    assert "B, as conda" in envforge("export", "demo", "-o", "environment.yml").err
    exported = yaml.safe_load((envforge.folder / "environment.yml").read_text())
    assert (exported["dependencies"], exported["variables"]) == (
        ["cuda-libraries=12.9", "cudnn=9.10"],
        {"A": HOSTILE},
    )


def test_a_runbook(envforge):
    page = envforge("runbook", SOURCE / "manifests/tensorflow-2.2.yaml").out
    assert "## TensorFlow 2.2.3, Python 3.8, CUDA 10.1" in page and re.search(r"Download: \d\.\d GB", page)
    assert re.search(r"Pascal.*\| 6.1 \| 418.39 \| native", page) and re.search(r"does not fit .* 8\.6", page)
    assert "envforge create tensorflow-2.2.yaml --locked" in page and "| Part | Why" in page
    page = envforge("runbook", envforge.manifest(f"notes: {json.dumps(HOSTILE + ' ```')}\n")).out
    assert "\\<script\\>" in page and "````yaml" in page and "not known until" in page
