"""Wheels are unpacked once, and environments share their files."""

import base64
import hashlib
import io
import random
import shutil
import subprocess
import zipfile

import pytest

import fake_gpu
import fake_python
from harness import CLIENTS

FILES = {
    "kit/__init__.py": "version = 'kit'\ndef main():\n    print('entry point')\n",
    "kit/helper": "#!/bin/sh\necho helper\n",
    "kit/a,b.txt": "",
    "kit/noise.bin": random.Random(1).randbytes(700_000) + bytes(9_000_000),
    "kit-1.0.dist-info/entry_points.txt": "[console_scripts]\nkit-run = kit:main [extra]\n",
    "kit-1.0.data/scripts/kit-script": "#!python\nimport kit\nprint('script')\n",
    "kit-1.0.data/data/share/kit/data.txt": "data",
    "kit-1.0.data/headers/kit.h": "header",
    "kit-1.0.data/platlib/kit_fast.py": "version = 'fast'",
}


class Pipe(io.RawIOBase):
    """A zip that is written to it has each member's size after the member."""

    def __init__(self):
        self.data = b""

    def write(self, data):
        self.data += bytes(data)
        return len(data)


def publish_kit(project, method=zipfile.ZIP_DEFLATED, piped=False, zip64=False, twice=False, files=FILES):
    name, plain = fake_python.wheel("kit", "1.0", files)
    output = Pipe() if piped else io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(plain)) as source, zipfile.ZipFile(output, "w") as archive:
        archive.writestr("kit/", "", method)
        for path in source.namelist() + (["kit/helper"] if twice else []):
            info = zipfile.ZipInfo(path)
            info.compress_type = method
            info.external_attr = (0o100755 if path.endswith("helper") else 0o100644) << 16
            with archive.open(info, "w", force_zip64=zip64) as member:
                member.write(source.read(path))
    (project.mirror / "pypi" / name).write_bytes(output.data if piped else output.getvalue())


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("packing", "needs_uv"),
    [
        ({}, False),
        ({"method": zipfile.ZIP_STORED, "zip64": True}, False),
        ({"piped": True}, False),
        ({"piped": True, "zip64": True}, False),
        ({"twice": True}, True),
    ],
)
def test_every_part_of_a_wheel_goes_to_its_place(project, packing, needs_uv):
    publish_kit(project, **packing)
    project.envforge.home = project.envforge.folder / ("it's a home" if packing else "home")
    project.envforge.env["ENVFORGE_HOME"] = str(project.envforge.home)
    assert ("pip install" in project("add", "kit", "--no-check", "-v").err) == needs_uv
    root, site = project.envforge.path(), project.site()
    programs = [root / "bin/kit-run", root / "bin/kit-script", site / "kit/helper"]
    assert [subprocess.check_output([each], text=True).strip() for each in programs] == [
        "entry point",
        "script",
        "helper",
    ]
    assert (site / "kit/noise.bin").read_bytes() == FILES["kit/noise.bin"]
    assert (root / "share/kit/data.txt").read_text() == "data" and project.installed("kit_fast") == "fast"
    assert list(root.glob("include/site/*/kit/kit.h"))
    assert project.json("verify", "demo")["foreign_files"] == []
    script = (root / "bin/kit-run").read_bytes()
    digest = base64.urlsafe_b64encode(hashlib.sha256(script).digest()).decode().rstrip("=")
    assert (
        f"../../../bin/kit-run,sha256={digest},{len(script)}\n"
        in (site / "kit-1.0.dist-info/RECORD").read_text()
    )
    assert project.pip("uninstall", "kit").returncode == 0
    assert not [
        path
        for path in root.rglob("*kit*")
        if path.is_file() and "numbers" not in str(path) and ".envforge" not in str(path)
    ]


def test_a_wheel_whose_path_leads_outside_is_refused(project):
    publish_kit(project, files={"../../outside.py": "x"})
    assert "leads outside" in project("add", "kit", "--no-check", status=1).err
    assert not list(project.envforge.folder.rglob("outside.py")) and not project.lock.exists()


def test_a_second_environment_shares_bytecode_and_needs_no_source(project):
    project("add", "six")
    assert project.installed("six") == "1.0"
    shutil.rmtree(project.mirror / "pypi")
    project("create", "--name", "second", "--no-check")
    for pattern in ("six.py", "__pycache__/six.*.pyc", "__pycache__/quill.*.pyc"):
        (first,), (second,) = (list(project.site(name).glob(pattern)) for name in ("demo", "second"))
        assert first.samefile(second) == pattern.endswith(".pyc")
    assert not [path for path in project.site("second").rglob("*") if path.is_symlink()]
    project("remove", "demo")
    project("gc")
    project("verify", "second")
    project("remove", "second")
    project("gc")
    assert project.envforge.store() == []


