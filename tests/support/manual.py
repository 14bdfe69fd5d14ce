"""Reads the manual's pages, and follows their commands. docs/contributing.md describes the marks."""

import re
import shlex
import subprocess
from dataclasses import dataclass

from harness import SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/**/*.md"))]
# In the order in which a reader follows them. The later ones use the first one's project.
GUIDES = [
    SOURCE / path for path in dict.fromkeys(re.findall(r"\((docs/guides/[\w-]+\.md)", PAGES[0].read_text()))
]
REFERENCE = [page for page in PAGES[1:] if page not in GUIDES]
# It runs the commands that the guides name inside their sentences and tables.
SENTENCES = SOURCE / "tests/real/guide_sentences.md"
FENCE = re.compile(r"^(?:<!-- (?P<mark>.*?) -->\n)?```(?P<language>\w*)\n(?P<text>(?s:.*?))^```$", re.M)
# A command may end with another status than 0 only if the page shows one of these words.
FAILURE = re.compile("error|broken|damaged|stalled")
END = "@end of command@"


@dataclass
class Block:
    mark: str
    language: str
    text: str

    def commands(self):
        """Each command, with the output that the page shows for it."""
        return [part.partition("\n")[::2] for part in re.split(r"^\$ ", self.text, flags=re.M)[1:]]


def blocks(page):
    return [Block(**found.groupdict("")) for found in FENCE.finditer(page.read_text())]


def prose(page):
    return FENCE.sub("", page.read_text())


def examples(name):
    """From each row of a page's tables that have a column Example, that cell and those after it."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", prose(SOURCE / "docs" / name), re.M):
        heading, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
        if "Example" in heading:
            found += [row[heading.index("Example") :] for row in rows]
    assert found, name
    return found


def matches(shown, printed, exactly=True):
    """Real packages change from day to day, and with them the numbers and the widths of columns."""

    def normal(text):
        text = "".join(line.rstrip() + "\n" for line in text.rstrip().splitlines())
        return text if exactly else re.sub(r" +", " ", re.sub(r"\d[\d.]*( ?[kKMG]i?B| m?s\b)?", "0", text))

    pattern = ""
    for line in normal(shown).splitlines():
        pattern += r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
    return re.fullmatch(pattern, normal(printed)) is not None


def follow(page, folder, env, network=False):
    """Runs the page's commands in one shell, and reports each that does not do what the page shows."""
    script, steps = ["exec 2>&1"], []
    for block in blocks(page):
        if block.mark.startswith("file: "):
            name = shlex.quote(block.mark.removeprefix("file: "))
            script.append(f'mkdir -p "$(dirname {name})"; printf %s {shlex.quote(block.text)} >{name}')
        elif block.language == "console" and (network or block.mark != "network"):
            for command, shown in block.commands():
                script += [command, f'echo "{END}$?"']
                steps.append((command, shown, block.mark != "network"))
    run = {"cwd": folder, "env": env, "stdin": subprocess.DEVNULL, "encoding": "utf-8"}
    output = subprocess.check_output(["bash", "-c", "\n".join(script)], **run).replace(env["HOME"], "~")
    results = re.findall(rf"(.*?){END}(\d+)\n", output, re.S)
    assert len(results) == len(steps), output
    return "".join(
        f"{page.name}: exit status {status} of\n$ {command}\n{printed}\n"
        for (command, shown, exactly), (printed, status) in zip(steps, results)
        if not matches(shown, printed, exactly) or (status != "0" and not FAILURE.search(shown))
    )
