"""export and runbook."""

import json
import re
import subprocess

import pytest
import yaml

import fake_python
from harness import BUILD, SOURCE, STACK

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
    envforge.create(
        STACK + f"env: {{A: {json.dumps(HOSTILE)}, B: '${{prefix}}'}}\n", "--no-check", "--allow-build"
    )
    assert "B, because conda" in envforge("export", "demo", "-o", "environment.yml").err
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


@pytest.mark.parametrize("form", ["docker", "apptainer"])
def test_an_image_gets_its_bytecode_when_it_is_built(envforge, python_mirror, form):
    envforge.with_clients().create(STACK + fake_python.MANIFEST, "--no-check", mirror=python_mirror)
    (command,) = re.findall("find .*compileall.*", envforge("export", "demo", "--format", form).out)
    env = {**envforge.env, "PATH": f"{BUILD}:/usr/bin:/bin"}
    subprocess.run(["sh", "-c", command], env=env, check=True, capture_output=True)
    assert list(envforge.path().glob("lib/*/site-packages/__pycache__/words.*.pyc"))


def test_no_command_of_a_dockerfile_passes_the_limit_of_one_argument(envforge):
    notes = "".join(f"# line {number} of a very long comment\n" for number in range(6000))
    envforge.create(STACK + notes, "--no-check")
    text = envforge("export", "demo", "--format", "docker").out
    commands = re.findall(r"^RUN (printf .*?> envforge\.\w+)$", text, re.M | re.S)
    (image := envforge.folder / "image").mkdir()
    for command in commands:
        subprocess.run(["sh", "-c", command], cwd=image, check=True)
    assert (image / "envforge.yaml").read_text() == (envforge.folder / "demo.yaml").read_text()


def test_a_recipe_copies_only_the_files_that_the_manifest_installs(project):
    name, data = fake_python.wheel("local", "1.0", {"local.py": ""})
    project.envforge.write("wheels/.env", "KEY=1").with_name(name).write_bytes(data)
    project.edit(f"pip: [./wheels/{name}]\n")
    project("create", "--no-check")
    recipe = project("export", "--format", "docker").out.replace("\\\n", "")
    copies = [line.split() for line in recipe.splitlines() if line.startswith("COPY")]
    assert copies == [["COPY", f"./wheels/{name}", "./wheels/"]]
    recipe = project("export", "--format", "apptainer").out
    assert re.findall("^    (wheels.*) /opt", recipe, re.M) == [f"wheels/{name}"]
