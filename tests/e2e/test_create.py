import json
import os
import pty
import re
import resource
import shutil
import subprocess
import tarfile

import pytest

import fakes
from fakes import Link
from harness import STACK, Envforge


def tree(root):
    return {
        str(path.relative_to(root)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in root.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def test_cuda_has_nvidias_layout_and_the_licences(envforge):
    said = envforge.create().said
    cuda = envforge.path() / "cuda"
    assert (cuda / "nvvm/libdevice/libdevice.10.bc").read_text() == "bitcode"
    assert (cuda / "include/cuda.h").is_file()
    assert (cuda / "lib64/libcudnn.so").resolve().name == "libcudnn.so.9.10.2"
    assert not list(cuda.rglob("libcuda.so"))
    assert (envforge.path() / "licenses/cudnn/LICENSE").read_text() == "terms"
    assert not (envforge.path() / "bin/python").exists()
    assert said.index("Download:") < said.index("licence terms") < said.index("Fetched")
    assert "GPU not tested" in said


def test_nothing_is_written_outside_home_and_lock(envforge):
    envforge.create()
    assert sorted(path.name for path in envforge.folder.iterdir()) == [
        "demo.lock",
        "demo.yaml",
        "home",
        "sysroot",
        "user",
    ]
    assert not list((envforge.folder / "user").iterdir())


def test_shared_files_are_read_only_and_none_is_setuid(envforge):
    envforge.create(umask=0o022)
    assert (envforge.path() / "cuda/bin/ptxas").stat().st_mode & 0o7777 == 0o755
    assert not (envforge.path() / "cuda/lib64/libcudnn.so.9").stat().st_mode & 0o7222


def test_a_second_create_changes_nothing_and_says_so(envforge):
    envforge.create()
    before = {path: path.lstat().st_mtime_ns for path in envforge.home.rglob("*")}
    lock = (envforge.folder / "demo.lock").stat().st_mtime_ns
    assert "nothing changed" in envforge.create("# a comment\n" + STACK).out
    assert {path: path.lstat().st_mtime_ns for path in envforge.home.rglob("*")} == before
    assert (envforge.folder / "demo.lock").stat().st_mtime_ns == lock


def test_an_unchecked_environment_is_checked_by_the_next_create(envforge):
    envforge.create(STACK, "--no-check")
    assert envforge.json("list")["environments"][0]["check"] == "unchecked"
    envforge.create()
    assert envforge.json("list")["environments"][0]["check"] == "not-tested"


def test_the_lock_gives_the_same_files_in_another_home(envforge, server, tmp_path):
    envforge.create()
    lock = (envforge.folder / "demo.lock").read_text()
    assert str(tmp_path.parent) not in lock
    other = Envforge(tmp_path / "other")
    other("create", envforge.folder / "demo.yaml", "--locked", "--mirror", server.url)
    assert tree(other.path() / "cuda") == tree(envforge.path() / "cuda")
    assert not [path for path, _ in server.requests if path.endswith(".json")]
    other.create(STACK, "--take-over", mirror=server.url)
    assert (other.folder / "demo.lock").read_text() == lock


def test_locked_refuses_a_missing_or_stale_lock(envforge, wording):
    wording.check(envforge.create(STACK, "--locked", status=2))
    envforge.create()
    wording.check(envforge.create(STACK + "jit: allow\n", "--locked", status=2))


def test_a_second_environment_comes_from_the_store_offline(envforge):
    envforge.create()
    assert "Nothing to download" in envforge("create", "demo.yaml", "--name", "twin", "--offline").err
    assert tree(envforge.path("twin") / "cuda") == tree(envforge.path() / "cuda")


def test_offline_names_what_is_missing(envforge):
    envforge("lock", envforge.manifest(), "--mirror", envforge.mirror)
    assert "--offline forbids" in envforge("create", "demo.yaml", "--offline", status=1).err


def test_a_lab_shares_one_lock_and_each_machine_takes_its_entry(envforge):
    rows = "source: nvidia\nmatrix: [{driver: '>=580', cuda: 13.0, cudnn: 9.14}, {cuda: 12.9, cudnn: 9.10}]\n"
    hosts = [
        envforge.write(f"{gpu}.yaml", f"driver: 580.95.05\ngpus: [{gpu}]")
        for gpu in ("1080 Ti", "3090", "5090")
    ]
    entries = envforge.json(
        "lock", envforge.manifest(rows), "--mirror", envforge.mirror, *(f"--host={host}" for host in hosts)
    )["entries"]
    assert sorted(entry["hosts"] for entry in entries) == [["1080 Ti"], ["3090", "5090"]]
    envforge.with_gpu("GTX 1080 Ti:61").create(rows, "--locked")
    assert envforge.cuda() == "12.9"
    envforge.with_gpu("RTX 5090:120").create(rows, "--locked")
    assert envforge.cuda() == "13.0"


def test_conda_archives_of_both_kinds_get_the_same_layout(envforge, tmp_path):
    envforge("lock", envforge.manifest(), "--mirror", envforge.mirror)
    files = {
        name: content for component in fakes.toolkit("12.9.1").values() for name, content in component.items()
    }
    libraries = [name for name in files if name.startswith("lib/lib")]
    toolkit = {f"targets/x86_64-linux/{name}": files[name] for name in libraries}
    toolkit.update({name: Link(f"../targets/x86_64-linux/{name}") for name in libraries})
    toolkit.update(
        {"lib/libdevice.10.bc": b"bitcode", "info/licenses/EULA": b"terms", "bin/.x-post-link.sh": b"exit 1"}
    )
    lines = ""
    for name, data in {
        "toolkit-1-0.conda": fakes.conda(toolkit),
        "cudnn-1-0.tar.bz2": fakes.tar(fakes.cudnn("9.10.2", 12), "w:bz2"),
    }.items():
        record = fakes.put(tmp_path / "conda/conda-forge/linux-64" / name, data)
        record.update(name=name.split("-")[0], version="1", source="conda-forge", file=f"linux-64/{name}")
        lines += f"      - {json.dumps(record)}\n"
    lock = envforge.folder / "demo.lock"
    head = re.sub(r"files: \d+", "files: 2", lock.read_text().split("      - ")[0])
    lock.write_text(f"{head}{lines}end: true\n")
    envforge.create(STACK, "--locked", mirror=tmp_path / "conda")
    cuda = envforge.path() / "cuda"
    assert os.readlink(cuda / "lib64/libcudart.so.12") == "libcudart.so.12.9.1"
    assert (cuda / "nvvm/libdevice/libdevice.10.bc").is_file()
    assert (envforge.path() / "licenses/toolkit/EULA").is_file()
    assert not list((cuda / "bin").iterdir())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "SHA-256"),
        (lambda path: path.write_bytes(path.read_bytes() + b"more"), "SHA-256"),
        (lambda path: path.write_bytes(path.read_bytes()[:900] + b"!!" + path.read_bytes()[902:]), "SHA-256"),
    ],
)
def test_a_spoilt_archive_is_named_and_leaves_nothing(envforge, own_mirror, spoil, message):
    archive = next(own_mirror.rglob("libcublas-*12.9.1*"))
    spoil(archive)
    said = envforge.create(mirror=own_mirror, status=1).err
    assert message in said and archive.name in said and "fix:" in said
    assert not envforge.leftovers()
    assert not [key for key in envforge.store() if key.startswith("libcublas")]


