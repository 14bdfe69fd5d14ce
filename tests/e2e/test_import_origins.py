"""import keeps each package with the index, folder or channel that the project's own tool takes it from."""

import pytest
import yaml
from pip._internal.models.index import PyPI

import fake_python

LAB, COPY, PYPI = (
    "https://lab.example.invalid/simple",
    "https://copy.example.invalid/simple",
    PyPI.simple_url,
)
PROJECT = '[project]\nname = "app"\nversion = "1"\ndependencies = ["labtool", "six"]\n'
POETRY = '[tool.poetry.dependencies]\nsix = "*"\nlabtool = {version = "*", source = "lab"}\n'
POETRY_SOURCE = f'[[tool.poetry.source]]\nname = "lab"\nurl = "{LAB}"\n'
UV_INDEX = f'[[tool.uv.index]]\nname = "lab"\nurl = "{LAB}"\n'
BOUND = {"url": LAB, "packages": ["labtool"]}
ALONE = {"indexes": [LAB], "pypi": "none"}
PLACES = [
    ("requirements.txt", f"--index-url {LAB}\nlabtool", ALONE),
    (
        "requirements.txt",
        f"-i {COPY}\n--extra-index-url {LAB}\nlabtool",
        {"indexes": [LAB, COPY], "pypi": "none"},
    ),
    ("requirements.txt", f"-i {LAB}\n--extra-index-url {PYPI}\nlabtool", {"indexes": [LAB]}),
    (
        "requirements.txt",
        f"--no-index\n--extra-index-url {LAB}\n-f .\nlabtool",
        {"find_links": ["."], "pypi": "none"},
    ),
    (
        "requirements.txt",
        "--extra-index-url https://pypi.lab.org/simple\nlabtool",
        {"indexes": ["https://pypi.lab.org/simple"]},
    ),
    (
        "requirements.txt",
        "-f https://lab.example.invalid/whl\nlabtool",
        {"find_links": ["https://lab.example.invalid/whl"]},
    ),
    (
        "pyproject.toml",
        f'{PROJECT}[tool.uv.sources]\nlabtool = {{index = "lab"}}\n{UV_INDEX}explicit = true',
        {"indexes": [BOUND]},
    ),
    ("pyproject.toml", f"{PROJECT}{UV_INDEX}default = true", ALONE),
    ("pyproject.toml", f'{POETRY}{POETRY_SOURCE}priority = "explicit"', {"indexes": [BOUND]}),
    ("pyproject.toml", POETRY + POETRY_SOURCE, {"indexes": [LAB, BOUND], "pypi": "none"}),
    ("Pipfile", f'[[source]]\nname = "lab"\nurl = "{LAB}"\n[packages]\nlabtool = "*"', ALONE),
    (
        "Pipfile",
        f'[[source]]\nname = "pypi"\nurl = "{PYPI}"\n'
        f'[[source]]\nname = "lab"\nurl = "{LAB}"\n[packages]\nlabtool = {{index = "lab"}}',
        {"indexes": [BOUND]},
    ),
    ("pyproject.toml", f'{PROJECT}[[tool.pdm.source]]\nname = "lab"\nurl = "{LAB}"', {"indexes": [LAB]}),
    ("environment.yml", f"channels: ['{LAB}']\ndependencies: [six]", {"channels": [LAB], "conda": ["six"]}),
    ("install.sh", f"pip install -U pip\npip install -i {LAB} labtool", ALONE),
    ("install.sh", f"pip install -i {LAB} labtool\npip install six", {"indexes": [LAB, BOUND]}),
    ("install.sh", f"pip config set global.index-url {LAB}\npip install labtool\npip install six", ALONE),
    ("Dockerfile", f"FROM python:3.11\nENV PIP_INDEX_URL={LAB}\nRUN pip install labtool", ALONE),
    ("environment.yml", f"dependencies: [numpy, pip: [-i {LAB}, labtool]]", {"indexes": [LAB, BOUND]}),
    (
        "environment.yml",
        "channels: [lab, conda-forge]\ndependencies: [lab::jq]",
        {"channels": ["lab"], "conda": ["lab::jq"]},
    ),
    (
        "environment.yml",
        "channels: [conda-forge, lab]\ndependencies: [jq]",
        {"channels": ["conda-forge", "lab"], "conda": ["jq"]},
    ),
    (
        "environment.yml",
        "channels: [lab]\ndependencies: [labtool=1.0=py312_0]",
        {"channels": ["lab"], "conda": ["labtool=1.0"]},
    ),
    (
        "environment.yml",
        "dependencies: ['numpy[version=\">=1.20\", channel=lab]']",
        {"conda": ["lab::numpy>=1.20"]},
    ),
]


