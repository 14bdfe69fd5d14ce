"""Installing through uv, from an index on loopback that stands for PyPI."""

import random
import time

import pytest

import fake_python
from server import Server


@pytest.fixture
def index(project):
    """The project's CUDA and Python are in the store, so only its Python packages need a source."""
    project("create")
    fake_python.write_index(project.mirror, {})
    with Server(project.mirror) as server:
        del project.envforge.env["ENVFORGE_MIRROR"]
        project.envforge.env.update(UV_DEFAULT_INDEX=f"{server.url}/simple", no_proxy="127.0.0.1")
        yield server


def add(project, *packages):
    fake_python.write_index(project.mirror, {})
    return project("add", *packages, "--mirror", "none", "--no-check")


def pages_asked(index):
    pages = {path.strip("/").split("/")[1] for path, _ in index.requests if path.startswith("/simple/")}
    index.requests.clear()
    return pages


def test_add_asks_only_about_what_is_new(project, index):
    add(project, "six")
    assert "numbers-kit" in pages_asked(index)
    project.publish("part", "1.0")
    project.publish("tool", "1.0", requires=["part", "numbers-kit"])
    add(project, "tool")
    assert pages_asked(index) == {"tool", "part"} and project.installed("part") == "1.0"


def test_an_old_page_does_not_hold_a_new_package_back(project, index):
    add(project, "six")
    project.publish("numbers-kit", "1.5")
    project.publish("tool", "1.0")
    project.publish("tool", "1.1", requires=["numbers-kit>=1.5"])
    add(project, "tool")
    assert (project.installed("tool"), project.installed("numbers_kit")) == ("1.1", "1.5")


def test_a_large_file_that_arrives_slowly_gets_its_true_hash(project, index):
    contents = random.Random(38).randbytes(40_000_000)
    project.publish("big", "1.0", {"big/__init__.py": "", "big/weights.bin": contents})

    def send_slowly(handler):
        if not handler.path.endswith(".whl") or handler.command == "HEAD":
            return handler.send_file()
        data = next(project.mirror.glob("pypi/" + handler.path.rsplit("/", 1)[1])).read_bytes()
        handler.reply(200, Content_Length=len(data))
        for start in range(0, len(data), 2_000_000):
            handler.wfile.write(data[start : start + 2_000_000])
            time.sleep(0.08)
        return None

    index.default = send_slowly
    add(project, "big")
    weights = project.site() / "big/weights.bin"
    assert weights.read_bytes() == contents and not weights.stat().st_mode & 0o222
    assert project.json("verify")["ok"]
