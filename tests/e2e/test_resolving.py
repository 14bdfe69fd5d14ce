"""What happens when the first solve fails, with the real uv and micromamba on made-up packages."""

import re
import shutil

import pytest

import fake_python
from harness import DEAD_END, STACK

PYTHON = f"python: '{fake_python.SERIES}'\n"


@pytest.fixture
def public(envforge, python_mirror, tmp_path):
    """A folder that takes the place of the public sources, so that no mirror is used."""
    root = shutil.copytree(python_mirror, tmp_path / "public")
    envforge.with_clients().env.update(
        UV_DEFAULT_INDEX=(root / "simple").as_uri(),
        ENVFORGE_NVIDIA_URL=str(root / "nvidia"),
    )
    envforge.write(
        "user/.condarc", f"mirrored_channels:\n  conda-forge: [{(root / 'conda-forge').as_uri()}]\n"
    )
    return root


def lock(envforge, public, body, *options, dates=None, **expected):
    fake_python.write_index(public, dates or {})
    return envforge("lock", envforge.manifest(STACK + body), *options, **expected).err


def locked(envforge):
    text = (envforge.folder / "demo.lock").read_text()
    return dict(re.findall(r'name: ([\w-]+), version: "([^"]+)", source: pypi', text))


def publish(public, name, versions, requires=(), **options):
    for version in versions.split():
        fake_python.publish_wheel(public, name, version, {}, requires, **options)


def test_as_of_takes_old_packages_and_later_ones_only_where_it_must(envforge, public):
    publish(public, "old", "1.0 2.0")
    publish(public, "young", "1.0 2.0")
    publish(public, "pinned", "1.0")
    dates = {
        "old-2.0": "2021-01-01",
        "young-1.0": "2020-09-01",
        "young-2.0": "2025-01-01",
        "pinned-1.0": "2026-01-01",
    }
    said = lock(envforge, public, PYTHON + "as_of: 2020-06-01\npip: [old, young, pinned==1.0]\n", dates=dates)
    assert [locked(envforge)[name] for name in ("old", "young", "pinned")] == ["1.0", "1.0", "1.0"]
    assert "because no release from that time fits: young 1.0\n" in said


def test_python_steps_down_to_one_that_has_the_wheels(envforge, public):
    tag = "cp" + fake_python.SERIES.replace(".", "")
    publish(public, "native", "1.0", tag=f"{tag}-{tag}-manylinux2014_x86_64")
    fake_python.publish_source(public, "native", "1.0", {})
    lock(envforge, public, "pip: [native==1.0]\n")
    assert f'python: "{fake_python.SERIES}"' in (envforge.folder / "demo.lock").read_text()
    assert "up to date" in envforge("lock", "demo.yaml").out


def test_a_known_breakage_is_avoided_only_where_it_applies(envforge, public):
    publish(public, "protobuf", "3.20.3 5.0.0")
    publish(public, "onnx", "1.10.0 1.16.0", ["protobuf"])
    assert "Using protobuf<3.21" in lock(envforge, public, PYTHON + "pip: [onnx==1.10.0]\n")
    assert locked(envforge)["protobuf"] == "3.20.3"
    lock(envforge, public, PYTHON + "pip: [onnx]\n", "--upgrade")
    assert locked(envforge)["protobuf"] == "5.0.0"


def test_consent_names_only_the_source_packages(envforge, public):
    publish(public, "user", "1.0", ["homemade"])
    said = lock(envforge, public, PYTHON + "pip: [greeting, user]\n", status=2)
    assert "the build script of homemade" in said and not re.search("greeting|user|No solution", said)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pip: [needy]\n", ["`absent>=2`, which needy", "`indexes`"]),
        ("pip: [strict==1.0, words==1.0]\n", ["`strict==1.0`, `words==1.0`", "--relax", "`overrides`"]),
        ("conda: [samtols]\n", ["samtols", "does not exist", "`channels`"]),
    ],
)
def test_a_failure_names_the_requirement_and_what_to_try(envforge, public, body, words):
    publish(public, "needy", "1.0", ["absent>=2"])
    publish(public, "strict", "1.0", ["words>=2"])
    said = lock(envforge, public, PYTHON + body, status=3).split("error:", 1)[1]
    assert [word for word in words if word not in said] == []
    assert not re.search("network|cuda|cudnn", said, re.I)


