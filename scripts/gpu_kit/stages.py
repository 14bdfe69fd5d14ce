"""The stages of scripts/gpu-check. The most valuable come first, since the time may run out."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import sys
import sysconfig
import time
from importlib import metadata
from pathlib import Path

import forward_compat
import outputs
from interpreter import publish_python
from machine import Cuda, cuda_major, find_libraries, installed_packages, known_gpu_packages
from report import Result
from runner import Runner, Word

HERE = Path(__file__).resolve().parent


def home_options(homes: list[Path]) -> list[Word]:
    return [word for home in homes for word in ("--cuda-home", str(home))]


def look_at_machine(runner: Runner) -> bool:
    """Returns whether there is a GPU. One that only envforge fails to see must fail the later stages."""
    runner.report.say(
        "gpu-check", time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()) + f", Python {sys.version.split()[0]}"
    )
    runner.envforge("version.txt", "--version", read=str.strip)
    runner.envforge("probe.json", "probe", "--json", read=outputs.describe_machine)
    if shutil.which("nvidia-smi"):
        runner.run(
            "nvidia-smi.txt",
            ["sh", "-c", "nvidia-smi -q && { nvidia-smi topo -m || true; }"],
            if_not=Result.NOTED,
        )
    signs = re.search(r'"capability"|"severity": "error"', runner.output_of("probe.json"))
    return bool(signs) or "Product Name" in runner.output_of("nvidia-smi.txt")


class Environments:
    """Makes environments from a mirror of what the machine has."""

    def __init__(self, runner: Runner, cuda: Cuda, has_gpu: bool) -> None:
        self._runner = runner
        self._toolkit = cuda.toolkit
        self._required = ["--require-gpu"] if has_gpu else []
        self.mirror = runner.work / "mirror"
        publish_python(self.mirror)

    def repack(self, stage: str, requirements: list[str]) -> bool:
        command: list[Word] = [
            sys.executable,
            "-B",
            HERE / "wheels.py",
            self.mirror,
            self._toolkit or "",
            *requirements,
        ]
        return self._runner.run(f"{stage}.txt", command, lambda text: f"{len(text.splitlines())} wheels")

    def manifest(self, name: str) -> Path:
        return self._runner.report.outputs / name / "envforge.yaml"

    def python(self, name: str) -> Path:
        return self._runner.work / "home/envs" / name / "bin/python"

    def create(self, stage: str, name: str, lines: str) -> bool:
        self.manifest(name).parent.mkdir(exist_ok=True)
        self.manifest(name).write_text(
            "name: {}\npython: '{}.{}'\n{}".format(name, *sys.version_info[:2], lines)
        )
        options = [
            "--mirror",
            str(self.mirror),
            "--offline",
            "--allow-build",
            "--json",
            "--verbose",
            *self._required,
        ]
        return self._runner.envforge(
            f"{stage}.json", "create", self.manifest(name), *options, read=outputs.install
        )

    def add(self, name: str, package: str, version: str) -> None:
        options = [
            "--manifest",
            str(self.manifest(name)),
            "--mirror",
            str(self.mirror),
            "--offline",
            "--json",
            *self._required,
        ]
        # A real environment always has setuptools. Here it has only what this Python has.
        if_not = (
            Result.FAILED if "setuptools" in installed_packages() or package != "triton" else Result.NOTED
        )
        self._runner.envforge(
            f"add-{package}.json",
            "add",
            f"{package}=={version}",
            *options,
            read=outputs.added(package),
            if_not=if_not,
        )


def create_pytorch(environments: Environments, torch: metadata.Distribution) -> bool:
    built_for = re.search(
        r"^cuda.* = '([\d.]+)'", Path(str(torch.locate_file("torch/version.py"))).read_text(), re.M
    )
    lines = (
        f"framework: pytorch {torch.version.split('+')[0]}\ncuda: {built_for[1] if built_for else 'none'}\n"
    )
    return environments.repack("repack", ["torch", "numpy"]) and environments.create(
        "create", "pytorch", lines
    )


def create_from_toolkit(runner: Runner, environments: Environments, cuda: Cuda, suffix: str) -> bool:
    """CUDA alone, in NVIDIA's own layout, with a build step for nvcc."""
    folders = [*cuda.homes, *([cuda.toolkit] if cuda.toolkit else [])]
    if not runner.run(
        "repack-cuda.txt", [sys.executable, "-B", HERE / "cuda.py", environments.mirror, *folders]
    ):
        return False
    lines = runner.output_of("repack-cuda.txt")
    if lines.startswith("#"):
        runner.skip("create" + suffix, lines.strip("#\n ."))
        return False
    nvcc = nvcc_of(cuda)
    if nvcc:
        environments.manifest("cuda").parent.mkdir()
        shutil.copy(HERE.parents[1] / "kernels/toolchain.cu", environments.manifest("cuda").parent)
        step = f'{shlex.quote(str(nvcc))} -arch=native -o "$ENVFORGE_PREFIX/bin/square" toolchain.cu'
        lines += f"build: [{{name: square, inputs: [toolchain.cu], run: {json.dumps(step)}}}]\n"
    return environments.repack("repack-basics", []) and environments.create("create" + suffix, "cuda", lines)


