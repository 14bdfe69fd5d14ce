"""`run` with a script, with inline metadata (PEP 723), with no `--`, and with --with."""

import os
import subprocess

import pytest
import yaml

import cluster
import fake_python

ARGUMENTS = "import sys\nprint(*sys.argv[1:])\n"
VERSION = "import quill\nprint(quill.version)\n"


def block(toml):
    return "# /// script\n" + "".join(f"# {line}".rstrip() + "\n" for line in toml.splitlines()) + "# ///\n"


def needing(*packages):
    """The mirror has only one Python."""
    return block(f'requires-python = "=={fake_python.SERIES}.*"\ndependencies = {list(packages)}')


def names(project):
    return [each["name"] for each in project.json("list")["environments"]]


@pytest.mark.parametrize(
    "start",
    [
        "s.py",
        "s.py --",
        "-- s.py",
        "python s.py",
        "--cpu -j 2 python -u s.py",
        "demo s.py",
        "demo python s.py",
        "demo --cpu -- python s.py",
        "--manifest envforge.yaml s.py",
    ],
)
def test_all_after_the_command_is_its_own(project, start):
    project("create")
    project.envforge.write("s.py", ARGUMENTS)
    words = ["--cpu", "--json", "--gpu", "RTX", "3090", "--", "-h"]
    assert project("run", *start.split(), *words).out.split() == words


def test_a_wrong_first_word_is_explained(project):
    project("create")
    assert "there is no file trian.py" in project("run", "trian.py", status=2).said
    assert "no environment `dmeo`" in project("run", "dmeo", "--", "python", status=2).said
    assert "envforge list" in project("run", "dmeo", "python", status=127).said


def test_watch_takes_the_projects_environment(project):
    project.envforge.write("s.py", VERSION)
    assert project("watch", "--", "python", "s.py").out.startswith("2.0.0\n")
    assert project("watch", "s.py").out.startswith("2.0.0\n")


def test_a_script_gets_the_stack_of_this_machine_and_leaves_the_project_alone(project):
    script = project.envforge.write("tools/s.py", block('dependencies = ["quill"]') + VERSION)
    old = cluster.node(project.envforge, *cluster.NODES["pascal"])
    assert project("run", script).out == "2.0.0\n"
    again = project("run", script)
    assert (again.out, again.err) == ("2.0.0\n", "")
    assert project("run", script, env=old).out == "1.0.0\n"
    assert os.listdir(script.parent) == ["s.py"] and not project.lock.exists()


def test_an_edit_of_the_block_is_followed_and_gc_frees_a_deleted_script(project):
    script = project.envforge.write("s.py", needing() + "import six\n")
    assert "No module named 'six'" in project("run", "s.py", status=1).err
    script.write_text(needing("six") + "import six\n")
    project("run", "s.py")
    (name,) = names(project)
    assert project.json("info", name)["stack"]["cuda"] is None
    project("gc")
    assert names(project) == [name]
    script.unlink()
    project("gc")
    assert names(project) == [] and not list(project.envforge.home.glob("ad-hoc/*/*"))


def test_a_script_starts_itself(project):
    script = project.envforge.write("tool", "#!/usr/bin/env -S envforge run\n" + needing() + ARGUMENTS)
    script.chmod(0o755)
    env = {**project.envforge.env, "PATH": f"{project.envforge.binary.parent}:{project.envforge.env['PATH']}"}
    assert subprocess.check_output([script, "--a", "b"], env=env, text=True, timeout=120) == "--a b\n"


TWO = 'requires-python = ">=3.11"\ndependencies = [\n  "requests<3",\n\n  "rich",\n]'
# A text in the block may itself look like the block's end.
NESTED = TWO + '\n[tool.x]\ntext = """\n/// <a>\n///\n/// </a>\n"""'


@pytest.mark.parametrize(
    "text",
    [
        block(TWO),
        block(NESTED),
        '#!/usr/bin/env python\n"""About it."""\n' + block(TWO) + "# A comment.\nimport rich\n",
        "\ufeff" + block(TWO).replace("\n", "\r\n"),
        block(TWO).rstrip(),
        "# /// other\n# dependencies = ['six']\n# ///\n\n" + block(TWO),
    ],
)
def test_the_block_is_read_as_the_pep_says(envforge, text):
    (envforge.folder / "s.py").write_bytes(text.encode())
    manifest = yaml.safe_load(envforge("import", "s.py").out)
    assert (manifest["python"], manifest["pip"]) == (">=3.11", ["requests<3", "rich"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (block(TWO) + "\n" + block(TWO), "two `# /// script` blocks"),
        (block(TWO) + block(TWO), "two `# /// script` blocks"),
        ("\n# /// script\n# dependencies = []\n", "s.py:2: the `# /// script` block is not closed"),
        ("\n\n" + block("dependencies = [six]"), "s.py:4"),
    ],
)
def test_a_broken_block_is_refused(envforge, text, words):
    envforge.write("s.py", text)
    assert words in envforge("run", "s.py", status=2).said


def test_with_keeps_nothing(project):
    project("create")
    before = project.state()
    code = "import quill, six; print(quill.version, six.version)"
    for start in ([], ["demo"], ["--locked"]):
        assert project("run", *start, "--with", "six", "python", "-c", code).out == "2.0.0 1.0\n"
    assert project.state() == before and project.installed("six") is None and names(project) == ["demo"]
    project.publish("tool", "1.0")
    project("add", "tool")
    project("run", "--with", "six", "python", "-c", "import six, tool")
    project("gc")
    assert os.listdir(project.envforge.home / "generations") == ["demo"]


def test_with_works_for_a_script_and_outside_a_project(project):
    project.manifest.unlink()
    project("run", "--with", "quill", "python", "-c", "import quill")
    project.envforge.write("s.py", needing("numbers-kit") + "import numbers_kit, six\n")
    project("run", "--with", "six", "s.py")
    assert "is not a requirement" in project("run", "--with", "a b", "python", status=2).said


def test_exclude_newer_dates_the_script(envforge):
    envforge.write("s.py", block(TWO + '\n[tool.uv]\nexclude-newer = "2023-10-16T00:00:00Z"'))
    assert "as_of: 2023-10-16" in envforge("import", "s.py").out