def special(kind, target=""):
    entry = tarfile.TarInfo()
    entry.type, entry.linkname = kind, target
    return entry


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (lambda out: {f"{out}/x": b"x"}, "leads outside"),
        (lambda out: {"../../../../../out/x": b"x"}, "leads outside"),
        (lambda out: {"door": Link(str(out)), "door/x": b"x"}, "leads outside"),
        (lambda out: {"door": Link("../../out")}, "leads outside"),
        (lambda out: {"here": Link("."), "up": Link("here/../..")}, "leads outside"),
        (lambda out: {"door": Link("lib"), "door/x": b"x"}, "through a link"),
        (lambda out: {"x": special(tarfile.LNKTYPE, f"{out}/secret")}, "leads outside"),
        (lambda out: {"x": special(tarfile.LNKTYPE, "absent")}, "no file of the archive"),
        (lambda out: {"x": special(tarfile.CHRTYPE)}, "special file"),
        (lambda out: {"x": special(tarfile.FIFOTYPE)}, "special file"),
    ],
)
def test_an_archive_cannot_reach_outside_its_folder(envforge, own_mirror, files, message):
    out = envforge.write("out/secret", "mine").parent
    fakes.publish_cudnn(own_mirror, "9.10.2", [12], files(out))
    assert message in envforge.create(mirror=own_mirror, status=1).err
    assert tree(out) == {"secret": b"mine"} and (out / "secret").stat().st_nlink == 1
    assert not envforge.leftovers()


