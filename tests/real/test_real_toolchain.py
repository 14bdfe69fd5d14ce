"""The examples of manifests/examples, with the machine's own CUDA off every path."""

import re
import shutil
import subprocess

import pytest

from harness import BUILD
from real import MANIFESTS, micromamba, slow

HOSTS = ["--driver", "580", "--gpu", "RTX 3090", "--gpu", "H100"]


@pytest.fixture
def envforge(new_home):
    made = new_home()
    (made.folder / "bin").mkdir()
    (made.folder / "bin/micromamba").symlink_to(shutil.which("micromamba"))
    made.env = {name: value for name, value in made.env.items() if "cuda" not in (name + value).lower()}
    made.env["PATH"] = f"{made.folder}/bin:/usr/bin:/bin"
    shutil.copytree(MANIFESTS / "examples", made.folder / "examples")
    yield made
    shutil.rmtree(made.folder)


def architectures(envforge, binary):
    """By our reader, once cuobjdump has agreed."""
    tools = envforge.folder / "dump"
    if not tools.exists():
        micromamba(tools, "cuda-cuobjdump=12.9")
    listed = subprocess.check_output(
        [tools / "prefix/bin/cuobjdump", "--list-elf", "--list-ptx", binary], text=True
    )
    ours = subprocess.check_output([BUILD / "tests/fatbin_counts", binary], text=True)
    assert "ptx" not in (listed + ours).lower()
    found = {int(number) for number in re.findall(r"\.sm_(\d+)", listed)}
    assert found == {int(line.split()[1]) for line in ours.splitlines()}
    return found


@pytest.mark.parametrize("cuda", ["12", pytest.param("13", marks=slow)])
def test_a_cmake_project_that_links_cudnn(envforge, cuda):
    name = f"cmake-cuda-{cuda}"
    result = envforge.json(
        "create", f"examples/cmake-cudnn/cuda-{cuda}.yaml", "--locked", "--allow-build", *HOSTS
    )
    assert result["check"]["toolchain"] == {"linked": True, "sass": ["8.6", "9.0"], "ptx": [], "gpus_run": 0}
    assert envforge("run", name, "relu", status=1).out.startswith("cuDNN 91")
    assert architectures(envforge, envforge.path(name) / "bin/relu") == {86, 90}
    assert "nothing changed" in envforge("build", name).out
    envforge("build", name, "--gpu", "RTX 5090", "--no-check")
    assert architectures(envforge, envforge.path(name) / "bin/relu") == {86, 90, 120}
    headers = envforge("run", name, "--", "nvcc", "-M", "examples/cmake-cudnn/relu.cu").out
    outside = [
        path for path in headers.split() if path.startswith("/") and not path.startswith(str(envforge.home))
    ]
    assert "cudnn.h" in headers and outside == []


@slow
def test_a_pytorch_extension(envforge):
    name = "torch-extension"
    envforge("create", f"examples/{name}", "--locked", "--allow-build", *HOSTS)
    (module,) = envforge.path(name).glob("lib/*/site-packages/twice.*.so")
    assert architectures(envforge, module) == {86, 90}
    with (envforge.folder / "examples" / name / "envforge.yaml").open("a") as manifest:
        manifest.write("env: {SEED: b}\n")
    assert [step["runs"] for step in envforge.json("build", name, "--no-check")["steps"]] == [False, False]
    envforge("gc", "--keep", "0")
    envforge("run", name, "python", "-c", "import torch, twice; torch.ops.twice.twice")
    assert envforge.json("verify", name)["packages"] == []


@slow
def test_nvcc_beside_the_wheels_of_cuda_12(envforge):
    body = "cuda: 12.6\ncudnn: 9.10\nsource: wheels\ntoolchain: true\n"
    assert envforge.json("create", envforge.manifest(body), "--gpu", "GTX 1080 Ti")["check"]["toolchain"][
        "sass"
    ] == ["6.1"]
