"""A made-up conda-forge and PyPI in a folder, for the real micromamba and uv to install from."""

import base64
import hashlib
import json
import os
import sys

import fakes

SERIES = "{}.{}".format(*sys.version_info[:2])
VERSION = "{}.{}.{}".format(*sys.version_info[:3])
MANIFEST = f"python: '{SERIES}'\npip: [greeting]\n"
HELLO = ["-c", "import greeting; print(greeting.text)"]

# A build backend that needs no other package: it hands over the wheel that is packed beside it.
BACKEND = """import glob, shutil
def build_wheel(folder, *_, **__):
    (name,) = glob.glob("*.whl")
    shutil.copy(name, folder)
    return name
"""


def conda_package(channel, name, version, build, files, depends=()):
    """Returns the package's file name and its record for the channel's index."""
    record = {
        "name": name,
        "version": version,
        "build": build,
        "build_number": 0,
        "depends": list(depends),
        "subdir": "linux-64",
    }
    paths = [
        {"_path": path, "path_type": "softlink", "size_in_bytes": 0}
        if isinstance(content, fakes.Link)
        else {
            "_path": path,
            "path_type": "hardlink",
            "size_in_bytes": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
            **getattr(content, "keys", {}),
        }
        for path, content in files.items()
    ]
    info = {
        "info/index.json": json.dumps(record).encode(),
        "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}).encode(),
    }
    file = f"{name}-{version}-{build}.tar.bz2"
    stored = fakes.put(channel / "linux-64" / file, fakes.tar({**info, **files}, "w:bz2"))
    return file, {**record, "sha256": stored["sha256"], "size": int(stored["size"])}


def publish_interpreter(root):
    """Its interpreter is a link to the Python that runs the tests. micromamba adds pip to every Python."""
    build = f"0_cp{SERIES.replace('.', '')}" if sys.version_info >= (3, 13) else "0_cpython"
    channel = root / "conda-forge"
    records = [
        conda_package(
            channel, "python", VERSION, build, {"bin/python": fakes.Link(os.path.realpath(sys.executable))}
        ),
        conda_package(channel, "pip", "99.0", "0", {"share/pip/README": b"made up"}),
    ]
    write_repodata(channel, records)


def publish_channel(channel, packages):
    """Each package is a name, a version and a list of dependencies."""
    write_repodata(
        channel,
        [
            conda_package(channel, name, version, "0", {f"share/{name}": b"made up"}, needs)
            for name, version, needs in packages
        ],
    )


def add_to_channel(channel, packages):
    """Each package is a name, a version and its files."""
    records = json.loads((channel / "linux-64/repodata.json").read_text())["packages"]
    records.update(conda_package(channel, name, version, "0", files) for name, version, files in packages)
    write_repodata(channel, records)


def publish_forward_compat(mirror, driver):
    files = {
        f"cuda-compat/libcuda.so.{driver}": (fakes.DOUBLES / "driver.so").read_bytes(),
        "cuda-compat/libcuda.so.1": fakes.Link(f"libcuda.so.{driver}"),
    }
    add_to_channel(mirror / "conda-forge", [("cuda-compat-impl", driver, files)])


def write_repodata(channel, records):
    for subdir, packages in (("linux-64", dict(records)), ("noarch", {})):
        index = {"info": {"subdir": subdir}, "packages": packages, "packages.conda": {}}
        fakes.put(channel / subdir / "repodata.json", json.dumps(index).encode())


def wheel(name, version, files, requires=(), tag="py3-none-any"):
    """Returns the wheel's file name and its bytes."""
    stem = f"{name.replace('-', '_')}-{version}"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
    files = {
        **{path: text.encode() if isinstance(text, str) else text for path, text in files.items()},
        f"{stem}.dist-info/METADATA": metadata.encode(),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n".encode(),
    }
    record = ""
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        field = f'"{path}"' if "," in path else path
        record += f"{field},sha256={digest},{len(data)}\n"
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n".encode()
    return f"{stem}-{tag}.whl", fakes.zip_archive(files)


def publish_wheel(root, *arguments, **options):
    name, data = wheel(*arguments, **options)
    fakes.put(root / "pypi" / name, data)


def publish_source(root, name, version, files, requires=()):
    """A package that has no wheel, and so needs consent."""
    wheel_name, data = wheel(name, version, files, requires)
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    inside = {
        "PKG-INFO": f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n{needs}".encode(),
        "pyproject.toml": b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": BACKEND.encode(),
        wheel_name: data,
    }
    archive = fakes.tar({f"{name}-{version}/{path}": data for path, data in inside.items()}, "w:gz")
    fakes.put(root / "pypi" / f"{name}-{version}.tar.gz", archive)


def write_index(root, dates):
    """Lists the files of pypi/ in simple/. `dates` has the day of upload for some NAME-VERSION."""
    pages = {}
    for file in sorted((root / "pypi").iterdir()):
        name, version = file.name.removesuffix(".tar.gz").split("-")[:2]
        day = dates.get(f"{name}-{version}", "2000-01-01")
        link = f"../../pypi/{file.name}#sha256={hashlib.sha256(file.read_bytes()).hexdigest()}"
        pages.setdefault(name.replace("_", "-"), []).append(
            f'<a href="{link}" data-upload-time="{day}T12:00:00Z">{file.name}</a>'
        )
    for name, links in pages.items():
        fakes.put(root / "simple" / name / "index.html", "\n".join(["<!DOCTYPE html>", *links]).encode())


def publish(root):
    """An interpreter, the packages that every environment gets, `greeting`, and one of NVIDIA's wheels."""
    publish_interpreter(root)
    for name in ("pip", "setuptools", "wheel"):
        publish_wheel(root, name, "99.0", {})
    publish_wheel(root, "greeting", "1.0", {"greeting.py": "from words import text"}, ["words"])
    publish_wheel(root, "words", "1.0", {"words.py": "text = 'hello'"})
    publish_source(root, "homemade", "1.0", {"homemade.py": "text = 'built'"})
    nccl = {"nvidia/nccl/lib/libnccl.so.2": fakes.double("inert", "2.27.3")}
    publish_wheel(root, "nvidia-nccl-cu12", "2.27.3", nccl, tag="py3-none-manylinux2014_x86_64")


def python_that_says(envforge, *lines, log=""):
    """An interpreter that has PyTorch, and answers its probe with these lines.

    It saves the variables that the probe was given in the file `seen`.
    """
    answer = "".join("@envforge\t" + line.replace("|", "\t") + "\n" for line in lines)
    script = f"""#!/bin/sh
case $2 in *find_spec*) echo torch; exit;; esac
env >'{envforge.folder}/seen'
cat <<'END' >&2
{log}
END
cat <<'END'
{answer}END
"""
    python = envforge.write("python", script)
    python.chmod(0o755)
    return python