def test_names_in_locks_and_indexes_cannot_escape(envforge, own_mirror):
    envforge("lock", envforge.manifest(), "--mirror", own_mirror)
    lock = envforge.folder / "demo.lock"
    good = lock.read_text()
    for old, new in (
        ("file: cudnn/", "file: ../"),
        ("name: cudnn", "name: ../cudnn"),
        ('version: "9.10.2.1"', "version: a/b"),
    ):
        lock.write_text(good.replace(old, new))
        assert "malformed" in envforge.create(mirror=own_mirror, status=2).err
    lock.unlink()
    index = own_mirror / "nvidia/cudnn/redist/redistrib_9.10.2.json"
    index.write_text(index.read_text().replace('"cudnn/linux', '"../linux'))
    assert "unsafe" in envforge.create(mirror=own_mirror, status=1).err
    assert "not a valid name" in envforge.create(STACK, "--name", "../up", status=2).err


def test_a_later_file_of_the_same_name_wins(envforge, own_mirror):
    fakes.publish_cudnn(own_mirror, "9.10.2", [12], {"include/a.h": b"early", "include/./a.h": b"late"})
    envforge.create(STACK, "--no-check", mirror=own_mirror)
    assert (envforge.path() / "cuda/include/a.h").read_text() == "late"
    envforge("verify", "demo")


def test_a_file_size_limit_is_an_error_and_leaves_nothing(envforge):
    said = envforge.create(
        status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
    ).err
    assert "File too large" in said and not envforge.leftovers()


def test_a_lack_of_space_is_noticed_before_any_download(envforge, wording):
    envforge("lock", envforge.manifest(), "--mirror", envforge.mirror)
    lock = envforge.folder / "demo.lock"
    lock.write_text(re.sub(r"size: \d+", "size: 999000000000", lock.read_text()))
    wording.check(envforge.create(status=1))
    assert not envforge.store()


@pytest.mark.parametrize("file", ["demo.lock", "home/envs/demo/.envforge/generation.yaml"])
def test_a_newer_format_is_refused(envforge, file):
    envforge.create()
    path = envforge.folder / file
    path.write_text(re.sub(r"format: \d", "format: 99\nnovelty: 1", path.read_text()))
    assert "upgrade envforge" in envforge.create(status=2).err


def test_a_bad_manifest_touches_nothing(envforge, wording):
    wording.check(envforge.create("cudn: 9\n", status=2))
    assert "no manifest" in envforge("create", "absent.yaml", status=2).err
    assert not envforge.home.exists()


def test_a_failed_check_never_becomes_current_unless_forced(envforge, own_mirror):
    envforge.create()
    half = {name: content for name, content in fakes.cudnn("9.14.0", 12).items() if "heuristic" not in name}
    fakes.publish_cudnn(own_mirror, "9.14.0", [12], half)
    newer = STACK.replace("9.10", "9.14")
    assert "libcudnn_heuristic.so.9 is missing" in envforge.create(newer, mirror=own_mirror, status=4).out
    assert [each["generation"] for each in envforge.json("info", "demo")["generations"]] == [1]
    envforge.create(newer, "--force", mirror=own_mirror)
    assert envforge.json("info", "demo")["check"] == "failed"


def test_a_terminal_gets_bars_and_a_pipe_gets_lines(envforge):
    ours, theirs = pty.openpty()
    process = envforge.start("create", envforge.manifest(), "--mirror", envforge.mirror, stderr=theirs)
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):
        while True:
            shown += os.read(ours, 4096)
    process.communicate()
    assert re.search(rb"\[[= ]{5,20}\] .* of .*/s, .* left", shown)
    shutil.rmtree(envforge.home)
    assert "\x1b" not in envforge.create().said


def test_a_sparse_file_and_several_xz_blocks_unpack_whole(envforge, own_mirror):
    content = bytes(3 << 20) + b"middle" + bytes(15 << 20)
    with envforge.write("top/include/sparse.h", "").open("wb") as file:
        file.seek(3 << 20)
        file.write(b"middle")
        file.truncate(len(content))
    command = ["tar", "--sparse", "-I", "xz -T2 --block-size=2KiB", "-c", "top"]
    index = own_mirror / "nvidia/cuda/redist/redistrib_12.9.1.json"
    components = json.loads(index.read_text())
    leaf = components["cuda_cupti"]["linux-x86_64"]
    leaf.update(
        fakes.put(index.parent / leaf["relative_path"], subprocess.check_output(command, cwd=envforge.folder))
    )
    index.write_text(json.dumps(components))
    envforge.create(STACK, "--no-check", mirror=own_mirror)
    assert (envforge.path() / "cuda/include/sparse.h").read_bytes() == content
