"""import, of each format that projects keep their dependencies in, and of whole projects."""

import os
import subprocess

import pytest
import yaml

TORCH = {"framework": "pytorch 2.6.0"}
PYPROJECT = """[project]
name = "demo"
requires-python = ">=3.10,<4"
dependencies = ["torch==2.6.0", "rich", "tool", "colorama; os_name == 'nt'"]
[project.optional-dependencies]
plots = ["matplotlib"]
all = ["demo[plots]", "pandas"]
[dependency-groups]
lint = ["ruff"]
dev = [{include-group = "lint"}, "pytest"]
[tool.uv]
override-dependencies = ["numpy<2"]
[tool.uv.sources]
tool = {git = "https://git.example.invalid/tool.git", tag = "v1"}
torch = {index = "cuda"}
[[tool.uv.index]]
name = "cuda"
url = "https://example.invalid/whl/cu126"
explicit = true
"""
POETRY = """[tool.poetry.dependencies]
python = "^3.11"
torch = "2.6.0"
rich = {version = "^13.0", extras = ["jupyter"]}
tiny = "^0.2.3"
near = "~1.2"
maybe = {version = "*", optional = true}
split = [{version = "1.0", platform = "darwin"}, {version = ">= 2 < 3", platform = "linux"}]
[tool.poetry.group.dev.dependencies]
pytest = "*"
"""
UV_LOCK = """version = 1
requires-python = ">=3.11"
[[package]]
name = "demo"
source = {virtual = "."}
dependencies = [{name = "torch"}, {name = "rich"}]
[[package]]
name = "torch"
version = "2.6.0"
[[package]]
name = "rich"
version = "13.7.1"
[[package]]
name = "pygments"
version = "2.18.0"
resolution-markers = ["sys_platform == 'linux'"]
[[package]]
name = "pygments"
version = "2.1"
resolution-markers = ["sys_platform == 'darwin'"]
"""
POETRY_LOCK = """[[package]]
name = "torch"
version = "2.6.0"
python-versions = "*"
[[package]]
name = "rich"
version = "13.7.1"
python-versions = "*"
groups = ["main"]
[[package]]
name = "pytest"
version = "8.0.0"
python-versions = "*"
category = "dev"
"""
SETUP_PY = """import os
from setuptools import setup
os.system("touch pwned")
BASE = ["torch==2.6.0",  # the framework
        'rich' '>=13']
setup(name="demo", python_requires=">=3.10", packages=find(name="x"),
      install_requires=BASE + ["tqdm"], extras_require={"lint": ["ruff"]})
"""
DOCKERFILE = """ARG TORCH=2.4.1
from pytorch/pytorch:${TORCH}-cuda12.1-cudnn9-runtime AS base
ENV OMP_NUM_THREADS=4 DEBIAN_FRONTEND=noninteractive
ENV GREETING hello there
RUN --mount=type=cache,target=/root/.cache apt-get update && \\
    # a comment inside
    MAX_JOBS=2 python3 -m pip --no-cache-dir install --progress-bar off --retries 10 \\
        "rich>=13" tqdm
RUN git clone https://git.example.invalid/other.git && cd other && pip install -e .
"""
CONDA_LIST = """# packages in environment at /opt/env:
#
# Name      Version    Build    Channel
python      3.11.9     h955ad1f_0
pytorch     2.6.0      py3.11_cuda12.4_cudnn9.1.0_0    pytorch
rich        13.7.1     pypi_0    pypi
"""
PINNED = {**TORCH, "pip": ["rich==13.7.1"]}
FORMATS = {
    "pyproject.toml": (
        PYPROJECT,
        {
            **TORCH,
            "python": ">=3.10",
            "cuda": "12.6",
            "pip": [
                "colorama; os_name == 'nt'",
                "rich",
                "tool @ git+https://git.example.invalid/tool.git@v1",
            ],
            "overrides": ["numpy<2"],
        },
    ),
    "poetry.toml": (
        POETRY,
        {
            **TORCH,
            "python": ">=3.11",
            "pip": [
                "near>=1.2,<1.3",
                "rich[jupyter]>=13.0,<14",
                "split>=2,<3; sys_platform == 'linux'",
                "tiny>=0.2.3,<0.3",
            ],
        },
    ),
    "uv.lock": (
        UV_LOCK,
        {**PINNED, "python": ">=3.11", "constraints": ["pygments==2.18.0; sys_platform == 'linux'"]},
    ),
    "poetry.lock": (POETRY_LOCK, {**PINNED, "constraints": ["pytest==8.0.0"]}),
    "Pipfile": (
        '[packages]\nrich = "*"\ntorch = "==2.6.0"\n[dev-packages]\nruff = "*"\n'
        '[requires]\npython_version = "3.11"\n',
        {**TORCH, "python": "3.11", "pip": ["rich"]},
    ),
    "Pipfile.lock": (
        '{"_meta": {}, "default": {"torch": {"version": "==2.6.0"}, "rich": {"version": "==13.7.1"}}}\n',
        PINNED,
    ),
    "setup.cfg": (
        "[metadata]\nname = demo\n[options]\ninstall_requires =\n  torch==2.6.0\n  rich\n"
        "[options.extras_require]\nlint = ruff\n",
        {**TORCH, "pip": ["rich"]},
    ),
    "setup.py": (SETUP_PY, {**TORCH, "python": ">=3.10", "pip": ["rich>=13", "tqdm"]}),
    "Dockerfile": (
        DOCKERFILE,
        {
            "framework": "pytorch 2.4.1",
            "cuda": "12.1",
            "pip": ["rich>=13", "tqdm"],
            "env": {"GREETING": "hello there", "OMP_NUM_THREADS": "4"},
        },
    ),
    "environment.yml": (
        "channels: [nvidia/label/cuda-11.8.0]\ndependencies: [python=3.11, cuda, bioconda::bwa]\n",
        {"python": "3.11", "cuda": "11.8", "toolchain": True, "conda": ["bioconda::bwa"]},
    ),
    "pip-list.txt": ("Package Version\n------- -------\nrich    13.7.1\ntorch   2.6.0\n", PINNED),
    "conda-list.txt": (CONDA_LIST, {**PINNED, "python": "3.11", "cuda": "12.4"}),
    "requirements.txt": (
        "Torch == 2.6.0  # pinned\nRich==13.7.1 \\\n    --hash=sha256:" + "a" * 64,
        {**PINNED, "hashes": {"rich==13.7.1": ["a" * 64]}},
    ),
}


