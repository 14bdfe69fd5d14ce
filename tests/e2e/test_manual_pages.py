"""The README and docs/: their output is real, and all that they name exists."""

import json
import re

import pytest
import yaml

import manual
import manual_machines
from harness import BUILD, SOURCE, Envforge

every_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.stem)
# Those of other programs, and of the scripts for contributors, where a page names one without its program.
FOREIGN_OPTIONS = {
    "--no-require-hashes",
    "--cap-add",
    "--check",
    "--explicit",
    "--fancy",
    "--find-links",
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
# The page shows the error that each of these gets.
WRONG_ON_PURPOSE = {"typo.yaml", "laptop.yaml"}
# These pages, and the sections with these headings, state no rule for users or only lead to an example.
WITHOUT_EXAMPLES = {
    *("architecture", "contributing", "glossary", "performance", "tested", "testing"),
    *("Ansible", "How often it is right", "Keys", "The stages", "Versions"),
    *("What old TensorFlow 1.15 guides add", "Where the limits come from"),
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


@pytest.mark.parametrize("page", manual.pages_with("doubles"), ids=lambda page: page.stem)
def test_commands_on_simulated_machines_print_what_the_page_shows(envforge, page):
    env, machines = manual_machines.prepare(envforge)
    faults = manual.follow(page, env["HOME"], env, "doubles", machines)
    assert not faults, faults


@every_page
def test_a_page_with_simulated_machines_says_so(page):
    if any(block.machine or block.kind == "slurm" for block in manual.blocks(page)):
        assert "[simulated](tested.md#the-manual)" in manual.prose(page)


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
        piece = re.sub(r"(envforge (?:run|watch) .*?)(python|pip|pytest|\S+\.py)\b.*", r"\1", piece)
        named = set(re.findall(r"(?<!\S)--?[a-z][\w-]*", piece))
        first = piece.split()[0] if piece.strip() else ""
        if call := re.search(r"(?:^|[|(] ?|=\S+ )(?:envforge|scripts/run) ([a-z]+)([^|)&]*)", piece):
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


def test_each_command_in_a_sentence_of_a_guide_is_run_by_a_test():
    """A word in capitals stands for any argument, and a command may be named without its arguments."""
    pages = [manual.PAGES[0], *manual.GUIDES]
    run = [
        command
        for page in [*pages, manual.SENTENCES]
        for block in manual.blocks(page)
        for command, _ in block.commands()
    ]
    for page in pages:
        for named in re.findall(r"`(envforge [^`]+)`", manual.prose(page).replace("\n", " ")):
            pattern = re.sub(r"\b(NAME|PKG|COMMAND|URL)\b", ".+", re.escape(named))
            assert any(re.search(pattern + r"( |$)", command) for command in run), f"{page.name}: {named}"


@pytest.mark.parametrize(
    "page",
    [page for page in manual.REFERENCE if page.stem not in WITHOUT_EXAMPLES],
    ids=lambda page: page.stem,
)
def test_each_section_of_the_reference_has_an_example(page):
    text = manual.FENCE.sub("| Example |", page.read_text())
    top, *sections = re.split(r"^##+ ", text, flags=re.M)
    for section in sections or [top]:
        heading = section.partition("\n")[0]
        assert heading in WITHOUT_EXAMPLES or "| Example |" in section, heading


def test_the_readme_leads_to_every_page():
    linked = {SOURCE / path for path in re.findall(r"\]\(([^)#]*)", manual.PAGES[0].read_text())}
    assert set(manual.PAGES[1:]) <= linked


@every_page
def test_every_manifest_is_valid(envforge, page):
    """Host files, locks and rows of the tables are YAML too. They have other keys."""
    others = {
        "gpus",
        "entries",
        "rules",
        "libraries",
        "gpu_packages",
        "removed",
        "packages",
        "home",
        "shared_store",
    }
    envforge.write("requirements.txt", "six\n")
    schema = json.loads(envforge("schema").out)
    keys = {*schema["properties"], *schema["definitions"]["rowKey"]["enum"]}
    for block in manual.blocks(page):
        if block.mark.removeprefix("file: ") in WRONG_ON_PURPOSE:
            continue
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
                "dependencies",
                "escapes_audit",
                "likelier_with",
                "only_if",
                "host",
                "platform",
                "severity",
                "ssl_verify",
            }, piece
