"""`tasks` in a manifest, and `envforge task`."""

import json
import signal

import jsonschema
import pytest
import yaml

from harness import SOURCE, wait_for_line

SHOW = "import json, os, sys; print(json.dumps([os.getcwd(), os.environ.get('SEED'), *sys.argv[1:]]))\n"
TASKS = """tasks:
  data: echo data >> done
  model: {run: echo model >> done, needs: data}
  train: {run: python ../show.py, needs: [data, model], cwd: src, env: {SEED: 1}, description: Trains it}
  all: {needs: [model, data]}
"""
AWKWARD = ["a b", "$(touch hit)", "`touch hit`", "; touch hit", "*", "", "'\"\\", "é\n李", "--cpu", "--"]
TOKEN = "hf_" + "aB3" * 12


@pytest.fixture
def project(project):
    project.edit(TASKS)
    project.envforge.write("show.py", SHOW)
    project.envforge.write("src/keep", "")
    return project


def test_needs_run_first_and_once_and_arguments_stay_text(project):
    folder = project.envforge.folder
    done = project("task", "train", "--", *AWKWARD)
    assert json.loads(done.out) == [str(folder / "src"), "1", *AWKWARD]
    assert (folder / "done").read_text() == "data\nmodel\n"
    assert "data: echo data >> done" in done.err and not list(folder.glob("**/hit"))
    project("task", "all")
    assert (folder / "done").read_text() == "data\nmodel\n" * 2
    assert "no command to take" in project("task", "all", "--", "x", status=2).said


@pytest.mark.parametrize(
    "command",
    [
        "python show.py",
        "true && python show.py;",
        "python\u00a0show.py",
        "python show.py  # it's shown",
        "# first\ntrue\npython \\\n  show.py\n# last\n",
        'python show.py "$@" | cat',
    ],
)
def test_arguments_reach_the_command_however_it_is_written(project, command):
    project.edit(f"tasks: {{t: {json.dumps(command)}}}\n")
    assert json.loads(project("task", "t", "--", "a #b").out)[2:] == ["a #b"]


def test_a_failure_stops_the_rest_and_gives_its_status(project):
    project.edit('tasks: {a: "exit 7", b: {run: touch ran, needs: a}, c: "false\\ntouch ran"}\n')
    assert "so b was not run" in project("task", "b", status=7).err
    project("task", "c", status=1)
    assert not (project.envforge.folder / "ran").exists()


@pytest.mark.parametrize("task", ["wait", "after", "before"])
def test_a_schedulers_signal_reaches_the_program(project, task):
    project.envforge.write(
        "wait.py",
        "import signal, sys, time\nsignal.signal(signal.SIGUSR1, lambda *_: sys.exit(9))\n"
        "print('ready', 'now', file=sys.stderr, flush=True)\ntime.sleep(60)\n",
    )
    project.edit(
        "tasks: {wait: python wait.py, ok: 'true', after: {run: python wait.py, needs: ok},\n"
        "  before: {run: 'true', needs: wait}}\n"
    )
    job = project.envforge.start("task", task)
    wait_for_line(job, "ready now")
    job.send_signal(signal.SIGUSR1)
    assert job.wait(30) == 9


def test_tasks_change_neither_the_lock_nor_the_environment(project):
    project("create")
    before = project.state()[1:]
    project.edit("tasks: {new: echo new}\n")
    assert project("task", "new", "--locked").out == "new\n"
    assert project.state()[1:] == before


@pytest.mark.parametrize(
    ("tasks", "words"),
    [
        ("{a: {run: x, needs: b}, b: {run: x, needs: a}}", "a needs b needs a"),
        ("{a: {run: x, needs: a}}", "a needs a"),
        ("{a: {run: x, needs: dtaa}, data: x}", "did you mean `data`"),
        ("{a: }", "has no command"),
        ("{a: [x, y]}", "is a list"),
        ("[x]", "give each command a name"),
        ("{a: {cmd: x}}", "unknown key `cmd`"),
        ("{'a b': x}", "not a valid name for a task"),
        ("{a: {run: x, env: {CUDA_HOME: y}}}", "sets `CUDA_HOME` itself"),
        ("{b: x}", "there is no task `a`"),
    ],
)
def test_a_mistake_is_named_before_anything_is_installed(project, tasks, words):
    project.edit(f"tasks: {tasks}\n")
    assert words in project("task", "a", status=2).said
    assert not project.lock.exists()


