"""Each fix that `plan` and `lock` print is followed, and must help."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

import fake_python

REQUESTS = [
    {"framework": "pytorch 1.9.1", "cuda": "10.2"},
    {"framework": "pytorch 2.6.0", "python": "3.7"},
    {"framework": "pytorch 2.16.0", "cuda": "13.2"},
    {"framework": "tensorflow 2.2", "cudnn": "9"},
    {"framework": "jax", "cuda": "13"},
    {"cuda": "11.0", "toolchain": True},
    {"cuda": "12.9", "gpu": ["A100"]},
    {"cuda": "12.9", "driver": ">=570"},
    {"framework": "pytorch 2.9.1", "pip": ["cudf-cu12==26.2.1", "cuml-cu12==26.2.0"]},
    {"framework": "pytorch 2.3.0", "pip": ["xformers==0.0.26.post1"]},
    {"pip": ["vllm==0.21.0"]},
    {"pip": ["cupy-cuda11x", "onnxruntime-gpu==1.27.0"]},
    {"pip": ["ctranslate2==3.24.0"]},
]
HOSTS = [("K80", "470"), ("GTX 1080 Ti", "535"), ("RTX 3090", "510"), ("A10G", "580"), ("RTX 5090", "580")]


def with_way(way, keys, driver):
    """The manifest's keys, the driver and the further options, once one way out has been taken."""
    keys = dict(keys)
    for setting in re.findall(r"`(\w+: [^`]+)`", way if way.startswith("set ") else ""):
        keys.update(yaml.load(setting, yaml.BaseLoader))
    for asked in "".join(re.findall(r"ask for (.*?)(?: and install|$)", way)).split(", "):
        new, _, old = asked.partition(" in place of ")
        name = re.split(r"[=<>\[]", old or new)[0]
        if new:
            keys["pip"] = [item for item in keys["pip"] if re.split(r"[=<>\[]", item)[0] != name] + [new]
    driver = "".join(re.findall(r"install driver ([0-9.]+)", way)) or driver
    return keys, driver, re.findall(r"^add (--relax)", way)


@pytest.mark.parametrize("keys", REQUESTS, ids=str)
def test_every_way_out_of_a_refused_plan_leads_to_a_stack(envforge, keys):
    def plan(keys, gpu, driver, *options):
        envforge.write("envforge.yaml", yaml.safe_dump({"name": "demo", **keys}))
        process = envforge.start("plan", "--gpu", gpu, "--driver", driver, *options)
        said = "".join(process.communicate())
        return process.returncode, said

    followed = 0
    for gpu, driver in HOSTS:
        status, said = plan(keys, gpu, driver)
        for way in set(re.findall(r"^ +(?:fix|or): (.*)", said if status else "", re.MULTILINE)):
            changed, other_driver, options = with_way(way, keys, driver)
            if (changed, other_driver, options) == (keys, driver, []):
                assert not re.search(r"`envforge|--\w", way), way
                continue
            assert plan(changed, gpu, other_driver, *options)[0] == 0, (gpu, driver, way)
            followed += 1
    assert followed > 0


def follow(project, fix):
    """Does the first thing in a fix that a program can do."""
    if option := re.search(r"add (--[\w-]+)", fix):
        return project("lock", option[1])
    if command := re.search(r"`envforge ([^`]+)`", fix):
        return project(*shlex.split(command[1]))
    setting = re.findall(r"(?:add|write|set) `(\w+: [^`]+)`", fix)[0]
    keys = {**yaml.load(project.manifest.read_text(), yaml.BaseLoader), **yaml.load(setting, yaml.BaseLoader)}
    project.manifest.write_text(yaml.safe_dump(keys))
    return project("lock")


@pytest.fixture
def tangled(project):
    project.publish("six", "2.0")
    project.publish("app", "1.0", requires=["six>=2"])
    project.publish("strict", "1.0", requires=["quill==2.1.0"])
    project.publish("hopeless", "1.0", requires=["six>=9"])
    project.publish("bound", "1.0", requires=["six<2"])
    project.publish("clip", "0.2")
    fake_python.publish_source(project.mirror, "homebrew", "1.0", {"homebrew.py": "x"})
    return project


@pytest.mark.parametrize(
    "keys",
    [
        "framework: quill\npip: [app, six==1.0]",
        "framework: quill 2.0.0\npip: [strict]",
        "framework: quill\npip: [homebrew]",
        "framework: quill\npip: [app==1.0, bound==1.0]",
        "framework: quill\npip: [clip]",
        "framework: quill 2.0.0\ncuda: 12.9",
    ],
)
def test_the_fix_of_a_refused_lock_works(tangled, keys):
    tangled.manifest.write_text(f"name: demo\nsource: nvidia\n{keys}\n")
    process = tangled.envforge.start("lock")
    said = process.communicate()[1]
    assert process.returncode in (2, 3)
    follow(tangled, re.findall(r"^ +fix: (.*)", said, re.MULTILINE)[-1])
    assert tangled.lock.exists()


@pytest.mark.parametrize("damage", ["format: 2\nentries: 3\n", "not a lock"])
def test_the_fix_for_a_damaged_lock_works(project, damage):
    project.lock.write_text(damage)
    assert "delete it and run `envforge lock`" in project("lock", status=2).err
    project.lock.unlink()
    project("lock")