def test_only_a_network_fault_is_called_one(envforge, public):
    envforge.env.update(UV_DEFAULT_INDEX=DEAD_END, UV_HTTP_RETRIES="0")
    assert "check the network" in lock(envforge, public, fake_python.MANIFEST, status=1)


def test_relax_moves_the_fewest_pins_the_least_and_keeps_the_comments(envforge, public):
    publish(public, "base", "1.0 2.0 2.1 3.0")
    publish(public, "steady", "1.0 2.0")
    publish(public, "top", "1.0", ["base>=2"])
    body = PYTHON + "pip:  # ours\n  - base==1.0  # too old\n  - steady==1.0\n  - top==1.0\n"
    assert "Relaxed base: ==1.0 -> ==2.0, because " in lock(envforge, public, body, "--relax")
    assert (envforge.folder / "demo.yaml").read_text().endswith(body.replace("base==1.0", "base==2.0"))
    envforge("create", "demo.yaml", "--locked", "--no-check")


def test_relax_overrides_a_pin_in_the_projects_own_file(envforge, public, wording):
    publish(public, "base", "1.1 1.2")
    pins = envforge.write("requirements.txt", "base==1.0\n")
    lock(envforge, public, PYTHON + "requirements: [requirements.txt]\n", "--relax")
    assert (
        (envforge.folder / "demo.yaml")
        .read_text()
        .endswith('overrides:\n  - base==1.1\nrelaxed:\n  - "base ==1.0"\n')
    )
    assert pins.read_text() == "base==1.0\n" and locked(envforge)["base"] == "1.1"
    pins.write_text("base==1.0\ngreeting\n")
    wording.check(envforge("create", "demo.yaml", "--locked", status=2))


def test_relax_changes_nothing_if_it_fails(envforge, public):
    body = PYTHON + "pip: [words==0.1, absent]\n"
    lock(envforge, public, body, "--relax", status=3)
    assert (envforge.folder / "demo.yaml").read_text().endswith(body)


def test_an_override_stands_in_for_a_requirement_that_is_not_valid(envforge, public):
    publish(public, "sloppy", "1.0", ["words (>=0.1other>=3)", "greeting"])
    body = PYTHON + "pip: [sloppy==1.0]\n"
    assert 'overrides: ["words>=VERSION"]' in lock(envforge, public, body, status=3)
    lock(envforge, public, body + "overrides: [words>=0.1]\n")
    assert {"sloppy", "words", "greeting"} <= locked(envforge).keys()
    envforge("create", "demo.yaml", "--locked", "--no-check")


def test_a_bound_from_before_pep_440_needs_no_override(envforge, public):
    publish(public, "ancient", "1.0", ["words (>=0k)"])
    lock(envforge, public, PYTHON + "pip: [ancient==1.0]\n")
    assert "words" in locked(envforge)
    envforge("create", "demo.yaml", "--locked", "--no-check")


def test_conda_and_pypi_share_one_copy_of_a_package(envforge, public):
    fake_python.publish_channel(
        public / "extra",
        [("words", "1.0", ["python"]), ("words", "2.0", ["python"]), ("reader", "1.0", ["words"])],
    )
    lock(envforge, public, fake_python.MANIFEST + "conda: [reader]\nchannels: [./public/extra]\n")
    text = (envforge.folder / "demo.lock").read_text()
    assert re.findall(r'name: words, version: "(.*?)", source: (\w+)', text) == [("1.0", "channel")]


