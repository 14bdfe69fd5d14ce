"""Help, completions, the man page and the schema."""

import json
import re
import subprocess

import jsonschema
import pytest
import yaml

from harness import BUILD, SOURCE


def commands(envforge):
    return re.findall(r"^  (\w+)  ", envforge("--help").out, re.M)


def test_every_command_has_an_example_and_is_in_both_manuals(envforge):
    page = subprocess.run(
        ["man", "--warnings", "-l", "-"],
        input=envforge("man").out,
        capture_output=True,
        text=True,
        check=True,
    )
    assert page.stderr == ""
    for command in commands(envforge):
        assert f"envforge {command}" in envforge(command, "--help").out.split("Example:")[1]
        assert re.search(rf"^ +{command}$", page.stdout, re.M)
        assert re.search(rf"`{command}\b", (SOURCE / "docs/commands.md").read_text())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("reg", "regenerate"),
        ("run ", "demo"),
        ("create --lo", "--locked"),
        ("export demo --format d", "docker"),
    ],
)
def test_completions(envforge, typed, offered):
    envforge.create("source: nvidia\ncuda: 12.9\ncudnn: none\n", "--no-check")
    words = " ".join(f"'{word}'" for word in ["envforge", *typed.split(" ")])
    scripts = {
        "bash": f"source <(envforge completions bash); "
        f"COMP_WORDS=({words}); COMP_CWORD={typed.count(' ') + 1}; _envforge; echo $COMPREPLY",
        "zsh": f"compdef() {{ }}; compadd() {{ echo ${{(P)2}} }}; source <(envforge completions zsh); "
        f"words=({words}); CURRENT=$#words; _envforge",
        "fish": f"envforge completions fish | source; complete -C 'envforge {typed}'",
    }
    for shell, script in scripts.items():
        env = {**envforge.env, "PATH": f"{BUILD}:/usr/bin:/bin"}
        assert subprocess.check_output([shell, "-c", script], env=env, text=True).strip() == offered, shell


def test_the_schema_agrees_with_the_parser(envforge):
    schema = json.loads(envforge("schema").out)
    for manifest in (SOURCE / "manifests").rglob("*.yaml"):
        if manifest.with_suffix(".lock").exists():
            jsonschema.validate(yaml.safe_load(manifest.read_text()), schema)
    known = envforge("plan", envforge.manifest("zzzzzzzz: 1\n"), status=2).err.split("use one of: ")[1]
    assert set(known.strip().split(", ")) == {*schema["properties"], *schema["definitions"]["rowKey"]["enum"]}
    for wrong in ({"cudnnn": 9}, {"jit": "maybe"}, {"matrix": [{"name": "x"}]}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"name": "x", **wrong}, schema)
