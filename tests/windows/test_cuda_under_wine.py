"""Environments of CUDA alone, made of doubles."""

import json
import shutil
import subprocess

import pytest

import fakes
import windows
from harness import OPEN_STACK, STACK, causes
from server import Server
from windows import on_z

AWKWARD = '100% a!b ^c & d | "e" <f> %PATH% !PATH! é李'


def test_the_gpu_is_found_and_the_cnn_trains(envforge):
    host = envforge.with_gpu()("probe").out
    assert "os: windows" in host and "RTX 3090" in host and "581.15" in host
    report = json.loads(envforge.create(STACK, "--require-gpu", "--json").out)
    assert report["check"]["gpu"] == "passed" and report["stack"]["platform"] == "win-64"
    for file in ("cuda/bin/cudart64_12.dll", "cuda/include/cuda.h", "activate.bat", "activate.ps1"):
        assert (envforge.path() / file).is_file()
    assert not [path for path in envforge.home.rglob("*") if path.is_symlink()]
    assert envforge.json("check", "demo", "--deep", "--load", "1")["ok"]
    wrong = envforge.json("check", "demo", status=4, env={"FAKE_FAULT": "cudnnConvolutionForward:very-wrong"})
    assert causes(wrong) == {"wrong-result"}
    crash = envforge.json("check", "demo", status=4, env={"FAKE_FAULT": "cudnnConvolutionForward:abort"})
    assert causes(crash) == {"crash"}
    assert envforge.json("check", "--cuda-home", envforge.path() / "cuda")["gpu"] == "passed"


def test_a_driver_change_is_followed_while_a_job_runs(envforge):
    envforge.with_gpu().create(OPEN_STACK)
    job = envforge.start(
        "run", "demo", "--", "cmd", "/c", "echo started& set /p line=", stdin=subprocess.PIPE
    )
    assert job.stdout.readline().strip() == "started"
    envforge.with_gpu(version="560.94")
    assert "regenerate" in envforge("list").said
    envforge("regenerate", "demo", "--mirror", envforge.mirror)
    assert envforge.cuda() == "12.9" and (envforge.path() / "cuda/bin/cudart64_12.dll").is_file()
    assert not (envforge.path() / "cuda/bin/cudart64_13.dll").exists()
    envforge("gc", "--keep", "0")
    envforge("rollback", "demo")
    assert envforge.cuda() == "13.0"
    job.communicate("\n")
    envforge("remove", "demo")
    envforge("gc")
    assert envforge.store() == [] and envforge.leftovers() == []


def test_damage_is_found_and_repaired(envforge):
    envforge.create()
    library = envforge.path() / "cuda/bin/cublas64_12.dll"
    whole = library.read_bytes()
    library.chmod(0o644)
    library.write_bytes(whole[:1000])
    assert "cublas64_12.dll" in envforge("verify", "demo", status=4).said
    (envforge.path() / "activate.bat").unlink()
    envforge("verify", "demo", "--repair", "--mirror", envforge.mirror)
    assert library.read_bytes() == whole and (envforge.path() / "activate.bat").is_file()


def variables_in(file):
    return dict(line.split("=", 1) for line in file.read_text("utf-16-le").splitlines() if line[0] != "=")


@pytest.mark.parametrize("expansion", ["/v:off", "/v:on"])
def test_activation_in_cmd_keeps_values_as_text_and_can_be_undone(envforge, expansion):
    envforge.create(STACK + f"env: {{AWKWARD: {json.dumps(AWKWARD)}}}\n", "--allow-build")
    envforge.create(STACK, name="other")
    script = """@echo off
set >before
call "%ENVFORGE_HOME%\\envs\\other\\activate.bat"
call "%ENVFORGE_HOME%\\envs\\demo\\activate.bat"
set >inside
call deactivate
set >after
"""
    envforge.batch(script, expansion, "/u")
    before, inside, after = (variables_in(envforge.folder / name) for name in ("before", "inside", "after"))
    generation = on_z(envforge.home / "generations/demo/1")
    assert inside["AWKWARD"] == AWKWARD and inside["CUDA_PATH"] == generation + "\\cuda"
    assert generation + "\\cuda\\bin;" in inside["PATH"] and "other" not in inside["PATH"]
    assert after == before


def test_run_and_shell_pass_on_variables_and_the_status(envforge):
    envforge.create()
    assert (
        envforge("run", "demo", "--", "cmd", "/c", "echo %ENVFORGE_NAME%& exit 7", status=7).out == "demo\n"
    )
    envforge("run", "demo", "--", "no-such-program", status=127)
    shell = envforge.start("shell", "demo", stdin=subprocess.PIPE)
    assert "[demo]" in shell.communicate("echo [%ENVFORGE_NAME%]\nexit\n")[0]


