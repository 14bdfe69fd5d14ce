"""mirror, bundle, the shared store and report."""

import json
import os
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from harness import OPEN_STACK, STACK, Envforge
from server import Server

HOSTS = {"new": "580", "old": "550"}


@pytest.fixture
def lab(envforge):
    """A manifest whose lock has an entry for CUDA 12 and one for CUDA 13."""
    manifest = envforge.manifest(OPEN_STACK)
    for driver in HOSTS.values():
        envforge("lock", manifest, "--mirror", envforge.mirror, "--driver", driver, "--gpu", "3090")
    envforge.env["ENVFORGE_NVIDIA_URL"] = str(envforge.mirror / "nvidia")
    return envforge


def test_a_mirror_is_added_to_verified_and_locked_from(lab):
    first = lab.json("mirror", "demo.yaml", "site")
    archives = sorted((lab.folder / "site").rglob("*.tar.xz"))
    assert first["added"] == len(archives) == (lab.folder / "demo.lock").read_text().count("sha256")
    archives[0].write_bytes(b"rot")
    again = lab.json("mirror", "demo.yaml", "site")
    assert (again["added"], again["verified"], len(again["replaced"])) == (1, len(archives) - 1, 1)
    lab("mirror", lab.manifest(STACK, "other"), "site")
    assert set(archives) < set((lab.folder / "site").rglob("*.tar.xz"))
    with Server(lab.folder / "site") as server:
        Envforge(lab.folder / "elsewhere").create(STACK, mirror=server.url)


def test_a_bundle_serves_each_entry_and_its_build_steps(lab):
    lab.write("in/put.txt", "kept")
    lab.manifest(STACK + "build: [{name: a, run: 'cp in/put.txt $ENVFORGE_PREFIX', inputs: [in]}]\n")
    lab("bundle", "demo.yaml", "lab.tar")
    other = Envforge(lab.folder / "elsewhere")
    other("create", "--bundle", lab.folder / "lab.tar", status=2)
    other("create", "--bundle", lab.folder / "lab.tar", "--allow-build")
    (lab.folder / "lab.tar").unlink()
    other("build", "demo", "--all")
    assert (other.path() / "put.txt").read_text() == "kept" and not list(other.home.glob("store/tmp/work*"))


