"""One name with several stacks, on nodes that share a home."""

import json
import os
import random
import shutil
import subprocess

import pytest

from cluster import (
    MODULE_SYSTEMS,
    NODES,
    bash,
    each_module_system,
    node,
    ways_to_start,
    without_gpu,
    write_host,
)
from harness import OPEN_STACK, RELEASES

SHOW = """-c 'import os, quill
print(quill.version, os.readlink(os.environ["CUDA_HOME"] + "/lib64/libcudart.so"))'"""
OLD, NEW = "1.0.0 libcudart.so.12", "2.0.0 libcudart.so.13"


@pytest.fixture
def lab(project):
    without_gpu(project.envforge)
    for name in ("pascal", "ampere"):
        write_host(project.envforge, name, NODES[name][0], NODES[name][2])
    # The GPU rows keep the two from sharing the older stack.
    project.edit("matrix: [{gpu: '>=7.5', framework: quill 2.0}, {}]\n")
    return project


def on(lab, name, **options):
    return node(lab.envforge, *NODES[name], **options)


def seen_on(lab, env, way="python"):
    return bash(lab.envforge, ways_to_start(lab.envforge, "demo", SHOW)[way], env).stdout.strip()[: len(OLD)]


def hosts_of(lab):
    return [each["hosts"] for each in lab.json("info", "demo")["stacks"]]


@pytest.mark.parametrize("has_files", [True, False])
def test_every_way_to_start_takes_the_stack_of_its_node(lab, has_files, wording):
    said = lab("create", "--host", "hosts").out
    assert "pascal" in said and "ampere" in said and lab.trainings() == 2
    for way, script in ways_to_start(lab.envforge, "demo", SHOW).items():
        for name, wanted in (("pascal", OLD), ("ampere", NEW)):
            done = bash(lab.envforge, script, on(lab, name, has_files=has_files))
            assert done.stdout.startswith(wanted) and done.stderr == "", way
        assert seen_on(lab, {}, way) == NEW
        told = bash(lab.envforge, script, on(lab, "kepler", has_files=has_files)).stderr
        assert "no stack of demo fits this machine (driver 470.256.02, Tesla K80)" in told, way
        assert told.count("no stack") == 1 or way in MODULE_SYSTEMS
    assert seen_on(lab, {**on(lab, "ampere"), "ENVFORGE_STACK": "2"}) == OLD
    wording.check(lab("run", "demo", "--", "true", env={"ENVFORGE_STACK": "3"}, status=2))
    first, second = lab.envforge.path().glob("**/numbers_kit.py")
    assert first.samefile(second)
    assert "nothing changed" in lab("create", "--host", *sorted(lab.envforge.folder.glob("hosts/*"))).out
    assert (
        "nothing changed" in lab("create").out
        and "nothing changed" in lab("create", env=on(lab, "pascal")).out
    )


def test_a_known_node_does_not_ask_its_driver(lab):
    lab("create", "--host", "hosts", "--no-check")
    broken = {**on(lab, "pascal"), "FAKE_GPUS": "Tesla K80:37"}
    for way in ways_to_start(lab.envforge, "demo", SHOW):
        assert seen_on(lab, broken, way) == OLD


def test_a_single_stack_tells_a_node_that_it_does_not_fit(lab):
    lab("create", "--host", "hosts/ampere.yaml", "--no-check")
    for script in ways_to_start(lab.envforge, "demo", SHOW).values():
        assert "no stack of demo fits" in bash(lab.envforge, script, on(lab, "pascal")).stderr
    both = {**on(lab, "ampere", has_files=False), "FAKE_GPUS": "Tesla K80:37,NVIDIA A100:80"}
    assert "no stack" in lab.python("-c", "", env=both).stderr
    assert lab.python("-c", "", env={**both, "CUDA_VISIBLE_DEVICES": "GPU-1"}).stderr == ""


