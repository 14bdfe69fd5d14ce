"""Activation in the real shells and module systems."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from harness import BINARY, STACK, Envforge

AWKWARD = (
    "a b 'c' \"d\" $(touch pwned) `touch pwned` !! \\! \\ é ’ [exit] {x} %41 ; & *\nnext ${HOME} @NAME@\\"
)
VARIABLES = f"env:\n  AWKWARD: {json.dumps(AWKWARD)}\n  DATA: ${{prefix}}/data\n  EMPTY:\n  MINE: manifest\n"
VARIABLES += f"  ONE_LINE: {json.dumps(AWKWARD.replace(chr(10), ' '))}\n"
# How each is started, and the line that activates.
SHELLS = {
    "dash": (["-eu"], ". home/envs/{}/activate"),
    "bash": (["-eu"], ". home/envs/{}/activate"),
    "zsh": (["-eu"], ". home/envs/{}/activate"),
    "fish": (["--no-config"], "source home/envs/{}/activate.fish"),
    "tcsh": (["-f"], "source home/envs/{}/activate.csh"),
    "pwsh": (["-NoProfile", "-File"], "& home/envs/{}/activate.ps1"),
}
SHOW = "./show"
BEFORE = [
    {},
    {"LD_LIBRARY_PATH": "/x::/y", "CUDA_HOME": AWKWARD, "XLA_FLAGS": "--other=1", "MINE": "user"},
    {"LD_LIBRARY_PATH": ""},
]
OWN_TO_SHELLS = ("_", "SHLVL", "PWD", "OLDPWD")


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}; scripts/test --real installs it")


def parse(dump):
    variables = dict(entry.split("=", 1) for entry in dump.split("\0") if "=" in entry)
    return {name: value for name, value in variables.items() if name not in OWN_TO_SHELLS}


def in_shell(envforge, shell, lines, **env):
    """The variables at each SHOW."""
    envforge.write("show", "#!/bin/sh\n{ env -0; printf '\\1'; } >>shown\n").chmod(0o755)
    shown = envforge.write("shown", "")
    script = envforge.write("script.ps1", "\n".join(lines) + "\n")
    command = [program(shell), *SHELLS[shell][0], script.name]
    env = {**envforge.env, "LANG": "C.UTF-8", **env}
    done = subprocess.run(
        command, env=env, cwd=envforge.folder, capture_output=True, encoding="utf-8", check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert not list(envforge.folder.rglob("pwned"))
    return [parse(dump) for dump in shown.read_text(encoding="utf-8").split("\1")[:-1]]


@pytest.fixture(scope="module")
def envforge(tmp_path_factory, mirror):
    made = Envforge(tmp_path_factory.mktemp("shells") / "it's a $home `x` [é]!", mirror)
    made.create(STACK + VARIABLES, "--no-check", "--allow-build", name="one")
    made.create(STACK, "--no-check", name="two")
    return made


def by_run(envforge, variables, name="one"):
    return parse(envforge("run", name, "--", "env", "-0", env=variables).out)


def test_what_an_environment_sets(envforge):
    root = envforge.path("one").resolve()
    active = by_run(envforge, BEFORE[1])
    assert [active[name] for name in ("AWKWARD", "DATA", "EMPTY", "MINE")] == [
        AWKWARD,
        f"{root}/data",
        "",
        "user",
    ]
    assert (active["CUDA_HOME"], active["LD_LIBRARY_PATH"]) == (f"{root}/cuda", f"{root}/cuda/lib64:/x:/y")
    assert active["XLA_FLAGS"] == f'--other=1 --xla_gpu_cuda_data_dir="{root}/cuda"'
    for command in (["git", "--version"], ["openssl", "version"]):
        assert envforge("run", "one", "--", *command).out == subprocess.getoutput(shlex.join(command)) + "\n"


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("before", BEFORE)
def test_activation_sets_what_run_does_piles_nothing_up_and_is_undone(envforge, shell, before):
    one, two = (SHELLS[shell][1].format(name) for name in ("one", "two"))
    lines = [SHOW, one, SHOW, two, two, SHOW, "deactivate", SHOW]
    start, first, second, end = in_shell(envforge, shell, lines, **before)
    assert (first, second, end) == (by_run(envforge, start), by_run(envforge, start, "two"), start)


def test_a_child_shell_switches_cleanly(envforge):
    lines = [SHOW, ". home/envs/one/activate", f"bash -c '. home/envs/two/activate; {SHOW}'"]
    start, nested = in_shell(envforge, "bash", lines)
    assert nested == by_run(envforge, start, "two")


def module_function(system):
    if system == "Lmod":
        command = "/usr/share/lmod/lmod/libexec/lmod"
        return command if os.path.exists(command) else pytest.skip("needs Lmod")
    return program("modulecmd")


@pytest.mark.parametrize("system", ["Lmod", "Environment Modules"])
@pytest.mark.parametrize(
    "before", [{}, {"LD_LIBRARY_PATH": "/x", "CUDA_HOME": "/old", "XLA_FLAGS": "--other=1", "MINE": "user"}]
)
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_modulefiles(envforge, tmp_path, system, before, locale):
    (tmp_path / "modules").symlink_to(envforge.home / "modules")
    module = f'module() {{ eval "$({module_function(system)} bash "$@" 2>said)"; }}'
    load, unload = (f"module {verb} envforge/one" for verb in ("load", "unload"))
    lines = ["set +u", module, SHOW, load, "grep -q 'cannot set AWKWARD' said", SHOW, unload, SHOW]
    start, *later = in_shell(
        envforge, "bash", lines, MODULEPATH=str(tmp_path / "modules"), LANG=locale, **before
    )
    bookkeeping = ("_", "LMOD", "LOADEDMODULES", "MODULES")
    active, end = (
        {name: value for name, value in each.items() if not name.startswith(bookkeeping)} for each in later
    )
    assert ({**active, "AWKWARD": AWKWARD}, end) == (by_run(envforge, start), start)


@pytest.mark.parametrize(
    ("shell", "startup", "line"),
    [
        ("bash", ".bashrc", "PATH=/conda:$PATH"),
        ("zsh", ".zshrc", "PATH=/conda:$PATH"),
        ("fish", ".config/fish/config.fish", "set -gx PATH /conda $PATH"),
    ],
)
def test_shell_puts_the_environment_in_front_of_what_start_up_files_add(envforge, shell, startup, line):
    envforge.write(f"user/{startup}", line + "\n")
    env = {**envforge.env, "SHELL": "/bin/sh", "TERM": "dumb"}
    command = ["script", "-qec", f"{BINARY} shell two --shell {program(shell)}", "/dev/null"]
    typed = b"printenv PATH > path; exit 5\n"
    assert (
        subprocess.run(command, input=typed, env=env, cwd=envforge.folder, timeout=60, check=False).returncode
        == 5
    )
    (envforge.folder / "user" / startup).unlink()
    root = envforge.path("two").resolve()
    assert (envforge.folder / "path").read_text() == f"{root}/bin:{root}/cuda/bin:/conda:/usr/bin:/bin\n"


def test_a_module_loads_where_there_is_no_pushenv(envforge):
    """Environment Modules 4 is played by plain Tcl with the commands that it has."""
    envforge.create()
    commands = """
        set ModuleTool Modules
        foreach name {module-whatis conflict prepend-path} {proc $name args {}}
        proc module-info {what mode} {expr {$mode eq "load"}}
        proc setenv {name value} {puts "$name=$value"}
    """
    said = subprocess.check_output(
        ["tclsh"], input=f"{commands}source modulefile\n".encode(), cwd=envforge.path()
    )
    assert b"ENVFORGE_NAME=demo\n" in said
