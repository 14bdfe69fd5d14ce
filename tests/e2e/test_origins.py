"""Packages from folders, files, git, URLs, indexes and channels, through lock, bundle and export."""

import shutil
import subprocess

import pytest
import yaml

import fake_python
import fakes
from harness import STACK, Envforge
from server import Server

PYTHON = f"{STACK}python: '{fake_python.SERIES}'\n"
EDITABLE_BACKEND = """import os, zipfile
def build_editable(folder, *_, **__):
    name = "mine-1.0-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("mine.pth", os.getcwd())
        wheel.writestr("mine-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: mine\\nVersion: 1.0\\n")
        wheel.writestr("mine-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("mine-1.0.dist-info/RECORD", "")
    return name
"""
BUILD_SYSTEM = '[build-system]\nrequires = ["words"]\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture
def envforge(envforge, python_mirror):
    envforge.env["ENVFORGE_MIRROR"] = envforge.mirror = str(python_mirror)
    return envforge.with_clients()


def value(envforge, module):
    return envforge("run", "demo", "--", "python", "-c", f"import {module}; print({module}.text)").out.strip()


def put_wheel(folder, name, text="here"):
    file, data = fake_python.wheel(name, "1.0", {f"{name}.py": f"text = {text!r}"})
    fakes.put(folder / file, data)
    return file


def commit_package(repository, text):
    """A package whose metadata is known only by building it."""
    put_wheel(repository, "cloned", text)
    (repository / "backend.py").write_text(fake_python.BACKEND)
    (repository / "pyproject.toml").write_text(BUILD_SYSTEM)
    commit = (
        "git init -qb main && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a"
    )
    subprocess.run(commit, shell=True, cwd=repository, check=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repository, text=True).strip()


def write_editable(envforge):
    envforge.write(
        "mine/pyproject.toml",
        BUILD_SYSTEM + '[project]\nname = "mine"\nversion = "1.0"\ndependencies = ["greeting"]\n',
    )
    envforge.write("mine/backend.py", EDITABLE_BACKEND)
    return envforge.write("mine/mine.py", "text = 'first'")


def test_an_editable_folder_locks_without_running_and_installs_with_consent(envforge):
    source = write_editable(envforge)
    body = PYTHON + "pip: [-e ./mine]\n"
    envforge("lock", envforge.manifest(body))
    assert f"the build script of {source.parent}\n" in envforge.create(body, "--no-check", status=2).err
    envforge.create(body, "--no-check", "--allow-build")
    source.write_text("text = 'the second'")
    assert (value(envforge, "mine"), value(envforge, "greeting")) == ("the second", "hello")
    assert "nothing changed" in envforge.create(body, "--no-check").out
    assert str(envforge.folder) not in (envforge.folder / "demo.lock").read_text()


def test_git_is_locked_to_its_commit(envforge, tmp_path):
    commit = commit_package(tmp_path / "repo", "first")
    body = f"{PYTHON}pip: ['git+{(tmp_path / 'repo').as_uri()}@main']\n"
    assert "the build script of git+file:" in envforge.create(body, status=2).err
    envforge("lock", "demo.yaml", "--allow-build")
    commit_package(tmp_path / "repo", "second")
    envforge.create(body, "--locked", "--no-check", "--allow-build")
    assert value(envforge, "cloned") == "first"
    assert f"/repo@{commit}\n" in envforge("export", "demo", "--format", "requirements").out
    envforge("add", "greeting", "--manifest", "demo.yaml", "--no-check", "--allow-build")
    assert value(envforge, "cloned") == "first"
    envforge("update", "cloned", "--manifest", "demo.yaml", "--no-check", "--allow-build")
    assert value(envforge, "cloned") == "second"


@pytest.mark.parametrize("by_url", [False, True])
def test_a_file_is_locked_by_its_hash(envforge, tmp_path, by_url):
    file = put_wheel(tmp_path / "files", "single")
    with Server(tmp_path / "files") as server:
        body = f"{PYTHON}pip: ['{server.url if by_url else './files'}/{file}']\n"
        envforge("lock", envforge.manifest(body))
        put_wheel(tmp_path / "files", "single", "swapped")
        # Locking has put the first file into this home's store.
        envforge.env["ENVFORGE_HOME"] = str(tmp_path / "other-home")
        assert "hash" in envforge.create(body, "--no-check", status=1).err.lower()
    assert envforge.leftovers() == []


