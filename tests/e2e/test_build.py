"""Build steps and consent. tests/real has the real compilers."""

import os
import shutil
import subprocess

import pytest

from harness import OPEN_STACK, STACK, causes

STEPS = """build:
  - name: link
    run: echo link >>ran; cat "$ENVFORGE_PREFIX/one" "$ENVFORGE_PREFIX/two" >"$ENVFORGE_PREFIX/both"
    needs: [one, two]
  - name: one
    run: |
      echo one >>ran; cp one.txt "$ENVFORGE_PREFIX/one"
      ln -s "$ENVFORGE_PREFIX/one" "$ENVFORGE_PREFIX/alias"
    inputs: [one.txt]
  - name: two
    run: |
      echo two >>ran; cat src/*.txt >"$ENVFORGE_PREFIX/two"
      echo "$ENVFORGE_PREFIX/bin" >"$ENVFORGE_PREFIX/where"
    inputs: ["src/*.txt"]
"""


def ran(envforge):
    """The steps that have run since the last call."""
    file = envforge.folder / "ran"
    steps = sorted(file.read_text().split()) if file.exists() else []
    file.unlink(missing_ok=True)
    return steps


@pytest.fixture
def built(envforge):
    envforge.write("one.txt", "1")
    envforge.write("src/a.txt", "2")
    envforge.create(OPEN_STACK + STEPS, "--allow-build", "--no-check", "--driver", "580", "--gpu", "3090")
    assert (ran(envforge), (envforge.path() / "both").read_text()) == (["link", "one", "two"], "12")
    return envforge


def build(envforge, *arguments):
    return envforge("build", "demo", "--explain", "--no-check", *arguments).out


def test_only_what_changed_runs_again_and_the_rest_is_carried(built):
    os.utime(built.folder / "one.txt", (1, 1))
    assert "nothing changed" in build(built) and ran(built) == []
    built.write("src/b.txt", "3")
    assert "would be built" in build(built, "--dry-run") and ran(built) == []
    said = build(built)
    assert "one: up to date\ntwo: its input src/b.txt is new\nlink: it needs two, which runs again" in said
    assert (ran(built), (built.path() / "both").read_text()) == (["link", "two"], "123")
    built("rollback", "demo")
    assert (built.path() / "both").read_text() == "12"


def test_results_follow_into_a_new_generation_and_outlive_the_old(built):
    built.create(OPEN_STACK + STEPS + "env: {SEED: b}\n", "--no-check")
    built("gc", "--keep", "0")
    root = built.path().resolve()
    assert (ran(built), root.name, (root / "alias").read_text(), (root / "where").read_text()) == (
        [],
        "2",
        "1",
        f"{root}/bin\n",
    )
    assert built.json("verify", "demo")["foreign_files"] == [] and not (built.home / "rescued").exists()


def test_an_environment_outlives_its_project_until_it_must_build(envforge):
    envforge.write("project/in.txt", "kept")
    steps = "build: [{name: a, run: 'cp in.txt $ENVFORGE_PREFIX', inputs: [in.txt]}]\n"
    manifest = envforge.write("project/m.yaml", f"name: demo\n{STACK}{steps}")
    envforge("create", manifest, "--mirror", envforge.mirror, "--allow-build", "--no-check")
    shutil.rmtree(manifest.parent)
    (envforge.path() / "in.txt").unlink()
    envforge("verify", "demo", "--repair")
    assert (envforge.path() / "in.txt").read_text() == "kept"
    assert "is gone" in envforge("build", "demo", "--all", status=2).err


def test_a_new_architecture_or_stack_rebuilds_all(built):
    assert "nothing changed" in build(built, "--gpu", "RTX 3080")
    assert "from [8.6] to [8.6, 9.0]" in build(built, "--gpu", "H100") and len(ran(built)) == 3
    assert "nothing changed" in build(built)
    built("regenerate", "demo", "--driver", "550", "--no-check")
    assert (built.cuda(), len(ran(built))) == ("12.9", 3)
    assert 'gpus: ["8.6", "9.0"]' in (built.path() / ".envforge/installed.lock").read_text()


def test_an_edited_command_needs_consent_again_and_its_old_results_go(built):
    built.manifest(OPEN_STACK + STEPS.replace("/where", "/elsewhere"))
    assert "elsewhere" in built("build", "demo", status=2).err and ran(built) == []
    assert "two: its command changed" in build(built, "--allow-build")
    assert ((built.path() / "where").exists(), (built.path() / "elsewhere").exists()) == (False, True)


def test_a_failure_shows_its_tail_and_leaves_the_old_generation(built):
    failing = STEPS + "  - {name: bad, run: 'seq 100; false; echo after', needs: [link]}\n"
    said = built.create(OPEN_STACK + failing, "--allow-build", status=1).err
    assert "100" in said and " 50\n" not in said and "after" not in said
    assert (built.path().resolve().name, len((built.home / "logs/demo/bad.log").read_text().split())) == (
        "1",
        100,
    )


def test_independent_steps_run_side_by_side(envforge):
    def meet(own, other):
        wait = f"timeout 2 sh -c 'until [ -e {other} ]; do sleep 0.02; done'"
        return f'  - {{name: {own}, run: "touch {own}; {wait}"}}\n'

    body = STACK + "build:\n" + meet("a", "b") + meet("b", "a")
    envforge.create(body, "--allow-build", "--no-check", "-j", "1", status=1)
    (envforge.folder / "a").unlink()
    envforge.create(body.replace("timeout 2", "timeout 60"), "--allow-build", "--no-check", "-j", "2")


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("[{name: a, run: x, needs: [b]}, {name: b, run: x, needs: [a]}]", "a needs b needs a"),
        ("[{name: all, run: x, needs: [al]}]", "did you mean `all`"),
        ("[{name: a, run: x}, {name: a, run: y}]", "two steps are named"),
        ("[{name: ../a, run: x}]", "not a valid name for a step"),
        ("[{name: a, run: x, inputs: [absent.cu]}]", "input absent.cu"),
    ],
)
def test_bad_steps(envforge, steps, said):
    assert said in envforge.create(f"{STACK}build: {steps}\n", "--allow-build", status=2).err


