"""A lock installs the same files for as long as they exist, and one that has lost lines is refused."""

import json
import re
import shutil

import pytest

import fake_python
import fakes
from harness import BINARY, RELEASES, STACK

BODY = STACK + fake_python.MANIFEST
TORCH = f"framework: pytorch 2.8\npython: '{fake_python.SERIES}'\n"
PASCAL = ("--driver", "580", "--gpu", "1080 Ti")


@pytest.fixture
def public(envforge, python_mirror):
    root = shutil.copytree(python_mirror, envforge.folder / "public")
    fake_python.write_index(root, {})
    envforge.with_clients().env.update(
        PIP_INDEX_URL=(root / "simple").as_uri(),
        CONDA_CHANNEL_ALIAS=root.as_uri(),
        ENVFORGE_NVIDIA_URL=str(root / "nvidia"),
    )
    return root


@pytest.mark.parametrize("change", ["withdrawn", "patched", "no index"])
def test_a_lock_does_not_depend_on_the_channels_index(envforge, public, change):
    envforge("lock", envforge.manifest(BODY))
    file = public / "conda-forge/linux-64/repodata.json"
    index = json.loads(file.read_text())
    for record in index["packages"].values():
        record["depends"] = ["something >=99"]
    file.write_text(json.dumps({**index, "packages": {}} if change == "withdrawn" else index))
    if change == "no index":
        file.unlink()
    envforge("create", "demo.yaml", "--locked")
    envforge("mirror", "demo.yaml", "lab")
    assert envforge("run", "demo", "python", *fake_python.HELLO).out == "hello\n"


def test_a_file_that_is_gone_from_the_channel_is_named(envforge, public):
    envforge("lock", envforge.manifest(BODY))
    (public / "conda-forge/linux-64/pip-99.0-0.tar.bz2").unlink()
    said = envforge("create", "demo.yaml", "--locked", status=1).err
    assert "pip-99.0-0.tar.bz2" in said and "lock --upgrade" in said


def test_a_lock_does_not_depend_on_the_processor_that_made_it(envforge, public):
    channel = public / "conda-forge"
    records = json.loads((channel / "linux-64/repodata.json").read_text())["packages"]
    for version, needs in (("1.0", []), ("2.0", ["__archspec 1 x86_64_v*"])):
        records.update([fake_python.conda_package(channel, "tuned", version, "0", {}, needs)])
    fake_python.write_repodata(channel, records)
    envforge(
        "lock", envforge.manifest(BODY + "conda: [tuned]\n"), env={"CONDA_OVERRIDE_ARCHSPEC": "x86_64_v4"}
    )
    assert "tuned-1.0-0" in (envforge.folder / "demo.lock").read_text()


def publish_own_index(envforge, with_words):
    """A library's index. It lists no hashes, and may have its own build of a package from PyPI."""
    index = envforge.folder / "index"
    fake_python.publish_wheel(index, "torch", "2.8.0+cu126", {}, ["greeting", "nvidia-cuda-runtime-cu12"])
    if with_words:
        fake_python.publish_wheel(index, "words", "1.0", {"words.py": "text = 'own build'"})
    for wheel in (index / "pypi").iterdir():
        page = f'<a href="../../pypi/{wheel.name}">{wheel.name}</a>'
        fakes.put(index / "cu126" / wheel.name.split("-")[0] / "index.html", page.encode())
    envforge.env["ENVFORGE_TORCH_INDEX"] = index.as_uri()


def words_in(envforge, manifest, *options):
    shutil.rmtree(envforge.home, ignore_errors=True)
    envforge("create", manifest, "--locked", "--no-check", "--name", "demo", *PASCAL, *options)
    return envforge("run", "demo", "python", *fake_python.HELLO).out.strip()