def test_conda_and_pypi_meet_where_neither_has_all_of_the_others_versions(envforge, public):
    publish(public, "kit", "1.0 1.5 2.0")
    publish(public, "words", "2.0")
    needs = ["python"]
    releases = [("kit", "1.0", needs), ("kit", "2.0", needs), ("reader", "1.0", ["kit"])]
    fake_python.publish_channel(public / "extra", releases)
    lock(envforge, public, f"{PYTHON}pip: [kit<2]\nconda: [reader]\nchannels: [./public/extra]\n")
    text = (envforge.folder / "demo.lock").read_text()
    assert re.findall(r'name: kit, version: "(.*?)", source: (\w+)', text) == [("1.0", "channel")]


def test_a_dependency_with_no_wheel_does_not_send_a_package_years_back(envforge, public):
    publish(public, "tracker", "1.0")
    publish(public, "tracker", "5.0 6.0", ["homemade"])
    dates = {"tracker-1.0": "2018-01-01", "tracker-5.0": "2021-01-01", "tracker-6.0": "2022-05-01"}
    for packages in ("tracker", "tracker, words"):
        lock(
            envforge, public, f"{PYTHON}as_of: 2022-06-01\npip: [{packages}]\n", "--allow-build", dates=dates
        )
        assert locked(envforge)["tracker"] == "6.0"


def test_create_imports_a_folder_or_a_requirements_file(envforge, public):
    fake_python.write_index(public, {})
    envforge.write(
        "paper/requirements.txt", f"python=={fake_python.SERIES}.*\ngreeting\ncuda==12.9\ncudnn==9.10\n"
    )
    for source in ("paper/requirements.txt", "paper"):
        envforge("create", source, "--no-check")
    assert envforge("run", "paper", "--", "python", *fake_python.HELLO).out == "hello\n"
    envforge.write("paper/envforge.yaml", "name: mine\n")
    assert "exists already" in envforge("lock", "paper/requirements.txt", status=2).err


def test_a_frameworks_build_for_the_cpu_comes_from_its_index_and_one_with_cuda_only_if_asked(
    envforge, public
):
    publish(public, "numpy", "2.0")
    publish(public, "torch", "2.8.0")
    fake_python.write_index(public, {})
    index = envforge.folder / "index"
    (index / "cpu").mkdir(parents=True)
    envforge.env["ENVFORGE_TORCH_INDEX"] = index.as_uri()
    manifest = envforge.manifest(f"framework: pytorch 2.8\ncuda: none\n{PYTHON}")
    assert "--relax" in envforge("lock", manifest, status=None).err
    assert not (envforge.folder / "demo.lock").exists()
    assert "CUDA" in envforge("lock", manifest, "--relax").err
    assert locked(envforge)["torch"] == "2.8.0"

    publish(index, "torch", "2.8.0+cpu")
    fake_python.write_index(index, {})
    (index / "simple").replace(index / "cpu")
    assert "warning" not in envforge("lock", manifest, "--upgrade").err
    assert '"2.8.0+cpu", source: pytorch' in (envforge.folder / "demo.lock").read_text()

    # The same build can stand beside another framework's stack.
    publish(public, "jax", "0.6.2")
    fake_python.write_index(public, {})
    beside = envforge.manifest(f"framework: jax 0.6.2\n{STACK}{PYTHON}pip: [torch==2.8.0+cpu]\n")
    envforge("create", beside, "--no-check")
    exported = envforge("export", "demo", "--format", "requirements", "-o", "-")
    assert "torch==2.8.0+cpu" in exported.out and "own index" in exported.err


def test_a_held_package_is_not_lifted_past_the_projects_day(envforge, public):
    fake_python.publish_wheel(public, "app", "1.0", {"app.py": "x"})
    publish(public, "app", "3.0", ["base>=2"])
    publish(public, "app", "9.0")
    publish(public, "base", "1.0 2.0")
    dates = {"app-1.0": "2018-01-01", "app-3.0": "2020-05-01", "app-9.0": "2026-01-01"}
    said = lock(envforge, public, PYTHON + "as_of: 2020-06-01\npip: [app, base==1.0]\n", dates=dates)
    assert locked(envforge)["app"] == "1.0"
    assert "app 1.0 (the newest is 3.0)" in said
