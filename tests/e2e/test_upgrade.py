"""What a released envforge stored must work with no download, rebuild, new consent or driver notice."""

import shutil
import subprocess

import pytest

import fake_python
import fakes
from daily import append_by_replacing, append_in_place
from harness import BINARY, OPEN_STACK, RELEASES, Envforge

pytestmark = pytest.mark.releases

# Between them, these keys reach every stored hash. The framework is a made-up wheel with a real one's name.
MANIFEST = f"""{OPEN_STACK}python: '{fake_python.SERIES}'
pip: [greeting, homemade]
notes: "Written by an \\u00e4lder release"
env: {{PYTHONWARNINGS: ignore}}
settings: {{memory_growth: true, async_allocator: true}}
build: [{{name: count, run: 'echo ran >>"$STEP_LOG"; touch "$ENVFORGE_PREFIX/made"', inputs: [input.txt]}}]
"""
FRAMEWORK = f"framework: jax 0.6.2\nsource: nvidia\ncuda: 12.9\ncudnn: 9.14\npython: '{fake_python.SERIES}'\n"


@pytest.fixture(scope="module")
def source(python_mirror, tmp_path_factory):
    root = shutil.copytree(python_mirror, tmp_path_factory.mktemp("source") / "mirror")
    fake_python.publish_wheel(root, "jax", "0.6.2", {"jax.py": ""})
    # A mirror holds the wheel that it built for a source package. This one stands for the lab's upstream.
    name, data = fake_python.wheel("homemade", "1.0", {"homemade.py": "text = 'built'"})
    return root, name, data


@pytest.fixture(params=["39d9055", "e25acf6"])
def upgraded(request, tmp_path, source, driver):
    """A home, a lock, consents and a step's results that the release wrote; then this program takes over."""
    envforge = Envforge(tmp_path, shutil.copytree(source[0], tmp_path / "upstream"), driver)
    envforge.with_clients().with_gpu().env["STEP_LOG"] = str(tmp_path / "steps.log")
    envforge.binary = RELEASES / request.param / "envforge"
    envforge.write("input.txt", "1")
    envforge.create(MANIFEST, "--allow-build")
    envforge.release, envforge.binary = envforge.binary, BINARY
    return envforge


def as_release(envforge, *arguments, **options):
    envforge.binary = envforge.release
    try:
        return envforge(*arguments, **options)
    finally:
        envforge.binary = BINARY


def add_built_wheel(envforge, source):
    """The made-up interpreter has no pip to build with, so the upstream mirror supplies the built wheel."""
    _, name, data = source
    built = fakes.put(envforge.mirror / "pypi" / name, data)["sha256"]
    archive = fakes.put(envforge.folder / "copy", (envforge.mirror / "pypi/homemade-1.0.tar.gz").read_bytes())
    note = f"built/{archive['sha256'][:32]}-python{fake_python.SERIES}.sha256"
    fakes.put(envforge.mirror / note, f"{built}  ../pypi/{name}\n".encode())


def snapshot(*folders):
    files = (path for folder in folders for path in folder.rglob("*"))
    return {path: path.lstat().st_mtime_ns for path in files if not path.is_dir()}


def steps_run(envforge):
    return len((envforge.folder / "steps.log").read_text().split())


def test_an_environment_is_up_to_date_and_nothing_stored_is_rewritten(upgraded):
    shutil.rmtree(upgraded.mirror)
    stored = [upgraded.home / part for part in ("store/v1", "consents", "generations")]
    before = snapshot(*stored), (upgraded.folder / "demo.lock").read_bytes()
    for command in (["create", "demo.yaml"], ["create", "demo.yaml", "--locked"], ["build", "demo"]):
        assert not upgraded.json(*command, "--offline")["changed"], command
    assert not upgraded.json("lock", "demo.yaml", "--offline")["changed"]
    assert (snapshot(*stored), (upgraded.folder / "demo.lock").read_bytes()) == before
    assert upgraded.json("diff", "demo", "demo.lock")["same"]
    assert upgraded.json("verify", "demo")["packages"] == []
    assert steps_run(upgraded) == 1


