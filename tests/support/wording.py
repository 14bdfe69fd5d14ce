"""Error messages are compared with the snapshots in tests/wording/, so that rewording one changes no test.

`scripts/test --update-wording` writes what envforge says now. Read the difference before you commit it.
"""

import fcntl
import os
import re

import yaml

from harness import SOURCE

MASKS = [
    (r"[^\s'`\"]*/pytest-\d+/(popen-gw\d+/)?[^/\s'`\":,;]+", "TMP"),
    (r"/dev/shm/\w+", "TMP"),
    (r"[\d.]+ [kMGT]B", "SIZE"),
    (r"python-3[\d.]+", "python-3.X"),
    (r"127\.0\.0\.1:\d+", "SERVER"),
    (r"\b[0-9a-f]{12,}\b", "HASH"),
    (r"(?<=[Pp]ython )3\.\d+|(?<=python)3\.\d+", "3.X"),
]


def error_of(process):
    """Its first line and its fix. What lies between them is a client's output, which is not ours to pin."""
    said = process.err[process.err.index("error: ") :]
    text = " | ".join([said.split("\n")[0], *re.findall(r"^  (fix: .*)", said, re.MULTILINE)])
    for pattern, mask in MASKS:
        text = re.sub(pattern, mask, text)
    return text


class Wording:
    def __init__(self, test):
        self.file = SOURCE / "tests/wording" / f"{test.path.stem}.yaml"
        self.test = test.name
        self.errors = []

    def check(self, process):
        """The process must have ended with the test's next error."""
        self.errors.append(error_of(process))
        if os.environ.get("ENVFORGE_UPDATE_WORDING"):
            self.save()
        saved = yaml.safe_load(self.read()).get(self.test, [])
        assert self.errors == saved[: len(self.errors)], "if this is meant, run scripts/test --update-wording"

    def read(self):
        with self.file.open(encoding="utf-8") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return file.read()

    def save(self):
        # Tests of one file run side by side.
        with self.file.open("a+", encoding="utf-8") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            saved = {**(yaml.safe_load(file) or {}), self.test: self.errors}
            file.truncate(0)
            yaml.safe_dump(saved, file, allow_unicode=True, width=1000)
