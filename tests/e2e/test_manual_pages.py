"""The README and docs/: their output is real, and all that they name exists."""

import json
import re

import pytest
import yaml

import manual
from harness import BUILD, SOURCE, Envforge

every_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.stem)
# Those of other programs, and of the scripts for contributors, where a page names one without its program.
FOREIGN_OPTIONS = {
    "--no-require-hashes",
    "--cap-add",
    "--check",
    "--explicit",
    "--extra-index-url",
    "--index-url",
    "--no-index",
    "--password",
    "--export",
    "--no-deps",
    "--no-pyc",
    "--torch-backend",
    "--xla_gpu_cuda_data_dir",
}
SCRIPT_OPTIONS = {
    "--every-release",
    "--every-step",
    "--releases",
    "--out",
    "--limit",
    "--binary",
    "--forward-compat",
}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """The options of each command, from its help."""
    envforge = Envforge(tmp_path_factory.mktemp("help"))
    return {
        command: set(
            re.findall(
                r"--?[a-z][\w-]*", " ".join(re.findall(r"^  (-\S+)", envforge(command, "--help").out, re.M))
            )
        )
        for command in re.findall(r"^  (\w+)  ", envforge("--help").out, re.M)
    }


def code_in(page):
    """Each piece of inline code, and each line of commands."""
    pieces = re.findall(r"`([^`]+)`", manual.prose(page).replace("\n", " "))
    for block in manual.blocks(page):
        if block.language in ("sh", "bat"):
            pieces += block.text.splitlines()
        elif block.language == "console":
            pieces += [command for command, _ in block.commands()]
    return pieces


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", manual.prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in manual.PAGES if "```console" in page.read_text()], ids=lambda page: page.stem
)
def test_commands_that_need_no_network_print_what_the_page_shows(envforge, page):
    env = {**envforge.env, "PATH": f"{BUILD}:/usr/bin:/bin"}
    del env["ENVFORGE_HOME"]
    faults = manual.follow(page, env["HOME"], env)
    assert not faults, faults


def test_a_page_that_shows_other_output_is_caught(envforge):
    env = {**envforge.env, "PATH": f"{BUILD}:/usr/bin:/bin"}
    for text, is_right in (
        ("$ envforge --version\nenvforge ...\n", True),
        ("$ envforge --version\nenvforge 99\n", False),
        ("$ envforge --version\n", False),
        ("$ envforge plan\n...\n", False),
    ):
        page = envforge.write("page.md", f"```console\n{text}```\n")
        assert (manual.follow(page, envforge.folder, env) == "") == is_right, text


@every_page
def test_every_command_and_option_exists(options, page):
    anywhere = set().union(*options.values()) | FOREIGN_OPTIONS | SCRIPT_OPTIONS
    for piece in code_in(page):
        piece = piece.split(" -- ")[0].split(" # ")[0]
        # What follows the command's name is its own.
        piece = re.sub(r"(envforge (?:run|watch) .*?)(python|pytest|\S+\.py)\b.*", r"\1", piece)
        named = set(re.findall(r"(?<!\S)--?[a-z][\w-]*", piece))
        first = piece.split()[0] if piece.strip() else ""
        if call := re.search(r"(?:^|[|(] ?|=\S+ )(?:envforge|scripts/run) ([a-z]+)([^|)]*)", piece):
            assert call[1] in options, piece
            assert set(re.findall(r"(?<!\S)--?[a-z][\w-]*", call[2])) <= options[call[1]], piece
        elif first in options:
            assert named <= options[first], piece
        elif first.startswith("--"):
            assert named <= anywhere, piece
        elif first.startswith("scripts/"):
            script = (SOURCE / first).read_text() + "".join(
                path.read_text() for path in SOURCE.glob(f"{first.replace('-', '_')}.py")
            )
            assert all(option in script for option in named if option.startswith("--")), piece


@every_page
def test_every_link_and_file_exists(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", manual.prose(page)):
        other = page.parent / target if target else page
        assert other.exists(), target
        assert not anchor or anchor in anchors_of(other), f"{target}#{anchor}"
    for piece in code_in(page):
        for path in re.findall(
            r"(?<!\S)((?:bench|cmake|deploy|docs|manifests|scripts|templates|tests)/[a-z][\w./-]*)", piece
        ):
            assert (SOURCE / path).exists() or re.search("ID|PLATFORM", path), piece


@pytest.mark.parametrize("page", manual.GUIDES, ids=lambda page: page.stem)
def test_each_block_of_commands_in_a_guide_is_run_by_a_test(page):
    for block in manual.blocks(page):
        if block.language == "sh":
            assert block.mark.startswith("tested in: "), block.text
            assert (SOURCE / block.mark.removeprefix("tested in: ")).exists()


def test_the_readme_leads_to_every_page():
    linked = {SOURCE / path for path in re.findall(r"\]\(([^)#]*)", manual.PAGES[0].read_text())}
    assert set(manual.PAGES[1:]) <= linked


@every_page
def test_every_manifest_is_valid(envforge, page):
    """Host files, locks and rows of the tables are YAML too. They have other keys."""
    others = {"gpus", "entries", "rules", "libraries", "gpu_packages", "home", "shared_store"}
    schema = json.loads(envforge("schema").out)
    keys = {*schema["properties"], *schema["definitions"]["rowKey"]["enum"]}
    for block in manual.blocks(page):
        if block.language == "yaml" and not others & set(content := yaml.safe_load(block.text)):
            assert set(content) <= keys, block.text
            # The course's guide is followed as a whole, with its base.
            if "URL" not in block.text and "base" not in content:
                envforge(
                    "plan",
                    envforge.write("m.yaml", block.text if "name" in content else "name: m\n" + block.text),
                )
    for piece in code_in(page):
        if key := re.match(r"([a-z_]+): ", piece):
            settings = schema["definitions"]["row"]["properties"]["settings"]["properties"]
            assert key[1] in keys | others | {
                *settings,
                "arch",
                "escapes_audit",
                "likelier_with",
                "only_if",
                "host",
                "platform",
                "severity",
                "ssl_verify",
            }, piece


def test_the_reference_lists_exactly_the_keys_of_a_manifest(envforge):
    schema = json.loads(envforge("schema").out)
    table = (SOURCE / "docs/manifest.md").read_text().split("\n\n| Key |")[1].split("\n\n")[0]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|([^|]*)", table, re.M)))
    assert sorted(listed) == sorted({*schema["properties"], *schema["definitions"]["rowKey"]["enum"]})


def planning_examples():
    text = (SOURCE / "docs/planning.md").read_text()
    rows = re.findall(r"\| `([^|]+)` on ([^|]+), driver (\d+) \| (\w+)(?:: `(.+)`)? \|", text)
    assert len(rows) == text.count(", driver ") > 0
    return rows


@pytest.mark.parametrize(("keys", "gpu", "driver", "verdict", "cause"), planning_examples())
def test_each_planning_example_gets_its_verdict(envforge, keys, gpu, driver, verdict, cause):
    manifest = envforge.manifest(keys.strip("{}").replace(", ", "\n"))
    plan = envforge.json("plan", manifest, "--gpu", gpu, "--driver", driver, status=None)
    found = {(finding["severity"], finding["cause"]) for finding in plan["hosts"][0]["findings"]}
    assert plan["ok"] == (verdict != "Refused")
    if verdict == "Accepted":
        assert {severity for severity, _ in found} <= {"info"}
    else:
        assert ({"Refused": "error", "Warning": "warning"}[verdict], cause) in found
