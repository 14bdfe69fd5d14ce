"""Source packages that import a made-up framework in order to build. tests/real has the same with nvcc."""

import inspect
import shutil
import subprocess

import pytest

import fake_python
import fakes
from fake_gpu import TAG, library
from harness import CLIENTS

MATRIX = f"""
libraries:
  - {{id: quill, title: Quill, packages: [quill], module: quill, probe: none.py,
     extension_helper: compile_for_quill, cpu_requirement: "quill=={{version}}"}}
frameworks:
  - {{name: quill, package: quill, bare: ["quill=={{version}}"], python: "{fake_python.SERIES}",
     releases: [1.0.0, 2.0.0], cuda: 12.9, cudnn: 9.10, sass: [8.0]}}
"""
# It counts its builds, and writes the framework's version and the job count into the wheel.
BACKEND = f"""import base64, hashlib, io, os, pathlib, zipfile
import quill

class fakes:
    {inspect.getsource(fakes.zip_archive).replace(chr(10), chr(10) + "    ")}
{inspect.getsource(fake_python.wheel)}
def prepare_metadata_for_build_wheel(folder, *_, **__):
    zipfile.ZipFile(io.BytesIO(wheel("fast", "1.0", {{}}, ["greeting"])[1])).extractall(folder)
    return "fast-1.0.dist-info"

def build_wheel(folder, *_, **__):
    with open(os.environ["BUILD_LOG"], "a") as log:
        print(quill.version, os.environ.get("MAX_JOBS"), file=log)
    files = {{
        "fast/__init__.py": pathlib.Path("fast/__init__.py").read_text(),
        "fast/built.py": f"against = {{quill.version!r}}",
        "fast/libkernel.so": pathlib.Path("kernel.bin").read_bytes(),
    }}
    name, data = wheel("fast", "1.0", files, ["greeting"])
    pathlib.Path(folder, name).write_bytes(data)
    return name
"""
SHOW = ["python", "-c", "import fast, fast.built; print(fast.text, fast.built.against)"]


def source_files():
    return {
        "pyproject.toml": b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": BACKEND.encode(),
        "fast/__init__.py": b"text = 'first'",
        "kernel.cu": b"// one",
        "kernel.bin": library(needs=("libquill.so",)),
    }


@pytest.fixture
def envforge(envforge, python_mirror):
    envforge.mirror = shutil.copytree(python_mirror, envforge.folder / "mirror")
    for version in ("1.0.0", "2.0.0"):
        files = {"quill/__init__.py": f"version = '{version}'", "quill/libquill.so": library("libquill.so")}
        fake_python.publish_wheel(envforge.mirror, "quill", version, files, tag=TAG)
    for path, data in source_files().items():
        fakes.put(envforge.folder / "project" / path, data)
    envforge.env["ENVFORGE_MATRIX"] = str(envforge.write("matrix.yaml", MATRIX))
    envforge.env["BUILD_LOG"] = str(envforge.write("builds", ""))
    return envforge.with_clients()


def create(envforge, version, item, *options, **more):
    body = f"framework: quill {version}\ncuda: none\npip: [{item}]\n"
    return envforge.create(body, "--no-check", "--allow-build", *options, **more)


def builds(envforge):
    return [line.split()[0] for line in (envforge.folder / "builds").read_text().splitlines()]


def shown(envforge, name="demo"):
    return envforge("run", name, "--", *SHOW).out.strip()


def publish_source(envforge):
    archive = fakes.tar({f"fast-1.0/{path}": data for path, data in source_files().items()}, "w:gz")
    fakes.put(envforge.mirror / "pypi/fast-1.0.tar.gz", archive)


def test_an_editable_extension_is_built_once_for_each_stack_and_source(envforge):
    create(envforge, 1, "-e project")
    assert shown(envforge) == "first 1.0.0"
    assert "extensions: [fast]" in (envforge.folder / "demo.lock").read_text()
    assert "name: greeting" in (envforge.folder / "demo.lock").read_text()
    assert int((envforge.folder / "builds").read_text().split()[1]) >= 1

    envforge.write("project/fast/__init__.py", "text = 'edited'")
    assert shown(envforge) == "edited 1.0.0"
    assert "nothing changed" in create(envforge, 1, "-e project").out
    envforge("gc")
    assert "Reusing the build" in create(envforge, 1, "-e project", name="second").err
    assert builds(envforge) == ["1.0.0"]

    create(envforge, 2, "-e project")
    assert (shown(envforge), shown(envforge, "second")) == ("edited 2.0.0", "edited 1.0.0")
    envforge.write("project/kernel.cu", "// two")
    create(envforge, 2, "-e project")
    assert builds(envforge) == ["1.0.0", "2.0.0", "2.0.0"]
    envforge("verify", "demo")
    assert not list(envforge.home.glob("store/tmp/[!.]*"))


def test_an_extension_on_an_index_is_found_out_while_locking(envforge):
    publish_source(envforge)
    create(envforge, 1, "fast")
    assert (shown(envforge), builds(envforge)) == ("first 1.0.0", ["1.0.0"])
    assert "extensions: [fast]" in (envforge.folder / "demo.lock").read_text()