@pytest.mark.parametrize("upgraded", ["39d9055"], indirect=True)
def test_a_lock_moves_to_format_2_only_when_its_content_changes(upgraded):
    lock = upgraded.folder / "demo.lock"
    before = lock.read_text()
    assert "format: 1" in before
    assert not upgraded.json("lock", "demo.yaml", "--upgrade", "--mirror", upgraded.mirror)["changed"]
    upgraded("create", "demo.yaml", "--name", "second", "--mirror", upgraded.mirror)
    assert lock.read_text() == (upgraded.path("second") / ".envforge/manifest.lock").read_text() == before

    upgraded("lock", "demo.yaml", "--driver", "550", "--mirror", upgraded.mirror)
    assert "format: 2" in lock.read_text() and lock.read_text().count("platform: linux-64") == 2
    assert not upgraded.json("create", "demo.yaml", "--locked", "--offline")["changed"]


def test_there_is_a_driver_notice_only_when_the_driver_has_changed(upgraded):
    ran = upgraded("run", "demo", "--", "python", *fake_python.HELLO)
    assert (ran.out, ran.err) == ("hello\n", "")
    assert [each["host_changed"] for each in upgraded.json("list")["environments"]] == [False]
    assert upgraded.json("regenerate", "--all", "--if-changed")["environments"] == []
    (result,) = upgraded.json("regenerate", "demo", "--offline")["environments"]
    assert (result["changed"], result["check"]["gpu"]) == (False, "passed")
    assert "have changed" in upgraded.with_gpu(version="550.54.15")("run", "demo", "--", "true").err


def test_a_repair_needs_no_consent_runs_no_step_and_fetches_no_library(upgraded):
    shutil.rmtree(upgraded.mirror / "nvidia")
    shutil.rmtree(upgraded.mirror / "conda-forge")
    (upgraded.path() / "made").unlink()
    assert upgraded.json("verify", "demo", "--repair")["repaired"]
    assert (upgraded.path() / "made").exists() and steps_run(upgraded) == 1


def test_an_edit_that_changes_no_package_resolves_nothing_and_rolls_back(upgraded):
    shutil.rmtree(upgraded.mirror / "nvidia")
    upgraded.create(MANIFEST.replace("Written", "Made"))
    assert upgraded.json("diff", "demo@1", "demo@2")["same"] and steps_run(upgraded) == 1
    upgraded("rollback", "demo")
    freed = [
        item["name"] for item in upgraded.json("gc", "--keep", "0")["items"] if item["kind"] == "package"
    ]
    # The first release kept no wheels in the store.
    wheels = ["greeting", "pip", "setuptools", "wheel", "words"] * (upgraded.release.parent.name == "39d9055")
    assert sorted(name.split("-")[0] for name in freed) == wheels
    upgraded("verify", "demo")
    assert subprocess.check_output([upgraded.path() / "bin/python", *fake_python.HELLO]) == b"hello\n"


def test_a_package_is_added_to_an_old_environment_and_both_generations_survive_gc(upgraded):
    fake_python.publish_wheel(upgraded.mirror, "six", "1.0", {"six.py": ""})
    for folder in ("nvidia", "conda-forge"):
        shutil.rmtree(upgraded.mirror / folder)
    added = upgraded.json("add", "six", "--manifest", "demo.yaml", "--allow-build")
    assert [each["name"] for each in added["differences"]] == ["six"]
    upgraded("gc")
    upgraded("verify", "demo")
    upgraded("rollback", "demo")
    upgraded("verify", "demo")


def test_an_environment_with_a_framework_is_up_to_date(upgraded):
    manifest = upgraded.manifest(FRAMEWORK + "build: [{name: a, run: 'echo ran >>\"$STEP_LOG\"'}]\n", "jax")
    as_release(upgraded, "create", manifest, "--mirror", upgraded.mirror, "--no-check", "--allow-build")
    shutil.rmtree(upgraded.mirror / "nvidia")
    assert not upgraded.json("create", manifest, "--no-check", "--offline")["changed"]
    assert "JAX 0.6.2 (cuda12)" in upgraded("info", "jax").out
    manifest.write_text(manifest.read_text() + "notes: edited\n")
    assert upgraded.json("create", manifest, "--no-check", "--mirror", upgraded.mirror)["changed"]
    assert steps_run(upgraded) == 2


