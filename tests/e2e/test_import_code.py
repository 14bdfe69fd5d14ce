"""What importing a folder takes from its code and its README."""

import json

import pytest

from clone import PACKAGE

RTX_4090 = ("--gpu", "RTX 4090", "--driver", "580")


def stack(clone, *host):
    return json.loads(clone("plan", ".", *host, "--json").out)["hosts"][0]["stack"]


def test_imports_are_followed_through_the_projects_own_modules(clone):
    manifest = clone.imported(
        {
            "train.py": "import os, torch\nfrom lib.data import load\nimport datasets\n",
            "lib/data.py": "from . import images\ntry:\n    import wandb\nexcept ImportError:\n    pass\n",
            "lib/images.py": "from PIL import Image\nimport stranger\n",
            "datasets.py": "import yaml\n",
            "tools/plot.py": "import seaborn\n",
            "tools/old.py": "x = = 1\n",
            "tools/huge.py": "import lmdb\n" + "x = 1\n" * 100_000,
            ".venv/lib/site.py": "import h5py\n",
        }
    )
    assert (manifest["framework"], manifest["pip"]) == ("pytorch", ["pillow", "pyyaml"])
    assert manifest["code"] == ["datasets.py", "train.py"]
    assert "pillow  # lib/images.py:1 imports PIL" in clone.text()
    for named in ("`envforge add seaborn`", "tools/old.py: line 1", "tools/huge.py: it is larger"):
        assert named in clone.said
    assert "h5py" not in clone.said


@pytest.mark.parametrize("call", ["from lib.cli import main\nmain()", "import lib.cli\nlib.cli.main()"])
def test_a_function_that_another_file_always_calls_is_required(clone, call):
    cli = "def main():\n    import yaml\ndef plot():\n    import seaborn\n"
    cli += "if __name__ == '__main__':\n    import h5py\n"
    assert clone.imported({"train.py": call, "lib/cli.py": cli})["pip"] == ["pyyaml"]


def test_a_folder_of_logs_or_data_does_not_hide_the_package_of_its_name(clone):
    files = {"train.py": "import wandb\nfrom datasets import load_dataset\n", "datasets/download.py": ""}
    assert clone.imported({**files, "wandb/run-1/files/code.py": ""})["pip"] == ["datasets", "wandb"]


@pytest.mark.parametrize(
    ("files", "starts"),
    [
        ({"README.md": "```\ncd src\nCUDA_VISIBLE_DEVICES=0 python a.py --out b.py\n```"}, ["src/a.py"]),
        ({"README.md": "Run `torchrun --nproc 2 -m src.b`."}, ["src/b.py"]),
        ({"README.rst": "::\n\n    bash go.sh\n", "go.sh": "python \\\n src/b.py"}, ["src/b.py"]),
        ({"pyproject.toml": '[project]\nname = "x"\nscripts.x = "a:main"\n'}, ["src/a.py"]),
    ],
)
def test_where_a_project_starts(clone, files, starts):
    assert clone.imported({"src/a.py": "", "src/b.py": "", "tests/c.py": "", **files})["code"] == starts