def test_the_list_the_runbook_the_completions_and_the_schema_know_them(project):
    assert [task["name"] for task in project.json("task")["tasks"]] == ["data", "model", "train", "all"]
    assert "Trains it" in project("task").out
    assert project("completions", "bash", "--", "task", "t").out == "train\n"
    assert "envforge task train  # Trains it\n" in project("runbook").out
    schema = json.loads((SOURCE / "templates/manifest.schema.json").read_text())
    jsonschema.validate(yaml.safe_load(project.manifest.read_text()), schema)


def test_a_secret_reaches_the_task_and_nothing_else(project):
    project.edit(f"tasks: {{up: {{run: printenv HF_TOKEN, env: {{HF_TOKEN: {TOKEN}}}}}}}\n")
    done = project("task", "up")
    assert done.out == TOKEN + "\n" and TOKEN not in done.err
    for command in (["task"], ["runbook"], ["export", "--format", "docker"]):
        assert TOKEN not in project(*command).said
    records = project.envforge.path().resolve() / ".envforge"
    readable = [file for file in records.rglob("*") if file.is_file() and file.stat().st_mode & 0o004]
    assert readable and not [file for file in readable if TOKEN.encode() in file.read_bytes()]


def test_a_variant_in_the_same_folder_has_them_too(project):
    project("create")
    own = "tasks: {more: {run: 'true', needs: data}}\n"
    project.envforge.write("dev.yaml", "name: dev\nbase: envforge.yaml\n" + own)
    project("task", "--manifest", "dev.yaml", "more")
    assert (project.envforge.folder / "done").read_text() == "data\n"
    project.envforge.write("other/envforge.yaml", "name: other\nbase: ..\n")
    assert project.json("task", "--manifest", "other")["tasks"] == []


PIXI = """[workspace]
name = "paper"
channels = ["conda-forge"]
platforms = ["linux-64"]
[pypi-dependencies]
six = "*"
[tasks]
data = "python $PIXI_PROJECT_ROOT/prepare.py"
train = { cmd = ["python", "my train.py"], depends-on = ["data"], cwd = "src", env = { OUT = "$CONDA_PREFIX/o" } }
both = [{ task = "data" }, { task = "train" }]
greet = { cmd = "echo {{ name }}", args = ["name"] }
after = {
  cmd = "true",  # TOML 1.1 lets such a table have several lines.
  depends-on = "greet",
}
[target.linux-64.tasks]
clean = "rm -r out"
[target.win-64.tasks]
clean = "rmdir out"
"""  # noqa: E501


@pytest.mark.parametrize("source", ["paper", "paper/pixi.toml"])
def test_pixis_tasks_are_imported(envforge, source):
    envforge.write("paper/pixi.toml", PIXI)
    done = envforge("import", source, "-o", "paper/envforge.yaml")
    assert yaml.safe_load((envforge.folder / "paper/envforge.yaml").read_text())["tasks"] == {
        "data": "python $ENVFORGE_PROJECT/prepare.py",
        "train": {
            "run": "python 'my train.py'",
            "needs": ["data"],
            "cwd": "src",
            "env": {"OUT": "${prefix}/o"},
        },
        "both": {"needs": ["data", "train"]},
        "clean": "rm -r out",
    }
    assert "the task greet" in done.err and "the task after" in done.err


def test_a_word_after_the_task_is_not_taken_for_its_argument(project):
    for word in ("model", "--epochs"):
        assert f"task data -- {word}`" in project("task", "data", word, status=2).said
    assert "`envforge task train`" in project("run", "train", status=127).said


def test_the_shell_reads_a_task_as_pixi_users_expect(project):
    project.envforge.write("src/a/b/deep.py", "")
    tasks = {
        "glob": "echo src/**/*.py",
        "first": 'echo "$1"',
        "awk": "echo '$1'",
        "loop": "for a in b; do :; done",
    }
    project.edit(f"tasks: {json.dumps(tasks)}\n")
    assert project("task", "glob").out == "src/a/b/deep.py\n"
    assert project("task", "first", "--", "x").out == "x\n"
    assert project("task", "awk", "--", "x").out == "$1 x\n"
    assert "cannot take arguments" in project("task", "loop", "--", "x", status=2).said