def imported(envforge, source, *options):
    return yaml.safe_load(envforge("import", source, "--as-of", "none", *options).out)


@pytest.mark.parametrize(("name", "text", "wanted"), PLACES)
def test_each_tools_way_of_naming_a_place_means_the_same_in_the_manifest(envforge, name, text, wanted):
    manifest = imported(envforge, envforge.write(name, text + "\n"))
    keys = ("indexes", "find_links", "pypi", "channels", "conda")
    assert {key: manifest[key] for key in keys if key in manifest} == wanted


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Dockerfile", f"FROM python:3.11\nRUN pip install --extra-index-url {LAB} -r requirements.txt\n"),
        ("pyproject.toml", PROJECT + UV_INDEX),
        ("pip.conf", f"[global]\nindex-url = {LAB}\n"),
    ],
)
def test_an_index_that_only_another_file_of_the_project_names_is_kept(envforge, name, text):
    envforge.write("app/requirements.txt", "labtool\n")
    envforge.write("app/" + name, text)
    assert imported(envforge, "app")["indexes"] == [LAB]


@pytest.mark.parametrize("line", ["--extra-index-url ${LAB_INDEX}", "--find-links missing"])
def test_a_place_that_cannot_be_used_is_not_traded_for_pypi(envforge, line):
    envforge.write("requirements.txt", f"{line}\nlabtool\n")
    envforge.write("pyproject.toml", PROJECT)
    assert line.split()[1] in envforge("import", ".", status=2).err


def member(name, *needs):
    return f'[project]\nname = "{name}"\nversion = "1"\ndependencies = {list(needs)}\n'


@pytest.mark.parametrize("has_lock", [False, True])
def test_a_workspaces_members_come_from_their_folders_however_deep_they_are_needed(
    indexes, has_lock, wording
):
    envforge = indexes.envforge
    indexes.public.wheel("labtool", "99.0")
    sources = "[tool.uv.sources]\nlab-io = {workspace = true}\nlabtool = {workspace = true}\n"
    envforge.write(
        "pyproject.toml", member("app", "lab-io") + sources + '[tool.uv.workspace]\nmembers = ["libs/*"]\n'
    )
    envforge.write("libs/io/pyproject.toml", member("lab-io", "labtool"))
    envforge.write("libs/tool/pyproject.toml", member("labtool"))
    if has_lock:
        rows = (
            ("app", "virtual", ".", "lab-io"),
            ("lab-io", "editable", "libs/io", "labtool"),
            ("labtool", "editable", "libs/tool", ""),
        )
        envforge.write(
            "uv.lock",
            "".join(
                f'[[package]]\nname = "{name}"\nversion = "1"\nsource = {{{kind} = "{path}"}}\n'
                + f'dependencies = [{{name = "{need}"}}]\n' * bool(need)
                for name, kind, path, need in rows
            ),
        )
    packages = imported(envforge, ".")["pip"]
    assert packages == ["-e ./libs/io", "-e ./libs/tool"]
    indexes.lock(f"pip: {packages}\n")
    assert "source: path" in indexes.locked("labtool")[0]
    wording.check(indexes.lock("pip: [-e ./libs/io]\n", "--upgrade", status=2))


@pytest.mark.parametrize(("extra", "wanted"), [("old", "idna==2.10"), ("new", "idna==3.22"), (None, None)])
def test_of_conflicting_extras_only_the_chosen_one_has_its_versions(envforge, extra, wanted):
    envforge.write(
        "uv.lock",
        'conflicts = [[{package = "app", extra = "old"}, {package = "app", extra = "new"}]]\n'
        '[[package]]\nname = "app"\nsource = {virtual = "."}\ndependencies = [{name = "six"}]\n'
        '[package.optional-dependencies]\nold = [{name = "idna", version = "2.10"}]\n'
        'new = [{name = "idna", version = "3.22"}]\n'
        + "".join(
            f'[[package]]\nname = "{name}"\nversion = "{version}"\n'
            for name, version in (("six", "1.0"), ("idna", "2.10"), ("idna", "3.22"))
        ),
    )
    manifest = imported(envforge, "uv.lock", *(["--extra", extra] if extra else []))
    assert manifest["pip"] == [wanted] * bool(wanted) + ["six==1.0"] and "constraints" not in manifest


