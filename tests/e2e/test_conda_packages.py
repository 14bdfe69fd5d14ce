"""Packages under `conda` work as they do in conda, and belong to their environment."""

import pytest

import fake_python
import fakes
from daily import append_in_place

SITE = f"lib/python{fake_python.SERIES}/site-packages"
SCRIPT = b"""export TOOL_DATA="$CONDA_PREFIX/share/tool" _CONDA_SET_TOOL_DATA=old
export TOOL_LEVEL="${TOOL_LEVEL:-2}" TOOL_PATH="$CONDA_PREFIX/lib${TOOL_PATH:+:$TOOL_PATH}"
export TOOL_TEXT='a  "b" $c' PATH="$CONDA_PREFIX/tool/bin:$PATH"
echo chatter
"""
FILES = {
    f"{SITE}/tool.pth": b"inner\n",
    f"{SITE}/inner/extra.py": b"",
    f"{SITE}/tool/__init__.py": b"version = '1.0'\n",
    "share/tool/data.txt": b"data",
    "share/tool/link": fakes.Link("data.txt"),
    "etc/tool.conf": b"on",
    "etc/conda/activate.d/tool.sh": SCRIPT,
    "etc/conda/activate.d/broken.sh": b"exit 1",
    "etc/conda/env_vars.d/tool.json": b'{"TOOL_MODE": "fast"}',
}


@pytest.fixture
def project(project):
    fake_python.add_to_channel(
        project.mirror / "conda-forge", [("tool", "1.0", FILES), ("more", "1.0", {"share/more": b""})]
    )
    project.said = project("add", "--conda", "tool", "--no-check").err
    return project


def test_the_variables_of_activation_scripts_are_set(project):
    assert "broken.sh did not run to its end" in project.said
    root = project.envforge.path().resolve()

    def variables(**env):
        lines = project("run", "--allow-build", "--", "env", env=env).out.splitlines()
        return dict(line.split("=", 1) for line in lines if "TOOL" in line or line.startswith("PATH="))

    plain = variables()
    assert f":{root}/tool/bin:" in plain.pop("PATH")
    assert plain == {
        "TOOL_DATA": f"{root}/share/tool",
        "TOOL_LEVEL": "2",
        "TOOL_MODE": "fast",
        "TOOL_PATH": f"{root}/lib",
        "TOOL_TEXT": 'a  "b" $c',
    }
    own = variables(TOOL_DATA="/of/another/conda", TOOL_LEVEL="5", TOOL_PATH="/mine")
    assert (own["TOOL_DATA"], own["TOOL_LEVEL"], own["TOOL_PATH"]) == (
        plain["TOOL_DATA"],
        "5",
        f"{root}/lib:/mine",
    )
    project.manifest.write_text(project.manifest.read_text() + "env: {TOOL_DATA: /chosen}\n")
    assert variables()["TOOL_DATA"] == "/chosen"


def test_data_is_under_sys_prefix_and_pth_files_are_followed(project):
    code = "import sys, extra; print(*(open(sys.prefix + each).read() for each in sys.argv[1:]))"
    assert project.python("-c", code, "/share/tool/link", "/etc/tool.conf").stdout == "data on\n"
    project("verify", "demo")


def test_what_is_written_in_and_beside_a_package_lasts_and_never_reaches_the_store(project):
    project("create", "--name", "other", "--no-check")
    write = "import tool; open(tool.__path__[0] + '/weights.pt', 'w').write('trained')"
    assert project.python("-c", write).returncode == 0
    folder = project.site().parent / "conda-packages/tool"
    append_in_place(folder / "__init__.py", "version = 'patched'\n")
    assert project.installed("tool", "other") == "1.0"
    assert not list(project.envforge.home.glob("store/**/weights.pt"))
    project("add", "--conda", "more", "--no-check")
    project("gc", "--keep", "0")
    assert project.installed("tool") == "patched" and (folder / "weights.pt").exists()
    assert "+version = 'patched'" in project("info", "--patch").out
    fake_python.add_to_channel(project.mirror / "conda-forge", [("tool", "2.0", FILES)])
    project("gc")
    assert "tool has changed from 1.0 to 2.0" in project("update", "tool", "--no-check").err
    assert project.installed("tool") == "1.0" and b"trained" in project.envforge.rescued()


def test_what_a_program_writes_into_the_interpreters_folder_is_rescued(project):
    (files,) = project.envforge.home.glob("store/v1/python-*/files")
    (files / "share/tool/result").write_text("result")
    project("remove", "demo")
    assert "share/tool/result" in project("gc").err and project.envforge.rescued() == [b"result"]


def test_the_activation_script_of_another_channel_needs_consent(project):
    mark = project.envforge.folder / "ran"
    channel = project.envforge.folder / "channel"
    script = {"etc/conda/activate.d/x.sh": f"touch {mark}".encode()}
    fake_python.write_repodata(channel, [fake_python.conda_package(channel, "stranger", "1.0", "0", script)])
    project.edit("channels: [./channel]\nconda: [stranger]\n")
    assert "activation script" in project("create", "--no-check", status=2).err and not mark.exists()
    project("create", "--no-check", "--allow-build")
    assert mark.exists()


def test_a_program_with_its_folder_compiled_in_names_the_environment(project):
    room = "/opt/" + "placeholder_" * 20
    binary = b"\0ELF" + f"{room}/share/tool\0".encode() + b"rest"
    channel = project.mirror / "conda-forge"
    fake_python.add_to_channel(
        channel, [("compiled", "1.0", {"bin/compiled": fakes.WithPrefix(binary, room)})]
    )
    project("add", "--conda", "compiled", "--no-check")
    placed = (project.envforge.path() / "bin/compiled").read_bytes()
    assert (
        placed
        == b"\0ELF" + f"{project.envforge.path()}/share/tool".encode().ljust(len(binary) - 8, b"\0") + b"rest"
    )
    before = project.envforge.path().resolve()
    project("add", "six", "--no-check")
    assert (project.envforge.path() / "bin/compiled").samefile(before / "bin/compiled")
