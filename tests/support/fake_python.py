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


def conda_package(root, name, version, build, files):
    """Returns the package's file name and its record for the channel's index."""
    record = {
        "name": name,
        "version": version,
        "build": build,
        "build_number": 0,
        "depends": [],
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
        }
        for path, content in files.items()
    ]
    info = {
        "info/index.json": json.dumps(record).encode(),
        "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}).encode(),
    }
    file = f"{name}-{version}-{build}.tar.bz2"
    stored = fakes.put(root / "conda-forge/linux-64" / file, fakes.tar({**info, **files}, "w:bz2"))
    return file, {**record, "sha256": stored["sha256"], "size": int(stored["size"])}


def publish_interpreter(root):
    """Its interpreter is a link to the Python that runs the tests. micromamba adds pip to every Python."""
    build = f"0_cp{SERIES.replace('.', '')}" if sys.version_info >= (3, 13) else "0_cpython"
    records = [
        conda_package(
            root, "python", VERSION, build, {"bin/python": fakes.Link(os.path.realpath(sys.executable))}
        ),
        conda_package(root, "pip", "99.0", "0", {"share/pip/README": b"made up"}),
    ]
    for subdir, packages in (("linux-64", dict(records)), ("noarch", {})):
        index = {"info": {"subdir": subdir}, "packages": packages, "packages.conda": {}}
        fakes.put(root / "conda-forge" / subdir / "repodata.json", json.dumps(index).encode())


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
        record += f"{path},sha256={digest},{len(data)}\n"
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n".encode()
    return f"{stem}-{tag}.whl", fakes.zip_archive(files)


def publish_wheel(root, *arguments, **options):
    name, data = wheel(*arguments, **options)
    fakes.put(root / "pypi" / name, data)


def publish_source(root, name, version, files):
    """A package that has no wheel, and so needs consent."""
    wheel_name, data = wheel(name, version, files)
    inside = {
        "PKG-INFO": f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n".encode(),
        "pyproject.toml": b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": BACKEND.encode(),
        wheel_name: data,
    }
    archive = fakes.tar({f"{name}-{version}/{path}": data for path, data in inside.items()}, "w:gz")
    fakes.put(root / "pypi" / f"{name}-{version}.tar.gz", archive)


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
