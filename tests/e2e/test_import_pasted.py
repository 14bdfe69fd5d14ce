"""import, of what people export or paste: scripts, forum posts and frozen environments."""

import yaml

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
    --hash=sha256:0000000000000000000000000000000000000000000000000000000000000000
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
        "channels": ["bioconda"],
        "pip": ["git+https://example.org/x.git", "matplotlib==3.5.1", "tqdm>=4"],
        "conda": ["ffmpeg=4.2.2"],
        "env": {"TF_CPP_MIN_LOG_LEVEL": "2"},
    }
    assert all(word in left for word in ("defaults", "pywin32", "freetype", "limited to protobuf<3.20"))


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


def test_import_overwrites_nothing_and_says_what_cannot_work(envforge, wording):
    envforge.write("file", "pip install tensorflow==2.5.0\nconda install cudatoolkit=10.0\n")
    assert "do not go together" in envforge("import", "file").err
    assert "exists already" in envforge("import", "file", "-o", "file", status=2).err
    wording.check(envforge("import", envforge.write("empty", "# nothing\n"), status=2))