def test_each_file_comes_from_the_index_that_it_was_locked_from(envforge, public):
    fake_python.publish_wheel(public, "numpy", "2.0", {})
    fake_python.publish_wheel(
        public, "nvidia-cuda-runtime-cu12", "12.6.77", {}, tag="py3-none-manylinux2014_x86_64"
    )
    fake_python.write_index(public, {})
    for name in ("early", "late"):
        publish_own_index(envforge, with_words=name == "late")
        envforge("lock", envforge.manifest(TORCH, name), *PASCAL)
    late = (envforge.folder / "late.lock").read_text()
    assert 'name: words, version: "1.0", source: pytorch' in late and "size: 0" not in late
    assert words_in(envforge, "early.yaml") == "hello"
    assert words_in(envforge, "late.yaml") == "own build"

    # One mirror serves both, although their files have one name.
    for name in ("early", "late", "early", "late"):
        assert envforge.json("mirror", f"{name}.yaml", "lab")["replaced"] == []
    assert words_in(envforge, "early.yaml", "--mirror", "lab") == "hello"
    assert words_in(envforge, "late.yaml", "--mirror", "lab") == "own build"

    # The released version wrote `pypi` for such a file.
    envforge.write("late.lock", late.replace('"1.0", source: pytorch', '"1.0", source: pypi'))
    assert words_in(envforge, "late.yaml") == "own build"
    envforge("mirror", "late.yaml", "other lab")


def test_a_sites_extra_index_does_not_hide_a_locked_file(envforge, public):
    extra = envforge.folder / "extra"
    fake_python.publish_wheel(extra, "private", "1.0", {})
    fake_python.write_index(extra, {})
    envforge.env["UV_INDEX"] = (extra / "simple").as_uri()
    envforge("lock", envforge.manifest(BODY.replace("[greeting]", "[greeting, private]")), *PASCAL)
    fake_python.publish_wheel(extra, "words", "1.0", {"words.py": "text = 'another build'"})
    fake_python.write_index(extra, {})
    assert words_in(envforge, "demo.yaml") == "hello"


@pytest.mark.parametrize("body", [STACK, BODY])
@pytest.mark.parametrize(
    "writer",
    [BINARY, pytest.param(RELEASES / "39d9055/envforge", marks=pytest.mark.releases)],
    ids=["now", "39d9055"],
)
def test_a_lock_that_is_cut_at_any_line_installs_nothing_less(envforge, python_mirror, writer, body):
    envforge.with_clients().mirror = python_mirror
    envforge.binary = writer
    envforge("lock", envforge.manifest(body), "--mirror", python_mirror)
    envforge.binary = BINARY
    lines = (envforge.folder / "demo.lock").read_text().splitlines(keepends=True)
    for count in range(1, len(lines)):
        envforge.write("demo.lock", "".join(lines[:count]))
        said = envforge.create(body, "--locked", "--no-check", status=2).err
        assert "restore the lock" in said, lines[count]
    assert not envforge.leftovers()


@pytest.mark.parametrize("name", ["greeting", "words"])
def test_a_lock_that_lacks_a_needed_package_is_refused_whatever_its_count(envforge, python_mirror, name):
    envforge.with_clients().mirror = python_mirror
    envforge("lock", envforge.manifest(BODY), "--mirror", python_mirror)
    text = re.sub(f".*name: {name},.*\n", "", (envforge.folder / "demo.lock").read_text())
    envforge.write("demo.lock", re.sub(r"files: (\d+)", lambda count: f"files: {int(count[1]) - 1}", text))
    assert f"lacks {name}" in envforge.create(BODY, "--no-check", status=2).err
    assert not envforge.leftovers()


def test_a_locked_file_installs_after_it_has_been_yanked(envforge, public):
    envforge("lock", envforge.manifest(BODY))
    page = public / "simple/words/index.html"
    page.write_text(page.read_text().replace("<a ", '<a data-yanked="broken" '))
    envforge("create", "demo.yaml", "--locked")
    envforge("mirror", "demo.yaml", "lab")


@pytest.mark.parametrize("options", [[], ["--upgrade"], ["--relax"], ["--prune"]])
def test_a_newer_lock_is_never_overwritten(envforge, options):
    lock = envforge.write("demo.lock", "format: 99\nwhatever: comes\n")
    said = envforge("lock", envforge.manifest(), "--mirror", envforge.mirror, *options, status=2).err
    assert "upgrade envforge" in said and lock.read_text().startswith("format: 99")
