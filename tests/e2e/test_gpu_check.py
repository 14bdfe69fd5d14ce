"""scripts/gpu-check, on the doubles."""

import json
import re
import signal
import subprocess
import sys
import tarfile
import zipfile

import pytest

import fake_python
import fakes
import manual
from harness import BINARY, CLIENTS, SOURCE

# Python runs this at its start. It makes the double of NVML show the job that is being watched.
SHOW_JOB = """
import os, pathlib, sys
if "watched_job.py" in " ".join(sys.orig_argv):
    busy = os.environ["SHOWN_" + sys.orig_argv[-2].upper()]
    for name, value in (("FAKE_JOB", os.getpid()), ("FAKE_BUSY", busy)):
        pathlib.Path(os.environ["FAKE_STATE"], name).write_text(f"{value}\\n")
"""


class GpuCheck:
    def __init__(self, envforge):
        self.envforge = envforge
        self.out = envforge.folder / "report"
        self.venv = envforge.folder / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.venv], check=True)
        self.site = self.venv / f"lib/python{fake_python.SERIES}/site-packages"
        state = envforge.write("state/sitecustomize.py", SHOW_JOB).parent
        envforge.with_clients().env.update(
            PYTHONPATH=str(state), FAKE_STATE=str(state), FAKE_TOTAL="16000000"
        )
        envforge.env.update(SHOWN_BUSY="90", SHOWN_STARVED="14", CUDA_HOME=str(envforge.folder / "cuda"))

    def with_toolkit(self, cudnn="9.10.2"):
        toolkit = fakes.installed(self.envforge.folder / "cuda", cudnn_version=cudnn)
        fakes.put(
            toolkit / "bin/nvcc", b'#!/bin/sh\nprintf \'#!/bin/sh\\necho ok\\n\' >"$3"; chmod +x "$3"\n'
        )
        (toolkit / "bin/nvcc").chmod(0o755)
        return self

    def start(self, *options, **settings):
        fixed = ["--binary", BINARY, "--out", self.out, "--load", "1", "--python", self.venv]
        command = [SOURCE / "scripts/gpu-check", *fixed, *options]
        return subprocess.Popen(
            command, env={**self.envforge.env, **settings}, stdout=subprocess.PIPE, text=True
        )

    def __call__(self, *options, **settings):
        process = self.start(*options, **settings)
        assert process.communicate()[0] == self.report()
        return process.returncode, self.stages()

    def report(self):
        return (self.out / "report.txt").read_text()

    def stages(self):
        return dict(re.findall(r"^(\S+) +(passed|FAILED|noted|skipped|unfinished)", self.report(), re.M))

    def output(self, name):
        with tarfile.open(self.out / "outputs.tar.gz") as archive:
            return archive.extractfile(f"outputs/{name}").read().decode()


@pytest.fixture
def gpu_check(envforge):
    return GpuCheck(envforge)


def test_without_a_gpu_it_does_not_pass_and_says_why(gpu_check):
    status, stages = gpu_check.with_toolkit(cudnn=None)()
    assert (status, stages["create"], stages["deep"]) == (3, "passed", "skipped")
    assert "NO GPU WAS TESTED" in gpu_check.report() and re.search("Not tested +cuDNN", gpu_check.report())


def test_the_toolkit_and_the_wheels_are_used_together(envforge, gpu_check):
    envforge.with_gpu()
    fakes.install(gpu_check.with_toolkit(cudnn=None).site / "nvidia/cudnn", fakes.cudnn("9.10.2", 12))
    status, stages = gpu_check()
    assert (status, stages.pop("frameworks"), stages.pop("create-jax")) == (0, "skipped", "skipped"), stages
    assert stages.pop("forward-compat") == "skipped"
    assert set(stages.values()) == {"passed"} and {"deep", "regenerate", "watch-starved"} < set(stages)
    assert "cudnn: 9.10.2" in gpu_check.output("cuda/envforge.yaml") and "cuDNN, as" not in gpu_check.report()
    assert json.loads(gpu_check.output("watch-starved.json"))["samples"]
    assert gpu_check.output("nvcc.txt") == "ok\n"
    assert sorted(file.name for file in gpu_check.out.iterdir()) == ["outputs.tar.gz", "report.txt"]