@each_module_system
def test_a_job_from_a_login_node_leaves_nothing_of_that_stack(lab, program):
    lab("create", "--host", "hosts", "--no-check")
    move = " ".join(
        f"{name}='{value}'" for name, value in on(lab, "pascal").items() if name != "LD_LIBRARY_PATH"
    )
    script = f"""module() {{ eval "$({program} bash "$@")"; }}
        module load envforge/demo; export {move}
        python -c 'import os; print(os.environ["LD_LIBRARY_PATH"])'
        module unload envforge; module load envforge/demo; echo "$LD_LIBRARY_PATH"
        module unload envforge; echo "$PATH ${{LD_LIBRARY_PATH-}}${{CUDA_HOME-}}."
    """
    lines = bash(lab.envforge, script, {"MODULEPATH": str(lab.envforge.home / "modules")}).stdout.splitlines()
    libraries = os.path.realpath(lab.envforge.path() / ".envforge/stacks/2/cuda/lib64")
    assert lines == [libraries, libraries, lab.envforge.env["PATH"] + " ."]


def test_regenerate_on_one_node_takes_nothing_from_the_others(lab):
    lab("create", "--host", "hosts/ampere.yaml")
    lock = lab.lock.read_bytes()
    assert lab.pip("install", "six", env=on(lab, "ampere")).returncode == 0
    lab("check", "demo", env=on(lab, "ampere"))
    result = lab.json("regenerate", "demo", env=on(lab, "pascal"))["environments"][0]
    assert result["stack"]["cuda"] == "12.9" and result["check"]["gpu"] == "passed"
    assert (seen_on(lab, on(lab, "pascal")), seen_on(lab, on(lab, "ampere"))) == (OLD, NEW)
    assert (lab.envforge.path() / "cuda/lib64/libcudart.so.13").exists() and lab.lock.read_bytes() == lock
    for name in ("pascal", "ampere"):
        assert lab.python("-c", "import six", env=on(lab, name)).returncode == 0
        assert lab.json("info", "demo", env=on(lab, name))["check"] == "passed"
        assert "not changed" in lab("regenerate", "demo", "--if-changed", env=on(lab, name)).out
    assert lab("run", "demo", "--", "true").err == ""

    # The project's lock has no entry for that node, and an edit elsewhere must not drop it.
    assert "nothing changed" in lab("create").out
    lab.publish("extra", "1.0")
    lab("add", "extra")
    assert lab.locked("extra") == ["1.0", "1.0"]
    for name, wanted in (("pascal", OLD), ("ampere", NEW)):
        assert seen_on(lab, on(lab, name)) == wanted
        assert lab.python("-c", "import extra", env=on(lab, name)).returncode == 0
    assert "has 1 stack" in lab("rollback", "demo", "--to", "1").err


def test_a_new_driver_changes_no_stack_that_still_fits(lab):
    lab.edit("matrix: [{driver: '>=580', framework: quill 2.0}, {}]\n")
    write_host(lab.envforge, "pascal", "A30", "550")
    lab("create", "--host", "hosts", "--no-check")
    assert seen_on(lab, node(lab.envforge, "NVIDIA A30", 80, "590.44.01")) == OLD
    assert seen_on(lab, node(lab.envforge, "NVIDIA A100 80GB PCIe", 80, "590.44.01")) == NEW
    assert not lab.json("regenerate", "demo", "--driver", "590", "--no-check")["environments"][0]["changed"]
    lab("regenerate", "demo", "--upgrade", "--no-check")
    assert hosts_of(lab) == [["ampere", "pascal"]]


def test_only_the_given_hosts_are_served_and_the_others_are_named(lab):
    lab("create", "--host", "hosts", "--no-check")
    assert lab.pip("install", "six", env=on(lab, "pascal")).returncode == 0
    said = lab("create", "--host", "hosts/ampere.yaml", "--no-check").err
    assert (
        "no stack for pascal" in said
        and "six 1.0 (added), which was changed by hand, is not taken along" in said
    )
    assert hosts_of(lab) == [["ampere"]]
    lab("rollback", "demo")
    assert hosts_of(lab) == [["ampere"], ["pascal"]]


