"""Fixtures for running the real binary against doubles of NVIDIA's libraries."""

import shutil

import pytest

import fake_python
import fakes
from clone import Clone
from daily import Project
from harness import Envforge
from server import Server
from two_indexes import running_lab
from wording import Wording


@pytest.fixture(scope="session")
def mirror(tmp_path_factory):
    """NVIDIA's layout, with two whole stacks."""
    root = tmp_path_factory.mktemp("mirror")
    fakes.publish_cuda(root, "12.9.1")
    fakes.publish_cuda(root, "13.0.2")
    fakes.publish_cudnn(root, "9.10.2", [12])
    fakes.publish_cudnn(root, "9.14.0", [12, 13])
    return root


@pytest.fixture(scope="session")
def python_mirror(mirror, tmp_path_factory):
    """The same, with an interpreter and Python packages."""
    root = shutil.copytree(mirror, tmp_path_factory.mktemp("python") / "mirror")
    fake_python.publish(root)
    return root


@pytest.fixture
def own_mirror(mirror, tmp_path):
    """A copy that the test may spoil."""
    return shutil.copytree(mirror, tmp_path / "mirror")


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    return fakes.install_driver(tmp_path_factory.mktemp("driver"))


@pytest.fixture(scope="session")
def toolkit(tmp_path_factory):
    return fakes.installed(tmp_path_factory.mktemp("toolkit"))


@pytest.fixture
def envforge(tmp_path, mirror, driver):
    return Envforge(tmp_path, mirror, driver)


@pytest.fixture
def server(own_mirror):
    with Server(own_mirror) as running:
        yield running


@pytest.fixture
def project(envforge, python_mirror):
    return Project(envforge, python_mirror)


@pytest.fixture
def clone(project):
    return Clone(project)


@pytest.fixture
def indexes(envforge):
    with running_lab(envforge) as lab:
        yield lab


@pytest.fixture
def wording(request):
    return Wording(request.node)
