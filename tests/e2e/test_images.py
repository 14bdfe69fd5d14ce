"""`export --format oci`, with made-up packages for the base system."""

import hashlib
import io
import json
import tarfile

import pytest

import fake_python
from harness import SOURCE

ENV = "opt/envforge/env"
TOOL = {
    "tool.py": "def main(): pass",
    "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\nt=tool:main",
}


@pytest.fixture
def exporter(project):
    channel = project.mirror / "conda-forge"
    records = json.loads((channel / "linux-64/repodata.json").read_text())["packages"]
    table = (SOURCE / "templates/export/image-system.txt").read_text().replace("@PLATFORM@", "linux-64")
    for name, version, build in map(str.split, table.splitlines()[1:]):
        file, record = fake_python.conda_package(channel, name, version, build, {f"bin/{name}": b"program"})
        records[file] = {**record, "build_number": int(build)}
    fake_python.write_repodata(channel, records)
    project.publish("tool", "1.0", TOOL)
    manifest = (
        project.manifest.read_text() + "pip: [tool]\nenv: {DATA: '${prefix}/data', HF_TOKEN: hf_secret}\n"
    )
    project.envforge.write("paper/envforge.yaml", manifest)
    for name, text in {"train.py": "", ".env": "KEY=1", ".gitignore": "runs\n", "runs/weights": ""}.items():
        project.envforge.write(f"paper/{name}", text)
    return project


def read_image(file):
    """The configuration, and for each layer its digest and its members with their contents."""
    with tarfile.open(file) as outer:

        def blob(descriptor):
            data = outer.extractfile("blobs/" + descriptor["digest"].replace(":", "/")).read()
            assert descriptor["digest"] == "sha256:" + hashlib.sha256(data).hexdigest()
            assert descriptor["size"] == len(data)
            return data

        manifest = json.loads(blob(json.load(outer.extractfile("index.json"))["manifests"][0]))
        config = json.loads(blob(manifest["config"]))
        layers = {}
        for step, layer in zip(config["history"], manifest["layers"], strict=True):
            with tarfile.open(fileobj=io.BytesIO(blob(layer))) as inner:
                files = {m.name: inner.extractfile(m).read() if m.isfile() else m.linkname for m in inner}
            layers[step["created_by"].removeprefix("envforge: ")] = layer["digest"], files
    return config["config"], layers


def test_an_image_has_the_environment_and_the_project_and_nothing_of_this_machine(exporter):
    exporter("create", "paper", "--allow-build")
    said = exporter("export", "demo", "--format", "oci", "-o", "demo.tar").said
    assert ".env" in said and "HF_TOKEN" in said
    file = exporter.envforge.folder / "demo.tar"
    config, layers = read_image(file)
    assert list(layers) == ["base system", "CUDA", "interpreter", "framework", "other packages", "project"]
    assert {f"DATA=/{ENV}/data", f"CUDA_HOME=/{ENV}/cuda"} <= set(config["Env"])
    assert layers["other packages"][1][f"{ENV}/bin/t"].startswith(f"#!/{ENV}/bin/python\n".encode())
    assert any(name.endswith(".pyc") for name in layers["framework"][1])
    project = {name.rpartition("project/")[2] for name in layers["project"][1] if "project/" in name}
    assert project == {".gitignore", "train.py", "envforge.yaml", "envforge.lock"}
    for private in (str(exporter.envforge.folder), "hf_secret"):
        assert private.encode() not in file.read_bytes()


def test_the_same_lock_gives_the_same_digest_in_any_home(exporter):
    envforge = exporter.envforge
    homes = [
        {},
        {"ENVFORGE_HOME": str(envforge.folder / "a long name with spaces" / ("x" * 80))},
        {"ENVFORGE_HOME": str(envforge.folder / "student"), "ENVFORGE_SHARED_STORE": str(envforge.home)},
    ]
    images = []
    for env in homes:
        exporter("create", "paper", "--allow-build", env=env)
        exporter("export", "demo", "-o", "demo.tar", env=env)
        images.append(read_image(envforge.folder / "demo.tar"))
    for config, layers in images[1:]:
        for title, (digest, files) in images[0][1].items():
            other = layers[title][1]
            assert [name for name in files | other if files.get(name) != other.get(name)] == []
            assert layers[title][0] == digest
        assert config == images[0][0]


def test_a_layer_is_one_environment_and_shares_the_big_layers(exporter):
    paper = exporter.envforge.folder / "paper"
    exporter.publish("tool", "0.5", {"old_tool.py": ""})
    exporter.envforge.write("mine/envforge.yaml", f"name: mine\nbase: {paper}\npip: [six, tool<1]\n")
    exporter("create", "mine", "--allow-build")
    for name in ("demo", "mine"):
        exporter("export", name, "-o", f"{name}.tar")
    base, layer = (read_image(exporter.envforge.folder / f"{name}.tar")[1] for name in ("demo", "mine"))
    assert [name for name in base if base[name] != layer[name]] == ["other packages", "project"]
    modules = {name.rpartition("/")[2] for name in layer["other packages"][1] if name.endswith(".py")}
    assert {"six.py", "old_tool.py", "numbers_kit.py"} <= modules and "tool.py" not in modules
    assert str(paper).encode() not in (exporter.envforge.folder / "mine.tar").read_bytes()


def test_what_an_image_cannot_be_made_from_is_refused(exporter):
    exporter("create", "paper", "--allow-build")
    assert "-o image.tar" in exporter("export", "demo", "--format", "oci", status=2).err
    notes = exporter.envforge.write("notes.tar", "mine")
    exporter("export", "demo", "-o", notes, status=2)
    assert notes.read_text() == "mine"
    exporter.pip("install", "six")
    assert "six 1.0 (added)" in exporter("export", "demo", "-o", "demo.tar", status=2).err


def test_a_private_manifest_keeps_its_variables_and_makes_an_earlier_image_private(exporter):
    file = exporter.envforge.folder / "demo.tar"
    for mode in (0o644, 0o600):
        (exporter.envforge.folder / "paper/envforge.yaml").chmod(mode)
        exporter("create", "paper", "--allow-build")
        exporter("export", "demo", "-o", file)
        assert file.stat().st_mode & 0o777 == mode
        assert f"DATA=/{ENV}/data" in read_image(file)[0]["Env"] and b"hf_secret" not in file.read_bytes()