@pytest.mark.parametrize("options", [[], ["--relax"]])
def test_relax_is_not_offered_where_it_cannot_help(tangled, options):
    tangled.edit("pip: [hopeless==1.0]\n")
    assert "--relax" not in tangled("lock", *options, status=3).err


def test_relax_overrides_a_packages_own_pin_of_a_framework_that_does_not_fit(tangled):
    tangled.publish("old", "1.0", requires=["quill==2.0.0"])
    tangled.edit("pip: [old]\n")
    host = ("--gpu", "GTX 1080 Ti", "--driver", "550")
    assert "add --relax" in tangled("lock", *host, status=3).err
    assert "old asks for a version of quill that does not go" in tangled("lock", "--relax", *host).err
    assert yaml.safe_load(tangled.manifest.read_text())["overrides"] == ["quill==1.0.0"]


@pytest.mark.parametrize("keys", ["pip: [cudf-cu12==26.2.1]", "requirements: [requirements.txt]"])
def test_relax_takes_the_variant_for_another_cuda(envforge, keys):
    envforge.write("requirements.txt", "cudf-cu12==26.2.1\n")
    envforge.write("envforge.yaml", f"name: demo\nframework: pytorch 2.9.1\n{keys}\n")
    (change,) = envforge.json("plan", "--relax", "--gpu", "A10G", "--driver", "580")["relaxed"]
    assert change["to"] == "cudf-cu13==26.2.1"


PLAN_HOST = ["--gpu", "A100", "--driver", "580"]
# Each case has the manifest's keys, a command that fails, and the command or the option that its fix names.
COMMANDS = [
    ("cuda: 7.7", ["plan"], "matrix cuda"),
    ("cuda: 12.9\ncudnn: 3.3", ["plan"], "matrix cudnn"),
    ("framework: quill 0.1", ["plan"], "matrix quill"),
    ("cuda: 12.9", ["plan", "--gpu", "no such card"], "matrix gpus"),
    ("cuda: 12.9", ["plan", "--host", "empty.yaml"], "probe"),
    ("cuda: 12.9", ["plan", "--host", "no-hosts"], "probe"),
    ("cuda: 12.9", ["lock", "--dry-run", "--relax"], "plan --relax"),
    ("framework: quill", ["lock", "--users", "no-hosts"], "--prune"),
    ("cuda: 12.9", ["plan", "--os", "windows", "--arch", "aarch64", *PLAN_HOST], "--os linux"),
    ("framework: quill 2.0.0", ["plan", "--gpu", "GTX 1080 Ti", "--driver", "550"], "--relax"),
    ("framework: quill\npip: [homebrew]", ["lock"], "--allow-build"),
]


@pytest.mark.parametrize(("keys", "command", "named"), COMMANDS, ids=[" ".join(each[1]) for each in COMMANDS])
def test_each_command_that_a_fix_names_works(tangled, keys, command, named):
    tangled.manifest.write_text(f"name: demo\nsource: nvidia\n{keys}\n")
    tangled.envforge.write("empty.yaml", "")
    (tangled.envforge.folder / "no-hosts").mkdir()
    process = tangled.envforge.start(*command)
    said = "".join(process.communicate())
    assert process.returncode in (2, 3) and named in said
    if named == "--os linux":
        command = [word for word in command if word not in ("--os", "windows")]
    tangled(*(command if named.startswith("--") else []), *named.split())


def test_no_fix_names_a_command_or_an_option_that_is_not_followed():
    """A new fix in the code of `plan` or `lock` needs a test that follows it."""
    followed = {
        *(named.split()[0] for _, _, named in COMMANDS),
        "lock",  # test_the_fix_for_a_damaged_lock_works, and the two tests below
        "check",  # it follows a warning, and test_check.py runs it
        "create",  # the fixes that name it are followed in test_forward_compat.py
        "mirror",
        "--host",  # test_a_newer_glibc_is_used_if_the_host_has_it
    }
    source = Path(__file__).parents[2] / "src"
    files = [file for part in ("plan", "locking", "resolve", "lock") for file in (source / part).iterdir()]
    files += [source / "commands/plan.cpp", source / "commands/lock.cpp"]
    texts = " ".join(text for file in files for text in re.findall(r'"(.*)"', file.read_text()))
    named = set(re.findall(r"(?:`envforge|add|give) (--[\w-]+|(?<=envforge )[a-z]+)", texts))
    assert len(named) > 5 and named <= followed


def test_the_command_that_locks_for_another_processor_works(project):
    project.manifest.write_text("name: demo\nsource: nvidia\ncuda: 12.9\ncudnn: 9.10\n")
    project("lock", *PLAN_HOST)
    project.lock.write_text(project.lock.read_text().replace("platform: linux-64", "platform: linux-aarch64"))
    said = project("create", "--locked", status=3).err
    project(*shlex.split(re.findall(r"`envforge ([^`]+)`", said)[0]))
    project("create", "--locked", "--no-check")


def test_prune_drops_the_entry_that_the_note_names(project):
    project("lock", "--gpu", "GTX 1080 Ti", "--driver", "550")
    said = project("lock", "--upgrade", *PLAN_HOST).err
    project(*shlex.split(re.findall(r"`envforge (lock --prune)`", said)[0]), *PLAN_HOST)
    assert project.locked("quill") == ["2.0.0"]
