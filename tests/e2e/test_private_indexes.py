"""A name that a private place has, or is bound to, never comes from anywhere else."""

import random
import re
import shutil
import subprocess
import sys

import pytest

import fake_python
import fakes
from harness import BINARY, CLIENTS, RELEASES

PLAIN = "indexes: [PRIVATE]\npip: [labtool]\n"
BOUND = "indexes: [{url: PRIVATE, packages: [labtool]}]\npip: [labtool]\n"


@pytest.fixture
def lab(indexes):
    """The lab has labtool 1.0, and a stranger has 99.0."""
    indexes.private.wheel("labtool", "1.0")
    indexes.public.wheel("labtool", "99.0", date="2020-01-01")
    return indexes


def has_no_lock(lab):
    return not (lab.envforge.folder / "envforge.lock").exists()


@pytest.mark.parametrize("body", [PLAIN, BOUND, PLAIN + "as_of: 2026-01-01\n", BOUND + "as_of: 2026-01-01\n"])
def test_the_private_package_is_taken_and_the_public_index_never_hears_its_name(lab, body):
    lab.create(body)
    assert lab.origin_of("labtool") == "private" and not lab.public.was_asked_for("labtool")
    assert f'source: index, url: "{lab.private.url}"' in lab.locked("labtool")[0].replace("'", '"')
    assert "source: pypi" in lab.locked("setuptools")[0] and "size: 0" not in lab.lock_text()


@pytest.mark.parametrize("status", [401, 403, 500])
@pytest.mark.parametrize("body", [PLAIN, BOUND, "pip: [labtool]\n", PLAIN + "from_pypi: [labtool]\n"])
def test_an_index_that_refuses_stops_the_lock(lab, body, status):
    lab.private.statuses["labtool"] = status
    site = {} if "indexes" in body else {"PIP_EXTRA_INDEX_URL": lab.private.url}
    assert str(status) in lab.lock(body, status=1, env=site).err and has_no_lock(lab)


def only_too_old(lab):
    lab.private.wheel("labtool", "1.0")
    lab.private.wheel("labapp", "1.0", ["labtool>=1.1"])
    return "labapp"


def only_for_another_python(lab):
    lab.private.wheel("labtool", "1.0", tag="cp27-cp27m-manylinux1_x86_64")
    return "labtool"


def only_as_source(lab):
    lab.private.source("labtool", "1.0")
    return "labtool"


@pytest.mark.parametrize("arrange", [only_too_old, only_for_another_python, only_as_source])
def test_a_private_name_with_no_fitting_wheel_falls_through_only_if_the_manifest_asks(lab, arrange):
    lab.private.clear()
    body = f"indexes: [PRIVATE]\npip: [{arrange(lab)}]\n"
    refusal = lab.lock(body, status=None)
    assert refusal.returncode != 0 and has_no_lock(lab)
    assert ("--allow-build" if arrange is only_as_source else "from_pypi: [labtool]") in refusal.err
    lab.create(body + "from_pypi: ['lab*']\n")
    assert lab.origin_of("labtool") == "public" and "source: pypi" in lab.locked("labtool")[0]


@pytest.mark.parametrize("body", [BOUND, PLAIN + "pypi: none\n"])
def test_a_name_that_its_index_has_lost_is_not_looked_for_elsewhere(lab, body):
    lab.private.clear()
    assert "from_pypi: [labtool]" in lab.lock(body, status=3).err
    assert not lab.public.was_asked_for("labtool")


def test_a_bound_index_supplies_nothing_else(lab):
    lab.private.wheel("words", "5.0")
    lab.public.wheel("words", "1.0")
    lab.create(BOUND.replace("pip: [", "pip: [words, "))
    assert (lab.origin_of("labtool"), lab.origin_of("words")) == ("private", "public")


def test_a_folder_of_wheels_beats_a_higher_public_version_and_is_the_origin_of_its_own_only(lab):
    lab.create("find_links: [private/pypi]\npip: [labtool]\n")
    assert lab.origin_of("labtool") == "private"
    assert "private/pypi" in lab.locked("labtool")[0] and "source: pypi" in lab.locked("wheel")[0]


def test_a_folder_of_wheels_that_is_too_old_is_named_as_the_cause(lab):
    body = "find_links: [private/pypi]\npip: ['labtool>=2']\n"
    assert "from_pypi: [labtool]" in lab.lock(body, status=3).err
    assert not lab.public.was_asked_for("labtool")
    lab.lock(body + "from_pypi: [labtool]\n")
    assert "source: pypi" in lab.locked("labtool")[0] and "size: 0" not in lab.lock_text()