def test_markers_are_judged_for_each_platform_of_the_lock(indexes):
    lines = {
        "winonly": 'sys_platform == "win32"',
        "armonly": 'platform_machine == "aarch64"',
        "pconly": 'platform_machine == "x86_64"',
    }
    indexes.envforge.write(
        "requirements.txt", "".join(f"{name}; {marker}\n" for name, marker in lines.items())
    )
    assert len(imported(indexes.envforge, "requirements.txt")["pip"]) == 3
    for name in lines:
        indexes.public.wheel(name, "1.0")
    channel = indexes.envforge.folder / "channels/conda-forge"
    (channel / "linux-aarch64").mkdir()
    text = (channel / "linux-64/repodata.json").read_text()
    (channel / "linux-aarch64/repodata.json").write_text(text.replace("linux-64", "linux-aarch64"))
    indexes.lock("requirements: [requirements.txt]\nplatforms: [linux-64, linux-aarch64]\n")
    assert {
        entry["platform"]: [each["name"] for each in entry["python"] if each["name"] in lines]
        for entry in yaml.safe_load(indexes.lock_text())["entries"]
    } == {"linux-64": ["pconly"], "linux-aarch64": ["armonly"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "ruamel.yaml"),
        ("pyproject.toml", '[project]\ndependencies = ["ruamel.yaml"]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\n"ruamel.yaml" = "*"'),
        ("environment.yml", "dependencies: [ruamel.yaml]"),
    ],
)
def test_a_name_that_ends_like_a_file_is_a_package(envforge, name, text):
    manifest = imported(envforge, envforge.write(name, text + "\n"))
    assert [each.replace("-", ".") for each in manifest.get("pip", manifest.get("conda"))] == ["ruamel.yaml"]


def test_add_takes_such_a_name_unless_a_file_has_it_and_writes_a_packages_real_name(indexes, wording):
    envforge = indexes.envforge
    for name in ("ruamel-yaml", "scikit-learn"):
        indexes.public.wheel(name, "1.0")
    indexes.create("")
    envforge.write("packages.txt", "six\n")
    wording.check(envforge("add", "packages.txt", status=2))
    wording.check(envforge("add", "six>=1.0.*", status=2))
    envforge("add", "ruamel.yaml", "sklearn", "--no-check")
    assert yaml.safe_load((envforge.folder / "envforge.yaml").read_text())["pip"] == [
        "ruamel-yaml",
        "scikit-learn",
    ]
    indexes.create("pip: [sklearn]\n")
    envforge("create", "--locked", "--no-check")


def test_scripts_are_installed_from_a_data_folder_that_is_spelt_otherwise(indexes):
    indexes.public.wheel(
        "my-tool", "1.0", files={"My.Tool-1.0.data/scripts/my-tool": "#!/bin/sh\necho ran\n"}
    )
    indexes.create("pip: [my-tool]\n")
    assert indexes.envforge("run", "--", "my-tool").out == "ran\n"
    assert not list(indexes.envforge.path().glob(f"lib/python{fake_python.SERIES}/site-packages/*.data"))


def test_a_version_for_some_pythons_keeps_that_condition_beside_conflicting_extras(envforge):
    chosen, other = "extra == 'extra-3-app-gpu'", "extra != 'extra-3-app-gpu'"
    rows = (
        ("1", f"python_version < '3.11' and {chosen}"),
        ("2", f"python_version >= '3.11' and {chosen}"),
        ("3", other),
    )
    envforge.write(
        "uv.lock",
        '[[package]]\nname = "app"\nsource = {virtual = "."}\ndependencies = [{name = "six"}]\n'
        "optional-dependencies = {gpu = []}\n"
        + "".join(
            f'[[package]]\nname = "idna"\nversion = "{version}"\nresolution-markers = ["{marker}"]\n'
            for version, marker in rows
        ),
    )
    assert imported(envforge, "uv.lock", "--extra", "gpu")["constraints"] == [
        "idna==1; python_version < '3.11'",
        "idna==2; python_version >= '3.11'",
    ]