def test_nothing_runs_without_consent_which_is_for_that_text_in_that_folder(envforge):
    body = STACK + "build: [{name: a, run: echo a >>ran}]\n"
    envforge("plan", envforge.manifest(body))
    envforge("lock", "demo.yaml", "--mirror", envforge.mirror)
    said = envforge.create(body, status=2).err
    assert "echo a >>ran" in said and "--allow-build" in said
    assert (ran(envforge), envforge.store(), envforge.leftovers()) == ([], [], [])
    envforge.create(body, "--allow-build", "--no-check")
    envforge.create(body, "--no-check", "--name", "again")
    envforge(
        "create",
        envforge.write("other/demo.yaml", "name: other\n" + body),
        "--mirror",
        envforge.mirror,
        status=2,
    )


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2)])
def test_the_prompt_shows_the_steps(envforge, answer, status):
    primary, secondary = os.openpty()
    os.write(primary, answer)
    manifest = envforge.manifest(STACK + 'build: [{name: a, run: "echo a >>ran #\\e[2K\\u202e"}]\n')
    process = envforge.start(
        "create",
        manifest,
        "--mirror",
        envforge.mirror,
        "--no-check",
        stdin=secondary,
        stderr=secondary,
        stdout=subprocess.DEVNULL,
    )
    os.close(secondary)
    shown = b""
    with pytest.raises(OSError):
        while True:
            shown += os.read(primary, 4096)
    assert b"echo a >>ran #\\x1b[2K\\xe2\\x80\\xae" in shown and (process.wait(), ran(envforge)) == (
        status,
        ["a"] * (status == 0),
    )


@pytest.mark.parametrize(
    ("variable", "status"),
    [
        *(
            (f"{name}: x", 2)
            for name in ("LD_PRELOAD", "PYTHONPATH", "BASH_ENV", "PATH", "CUDA_INJECTION64_PATH")
        ),
        *((f"{name}: x", 0) for name in ("PYTHONUNBUFFERED", "DATA_PATH", "TF_GPU_ALLOCATOR")),
        ("PATH: '${prefix}/../x'", 2),
        ("LD_LIBRARY_PATH: '${prefix}/x'", 0),
    ],
)
def test_variables_that_load_code_need_consent(envforge, variable, status):
    envforge.create(f"{STACK}env: {{{variable}}}\n", "--no-check", status=status)


def test_a_release_with_no_nvcc_is_refused_when_planning(envforge):
    manifest = envforge.manifest("framework: tensorflow 2.5\ncuda: 11.2\ntoolchain: true\n")
    (host,) = envforge.json("plan", manifest, status=3)["hosts"]
    assert causes(host) == {"toolchain"}
    assert [list(each["manifest"]) for each in host["suggestions"]] == [["cuda"], ["toolchain"]]


def test_a_step_gets_no_temporary_folder_that_nvcc_would_split(envforge):
    (awkward := envforge.folder / "my tmp").mkdir()
    step = """build: [{name: a, run: 'echo "${TMPDIR-}" >seen'}]\n"""
    envforge.create(STACK + step, "--allow-build", "--no-check", env={"TMPDIR": str(awkward)})
    assert " " not in (envforge.folder / "seen").read_text()


@pytest.mark.parametrize(
    "change",
    [
        'echo "# patched" >>"$SITE/tool/__init__.py"',
        'echo >"$SITE/tool/added.py"',
        'rm "$SITE/tool/data.txt"',
    ],
)
def test_a_step_that_patches_a_package_runs_again_when_only_that_changes(project, change):
    for version in ("1.0", "2.0"):
        project.publish(
            "tool", version, {"tool/__init__.py": f"version = '{version}'\n", "tool/data.txt": ""}
        )
    script = f'echo fix >>ran; SITE=$(echo "$ENVFORGE_PREFIX"/lib/python3.*/site-packages); {change}'
    project.edit(f"pip: [tool==2.0]\nbuild:\n  - name: fix\n    run: |\n      {script}\n")
    project("create", "--allow-build")
    assert ran(project.envforge) == ["fix"]
    project("add", "six")
    assert ran(project.envforge) == []
    project("add", "tool==1.0")
    assert (ran(project.envforge), project.installed("tool")) == (["fix"], "1.0")
    before = project.state()
    assert "the build step fix ended" in project("drop", "tool", status=1).err
    assert project.state() == before


def test_a_package_that_a_step_installed_gives_way_to_the_locked_one(project):
    project.publish("tool", "2.0")
    script = (
        'cd "$ENVFORGE_PREFIX"/lib/python3.*/site-packages; [ ! -e tool.py ] || exit 0; '
        "echo \"version = '1.0'\" >tool.py; mkdir tool-1.0.dist-info; "
        "echo tool.py,, >tool-1.0.dist-info/RECORD"
    )
    project.edit(f"pip: [six]\nbuild:\n  - name: own\n    run: |\n      {script}\n")
    project("create", "--allow-build", "--no-check")
    assert project.installed("tool") == "1.0"
    project("add", "tool==2.0")
    assert project.installed("tool") == "2.0"