@pytest.mark.parametrize(
    "text", ["--no-index\n--find-links private/pypi\nlabtool\n", "--index-url PRIVATE\nlabtool\n"]
)
def test_a_requirements_file_can_leave_pypi_out(lab, text):
    lab.envforge.write("requirements.txt", text.replace("PRIVATE", lab.private.url))
    lab.create("requirements: [requirements.txt]\n")
    assert lab.origin_of("labtool") == "private"
    lab.private.clear()
    lab.envforge("lock", "--upgrade", status=3)
    assert not lab.public.was_asked_for("labtool")


def test_a_mirror_serves_only_what_is_not_private(lab):
    lab.lock(PLAIN)
    mirror = lab.envforge.folder / "public"
    (mirror / "conda-forge").symlink_to(lab.envforge.folder / "channels/conda-forge")
    lab.create(PLAIN, "--locked", "--mirror", mirror)
    assert lab.origin_of("labtool") == "private"
    lab.envforge("lock", "--upgrade", "--mirror", mirror)
    assert 'version: "1.0"' in lab.locked("labtool")[0]


def test_a_folders_own_binding_is_not_dropped_for_pypi(lab):
    lab.envforge.write(
        "app/pyproject.toml",
        '[project]\nname = "app"\nversion = "1"\ndependencies = ["labtool"]\n'
        '[tool.uv.sources]\nlabtool = {index = "lab"}\n'
        f'[[tool.uv.index]]\nname = "lab"\nurl = "{lab.private.url}"\nexplicit = true\n',
    )
    advice = re.search(r"`(\{url.*?\})`", lab.lock("pip: [-e ./app]\n", status=2).err)[1]
    lab.lock(f"pip: [-e ./app]\nindexes: [{advice}]\n")
    assert lab.private.url in lab.locked("labtool")[0]


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("channels: [./lab]\nconda: [jq]\n", "1.0"),
        ("channels: [conda-forge, ./lab]\nconda: [jq]\n", "1.0"),
        ("channels: [conda-forge, ./lab]\nconda: ['./lab::jq']\n", "1.0"),
        ("conda: ['./lab::jq']\n", "1.0"),
        ("channels: [./lab]\nconda: ['conda-forge::jq']\n", "9.0"),
        ("channels: [./lab]\nconda: [jq>=2]\n", None),
        ("conda: ['./lab::jq>=2']\n", None),
        ("channels: [./lab]\nconda: [jq>=2, 'conda-forge::pip']\n", None),
    ],
)
def test_a_conda_package_comes_from_the_first_channel_that_has_its_name(lab, body, version):
    fake_python.publish_channel(lab.envforge.folder / "lab", [("jq", "1.0", [])])
    fake_python.add_to_channel(
        lab.envforge.folder / "channels/conda-forge", [("jq", "9.0", {"share/jq": b""})]
    )
    lab.create(body, status=0 if version else 3)
    assert has_no_lock(lab) if version is None else f'version: "{version}"' in lab.locked("jq")[0]


@pytest.mark.parametrize(
    "body",
    [
        PLAIN,
        "find_links: [private/pypi]\npip: [labtool==1.0, words]\n",
        "indexes: [PRIVATE]\npip: [labtool>=2]\n",
        "requirements: [requirements.txt]\n",
        "indexes: ['SERVER/feed@Release/simple']\npip: [words]\n",
    ],
)
@pytest.mark.releases
def test_a_lock_of_the_last_release_still_installs_whatever_origin_it_names(lab, body):
    lab.public.wheel("words", "1.0")
    lines = [f"--index-url {lab.private.url}", "labtool", "words; os_name == 'posix'", "six; os_name == 'nt'"]
    lab.envforge.write("requirements.txt", "\n".join(lines))
    body = body.replace("SERVER", lab.private.server.url)
    lab.envforge.binary = RELEASES / "e25acf6/envforge"
    lab.lock(body)
    before, lab.envforge.binary = lab.lock_text(), BINARY
    lab.create(body, "--locked")
    assert lab.lock_text() == before
    if "labtool" in before:
        assert lab.origin_of("labtool") == ("public" if ">=2" in body else "private")
    (lab.envforge.path() / "pyvenv.cfg").unlink()
    lab.envforge("verify", "demo", "--repair")