def test_a_project_of_notebooks_starts_from_them(clone):
    cells = [{"cell_type": "code", "source": ["%matplotlib inline\n", "import sklearn"]}]
    assert clone.imported({"a.ipynb": json.dumps({"cells": cells})})["pip"] == ["scikit-learn"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_code_and_readme_are_read_as_people_save_them(clone, encoding):
    for name, text in {
        "a.py": "# é\r\nimport yaml\r\n",
        "ReadMe.md": "é\r\n```\r\npip install six\r\n```",
    }.items():
        (clone.folder / name).write_bytes(text.encode(encoding))
    assert clone.imported({})["pip"] == ["pyyaml", "six"]


def test_the_file_that_the_readme_names_wins(clone):
    readme = "```\ngit clone https://example.org/a/paper.git\ncd paper\npip install -r setup/train.txt\n```"
    files = {"environment.yml": "dependencies: [pytorch]", "setup/train.txt": "six", "README.md": readme}
    assert clone.imported(files)["requirements"] == ["setup/train.txt"]


def test_a_file_one_folder_down_serves(clone):
    files = {"docs/requirements.txt": "sphinx", "v2/requirements.txt": "six", "v2/train.py": ""}
    assert clone.imported(files)["requirements"] == ["v2/requirements.txt"]


def test_a_readme_gives_its_commands_and_stated_versions(clone):
    readme = "Tested with PyTorch 2.1 and `timm==0.9.2`.\n"
    readme += "```\npip install tqdm\nsudo apt install sox\n```\nDependencies:\n"
    manifest = clone.imported({"README.md": readme, "a.py": "import torch, timm"})
    assert (manifest["pip"], manifest["conda"]) == (["timm==0.9.2", "tqdm"], ["sox"])
    assert stack(clone, *RTX_4090)["framework_version"].startswith("2.1.")
    assert "tqdm" in clone("import", "README.md").out


@pytest.mark.parametrize(("gpu", "version"), [("V100", "1.5"), ("RTX 4090", "1.13")])
def test_a_dockerfiles_tag_is_only_a_preference(clone, gpu, version):
    (clone.folder / ".python-version").unlink()
    dockerfile = 'FROM pytorch/pytorch:1.5-cuda10.1-cudnn7-runtime\nENV TORCH_CUDA_ARCH_LIST="6.0"\n'
    assert "env" not in clone.imported({"Dockerfile": dockerfile, "requirements.txt": "torch>=1.5"})
    assert stack(clone, "--gpu", gpu, "--driver", "580")["framework_version"].startswith(version + ".")


def test_the_code_chooses_the_framework(clone):
    (clone.folder / ".python-version").unlink()
    clone.imported({"requirements.txt": "tensorflow==1.15.2", "train.py": "import torch"})
    assert stack(clone, "--gpu", "V100", "--driver", "580")["framework"] == "pytorch"


def test_cuda_comes_only_once_a_package_needs_it(clone):
    clone.imported({"requirements.txt": "six"})
    assert stack(clone, *RTX_4090)["cuda"] is None
    for package in ("torch", "cupy"):
        clone.write({"requirements.txt": package})
        assert stack(clone, *RTX_4090)["cuda"]


def test_a_conda_name_is_not_taken_for_pypis(clone):
    export = "dependencies: [libopencv=4.5.3=py39h4_8, tqdm=4.62.3=pyhd_0, rarity=1.0=py39_0]"
    clone.write({"environment.yml": export, "a.py": "import rarity"})
    text = clone("import", ".").out
    assert text.split("pip:\n")[1].split("constraints")[0].split() == [
        *("-", '"tqdm==4.62.3"', "conda:", "-", '"rarity=1.0"', "#", "a.py:1", "imports", "rarity")
    ]


@pytest.mark.parametrize(
    ("files", "is_installed"),
    [
        ({"train.py": "import toy"}, False),
        ({"scripts/train.py": "import toy"}, True),
        ({"train.py": "import toy", "README.md": "    pip install -e .[dev]"}, True),
        ({"pyproject.toml": PACKAGE["pyproject.toml"] + 'scripts.toy = "toy:main"'}, True),
    ],
)
def test_the_project_is_installed_where_that_is_needed(clone, files, is_installed):
    manifest = clone.imported({**PACKAGE, "toy/__init__.py": "", "requirements.txt": "six", **files})
    assert ("-e ." in manifest.get("pip", [])) == is_installed


def test_an_extension_in_a_subfolder_is_built_if_the_code_needs_it(clone):
    setup = "from setuptools import setup\nsetup(name='{0}', ext_modules=[CUDAExtension('{0}', ['k.cu'])])"
    code = "import fast\ntry:\n    import faster\nexcept ImportError:\n    pass\n"
    files = {"train.py": code, "ops/setup.py": setup.format("fast"), "more/setup.py": setup.format("faster")}
    assert clone.imported(files)["pip"] == ["./ops"]
    assert "`envforge add ./more`" in clone.said


def test_tensorflow_1_on_a_later_gpu_is_refused_with_choices_that_work(clone, wording):
    (clone.folder / ".python-version").unlink()
    clone.write({"requirements.txt": "tensorflow>=1.11", "a.py": "import tensorflow as tf\ntf.placeholder()"})
    wording.check(clone("create", ".", "--relax", *RTX_4090, status=3))
    assert clone.envforge.store() == []
    written = clone.text()
    for choice in ("cuda: none", "jit: allow"):
        clone.write({"envforge.yaml": written + choice})
        assert stack(clone, *RTX_4090)["framework_version"].startswith("1.")
