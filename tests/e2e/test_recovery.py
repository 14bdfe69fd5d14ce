"""Whatever happens to a file that envforge wrote, there is a way back to a working environment."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess

import pytest

import fake_python
import fakes
from harness import BINARY, CLIENTS, RELEASES, STACK
from server import Server

STEP = """build:
  - {name: note, run: 'echo "built in $ENVFORGE_PREFIX/" > "$ENVFORGE_PREFIX/note.txt"'}
"""
BODY = STACK + fake_python.MANIFEST
DAMAGE = {
    "empty": lambda data: b"",
    "half": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
}
RECORDS = ["generation.yaml", "installed.lock", "manifest.yaml", "manifest.lock", "host.yaml"]


@pytest.fixture
def made(envforge, python_mirror):
    envforge.with_clients().with_gpu().mirror = python_mirror
    envforge.create(BODY + STEP, "--allow-build")
    return envforge


def spoil(path, how):
    """Changes the file in place, as a disk would, so that its hard links change too."""
    mode = path.stat().st_mode
    path.chmod(0o600)
    path.write_bytes(DAMAGE[how](path.read_bytes()))
    path.chmod(mode)


def assert_works(envforge, name="demo"):
    envforge("verify", name)
    assert envforge("run", name, "python", *fake_python.HELLO).out == "hello\n"
    root = envforge.path(name).resolve()
    assert (root / "note.txt").read_text() == f"built in {root}/\n"
    assert envforge.json("info", name)["stack"]["cuda"] == "12.9"


def recover(envforge):
    """Repairs, or else runs the command that the repair names. Returns whether that was needed."""
    repair = envforge("verify", "demo", "--repair", status=None)
    if repair.returncode != 0:
        assert "fix: run `envforge " in repair.err, repair.said
        (command,) = re.findall(r"fix: run `envforge ([^`]+)`", repair.err)
        envforge(*shlex.split(command.replace("MANIFEST", "demo.yaml")), "--mirror", envforge.mirror)
    return repair.returncode != 0


def files_to_spoil(home):
    """Every file outside the packages, and one of each package. --every-step takes them all."""
    files = sorted(path for path in home.rglob("*") if path.is_file() and not path.is_symlink())
    files = [path for path in files if path.stat().st_size > 0]
    if os.environ.get("ENVFORGE_EVERY_STEP"):
        return files
    groups = {}
    for path in files:
        place = re.sub(r"(store/v1)/(python|greeting|)[^/]*/(files|listing).*", r"\1/\2/\3", str(path))
        groups.setdefault(re.sub(r"/(cuda|licenses|site-packages|distributions)/.*", r"/\1", place), path)
    return list(groups.values())


@pytest.mark.parametrize("how", DAMAGE)
def test_a_repair_follows_damage_to_any_one_file(made, how):
    saved = made.folder / "saved"
    subprocess.run(["cp", "-a", made.home, saved], check=True)
    files = files_to_spoil(made.home)
    assert {path.name for path in files} >= {*RECORDS, "listing", "launch", "python", "state.json", "history"}
    for path in files:
        print(path)
        spoil(path, how)
        made("gc", "--keep", "0")
        assert not recover(made)
        assert_works(made)
        shutil.rmtree(made.home)
        subprocess.run(["cp", "-a", saved, made.home], check=True)


@pytest.mark.parametrize("how", [*DAMAGE, "deleted"])
@pytest.mark.parametrize("record", RECORDS)
def test_there_is_a_way_out_when_both_copies_of_a_record_are_lost(made, record, how):
    for path in made.path().glob(f".envforge/**/{record}"):
        path.unlink() if how == "deleted" else spoil(path, how)
    before = made.store()
    made("gc")
    assert made.store() == before
    assert record in made("verify", "demo", status=4).out
    assert recover(made) == (record in RECORDS[:3])
    assert_works(made)


@pytest.mark.parametrize("record", [*RECORDS, "listing"])
@pytest.mark.releases
def test_the_records_of_a_released_version_are_recovered_too(envforge, python_mirror, record):
    envforge.with_clients().with_gpu().mirror = python_mirror
    envforge.binary = RELEASES / "39d9055/envforge"
    envforge.create(BODY)
    envforge.binary = BINARY
    spoil(envforge.path() / ".envforge" / record, "half")
    if record == "generation.yaml":
        # That version kept the mirror's address nowhere else.
        envforge.env["ENVFORGE_MIRROR"] = str(python_mirror)
    assert recover(envforge) == (record in ("installed.lock", "manifest.yaml"))
    assert envforge("run", "demo", "python", *fake_python.HELLO).out == "hello\n"
    (envforge.home / "generations/demo/1/results.csv").write_text("mine")
    envforge("gc", "--keep", "0")
    assert [path.name for path in envforge.home.glob("rescued/*/**/*.*")] == ["results.csv"]
    envforge("verify", "demo")


def test_one_ruined_environment_stops_no_command_on_another(made, wording):
    made.create(STACK.replace("9.10", "9.14"), name="ruined")
    made.create(STACK, name="ruined")
    for path in made.home.glob("generations/ruined/*/.envforge/**/*"):
        if path.is_file():
            spoil(path, "zeros")
    assert "ruined@2 cannot be read" in made("gc", "--keep", "0").err
    assert ["error" in each for each in made.json("list")["environments"]] == [False, True]
    spoil(next(made.home.glob("store/v1/libcublas*/listing")), "half")
    made("verify", "demo", "--repair")
    made.create(BODY, name="third")
    assert_works(made)
    wording.check(made("verify", "ruined", "--repair", status=1))
    made.create(STACK, name="ruined")
    made("verify", "ruined")


def test_an_environment_from_a_bundle_is_repaired_too(envforge):
    envforge("bundle", envforge.manifest(), "demo.tar", "--mirror", envforge.mirror)
    envforge("create", "--bundle", "demo.tar")
    whole = (envforge.path() / "activate").read_text()
    spoil(envforge.path() / "activate", "half")
    assert envforge.json("verify", "demo", "--repair")["repaired"]
    assert (envforge.path() / "activate").read_text() == whole.replace(
        "generations/demo/1", "generations/demo/2"
    )
    envforge("regenerate", "demo")


def test_a_rollback_leaves_a_ruined_generation_and_warns_of_a_damaged_one(made):
    made.create(BODY + STEP + "env: {SEED: b}\n")
    for path in made.path().glob(".envforge/**/installed.lock"):
        spoil(path, "empty")
    made("rollback", "demo")
    assert "generation 2 is left out" in made("info", "demo").err
    assert_works(made)
    assert "verify demo --repair" in made("rollback", "demo", "--to", "2").err


@pytest.mark.parametrize("how", ["mv", "cp -a", "cp -r"])
def test_a_moved_or_copied_home_is_noticed_and_repaired_in_place(made, how, wording):
    old, made.home = made.home, made.folder / "another place"
    made.create(STACK, name="plain")
    subprocess.run([*how.split(), old, made.home], check=True)
    made.env["ENVFORGE_HOME"] = str(made.home)
    for name in ("demo", "plain"):
        wording.check(made("run", name, "true", status=1))
        assert "moved" in {each["problem"] for each in made.json("verify", name, status=4)["damage"]}
    for command in (
        [made.path() / "bin/python", "-V"],
        *([shell, "-c", f"source '{made.path()}/bin/activate'"] for shell in ("bash", "zsh")),
        ["fish", "-c", f"source '{made.path()}/activate.fish'"],
    ):
        done = subprocess.run(command, env=made.env, capture_output=True, text=True, check=False)
        assert done.returncode != 0 and "verify demo --repair" in done.stderr, command
    assert "moved or copied" in made("list").out

    made("verify", "demo", "--repair")
    assert "has been moved" in made.create(STACK, name="plain").err
    made("gc", "--keep", "0")
    if how != "mv":
        made("verify", "demo", env={"ENVFORGE_HOME": str(old)})
        shutil.rmtree(old)
    assert_works(made)
    assert subprocess.run(["grep", "-rlF", f"{old}/store", made.home], check=False).returncode == 1


def test_a_home_that_is_reached_by_two_paths_has_not_moved(made):
    made.home.rename(made.folder / "moved")
    made.home.symlink_to("moved")
    made("verify", "demo")
    assert made("run", "demo", "python", *fake_python.HELLO).out == "hello\n"


def test_a_prefix_follows_its_moved_home_and_is_safe_from_a_copy(envforge, python_mirror, wording):
    envforge.with_clients().create(BODY, "--prefix", "there", mirror=python_mirror)
    python = [envforge.folder / "there/bin/python", *fake_python.HELLO]
    subprocess.run(["cp", "-a", envforge.home, envforge.folder / "copy"], check=True)
    copy = {"ENVFORGE_HOME": str(envforge.folder / "copy")}
    wording.check(envforge("verify", "demo", "--repair", env=copy, status=1))
    envforge("gc", "--keep", "0", env=copy)
    envforge("remove", "demo", env=copy)
    assert subprocess.check_output(python) == b"hello\n"

    envforge.env["ENVFORGE_HOME"] = str(envforge.home.rename(envforge.folder / "moved"))
    wording.check(envforge("run", "demo", "python", status=1))
    envforge("verify", "demo", "--repair")
    assert subprocess.check_output(python) == b"hello\n"


@pytest.mark.parametrize("file", ["bin/python", "bin/python3", "pyvenv.cfg"])
@pytest.mark.parametrize("how", ["deleted", "empty"])
def test_run_never_falls_through_to_the_systems_python(made, file, how, wording):
    (made.path() / file).unlink() if how == "deleted" else spoil(made.path() / file, how)
    wording.check(made("run", "demo", "sh", "-c", "python3 -V", status=1))
    with contextlib.suppress(subprocess.CalledProcessError):
        subprocess.run(["bash", "-c", f"source {made.path()}/activate"], env=made.env, check=True)
        pytest.fail("it was activated")


def test_run_refuses_another_pythons_programs_by_their_bare_names(made, wording):
    made.write("other/python3.3", "#!/bin/sh\necho other\n").chmod(0o755)
    made.env["PATH"] += f":{made.folder}/other"
    wording.check(made("run", "demo", "python3.3", status=127))
    assert made("run", "demo", "other/python3.3").out == "other\n"


@pytest.mark.parametrize("how", DAMAGE)
def test_damaged_caches_and_private_clients_are_fetched_again(envforge, python_mirror, how):
    root = shutil.copytree(python_mirror, envforge.folder / "served")
    for name in ("micromamba", "uv"):
        script = f'#!/bin/sh\n{"# A line of a large program." * 9}\nexec {CLIENTS / name} "$@"\n'
        digest = fakes.put(root / f"tools/{name}-linux-64", script.encode())["sha256"]
        fakes.put(root / f"tools/{name}-linux-64.sha256", digest.encode())
    with Server(root) as server:
        # The answer lets micromamba keep the index for an hour.
        server.scripts["repodata.json"] = [serve_for_keeping] * 99
        command = ("lock", envforge.manifest(BODY), "--upgrade", "--mirror", server.url)
        envforge(*command)
        before = (envforge.folder / "demo.lock").read_text()
        for path in [*envforge.home.glob("cache/**/*"), *envforge.home.glob("tools/*")]:
            if path.is_file():
                spoil(path, how)
        envforge(*command)
    assert (envforge.folder / "demo.lock").read_text() == before


def serve_for_keeping(handler):
    file = handler.server.root / handler.path.lstrip("/")
    if not file.exists():
        return handler.reply(404)
    return handler.reply(200, file.read_bytes(), Cache_Control="max-age=3600")
