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

    @property
    def kind(self):
        """What a block of commands needs: nothing, or `network`, `doubles` or `slurm`."""
        return self.mark.partition(": ")[0]

    @property
    def machine(self):
        """The simulated machine that a block of commands runs on, if it names one."""
        return self.mark.partition(": ")[2] if self.language == "console" else ""

    def commands(self):
        """Each command, with the output that the page shows for it."""
        return [part.partition("\n")[::2] for part in re.split(r"^\$ ", self.text, flags=re.M)[1:]]


def blocks(page):
    return [Block(**found.groupdict("")) for found in FENCE.finditer(page.read_text())]


def pages_with(kind):
    return [page for page in REFERENCE if any(block.kind == kind for block in blocks(page))]


def prose(page):
    return FENCE.sub("", page.read_text())


def cells_of(line):
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]


def examples(name, column):
    """From each of a page's tables that has both columns, the cells under Example and under `column`."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", prose(SOURCE / "docs" / name), re.M):
        heading, _, *rows = map(cells_of, table.splitlines())
        if {"Example", column} <= set(heading):
            found += [(row[heading.index("Example")], row[heading.index(column)]) for row in rows]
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


def set_variables(values):
    """A line for bash. None unsets a variable."""
    return "; ".join(
        f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"
        for name, value in values.items()
    )


def follow(page, folder, env, kind="", machines=None):
    """Runs the page's commands in one shell, and reports each that does not do what the page shows.

    It runs the unmarked blocks, and those of that kind. `machines` has the variables of each machine.
    """
    script, steps = ["exec 2>&1"], []
    for block in blocks(page):
        if block.mark.startswith("file: "):
            name = shlex.quote(block.mark.removeprefix("file: "))
            script.append(f'mkdir -p "$(dirname {name})"; printf %s {shlex.quote(block.text)} >{name}')
        elif block.language == "console" and block.kind in ("", kind):
            variables = machines[block.machine] if block.machine else {}
            script.append(set_variables(variables))
            for command, shown in block.commands():
                script += [command, f'echo "{END}$?"']
                steps.append((command, shown, block.kind != "network"))
            script.append(set_variables({name: env.get(name) for name in variables}))
    run = {"cwd": folder, "env": env, "stdin": subprocess.DEVNULL, "encoding": "utf-8"}
    output = subprocess.check_output(["bash", "-c", "\n".join(script)], **run).replace(env["HOME"], "~")
    results = re.findall(rf"(.*?){END}(\d+)\n", output, re.S)
    assert len(results) == len(steps), output
    return "".join(
        f"{page.name}: exit status {status} of\n$ {command}\n{printed}\n"
        for (command, shown, exactly), (printed, status) in zip(steps, results)
        if not matches(shown, printed, exactly) or (status != "0" and not FAILURE.search(shown))
    )