def test_wheels_that_uv_downloads_enter_the_store_too(project):
    publish_kit(project)
    index = project.envforge.folder / "index"
    (index / "pypi").mkdir(parents=True)
    next(project.mirror.glob("pypi/kit-*")).rename(index / "pypi/kit-1.0-py3-none-any.whl")
    fake_python.write_index(index, {})
    project.edit("indexes: [./index/simple]\n")
    assert "pip install" in project("add", "kit", "--no-check", "-v").err
    (stored,) = project.envforge.home.glob("store/v1/kit-1.0-*/files/kit/helper")
    assert (
        stored.read_bytes() == (project.site() / "kit/helper").read_bytes()
        and stored.stat().st_mode & 0o777 == 0o555
    )
    project("verify", "demo")


def test_pip_and_editors_harm_no_other_environment_unnoticed(project):
    project.publish("six", "0.9")
    project("add", "six", "greeting", "--no-check")
    project("create", "--name", "second", "--no-check")
    assert (
        project.pip("install", "six==0.9").returncode == project.pip("uninstall", "greeting").returncode == 0
    )
    project("verify", "second")
    assert project.installed("six", "second") == "1.0"

    edited = project.envforge.path() / "cuda/lib64/libcudnn.so.9"
    edited.chmod(0o755)
    with edited.open("ab") as library:
        library.write(b"more")
    assert project.json("verify", "demo", status=4)["shared_with"] == ["second"]
    for name in ("demo", "second"):
        project("verify", name, status=4)
        project("verify", name, "--repair")
        project("verify", name)
        assert project.installed("six", name) == "1.0"


def test_a_build_step_may_patch_a_package(project):
    project("add", "six", "--no-check")
    step = 'echo "; version = 7" | tee -a "$VIRTUAL_ENV"/lib/python*/site-packages/six.py'
    manifest = project.envforge.write(
        "b/envforge.yaml",
        project.manifest.read_text().replace("demo", "patched") + f"build: [{{name: a, run: '{step}'}}]\n",
    )
    project("create", manifest, "--no-check", "--allow-build")
    assert (project.installed("six", "patched"), project.installed("six")) == ("7", "1.0")
    project("verify", "demo")


ENDED_PROCESS = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/vfs.h>
#include <unistd.h>
void* fdopendir(int descriptor) {
  struct statfs disk;
  int is_in_proc = fstatfs(descriptor, &disk) == 0 && disk.f_type == 0x9fa0;
  if (is_in_proc && faccessat(descriptor, "../fdinfo", F_OK, 0) == 0) {
    errno = ENOENT;
    return 0;
  }
  return ((void* (*)(int))dlsym(RTLD_NEXT, "fdopendir"))(descriptor);
}
"""


def test_uv_may_end_while_its_open_files_are_listed(project):
    """The library makes each process's list of files vanish just after it has been opened."""
    publish_kit(project, twice=True)
    (shim := project.envforge.folder / "ended.so").write_bytes(fake_gpu.library(code=ENDED_PROCESS))
    slow_uv = project.envforge.write("slow/uv", f'#!/bin/sh\nsleep 0.3\nexec {CLIENTS}/uv "$@"\n')
    slow_uv.chmod(0o755)
    env = {"LD_PRELOAD": str(shim), "PATH": f"{slow_uv.parent}:{project.envforge.env['PATH']}"}
    project("add", "kit", "--no-check", env=env)
    assert (project.site() / "kit/noise.bin").exists()


def test_nothing_is_made_read_only_while_uv_still_runs(project):
    """uv copies RECORD with its mode and then writes to the copy, which only root could do if it were not."""
    publish_kit(project, twice=True)
    found = project.envforge.folder / "read-only"
    slow_uv = project.envforge.write(
        "slow/uv",
        f'#!/bin/sh\n{CLIENTS}/uv "$@" || exit\n[ "$2" = install ] || exit 0\nsleep 1\n'
        f'find "$UV_CACHE_DIR" -name RECORD -printf "%M\\n" >> {found}\n',
    )
    slow_uv.chmod(0o755)
    project("add", "kit", "--no-check", env={"PATH": f"{slow_uv.parent}:{project.envforge.env['PATH']}"})
    assert {mode[:3] for mode in found.read_text().split()} == {"-rw"}
    assert not (project.site() / "kit/noise.bin").stat().st_mode & 0o222
