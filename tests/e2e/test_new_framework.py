"""A framework that envforge has never heard of, added with data files alone."""

import shutil

import pytest

import fake_python
from harness import causes

MATRIX = f"""
libraries:
  - id: quill
    title: Quill
    aliases: [quill-gpu]
    packages: [quill, quill-cpu]
    module: quill
    probe: probes/check_quill.py
    variables:
      memory_growth: {{QUILL_GROW: "1"}}
      cpu_only: {{QUILL_DEVICE: cpu}}
frameworks:
  - name: quill
    package: quill
    bare: ["quill=={{version}}"]
    python: "{fake_python.SERIES}"
    rows:
      - {{releases: [1.0.0], cuda: 12.9, cudnn: 9.10, sass: [6.0, 8.0]}}
      - {{releases: [2.0.0], cuda: 13.0, cudnn: 9.14, sass: [8.0]}}
"""
PROBE = """import quill
from common import Build, say

def describe_build():
    return Build(quill.version, "unknown", "", [], "", False, False)

if __name__ == "__main__":
    say("framework", quill.version, "cuda")
    say("gpus", quill.gpus)
    say("model", "dense", "gpu" if quill.gpus else "cpu", *quill.train())
    say("done")
"""
QUILL = """import os
version = "{}"
gpus = 0 if os.environ.get("QUILL_DEVICE") == "cpu" else 1
def train():
    weight = 0.0
    for _ in range(20):
        weight -= 0.2 * (weight - 1)
    return 1, (weight - 1) ** 2
"""
BODY = "framework: quill-gpu\nsource: nvidia\nsettings: {memory_growth: true}\n"


@pytest.fixture
def envforge(envforge, python_mirror):
    envforge.mirror = shutil.copytree(python_mirror, envforge.folder / "mirror")
    for version in ("1.0.0", "2.0.0"):
        fake_python.publish_wheel(envforge.mirror, "quill", version, {"quill.py": QUILL.format(version)})
    envforge.write("site/probes/check_quill.py", PROBE)
    envforge.env["ENVFORGE_MATRIX"] = str(envforge.write("site/matrix.yaml", MATRIX))
    return envforge.with_clients()


def test_it_is_planned_by_its_own_rows(envforge):
    def planned(gpu):
        stack = envforge.json("plan", envforge.manifest(BODY), "--driver", "580", "--gpu", gpu)["hosts"][0][
            "stack"
        ]
        return stack["framework"], stack["framework_version"], stack["cuda"]

    assert planned("RTX 3090") == ("quill", "2.0.0", "13.0")
    assert planned("GTX 1080 Ti") == ("quill", "1.0.0", "12.9")
    assert (
        "Quill 1.0.0 has no code"
        in envforge("plan", envforge.manifest("framework: quill 1"), "--gpu", "H100", status=3).out
    )
    assert "would replace" in envforge("plan", envforge.manifest(BODY + "pip: [quill-cpu]"), status=3).out
    assert [row["quill"] for row in envforge.json("matrix", "quill")["quill"]] == ["1.0.0", "2.0.0"]


def test_it_is_locked_installed_checked_and_examined(envforge):
    envforge.with_gpu()("lock", envforge.manifest(BODY), "--mirror", envforge.mirror)
    assert '{name: quill, version: "2.0.0"' in (envforge.folder / "demo.lock").read_text()
    assert "Quill" in envforge.create(BODY, "--locked").out
    report = envforge.json("check", "demo")
    (run,) = report["frameworks"]
    assert (report["gpu"], run["name"], run["version"], run["models"][0]["device"]) == (
        "passed",
        "quill",
        "2.0.0",
        "gpu",
    )
    assert envforge("run", "demo", "--cpu", "--", "printenv", "QUILL_GROW", "QUILL_DEVICE").out == "1\ncpu\n"
    assert [each["version"] for each in envforge.json("doctor", "demo", status=None)["frameworks"]] == [
        "2.0.0"
    ]
    assert causes(envforge.json("check", "demo", env={"QUILL_DEVICE": "cpu"}, status=4)) == {
        "missing-library"
    }

    # A machine that lacks the site's file can still show the environment, and says why it cannot check it.
    del envforge.env["ENVFORGE_MATRIX"]
    assert "Quill 2.0.0" in envforge("list").out
    assert "ENVFORGE_MATRIX" in envforge("check", "demo", status=2).err


def test_it_does_not_make_other_locks_stale(envforge):
    site = envforge.env.pop("ENVFORGE_MATRIX")
    manifest = envforge.manifest("source: nvidia\ncuda: 12.9\ncudnn: 9.10\nsettings: {memory_growth: true}\n")
    envforge("lock", manifest, "--mirror", envforge.mirror)
    assert not envforge.json("lock", manifest, "--offline", env={"ENVFORGE_MATRIX": site})["changed"]