def test_a_login_node_gets_no_stack_of_its_own(lab):
    lab("lock", "--host", "hosts")
    lab.envforge.write("hosts/ampere.yaml", "name: login\ngpus: []\n")
    lab("create", "--host", "hosts", "--no-check")
    assert hosts_of(lab) == [["login", "pascal"]]


def test_a_gpu_node_trains_its_own_stack_and_audits_the_others(lab):
    result = lab.json("create", "--host", "hosts", env=on(lab, "pascal"))
    assert [each["check"]["gpu"] for each in result["stacks"]] == [
        "passed",
        "not-tested",
    ] and lab.trainings() == 1
    assert lab.json("create", env=on(lab, "ampere"))["check"]["gpu"] == "passed"
    for gpu, cuda in (("GTX 1080 Ti", "12.9"), ("A100", "13.0")):
        assert lab.json("audit", "demo", "--gpu", gpu)["ok"]
        assert lab.json("check", "demo", "--gpu", gpu)["environment"]["stack"]["cuda"] == cuda


def test_a_stack_that_fails_keeps_all_of_them_old(lab):
    lab("create", "--host", "hosts")
    before = lab.state()
    lab.publish("picky", "1.0", {"speedup.py": "import numbers_kit, sys\nassert 'stacks' not in sys.prefix"})
    assert "FAILED" in lab("add", "picky", status=4).out and lab.state() == before


def test_steps_and_the_kernel_reach_every_stack(lab):
    step = 'python -c "import quill; print(quill.version)" > $ENVFORGE_PREFIX/built'
    lab.manifest.write_text(lab.manifest.read_text() + f"build: [{{name: note, run: '{step}'}}]\n")
    lab("create", "--host", "hosts", "--no-check", "--allow-build", env=on(lab, "ampere"))
    lab("build", "demo", "--all", "--no-check")
    lab.publish(
        "ipykernel",
        "1.0",
        {"ipykernel.py": "", "ipykernel_launcher.py": "import quill; print(quill.version)"},
    )
    lab("kernel", "demo", env=on(lab, "ampere"))
    (spec,) = lab.envforge.folder.glob("user/**/kernel.json")
    for name, version in (("pascal", "1.0.0\n"), ("ampere", "2.0.0\n")):
        assert (
            lab("run", "demo", "--", "sh", "-c", "cat $ENVFORGE_PREFIX/built", env=on(lab, name)).out
            == version
        )
        assert (
            subprocess.check_output(json.loads(spec.read_text())["argv"], env=on(lab, name), text=True)
            == version
        )


def test_gc_keeps_a_job_in_a_further_stack_and_rescues_its_files(lab):
    lab("create", "--host", "hosts", "--no-check")
    (lab.envforge.path() / ".envforge/stacks/2/notes.txt").write_text("mine")
    script = f"source {lab.envforge.path()}/activate; echo started; read; python {SHOW}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        ["bash", "-c", script], env={**lab.envforge.env, **on(lab, "pascal")}, **pipes
    ) as job:
        job.stdout.readline()
        lab("create", "--host", "hosts/ampere.yaml", "--no-check")
        assert "Keeping demo@1" in lab("gc", "--keep", "0").err
        assert job.communicate("\n")[0].startswith(OLD)
    lab("gc", "--keep", "0")
    assert (lab.envforge.home / "rescued/demo-1-stack2/notes.txt").read_text() == "mine"
    assert not [key for key in lab.envforge.store() if key.startswith("quill-1")]