def test_a_damaged_or_incomplete_bundle_names_the_file(lab, wording):
    lab("bundle", "demo.yaml", "lab.tar")
    data = (lab.folder / "lab.tar").read_bytes()
    with tarfile.open(lab.folder / "lab.tar") as archive:
        member = next(each for each in archive if "libcublas" in each.name)
    middle, end = member.offset_data + 100, member.offset_data + -(-member.size // 512) * 512
    spoilt = {
        f"{member.name} is damaged": [data[:middle] + b"rot" + data[middle + 3 :], data[:middle]],
        f"{member.name} is missing": [data[: member.offset] + data[end:], data[: member.offset] + b"x" * 512],
        "not a bundle": [b"hello"],
        "newer than this envforge": [data.replace(b"# format 1", b"# format 2")],
    }
    for said, forms in spoilt.items():
        for form in forms:
            (lab.folder / "bad.tar").write_bytes(form)
            done = lab("create", "--bundle", "bad.tar", status=None)
            assert said in done.err and done.returncode in (1, 2) and lab.leftovers() == []
    for name, driver in HOSTS.items():
        lab("create", "--bundle", "lab.tar", "--name", name, "--driver", driver, "--no-check")
    assert (lab.cuda("old"), lab.cuda("new")) == ("12.9", "13.0")
    wording.check(lab("bundle", "demo.yaml", "demo.lock", status=2))


@pytest.fixture
def site(mirror):
    """An administrator's home, and a user's whose mirror is empty."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        admin, user = (
            Envforge(Path(folder) / "admin", mirror),
            Envforge(Path(folder) / "user", Path(folder) / "user"),
        )
        admin.create(STACK, "--no-check", umask=0o022)
        shutil.copy(admin.folder / "demo.lock", user.folder)
        admin.env["ENVFORGE_SHARED_STORE"] = user.env["ENVFORGE_SHARED_STORE"] = str(admin.home)
        yield admin, user


def test_a_user_runs_from_the_shared_store_and_writes_nothing_there(site):
    admin, user = site
    before = {path: path.lstat().st_ctime_ns for path in admin.home.rglob("*")}
    user.create()
    for command in (["verify", "demo"], ["gc"], ["check", "demo"]):
        user(*command)
    assert user.store() == [] and before == {path: path.lstat().st_ctime_ns for path in admin.home.rglob("*")}
    assert (user.path() / "cuda/lib64/libcudnn.so.9").resolve().is_relative_to(admin.home)
    admin("remove", "demo")
    assert "shared store" in admin("gc").err
    user("verify", "demo")
    admin("gc", "--force")
    user("verify", "demo", status=4)
    user("verify", "demo", "--repair", "--mirror", admin.mirror)
    assert user.store()


@pytest.mark.parametrize("fault", ["damaged", "written by others"])
def test_an_unsound_shared_entry_is_not_used(site, fault):
    admin, user = site
    library = next(admin.home.glob("store/v1/libcublas-*/files/*/lib/libcublas.so.12.9.1"))
    library.unlink() if fault == "damaged" else library.parent.chmod(0o777)
    assert fault in user.create(mirror=admin.mirror).err
    assert [key.split("-")[0] for key in user.store()] == ["libcublas"]


def test_report_marks_failures_drift_and_slow_machines(envforge):
    envforge.with_gpu().create()
    result = envforge.json("check", "demo")
    awkward = '<script>alert(1)</script> & "é"\x1b[2J'

    def machine(name, host=None, speed=1000, **changes):
        devices = [{**result["devices"][0], "images_per_second": speed}]
        return envforge.write(
            f"{name}.json", json.dumps({**result, "host": host or name, "devices": devices, **changes})
        )

    failed = envforge.json("check", "demo", status=4, env={"FAKE_FAULT": "cublasCreate_v2:3"})
    files = [
        machine("a", awkward),
        machine("b", speed=1100),
        machine("c", speed=300),
        machine("d", environment={**result["environment"], "entry": "0"}),
        envforge.write("e.json", json.dumps({**failed, "host": "e"})),
        envforge.write("f.json", ""),
    ]
    for options in ([], ["--lock", "demo.lock"]):
        hosts = envforge.json("report", *files, *options)["hosts"]
        marks = [(each["verdict"], bool(each["drift"]), each["slow"]) for each in hosts]
        passed = [
            ("passed", *mark) for mark in ((False, False), (False, False), (False, True), (True, False))
        ]
        assert marks == [*passed, ("failed", False, False), ("unreadable", False, False)]
    out = envforge("report", *files, "--html", "lab.html").out
    assert (
        all(word in out for word in ("RTX 3090", "580.95.05", "CUDA 12.9", "SLOW: 30%", "out-of-memory"))
        and "\x1b" not in out
    )
    page = (envforge.folder / "lab.html").read_text()
    assert "<script" not in page and "alert(1)" in page and page == envforge("report", *files, "--html").out
    assert re.findall(r">(\w+): 1</dt>", page) == ["Failed", "Silent", "Slow", "Drifted"]
    assert re.findall(r'<tr class="\w+"><td>(\w)', page)[:4] == ["e", "f", "c", "d"]
    assert page.count("<circle") == 4 and page.count('class="is-slow"><title>c: 300') == 1


def test_regenerate_if_changed_is_quiet_until_the_driver_changes(envforge):
    envforge.with_gpu().create(OPEN_STACK)
    assert envforge.json("regenerate", "--all", "--if-changed")["environments"] == []
    envforge.with_gpu(version="550.54.14")("regenerate", "--all", "--if-changed")
    assert envforge.cuda() == "12.9"