def imported(envforge, source, *options):
    result = envforge.json("import", source, "--name", "x", *options)
    manifest = yaml.safe_load(result["text"])
    del manifest["name"]
    return manifest, "\n".join(result["not_carried"])


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_reads_the_same_however_it_is_saved_or_named(envforge, name):
    text, wanted = FORMATS[name]
    saved = {
        name: text.encode(),
        name.upper(): text.replace("\n", "\r\n").encode("utf-16"),
        "unnamed": text.replace("\n", "\r").encode("utf-8-sig"),
    }
    for file, data in saved.items():
        (envforge.folder / file).write_bytes(data)
        assert imported(envforge, file)[0] == wanted, file
    assert not (envforge.folder / "pwned").exists()


@pytest.mark.parametrize(
    ("lines", "wanted", "named"),
    [
        ("rich[jupyter]>=13\nRich<14", {"pip": ["rich[jupyter]>=13,<14"]}, ""),
        ('torch==2.6.0; sys_platform == "linux"\ntorch==2.2.2; sys_platform == "darwin"', TORCH, "2.2.2"),
        (
            'a==1; python_version < "3.9"\na==2; python_version >= "3.9"',
            {"pip": ['a==1; python_version < "3.9"', 'a==2; python_version >= "3.9"']},
            "",
        ),
        ('torch=="2.6.0"\nrich=13.7.1', PINNED, ""),
        ("torch===2.6.0", TORCH, ""),
        ("jax[cuda12,k8s]==0.6.2", {"framework": "jax 0.6.2", "cuda": "12", "pip": ["jax[k8s]"]}, ""),
        (
            "rich -f https://a.invalid/list.html",
            {"find_links": ["https://a.invalid/list.html"], "pip": ["rich"]},
            "",
        ),
        (
            "setuptools<70\ntk\ncuda-core\nnvidia-cutlass-dsl",
            {"pip": ["cuda-core", "nvidia-cutlass-dsl", "setuptools<70", "tk"]},
            "",
        ),
        ("pytorch\nsklearn==0.0", {"framework": "pytorch", "pip": ["scikit-learn"]}, "sklearn"),
        ("timm", {"framework": "pytorch", "pip": ["timm"]}, ""),
        ("rich\n-r absent.txt", {"pip": ["rich"]}, "absent.txt: this included file is missing"),
        ("rich\nname = demo\nos\nsee the readme", {"pip": ["rich"]}, "name = demo"),
        ("pip install --root-user-action ignore --cache-dir cache -qU rich", {"pip": ["rich"]}, ""),
        ("pip install --novelty value rich", {"pip": ["rich"]}, "--novelty value"),
        ("pip install rich==1\npip install rich==2", {"pip": ["rich==2"]}, "first version of rich"),
        ("--pre -i https://a.invalid/whl/nightly/cu124\ntorch==2.6.0", {**TORCH, "cuda": "12.4"}, "nightly"),
        (
            "-i https://${USER}:${TOKEN}@a.invalid/simple\nrich",
            {"indexes": ["https://a.invalid/simple"], "pypi": "none", "pip": ["rich"]},
            ".netrc",
        ),
        (
            "dependencies: [kornia, 'numpy=1.25|1.26']",
            {"framework": "pytorch", "pip": ["kornia", "numpy==1.26.*"]},
            "alternative",
        ),
        ("FROM nvidia/cuda:11.8.0-runtime\nRUN pip install torch==2.6.0", TORCH, ""),
    ],
)
def test_nothing_is_lost_and_nothing_is_invented(envforge, lines, wanted, named):
    manifest, left = imported(envforge, envforge.write("file", lines + "\n"))
    assert manifest == wanted
    assert named in left if named else left == ""


