"""Each cell under Example in the reference's tables does what its row says."""

import json
import re

import jsonschema
import pytest
import yaml

import manual


def code_in(cell):
    return re.findall(r"`([^`]+)`", cell)


def plan(envforge, example, *options):
    """An example reads as in: `cuda: 12.6` on A100, driver 535."""
    keys, gpu, driver = re.fullmatch(r"`(.+)` on (.+), driver (\d+)", example).groups()
    manifest = envforge.manifest(keys.strip("{}").replace(", ", "\n") + "\n")
    return envforge("plan", manifest, "--gpu", gpu, "--driver", driver, *options, status=None)


@pytest.mark.parametrize(("example", "result"), manual.examples("planning.md", "Verdict"))
def test_each_planning_example_gets_its_verdict(envforge, example, result):
    said = json.loads(plan(envforge, example, "--json").out)
    found = {(finding["severity"], finding["cause"]) for finding in said["hosts"][0]["findings"]}
    verdict = result.partition(":")[0]
    assert said["ok"] == (verdict != "Refused")
    if verdict == "Accepted":
        assert {severity for severity, _ in found} <= {"info"}
    else:
        assert ({"Refused": "error", "Warning": "warning"}[verdict], code_in(result)[0]) in found


@pytest.mark.parametrize(
    ("example", "result"),
    [
        row
        for page in ("libraries.md", "forward-compatibility.md", "arm.md", "planning.md")
        for row in manual.examples(page, "The plan has")
    ],
)
def test_a_plan_has_what_its_example_shows(envforge, example, result):
    assert code_in(result)[0] in plan(envforge, example).out


@pytest.mark.parametrize(("example", "result"), manual.examples("importing.md", "You get"))
def test_an_import_prints_what_its_example_shows(envforge, example, result):
    name, *lines = code_in(example)
    said = envforge("import", envforge.write(f"paper/{name}", "\n".join(lines) + "\n"))
    assert code_in(result)[0] in said.out + said.err


def manifest_examples():
    return [code_in(example)[0] for example, _ in manual.examples("manifest.md", "Key")]


@pytest.mark.parametrize("line", manifest_examples(), ids=lambda line: line.partition(":")[0])
def test_the_example_of_each_key_is_valid(envforge, line):
    envforge.write("requirements.txt", "six\n")
    envforge.write("course.yaml", "name: course\npython: 3.12\n")
    text = line if line.startswith("name:") else f"name: demo\n{line}"
    envforge("plan", envforge.write("envforge.yaml", text + "\n"), "--gpu", "A100", "--driver", "580")
    # To an editor, a date is text.
    content = json.loads(json.dumps(yaml.safe_load(text), default=str))
    jsonschema.validate(content, json.loads(envforge("schema").out))


def test_the_reference_lists_exactly_the_keys_of_a_manifest(envforge):
    schema = json.loads(envforge("schema").out)
    listed = [line.partition(":")[0] for line in manifest_examples()]
    assert sorted(listed) == sorted({*schema["properties"], *schema["definitions"]["rowKey"]["enum"]})