def nvcc_of(cuda: Cuda) -> Path | None:
    """It cannot work without the system's own compiler."""
    nvcc = cuda.toolkit / "bin/nvcc" if cuda.toolkit else None
    return nvcc if nvcc and nvcc.exists() and shutil.which("g++") else None


def use_environment(runner: Runner, name: str, library: str, has_gpu: bool, load: int) -> None:
    required = ["--require-gpu"] if has_gpu else []
    runner.envforge(
        "regenerate.json", "regenerate", name, "--offline", "--json", *required, read=outputs.regenerated
    )
    for kind in ("busy", "starved") if has_gpu else ("never-used",):
        job: list[Word] = ["python", HERE / "watched_job.py", library, kind, str(load // 4 + 1)]
        runner.envforge(
            f"watch-{kind}.json",
            "watch",
            name,
            "--json",
            "--offline",
            "--interval",
            "200",
            "--",
            *job,
            read=outputs.verdict(kind),
        )


def add_gpu_packages(
    environments: Environments, installed: dict[str, metadata.Distribution], major: str
) -> None:
    """They are added one by one, so that one that fails does not hide the others."""
    names = sorted(known_gpu_packages() & set(installed))
    if names and environments.repack("repack-packages", [f"{name}[cu{major}]" for name in names]):
        for name in names:
            environments.add("pytorch", name, installed[name].version)


def try_jax(runner: Runner, environments: Environments, installed: dict[str, metadata.Distribution]) -> None:
    major = next((each for each in ("13", "12") if f"jax-cuda{each}-plugin" in installed), "")
    if "jax" not in installed or not major:
        runner.skip("create-jax", "this Python has no JAX for CUDA")
    elif environments.repack("repack-jax", [f"jax[cuda{major}]"]):
        # JAX takes a range of releases, and the mirror has only one.
        lines = f"framework: jax {installed['jax'].version}\n"
        for key, names, parts in (
            ("cuda", ["nvidia-cuda-runtime", "nvidia-cuda-runtime-cu12"], 2),
            ("cudnn", [f"nvidia-cudnn-cu{major}"], 3),
        ):
            if name := next((each for each in names if each in installed), ""):
                lines += f"{key}: {'.'.join(installed[name].version.split('.')[:parts])}\n"
        environments.create("create-jax", "jax", lines)


def try_forward_compat(runner: Runner, environments: Environments, folder: Path) -> None:
    """On a driver that the package serves, it must train through it. On any other, it must not be loaded."""
    package = forward_compat.find_package(folder)
    if not package or not package.branches:
        runner.skip("forward-compat", f"{folder} has no such package; name one with --forward-compat")
        return
    probe = runner.output_of("probe.json")
    lines = runner.output_of("repack-cuda.txt")
    cuda = re.findall(r"^cuda: (\S+)", lines, re.M)[0]
    home = runner.work / "home"
    capabilities = re.findall(r'"capability": "([\d.]+)"', probe)
    (home / "matrix.yaml").write_text(
        forward_compat.publish(package, environments.mirror, cuda, capabilities)
    )
    manifest = environments.manifest("forward")
    manifest.parent.mkdir()
    manifest.write_text(f"name: forward\nforward_compat: allow\n{lines}")
    branch = int(json.loads(probe)["driver"][:3])
    host = ["--gpu", "A100", "--driver", str(branch if branch in package.branches else package.branches[0])]
    options = ["--mirror", str(environments.mirror), "--offline", "--no-check", *host]
    if runner.envforge("create-forward-compat.txt", "create", manifest, *options):
        is_expected = branch in package.branches and not re.search("GeForce|TITAN|RTX|Quadro", probe)
        check = ["check", "forward", "--json", "--require-gpu"]
        runner.envforge("forward-compat.json", *check, read=outputs.forward_compat(is_expected))
    (home / "matrix.yaml").unlink()


def look_at_own_python(runner: Runner, cuda: Cuda) -> None:
    """The machine's own packages may really have faults, so what envforge finds in them is only noted."""
    runner.envforge(
        "audit-python.json", "audit", sysconfig.get_path("purelib"), "--json", if_not=Result.NOTED
    )
    runner.envforge("doctor-python.json", "doctor", "--python", sys.executable, "--json", if_not=Result.NOTED)
    check: list[Word] = ["check", "--json", *home_options(cuda.homes), "--python", sys.executable]
    runner.envforge("frameworks.json", *check, read=outputs.check, if_not=Result.NOTED)


def run_all(runner: Runner, cuda: Cuda, load: int, compat: Path | None) -> None:
    report, installed = runner.report, installed_packages()
    has_gpu = look_at_machine(runner)
    check: list[Word] = ["check", "--json", *(["--require-gpu"] if has_gpu else [])]
    has_trained = runner.envforge(
        "smoke-train.json", *check, *home_options(cuda.homes), read=outputs.smoke_train
    )
    report.gpu_is_tested = has_gpu and has_trained
    if not has_gpu:
        report.add_gap("the GPU, as this machine has none. Whatever has trained, has trained on the CPU")
    if not find_libraries(cuda.homes, ["libcudnn."]):
        report.add_gap("cuDNN, as neither the toolkit nor this Python has it. No convolution has used cuDNN")

    environments = Environments(runner, cuda, has_gpu)
    has_torch = "torch" in installed
    if has_torch:
        name, is_made = "pytorch", create_pytorch(environments, installed["torch"])
    else:
        report.add_gap(f"PyTorch, as {sys.executable} does not have it; name one that does with --python")
        name, is_made = "cuda", create_from_toolkit(runner, environments, cuda, "")
    # The launcher must set the variables itself, as it does for an IDE.
    launcher: list[Word] = ["env", "-u", "CUDA_HOME", environments.python(name)]
    if is_made and has_torch:
        runner.run("launcher.txt", [*launcher, HERE / "training_job.py"], outputs.training(has_gpu))
        use_environment(runner, name, "pytorch", has_gpu, load)
    elif is_made and has_gpu:
        runner.run("launcher.txt", [*launcher, HERE / "watched_job.py", "cublas", "busy", "0"])
        use_environment(runner, name, "cublas", has_gpu, load)
    else:
        runner.skip("launcher", "it needs PyTorch or a GPU" if is_made else "there is no environment")

    if has_gpu:
        runner.envforge(
            "deep.json", *check, "--deep", "--load", str(load), *home_options(cuda.homes), read=outputs.check
        )
    else:
        runner.skip("deep", "there is no GPU")
    if is_made and has_torch:
        add_gpu_packages(environments, installed, cuda_major(cuda.homes[0]))
        runner.envforge("check.json", *check, name, "--deep", "--part", "compiler", read=outputs.check)
    if is_made:
        runner.envforge("audit.json", "audit", name, "--json")
    runner.envforge("doctor.json", "doctor", *([name] if is_made else []), "--json")
    try_jax(runner, environments, installed)

    has_cuda_environment = create_from_toolkit(runner, environments, cuda, "-cuda") if has_torch else is_made
    if has_cuda_environment and nvcc_of(cuda) and has_gpu:
        runner.envforge("nvcc.txt", "run", "cuda", "--", "square")
    else:
        needs = {"a whole CUDA": has_cuda_environment, "nvcc with g++": nvcc_of(cuda), "a GPU": has_gpu}
        runner.skip(
            "nvcc",
            "this machine lacks " + " and ".join(name for name, is_there in needs.items() if not is_there),
        )
    if has_cuda_environment and has_trained and has_gpu:
        try_forward_compat(runner, environments, compat or (cuda.toolkit or cuda.homes[0]) / "compat")
    else:
        runner.skip("forward-compat", "it needs a whole CUDA, and a GPU that trains")
    if {"torch", "jax", "tensorflow"} & set(installed):
        look_at_own_python(runner, cuda)
    else:
        runner.skip("frameworks", "this Python has none")