def test_includes_and_constraints_are_followed_once(envforge):
    envforge.write("requirements/base.txt", "rich\n-r ../all.txt\n-c pins.txt\n")
    envforge.write("requirements/pins.txt", "rich==13.7.1\ntorch==2.6.0\npygments<3\n")
    source = envforge.write("all.txt", "torch\n-r requirements/base.txt\n")
    assert imported(envforge, source)[0] == {**PINNED, "constraints": ["pygments<3"]}


def test_extras_and_groups_are_added_only_when_asked_for(envforge, wording):
    envforge.write("pyproject.toml", PYPROJECT)
    assert "all, dev, lint, plots" in imported(envforge, "pyproject.toml")[1]
    manifest, _ = imported(envforge, "pyproject.toml", "--extra", "all", "--extra", "Dev")
    assert {"matplotlib", "pandas", "pytest", "ruff"} < set(manifest["pip"])
    wording.check(envforge("import", "pyproject.toml", "--extra", "plot", status=2))


def test_a_computed_list_in_setup_py_is_named(envforge):
    envforge.write("setup.py", 'setup(install_requires=["rich", f"a=={v}", pick("b"), "c" if d else "e"])\n')
    manifest, left = imported(envforge, "setup.py")
    assert manifest == {"pip": ["rich"]} and "computed when the file runs" in left


def test_a_broken_file_is_refused_with_its_line(envforge, wording):
    envforge.write("pyproject.toml", '[project]\nname = "a\n')
    wording.check(envforge("import", "pyproject.toml", status=2))


def test_other_encodings_in_comments_and_other_alphabets_in_names(envforge):
    (envforge.folder / "a.yml").write_bytes("name: Soë\ndependencies: [rich]  # café\n".encode("latin-1"))
    assert "the name So" in envforge("import", "a.yml").err
    envforge.write("paper/b.yml", "name: 数据\ndependencies: [rich]\n")
    assert "name: paper\n" in envforge("import", "paper/b.yml").out


def test_a_folder_gives_its_best_file_its_dockerfile_and_its_date(envforge):
    project = envforge.write("paper/requirements.txt", "torch\nrich\n").parent
    envforge.write("paper/setup.py", 'setup(install_requires=["other"])\n')
    envforge.write(
        "paper/docker/Dockerfile",
        "FROM pytorch/pytorch:2.4.1-cuda12.1\nRUN pip install -r /app/requirements.txt\n",
    )
    git = {**os.environ, "GIT_COMMITTER_DATE": "2024-10-01T23:30:00-0800"}
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a"
    subprocess.run(commit, shell=True, cwd=project, env=git, check=True)
    said = envforge("import", "paper")
    preferred = 'prefer:\n  cuda: "12.1"\n  pytorch: "2.4.1"\n'
    assert said.out == f"name: paper\nframework: pytorch\n{preferred}as_of: 2024-10-01\npip:\n  - rich\n"
    assert (
        "Reading requirements.txt, because" in said.err
        and "setup.py: envforge read requirements.txt" in said.err
    )
    assert "as_of" not in envforge("import", "paper", "--as-of", "none").out
    assert "PyTorch 2.4.1" in envforge("plan", "paper").out
    assert "PyTorch" in envforge("plan", "paper/requirements.txt").out
    assert not (project / "envforge.yaml").exists()


def test_paths_start_at_the_manifest(envforge):
    envforge.write("paper/libs/tool/setup.py", "")
    envforge.write("paper/requirements.txt", "-e libs/tool\n")
    assert "-e ./paper/libs/tool" in envforge("import", "paper").out
    envforge("import", "paper/requirements.txt", "-o", "paper/envforge.yaml")
    assert "-e ./libs/tool" in (envforge.folder / "paper/envforge.yaml").read_text()


def test_a_folder_with_nothing_to_import(envforge, wording):
    envforge.write("paper/README", "")
    wording.check(envforge("create", "paper", status=2))


@pytest.mark.parametrize(
    ("lines", "framework", "pip"),
    [
        ("jax[cuda12]==0.6.2 tensorflow-cpu==2.19.0", "jax 0.6.2", ["tensorflow-cpu==2.19.0"]),
        ("tensorflow-cpu==2.19.0 torch==2.6.0", "pytorch 2.6.0", ["tensorflow-cpu==2.19.0"]),
        ("jax jaxlib tensorflow keras", ["jax", "tensorflow"], ["keras"]),
        ("tensorflow==2.12.0 jax==0.4.13", "tensorflow 2.12.0", ["jax==0.4.13"]),
        ("torch==1.12.1 tensorflow==2.19.0", "pytorch 1.12.1", ["tensorflow-cpu==2.19.0"]),
    ],
)
def test_a_second_framework_shares_the_gpu_or_stays_on_the_cpu(envforge, lines, framework, pip):
    file = envforge.write("requirements.txt", lines.replace(" ", "\n"))
    manifest = yaml.safe_load(envforge.json("import", file, "-o", "-")["text"])
    assert (manifest["framework"], manifest["pip"]) == (framework, pip)