@pytest.mark.parametrize(
    "path",
    [
        "stack-table",
        "hosts.yaml",
        "stacks/2/.envforge/launch",
        "stacks/2/.envforge/installed.lock",
        "stacks/2/bin/python",
        "stacks",
    ],
)
def test_damage_to_any_stack_is_found_and_has_a_way_out(lab, path):
    lab("create", "--host", "hosts", "--no-check")
    damaged = lab.envforge.path() / ".envforge" / path
    if path == "stacks":
        shutil.rmtree(damaged)
    else:
        half = damaged.read_bytes()[: damaged.stat().st_size // 2]
        damaged.unlink()
        damaged.write_bytes(half)
    assert lab.json("list")["environments"][0]["damaged"]
    assert path in lab("verify", "demo", status=4).out
    done = lab.python("-c", "import quill; print(quill.version)", env=on(lab, "pascal"))
    # Python either runs in the right stack or says how to repair it, and the damaged file decides which.
    stops = path not in ("hosts.yaml", "stacks/2/.envforge/installed.lock")
    assert (done.stdout, "--repair" in done.stderr) == ("" if stops else "1.0.0\n", stops)
    repair = lab("verify", "demo", "--repair", status=1 if path == "stacks" else 0)
    if path == "stacks":
        assert "run `envforge create" in repair.err
        lab("create", "--no-check")
    lab("verify", "demo")
    assert (seen_on(lab, on(lab, "pascal")), seen_on(lab, on(lab, "ampere"))) == (OLD, NEW)


@pytest.mark.releases
def test_an_environment_of_the_first_release_goes_on_serving_its_other_hosts(envforge):
    envforge.env["ENVFORGE_MIRROR"] = str(envforge.mirror)
    envforge.manifest(OPEN_STACK + "matrix: [{cuda: 13.0}, {cuda: 12.9}]\n")
    hosts = [write_host(envforge, f"n{driver}", "A100", driver) for driver in ("580.95.05", "590.44.01")]
    ours, envforge.binary = envforge.binary, RELEASES / "39d9055/envforge"
    envforge("create", "demo.yaml", "--no-check", *(f"--host={file}" for file in hosts))
    envforge.binary = ours
    # The first release has noted the second host only by its kind, and that host still needs CUDA 13.
    envforge("regenerate", "demo", "--no-check", "--host", write_host(envforge, "n580.95.05", "A100", "550"))
    assert [each["stack"]["cuda"] for each in envforge.json("info", "demo")["stacks"]] == ["13.0", "12.9"]
    assert (envforge.path() / "cuda/lib64/libcudart.so.13").exists()
    envforge("gc", "--keep", "0")
    envforge("verify", "demo")


def test_the_launcher_agrees_with_the_planner(envforge):
    """Whatever the GPU and the driver, a stack is taken exactly if `forecast` says that it fits."""
    rows = """matrix:
      - {gpu: RTX 3090, driver: '<=575.51', cuda: 12.9, env: {ROW: a}}
      - {gpu: [Hopper, '12.x'], cuda: 13.0, env: {ROW: b}}
      - {gpu: '<8.9', driver: '>535.100', cuda: 12.9, env: {ROW: c}}
"""
    for name, model, driver in (("a", "RTX 3090", "550"), ("b", "H100", "580"), ("c", "A40", "550")):
        write_host(envforge, name, model, driver)
    envforge.create(OPEN_STACK + rows, "--host", "hosts", "--no-check", "--allow-build")
    gpus = [
        ("GeForce RTX 3090", 86),
        ("A40", 86),
        ("H100 PCIe", 90),
        ("GeForce RTX 5090", 120),
        ("L40S", 89),
        ("GeForce GTX 1080 Ti", 61),
    ]
    drivers = [
        "470.57.02",
        "525.60.12",
        "535.100.99",
        "535.101.00",
        "570.86.10",
        "575.51.03",
        "575.52.01",
        "580.65.05",
        "580.65.06",
        "590.44.01",
    ]
    seen = set()
    for (model, capability), driver in random.Random(21).sample([(g, d) for g in gpus for d in drivers], 45):
        started = envforge(
            "run", "demo", "--", "printenv", "ROW", env=node(envforge, f"NVIDIA {model}", capability, driver)
        )
        (row,) = envforge.json("forecast", "--gpu", model, "--driver", driver, status=None)["rows"]
        assert ("no stack" not in started.err) == (row["outcome"] == "kept"), (model, driver)
        if row["outcome"] == "kept":
            by_3090 = "3090" in model and driver < "575.52"
            assert started.out == ("a\n" if by_3090 else "b\n" if capability >= 90 else "c\n"), (
                model,
                driver,
            )
        seen.add((row["outcome"], started.out))
    assert len(seen) >= 4
