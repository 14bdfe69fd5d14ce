"""The rules of manifests/doctor/, held against their own samples and against public reports."""

import re

import pytest
import yaml

from harness import SOURCE, errors, reports

RULES = SOURCE / "manifests/doctor"
FILES = yaml.safe_load((RULES / "symptoms.yaml").read_text())["files"]


def explain(envforge, text):
    return envforge.json("doctor", "--log", envforge.write("log", text), status=None)


def test_every_file_of_rules_is_read():
    assert sorted([*FILES, "symptoms.yaml", "facts.yaml", "known.yaml"]) == sorted(
        path.name for path in RULES.iterdir()
    )


def test_no_choice_of_wording_hides_the_next():
    for path in RULES.iterdir():
        assert not re.findall(r"\[\[[^{[]*\|\|", path.read_text()), path


@pytest.mark.parametrize("file", FILES)
def test_each_rule_has_a_source_and_explains_its_sample(envforge, file):
    for rule in yaml.safe_load((RULES / file).read_text()).get("rules", []):
        assert rule["source"], rule
        report = explain(envforge, rule["sample"])
        expected = rule.get("causes", [])
        assert [each["cause"] for each in report["findings"]] == [each["cause"] for each in expected], rule
        # An echo with no cause of its own is shown as long as nothing explains it.
        assert len(report["unrecognised"]) == (0 if expected and rule.get("role") != "guess" else 1), rule
        for finding, cause in zip(report["findings"], expected):
            said = finding["message"].split("\n")[0]
            assert re.split(r"\[\[|\{", cause["says"])[0] in said, rule
            assert not re.search(r"(?<!\$)\{|\[\[|\]\]|\|\||<[a-z_]+>", said + finding["fix"]), finding


def test_each_error_of_an_interface_names_its_releases(envforge):
    rows = yaml.safe_load((RULES / "interfaces.yaml").read_text())["interfaces"]
    for position in range(max(len(row["errors"]) for row in rows)):
        some = [row for row in rows if position < len(row["errors"])]
        report = explain(envforge, "".join(f"ImportError: {row['errors'][position]}\n" for row in some))
        assert {each["message"].split(",")[0] for each in report["findings"]} == {
            f"The code needs {row['needs']}" for row in some
        }


def test_the_surveyed_reports_get_their_cause(envforge):
    for row in reports("survey.tsv"):
        assert explain(envforge, row["error"])["findings"][0]["cause"] == row["cause"], row


def test_the_held_out_reports_get_their_cause_but_for_the_known_misses(envforge):
    for row in reports("held-out.tsv"):
        report = explain(envforge, row["error"].replace(" ⏎ ", "\n"))
        assert report["findings"] or report["unrecognised"], row
        got = report["findings"][0]["cause"] if report["findings"] else "none"
        assert (got != row["cause"]) == (row["still missed"] == "yes"), row


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("RuntimeError: CUDA error: an illegal instruction was encountered", "crash"),
        ("NVRM: Xid (PCI:0000:cb:00): 13, Warp Exception on (GPC 7): Illegal Instruction Parameter", "crash"),
        ("NVRM: Xid (PCI:0000:dc:00): 45, pid=18, Ch 00000001 caused by previous Xid 149", "hardware"),
    ],
)
def test_words_that_another_rule_also_knows(envforge, line, cause):
    assert [each["cause"] for each in errors(explain(envforge, line))] == [cause]


@pytest.mark.parametrize("module", ["utils", "tools.helpers", "_private"])
def test_a_module_of_the_project_is_not_looked_for_in_the_index(envforge, module):
    (finding,) = explain(envforge, f"ModuleNotFoundError: No module named '{module}'")["findings"]
    assert "pip install" not in finding["fix"] and "PYTHONPATH" in finding["fix"]


def test_reports_get_their_cause_and_the_fix_that_helped(envforge):
    for row in reports("fixes.tsv"):
        report = explain(envforge, row["error"].replace(" ⏎ ", "\n"))
        (finding,) = report["findings"]
        assert (finding["cause"], finding["severity"]) == (row["cause"], "error"), row
        assert row["the fix names"] in finding["fix"].replace("'", "") and report["unrecognised"] == [], (
            finding
        )