def test_a_mirror_and_a_bundle_serve_a_new_machine(upgraded, source, tmp_path):
    add_built_wheel(upgraded, source)
    for command, target in (("mirror", "lab"), ("bundle", "demo.tar")):
        as_release(upgraded, command, "demo.yaml", target, "--mirror", upgraded.mirror)
    shutil.rmtree(upgraded.mirror)
    upgraded.mirror.mkdir()
    assert upgraded.json("mirror", "demo.yaml", "lab", "--mirror", upgraded.mirror)["added"] == 0
    for name, arguments in (
        ("from-mirror", [tmp_path / "demo.yaml", "--locked", "--mirror", tmp_path / "lab"]),
        ("from-bundle", ["--bundle", tmp_path / "demo.tar"]),
    ):
        # This machine has no micromamba or uv, so it takes the mirror's.
        other = Envforge(tmp_path / name, driver=upgraded.driver).with_gpu()
        other("create", *arguments, "--allow-build", env={"STEP_LOG": "/dev/null"})
        assert (
            other("run", "demo", "--", "python", "-c", "import homemade; print(homemade.text)").out
            == "built\n"
        )


def test_the_consent_for_a_bundle_still_holds(upgraded, source):
    add_built_wheel(upgraded, source)
    as_release(upgraded, "bundle", "demo.yaml", "demo.tar", "--mirror", upgraded.mirror)
    as_release(upgraded, "create", "--bundle", "demo.tar", "--name", "old", "--allow-build")
    upgraded("create", "--bundle", "demo.tar", "--name", "new")
    assert upgraded.json("diff", "old", "new")["same"]


def test_results_of_both_releases_show_no_drift(upgraded):
    upgraded.write("old.json", as_release(upgraded, "check", "demo", "--json").out)
    upgraded.write("new.json", upgraded("check", "demo", "--json").out)
    for lock in ([], ["--lock", "demo.lock"]):
        hosts = upgraded.json("report", "old.json", "new.json", *lock)["hosts"]
        assert [(each["verdict"], each["drift"]) for each in hosts] == [("passed", [])] * 2


@pytest.mark.parametrize("edit", [append_in_place, append_by_replacing])
def test_an_old_environment_keeps_its_edits_and_then_has_its_own_files(upgraded, edit):
    files = {f"lib/python{fake_python.SERIES}/site-packages/tool/__init__.py": b""}
    fake_python.add_to_channel(upgraded.mirror / "conda-forge", [("tool", "1.0", files)])
    fake_python.publish_wheel(upgraded.mirror, "six", "1.0", {"six.py": ""})
    for name in ("one", "two"):
        manifest = upgraded.manifest(OPEN_STACK + fake_python.MANIFEST + "conda: [tool]\n", name)
        as_release(upgraded, "create", manifest, "--mirror", upgraded.mirror, "--no-check")
    site = f"lib/python{fake_python.SERIES}/site-packages"
    edit(upgraded.path("one") / site / "words.py", "\ntext = 'edited'\n")
    next(upgraded.home.glob(f"store/v1/*/files/{site}/tool")).joinpath("weights").write_text("trained")
    assert upgraded.json("info", "one")["edits"] == [f"{site}/words.py"]

    for name in ("one", "two"):
        upgraded("add", "six", "--manifest", f"{name}.yaml", "--no-check")
    upgraded("gc", "--keep", "0")
    code = "import words, tool; print(words.text, open(tool.__path__[0] + '/weights').read())"
    assert upgraded("run", "one", "--", "python", "-c", code).out == "edited trained\n"
    append_in_place(upgraded.path("one") / site / "greeting.py", "\n# mine\n")
    assert "mine" not in (upgraded.path("two") / site / "greeting.py").read_text()
    assert (upgraded.home / "generations/one/1/bin/python").exists()
