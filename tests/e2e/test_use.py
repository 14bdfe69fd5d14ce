"""run, settings and the config file."""

import subprocess

import pytest

from harness import SOURCE, STACK


def test_a_variable_that_the_user_set_wins(envforge):
    envforge.create(STACK + "env: {MODE: manifest}\njit: allow\n", "--allow-build")
    assert envforge("run", "demo", "printenv", "MODE", "CUDA_CACHE_MAXSIZE").out == "manifest\n4294967296\n"
    assert envforge("run", "demo", "printenv", "MODE", env={"MODE": "user"}).out == "user\n"


def test_run_passes_arguments_and_status_through(envforge, wording):
    envforge.create()
    assert (
        envforge("run", "demo", "--", "printf", "[%s]", "--json", "--", "", "a b").out
        == "[--json][--][][a b]"
    )
    assert envforge("run", "demo", "--cpu", "--", "printenv", "CUDA_VISIBLE_DEVICES").out == "\n"
    assert envforge("run", "demo", "ptxas").out == "ptxas\n"
    envforge("run", "demo", "--", "sh", "-c", "exit 7", status=7)
    envforge("run", "demo", "--", "no-such-program", status=127)
    wording.check(envforge("run", "deno", "--", "true", status=2))


def test_under_wsl2_the_drivers_folder_is_on_the_library_path(envforge):
    envforge.write("sysroot/proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n")
    envforge.create()
    assert envforge("run", "demo", "printenv", "LD_LIBRARY_PATH").out.endswith(
        "/cuda/lib64:/usr/lib/wsl/lib\n"
    )


def test_control_characters_in_notes_reach_no_terminal(envforge):
    envforge.create(STACK + 'notes: "a\\e[2J\\x7fb"\n')
    assert "a\\x1b[2J\\x7fb" in envforge("info", "demo").out
    assert envforge.json("info", "demo")["notes"] == "a\x1b[2J\x7fb"


def test_a_home_that_no_search_path_could_hold_is_refused(envforge):
    assert "cannot hold" in envforge("list", env={"ENVFORGE_HOME": "/tmp/a:b"}, status=2).err


def test_settings_become_variables_and_env_wins(envforge):
    settings = (
        "settings: {memory_growth: yes, async_allocator: true, visible_devices: [1, 0], jit_cache: 2 GB}\n"
    )
    envforge.create(STACK + settings + "env: {TF_GPU_ALLOCATOR: own}\n")
    names = ["TF_FORCE_GPU_ALLOW_GROWTH", "TF_GPU_ALLOCATOR", "CUDA_VISIBLE_DEVICES", "CUDA_CACHE_MAXSIZE"]
    assert envforge("run", "demo", "printenv", *names).out.split() == ["true", "own", "1,0", str(2 << 30)]


@pytest.mark.parametrize(
    "setting", ["jit_cache: 5 GB", "jit_cache: 4", "visible_devices: all", "growth: true"]
)
def test_a_bad_setting_is_named(envforge, setting):
    assert "demo.yaml:2" in envforge("plan", envforge.manifest(f"settings: {{{setting}}}"), status=2).err


def test_the_config_files_give_mirror_and_home(envforge):
    del envforge.env["ENVFORGE_HOME"]
    envforge.write("sysroot/etc/envforge/config.yaml", f"mirror: {envforge.mirror}\nhome: /nowhere\n")
    own = envforge.write("user/.config/envforge/config.yaml", "home: ~/envs\n")
    envforge("create", envforge.manifest(), "--no-check")
    assert (envforge.folder / "user/envs/envs/demo/activate").exists()
    settings = envforge.json("config", env={"ENVFORGE_MIRROR": "http://me:secret@127.0.0.1:9"})["settings"]
    assert settings["home"]["origin"] == str(own)
    assert settings["mirror"] == {"value": "http://127.0.0.1:9", "origin": "ENVFORGE_MIRROR"}
    for text, said in (
        ("miror: x", "did you mean `mirror`"),
        ("home: here", "not a full path"),
        ("format: 2", "newer"),
    ):
        own.write_text(text)
        assert said in envforge("list", status=2).err


def test_the_job_script_finds_a_home_that_only_the_config_file_names(envforge, wording):
    del envforge.env["ENVFORGE_HOME"]
    envforge.write("user/.config/envforge/config.yaml", "home: ~/scratch\n")
    stubs = 'module() { echo "$@"; }; srun() { :; }; source "$0" demo'
    env = {**envforge.env, "ENVFORGE": str(envforge.binary)}
    said = subprocess.check_output(["bash", "-c", stubs, SOURCE / "deploy/slurm/train.sbatch"], env=env)
    assert said.decode().splitlines() == [
        f"use {envforge.folder}/user/scratch/modules",
        "unload envforge",
        "load envforge/demo",
    ]
    wording.check(envforge("config", "hom", status=2))