def test_another_feed_on_the_same_server_makes_the_lock_stale(lab):
    body = f"indexes: ['{lab.private.server.url}/FEED@Release/simple']\n"
    lab.lock(body.replace("FEED", "one"))
    assert "has changed" in lab.create(body.replace("FEED", "two"), "--locked", status=2).err


def test_of_several_fitting_wheels_the_best_is_locked(lab):
    for build, platform in (("2", "manylinux_2_17"), ("10", "manylinux_2_17"), ("11", "manylinux1")):
        name, data = fake_python.wheel("fast", "1.0", {"fast.py": build}, tag=f"py3-none-{platform}_x86_64")
        fakes.put(lab.public.root / "pypi" / name.replace("-py3", f"-{build}-py3"), data)
    lab.lock("pip: [fast]\n")
    assert "fast-1.0-10-py3" in lab.locked("fast")[0]


def arrange_at_random(lab, chance):
    """Three names, each with some files on each index. One may need the next."""
    names = ["alpha", "beta", "gamma"]
    for index, dates in (
        (lab.private, [None, None, "2020-01-01", "2030-01-01"]),
        (lab.public, ["2020-01-01"]),
    ):
        date = chance.choice(dates)
        for place, name in enumerate(names):
            for version in chance.sample(["1.0", "2.0", "3.0"], chance.randint(index is lab.public, 2)):
                kind = chance.choice(["wheel", "wheel", "wheel", "source", "foreign"])
                needs = [each + chance.choice(["", ">=2"]) for each in names[place + 1 : place + 2]]
                tag = "cp27-cp27m-win32" if kind == "foreign" and index is lab.private else "py3-none-any"
                if kind == "source" and index is lab.private:
                    index.source(name, version, date)
                else:
                    index.wheel(name, version, needs, date=date, tag=tag)
    for name in names:
        if chance.random() < 0.15:
            lab.private.statuses[name] = chance.choice([401, 403, 404])
    return chance.choice(names) + chance.choice(["", "", ">=2", "==1.0"]), chance.random() < 0.4


def uv_takes_from_public(lab, name):
    """uv looks for a name on the first index that knows it, whatever it then finds there."""
    lab.public.server.requests.clear()
    command = [CLIENTS / "uv", "pip", "compile", "-", "--no-deps", "--no-cache", "--no-config"]
    command += ["--python", sys.executable, "--index", lab.private.url, "--default-index", lab.public.url]
    done = subprocess.run(
        [*command, "--emit-index-annotation"],
        input=name,
        text=True,
        capture_output=True,
        env=lab.envforge.env,
        check=False,
    )
    return f"# from {lab.public.url}" in done.stdout


@pytest.mark.parametrize("seed", range(4))
def test_no_name_comes_from_the_public_index_that_uv_would_not_take_from_it(indexes, seed):
    lab, chance, outcomes = indexes, random.Random(seed), set()
    for _ in range(12):
        lab.clear()
        (lab.envforge.folder / "envforge.lock").unlink(missing_ok=True)
        asked, is_dated = arrange_at_random(lab, chance)
        body = f"indexes: [PRIVATE]\npip: ['{asked}']\n" + "as_of: 2026-01-01\n" * is_dated
        if lab.lock(body, "--allow-build", status=None).returncode != 0:
            outcomes.add("refused")
            continue
        for name in ("alpha", "beta", "gamma"):
            for line in lab.locked(name):
                is_public = re.search("[0-9a-f]{64}", line)[0] in lab.public.hashes()
                outcomes.add("public" if is_public else "private")
                assert is_public == ("source: pypi" in line) == uv_takes_from_public(lab, name), (body, line)
    assert outcomes == {"refused", "public", "private"}


@pytest.mark.parametrize("version", ["1.0", "99.0"])
def test_a_colleague_who_lacks_the_authors_own_index_gets_no_stranger_for_its_package(lab, version, wording):
    lab.public.wheel("labtool", version)
    lab.public.wheel("words", "1.0")
    lab.lock("pip: [labtool]\n", env={"PIP_EXTRA_INDEX_URL": lab.private.url})
    shutil.rmtree(lab.envforge.home)
    wording.check(lab.lock("pip: [labtool, words]\n", status=1))
    lab.envforge("update", "labtool", "--no-check")