def test_one_that_shows_only_while_installing_is_added_to_the_lock_unless_that_is_forbidden(
    envforge, wording
):
    with (envforge.folder / "project/pyproject.toml").open("a") as file:
        file.write('[project]\nname = "fast"\nversion = "1.0"\n')
    manifest = envforge.manifest("framework: quill 1\ncuda: none\npip: [./project]\n")
    envforge("lock", manifest, "--mirror", envforge.mirror)
    wording.check(create(envforge, 1, "./project", "--locked", status=1))
    assert "Completing the lock" in create(envforge, 1, "./project").err
    assert (shown(envforge), builds(envforge)) == ("first 1.0.0", ["1.0.0"])
    assert "nothing changed" in create(envforge, 1, "./project", "--locked").out


def test_the_wheel_goes_into_a_mirror_and_is_not_built_again(envforge):
    publish_source(envforge)
    manifest = envforge.manifest("framework: quill 1\ncuda: none\npip: [fast]\n")
    envforge("mirror", manifest, "lab", "--mirror", envforge.mirror, "--allow-build")
    assert builds(envforge) == ["1.0.0"]
    envforge.env["ENVFORGE_HOME"] = str(envforge.folder / "other")
    create(envforge, 1, "fast", "--locked", mirror=envforge.folder / "lab")
    assert (shown(envforge), builds(envforge)) == ("first 1.0.0", ["1.0.0"])


def test_an_extension_that_was_installed_by_hand_never_stops_create(envforge):
    create(envforge, 1, "greeting")
    by_hand = ["pip", "install", "--no-build-isolation", "--no-deps", "--no-cache", "--offline"]
    command = [
        CLIENTS / "uv",
        *by_hand,
        "--python",
        envforge.path() / "bin/python",
        envforge.folder / "project",
    ]
    subprocess.run(command, env=envforge.env, check=True)

    create(envforge, 1, "greeting, words")
    assert (shown(envforge), builds(envforge)) == ("first 1.0.0", ["1.0.0"])
    create(envforge, 2, "greeting")
    assert shown(envforge) == "first 2.0.0"
    envforge.write("project/backend.py", "raise SystemExit('no compiler')")
    assert "so it is left out" in create(envforge, 1, "greeting").err


@pytest.mark.parametrize("here", ["Path(__file__).parent", "Path(__file__).resolve().parent"])
def test_an_editable_extension_finds_its_compiled_file_beside_its_module(envforge, here):
    source = f"from pathlib import Path\n(found,) = {here}.glob('lib*.so')\n"
    source += f"text = ({here} / 'built.py').read_text()\n"
    envforge.write("project/fast/__init__.py", source)
    envforge.write("project/fast/libkernel.so", "from an earlier build")
    create(envforge, 1, "-e project")
    create(envforge, 2, "-e project", name="second")
    envforge.write("project/fast/__init__.py", source + "text += ' edited'")
    for name, version in (("demo", "1.0.0"), ("second", "2.0.0")):
        assert shown(envforge, name) == f"against = '{version}' edited {version}"
        envforge("verify", name)


def test_an_extension_from_an_unknown_index_is_not_built_from_a_namesake(envforge):
    create(envforge, 1, "greeting")
    by_hand = ["pip", "install", "--no-build-isolation", "--no-deps", "--no-cache", "--offline", "--python"]
    python = envforge.path() / "bin/python"
    subprocess.run(
        [CLIENTS / "uv", *by_hand, python, envforge.folder / "project"], env=envforge.env, check=True
    )
    # Without this file, it looks like a package from an index.
    next(envforge.path().glob("lib/*/site-packages/fast-*.dist-info/direct_url.json")).unlink()
    publish_source(envforge)
    assert "an index that pip has not recorded" in create(envforge, 2, "greeting").err
    assert builds(envforge) == ["1.0.0"]


def test_a_variable_that_loads_code_needs_consent_before_a_build_script_sees_it(envforge):
    publish_source(envforge)
    body = "framework: quill 1\ncuda: none\npip: [fast]\n"
    envforge("lock", envforge.manifest(body), "--mirror", envforge.mirror, "--allow-build")
    envforge("gc")
    manifest = envforge.manifest(body + "env: {PYTHONPATH: /elsewhere}\n")
    assert "PYTHONPATH" in envforge("lock", manifest, "--upgrade", "--mirror", envforge.mirror, status=2).err


def test_a_step_that_patches_an_extension_does_not_bring_its_old_code_back(envforge):
    script = 'cd "$ENVFORGE_PREFIX"/lib/python3.*/site-packages; printf "\\ntext += \'!\'" >>fast/__init__.py'
    steps = f"build:\n  - name: fix\n    run: |\n      {script}\n"
    body = f"framework: quill 1\ncuda: none\npip: [./project]\n{steps}"
    envforge.create(body, "--allow-build", "--no-check")
    assert shown(envforge) == "first! 1.0.0"
    envforge.write("project/fast/__init__.py", "text = 'second'")
    envforge.create(body, "--allow-build", "--no-check")
    assert shown(envforge) == "second! 1.0.0"
    assert "nothing changed" in envforge.create(body, "--allow-build", "--no-check").out