def test_each_failure_is_printed_with_its_cause(envforge, gpu_check):
    envforge.with_gpu()
    status, stages = gpu_check.with_toolkit()(SHOWN_BUSY="14", FAKE_FAULT="cufftExecC2C:wrong")
    assert (status, [name for name, result in stages.items() if result == "FAILED"]) == (
        1,
        ["watch-busy", "deep"],
    )
    assert "is starved, and should be busy" in gpu_check.report()
    assert re.search(r"\n    \[wrong-result\] the cuFFT test", gpu_check.report())
    (shown,) = (block for block in manual.blocks(SOURCE / "docs/trying-a-gpu.md") if block.language == "text")
    assert manual.matches(f"...\n{shown.text}...\n", gpu_check.report())


def test_a_hang_is_stopped_within_the_limit(envforge, gpu_check):
    envforge.with_gpu()
    status, stages = gpu_check.with_toolkit()("--limit", "8", FAKE_FAULT="cudnnCreate:hang")
    assert (status, stages["smoke-train"], stages["deep"]) == (1, "FAILED", "unfinished")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_cut_off_leaves_its_report(envforge, gpu_check, how):
    envforge.with_gpu()
    with gpu_check.with_toolkit().start(TMPDIR=str(envforge.folder)) as process:
        next(line for line in process.stdout if line.startswith("smoke-train"))
        process.send_signal(how)
    assert gpu_check.stages()["smoke-train"] == "passed" and process.returncode != 0
    assert json.loads(gpu_check.output("smoke-train.json"))["gpu"] == "passed"


def test_a_repacked_wheel_installs_the_same_files(envforge, gpu_check):
    files = {
        "tool/__init__.py": "def main(): pass",
        "tool/a,b.txt": "a name that RECORD must quote",
        "tool-1.0.data/scripts/old-style": "#!python\nimport tool\n",
        "tool-1.0.data/data/share/tool/table": "data",
        "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n",
    }
    needs = ['helper; extra == "more"', 'stranger; extra == "other"']
    for wheel in (("tool", "1.0", files, needs), ("helper", "2.0", {"helper.py": ""}), ("stranger", "1", {})):
        fake_python.publish_wheel(envforge.folder / "first", *wheel)

    def install(venv, wheels):
        command = [CLIENTS / "uv", "pip", "install", "--no-index", "--no-deps", "--python", venv, *wheels]
        subprocess.run(command, env=envforge.env, check=True)
        paths = [
            *venv.glob("lib/*/*/tool/*"),
            *venv.glob("share/tool/*"),
            venv / "bin/tool",
            venv / "bin/old-style",
        ]
        return {str(each.relative_to(venv)): each.read_text().replace(str(venv), "") for each in paths}

    before = install(gpu_check.venv, envforge.folder.glob("first/pypi/*"))
    repack = [gpu_check.venv / "bin/python", "-B", SOURCE / "scripts/gpu_kit/wheels.py"]
    subprocess.run([*repack, envforge.folder / "second", "", "tool[more]"], check=True)
    wheels = sorted(envforge.folder.glob("second/pypi/*"))
    assert [each.name.split("-")[0] for each in wheels] == ["helper", "pip", "setuptools", "tool", "wheel"]
    assert zipfile.ZipFile(wheels[3]).testzip() is None
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", envforge.folder / "again"], check=True)
    assert install(envforge.folder / "again", wheels) == before and len(before) == 5


@pytest.mark.parametrize(("version", "says"), [("570.195.03", "through"), ("595.71.05", "without loading")])
def test_forward_compatibility_is_used_on_an_old_driver_alone(envforge, version, says):
    check = GpuCheck(envforge.with_gpu("NVIDIA A100-SXM4-80GB:80", version)).with_toolkit()
    note = b'{"format":1,"driver":[535,570,590]}'
    folder = envforge.folder / "cuda/compat"
    fakes.put(folder / "libcuda.so.590.48.01", (fakes.DOUBLES / "driver.so").read_bytes() + note)
    (folder / "libcuda.so.1").symlink_to("libcuda.so.590.48.01")
    assert check()[1]["forward-compat"] == "passed", check.report()
    assert f"it trains {says}" in check.report()