@pytest.mark.parametrize(
    "members",
    [
        ["C:/evil.dll"],
        ["top/bin/a:stream"],
        ["top\\..\\..\\evil"],
        ["top/bin/NUL.dll"],
        ["top/bin/dot."],
        ["top/bin/a.dll", "top/bin/A.DLL"],
    ],
)
def test_members_that_are_unsafe_on_windows_are_refused(envforge, members):
    mirror = shutil.copytree(envforge.mirror, envforge.folder / "mirror")
    file = mirror / "nvidia/cuda/redist/redistrib_12.9.1.json"
    index = json.loads(file.read_text())
    archive = index["cuda_cudart"]["windows-x86_64"]
    archive.update(
        fakes.put(file.parent / archive["relative_path"], fakes.zip_archive(dict.fromkeys(members, b"x")))
    )
    file.write_text(json.dumps(index))
    said = envforge.create(mirror=mirror, status=1).err
    assert members[-1].split("/")[-1].split("\\")[-1] in said and envforge.leftovers() == []


def test_mirrors_and_bundles_work_from_a_server(envforge):
    with Server(envforge.mirror) as server:
        envforge("mirror", envforge.manifest(), "copy", "--mirror", server.url)
    envforge("bundle", "demo.yaml", "démo.tar", "--mirror", "copy")
    shutil.rmtree(envforge.home)
    assert envforge.with_gpu().json("create", "--bundle", "démo.tar")["check"]["gpu"] == "passed"


def test_the_proxy_of_the_system_is_used(envforge):
    key = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings"
    del envforge.env["https_proxy"]
    with Server(envforge.mirror) as proxy:
        envforge.other("reg", "add", key, "/f", "/v", "ProxyServer", "/d", proxy.url.removeprefix("http://"))
        envforge.other("reg", "add", key, "/f", "/v", "ProxyEnable", "/t", "REG_DWORD", "/d", "1")
        try:
            envforge("lock", envforge.manifest(), "--mirror", "http://mirror.site.test", status=None)
            settings = envforge.json("doctor", status=None)["site"]["settings"]
        finally:
            envforge.other("reg", "add", key, "/f", "/v", "ProxyEnable", "/t", "REG_DWORD", "/d", "0")
        assert any(path.startswith("http://mirror.site.test/") for path, _ in proxy.requests)
        assert any(proxy.url in each["value"] and "Windows" in each["origin"] for each in settings)


def test_doctor_audit_and_watch(envforge):
    envforge.with_gpu().create()
    assert envforge.json("doctor", "demo")["ok"]
    assert causes(envforge.json("doctor", status=4, env={"CUDA_VISIBLE_DEVICES": "7"})) == {"gpu-hidden"}
    assert envforge.json("audit", "demo")["ok"]
    assert "gpu-unsupported" in causes(envforge.json("audit", "demo", "--gpu", "K80", status=4))
    job = ["cmd", "/c", "ping -n 4 127.0.0.1 & exit 3"]
    watched = json.loads(envforge("watch", "demo", "--json", "--", *job, status=3).out)
    assert watched["status"] == 3 and watched["samples"]


@pytest.mark.parametrize(
    ("more", "options", "said"),
    [
        ("toolchain: true\n", [], "Visual Studio"),
        ("build: [{name: a, run: b}]\n", ["--allow-build"], "WSL2"),
        ("", ["--prefix", "there"], "ENVFORGE_HOME"),
    ],
)
def test_what_is_left_out_says_so(envforge, more, options, said):
    done = envforge.create(STACK + more, *options, status=None)
    assert done.returncode in (2, 3) and said in done.said and envforge.leftovers() == []


def test_the_zip_has_a_program_that_needs_only_windows(envforge):
    file = subprocess.check_output([windows.SOURCE / "scripts/package", "zip"], text=True).strip()
    shutil.unpack_archive(file, envforge.folder)
    program = envforge.folder / "envforge/envforge.exe"
    assert envforge.other(program, "--version").startswith("envforge ")
    assert (program.parent / "licenses/curl.txt").is_file()


def test_a_job_that_has_only_loaded_the_driver_is_not_on_the_gpu(envforge):
    envforge.with_gpu().create()
    driver = shutil.copy(windows.BUILD / "tests/doubles/inert.dll", envforge.folder / "nvcuda64.dll")
    ping = ["C:/windows/system32/ping.exe", "-n", "4", "127.0.0.1"]
    job = [windows.BUILD / "tests/with_dll.exe", windows.on_z(driver), *ping]
    watched = json.loads(envforge("watch", "demo", "--json", "--", *job).out)
    assert watched["verdict"] == "never-used"


def test_a_tasks_arguments_stay_text(envforge):
    program = on_z(envforge.program[0]).replace("\\", "/")
    tasks = f"tasks:\n  plain: '\"{program}\" config'\n  piped: 'echo first&& \"{program}\" config'\n"
    envforge.write("envforge.yaml", "name: demo\n" + STACK + tasks)
    envforge.with_gpu()("create", "--mirror", envforge.mirror)
    # `config` quotes a setting that it does not know.
    assert f"`{AWKWARD}`" in envforge("task", "plain", "--", AWKWARD, status=2).said
    assert "`a & b | c ^!d\\`" in envforge("task", "piped", "--", "a & b | c ^!d\\", status=2).said
    assert "cannot pass through cmd.exe" in envforge("task", "piped", "--", AWKWARD, status=2).said