def test_every_origin_goes_into_a_bundle_and_no_password_does(envforge, tmp_path):
    write_editable(envforge)
    served = tmp_path / "served"
    local = put_wheel(tmp_path / "wheels", "local")
    put_wheel(tmp_path / "links", "linked")
    remote = put_wheel(served, "remote")
    put_wheel(served / "simple/indexed", "indexed")
    fake_python.publish_channel(served / "channel", [("program", "1.0", [])])
    commit_package(tmp_path / "repo", "here")
    with Server(served) as server:
        url = server.url.replace("://", "://me:hunter2@")
        body = (
            f"{PYTHON}indexes: ['{url}/simple']\nfind_links: [links]\n"
            f"channels: ['{url}/channel']\nconda: [program]\n"
            f"pip: [-e ./mine, wheels/{local}, linked, indexed, 'remote @ {url}/{remote}',\n"
            f"      'cloned @ git+{(tmp_path / 'repo').as_uri()}']\n"
        )
        said = envforge.create(body, "--no-check", "--allow-build").said
        said += envforge("bundle", "demo.yaml", "all.tar", "--allow-build").said
    (entry,) = yaml.safe_load((tmp_path / "demo.lock").read_text())["entries"]
    locked = {each["name"]: (each["source"], each.get("url")) for each in entry["python"]}
    assert (locked["indexed"], locked["linked"]) == (("index", f"{server.url}/simple"), ("index", "links"))
    assert [locked[name][0] for name in ("local", "remote", "cloned")] == ["path", "url", "git"]
    for form in ("requirements", "conda", "docker"):
        said += envforge("export", "demo", "--format", form).said
    assert (
        f"--extra-index-url {server.url}/simple" in said and f"remote @ {server.url}/{remote}#sha256=" in said
    )
    assert (
        "hunter2" not in said + envforge("runbook", "demo.yaml").said + (tmp_path / "demo.lock").read_text()
    )
    assert b"hunter2" not in (tmp_path / "all.tar").read_bytes()

    for folder in ("mine", "wheels", "links", "repo"):
        shutil.rmtree(tmp_path / folder)
    elsewhere = Envforge(tmp_path / "elsewhere")
    elsewhere("create", "--bundle", tmp_path / "all.tar", "--no-check", "--allow-build")
    assert {value(elsewhere, name) for name in ("local", "linked", "indexed", "remote", "cloned")} == {"here"}
    assert value(elsewhere, "mine") == "first"
    assert "program" in {each["name"] for each in elsewhere.json("info", "demo")["packages"]}


def test_a_wheel_of_nvidia_from_a_further_index_still_goes_into_cuda(envforge, tmp_path):
    library = {"nvidia/nccl/lib/libnccl.so.2": fakes.double("inert", "2.99.0")}
    fake_python.publish_wheel(
        tmp_path, "nvidia-nccl-cu12", "2.99.0", library, tag="py3-none-manylinux2014_x86_64"
    )
    envforge.create(f"{PYTHON}find_links: [pypi]\npip: [nvidia-nccl-cu12==2.99.0]\n", "--no-check")
    assert (envforge.path() / "cuda/lib64/libnccl.so.2").read_bytes() in library.values()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pip: [./absent]", "which does not exist"),
        ("pip: ['a @ https://a.invalid/${HOME}/a.whl']", "is not a valid package for `pip`"),
        ("pip: ['-e https://a.invalid/a.tar.gz']", "only a folder or a git repository can"),
        ("indexes: ['--no-index']", "is not allowed under `indexes`"),
        ("as_of: 2022-02-30", "is not a date"),
    ],
)
def test_a_bad_place_or_date_is_refused(envforge, line, message):
    assert message in envforge("lock", envforge.manifest(f"{PYTHON}{line}\n"), status=2).err


@pytest.mark.parametrize("ending", ["?rev=main#COMMIT", "?tag=v1", "?branch=v1", "#v1", "#COMMIT"])
def test_a_revision_after_the_address_is_not_dropped(envforge, tmp_path, ending):
    commit = commit_package(tmp_path / "repo", "first")
    subprocess.run(["git", "tag", "v1"], cwd=tmp_path / "repo", check=True)
    commit_package(tmp_path / "repo", "second")
    address = f"git+{(tmp_path / 'repo').as_uri()}{ending.replace('COMMIT', commit)}"
    envforge.create(f"{PYTHON}pip: ['{address}']\n", "--no-check", "--allow-build")
    assert value(envforge, "cloned") == "first"