def test_a_package_of_the_machines_extra_index_is_locked_as_such(lab):
    site = {"PIP_EXTRA_INDEX_URL": lab.private.url}
    lab.lock("pip: [labtool]\n", env=site)
    assert "source: extra-index, file" in lab.locked("labtool")[0] and lab.private.url not in lab.lock_text()
    assert "source: pypi" in lab.locked("setuptools")[0] and "format: 3" in lab.lock_text()
    shutil.rmtree(lab.envforge.home)
    said = lab.create("pip: [labtool]\n", "--locked", status=1).err
    assert "takes labtool from an extra index that was set up on its author's machine" in said
    lab.create("pip: [labtool]\nindexes: [PRIVATE]\n")
    assert lab.origin_of("labtool") == "private" and "format: 2" in lab.lock_text()


def test_cuda_none_gets_no_build_for_cuda_through_another_package(lab):
    lab.public.wheel("models", "1.0", ["torch"])
    lab.public.wheel("torch", "2.8.0", ["nvidia-cudnn-cu12"])
    lab.public.wheel("nvidia-cudnn-cu12", "9.10.2.21")
    assert "`framework: pytorch`" in lab.lock("framework: none\npip: [models]\n", status=3).err


def test_a_build_tool_that_a_folder_binds_is_not_taken_from_pypi(lab, wording):
    lab.envforge.write(
        "app/pyproject.toml",
        '[project]\nname = "app"\nversion = "1"\ndependencies = ["wheel"]\n'
        '[build-system]\nrequires = ["labtool"]\n[tool.uv.sources]\nlabtool = {index = "lab"}\n'
        f'[[tool.uv.index]]\nname = "lab"\nurl = "{lab.private.url}"\nexplicit = true\n',
    )
    wording.check(lab.lock("pip: [./app]\n", status=2))
    assert "packages: [labtool]" in lab.envforge("import", "app").out
    assert not lab.public.was_asked_for("labtool")


def test_what_envforge_itself_adds_may_come_from_pypi_where_that_is_left_out(lab):
    lab.public.wheel("wheel", "100.0", ["packaging>=24"])
    lab.public.wheel("packaging", "25.0")
    lab.lock(PLAIN + "pypi: none\n")
    assert "source: pypi" in lab.locked("packaging")[0]


def test_an_index_that_supplies_nothing_is_named(lab):
    assert "no package comes from the index" in lab.lock(PLAIN.replace("PRIVATE", "PRIVATE/typo")).err


def test_a_channel_whose_path_looks_like_a_token_is_still_the_origin(lab):
    fake_python.publish_channel(lab.envforge.folder / "t/lab/own", [("jq", "1.0", [])])
    lab.create("channels: [./t/lab/own]\nconda: [jq]\n")
    assert "source: channel" in lab.locked("jq")[0]


def test_a_package_installed_by_hand_is_not_replaced_by_a_namesake(lab):
    envforge = lab.envforge
    lab.public.wheel("labtool", "1.0")
    lab.public.wheel("words", "1.0")
    lab.create("")
    envforge(
        "run", "--", "uv", "pip", "install", "--link-mode", "copy", "--index", lab.private.url, "labtool"
    )
    (metadata,) = envforge.path().glob("lib/*/site-packages/labtool-*.dist-info")
    with (metadata / "METADATA").open("a") as file:
        file.write("Author: The lab\n")
    # With no list of its files it must be installed again, as it must for a new Python.
    (metadata / "RECORD").unlink()
    assert "another author" in envforge("add", "words", "--no-check", status=1).err
    assert lab.origin_of("labtool") == "private"


def test_the_space_for_conda_packages_covers_their_files_and_their_archives(lab):
    """437 MB of real packages unpack to 1.7 GB."""
    lab.lock("")
    lab.envforge.write(
        "envforge.lock", re.sub(r"(name: python,.*size: )\d+", r"\g<1>437000000", lab.lock_text())
    )
    assert "Free disk needed: about 2.6 GB" in lab.create("", "--locked").err


def test_a_folder_that_names_an_index_is_not_locked_without_it(lab, wording):
    lab.envforge.write(
        "app/pyproject.toml",
        '[project]\nname = "app"\nversion = "1"\ndependencies = ["labtool"]\n'
        f'[[tool.uv.index]]\nurl = "{lab.private.url}/"\n',
    )
    wording.check(lab.lock("pip: [./app]\n", status=2))
    assert not lab.public.was_asked_for("labtool")
    lab.lock("pip: [./app]\nfrom_pypi: ['*']\n")
    assert "source: pypi" in lab.locked("labtool")[0]
    lab.lock("pip: [./app]\nindexes: [PRIVATE]\n")
    assert "source: index" in lab.locked("labtool")[0]
