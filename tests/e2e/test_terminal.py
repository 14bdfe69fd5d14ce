"""The output on a terminal of 80 columns."""

import contextlib
import fcntl
import json
import os
import pty
import re
import struct
import termios

import cluster


def screen(project, *arguments, columns=80, env=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = project.envforge.start(*arguments, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    data = b""
    # Reading fails once the program has closed its end.
    with contextlib.suppress(OSError):
        while part := os.read(ours, 65536):
            data += part
    process.wait()
    os.close(ours)
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", data.decode()).replace("\r", "")


def too_long(text, columns=80):
    """A path is never broken, so that it can be copied."""
    return [line for line in text.splitlines() if len(line) > columns and "/" not in line]


def words_in(text):
    return set(text.lower().split())


def test_no_line_is_too_long_and_no_word_is_lost(project):
    assert not too_long(screen(project, "create"))
    for name in cluster.NODES:
        cluster.write_host(project.envforge, name, *cluster.NODES[name][::2])
    project.envforge.write("result.json", project("check", "--json").out)
    commands = [
        "list",
        "info",
        "plan --host hosts",
        "report result.json",
        "matrix",
        "tree",
        "--help",
        "run -h",
    ]
    for command in [*commands, "plan --gpu K80 --driver 470", "forecast --driver 550", "rollback"]:
        for columns in (60, 80):
            shown = screen(project, *command.split(), columns=columns)
            assert not too_long(shown, columns), shown
            whole = project(*command.split(), status=None).said
            # A table's first line has its headings, which may move or go.
            assert words_in(whole.split("\n", 1)[1]) - {"-"} <= words_in(shown), command


def test_what_a_program_reads_is_not_wrapped(project):
    project("create")
    assert json.loads(screen(project, "plan", "--json", "--gpu", "K80", "--driver", "470"))["hosts"]
    assert screen(project, "schema") == project("schema").out
    assert project("export").out in screen(project, "export")


def test_a_long_list_is_summed_up_with_the_named_package_first(project):
    parts = [f"part{number}" for number in range(30)]
    for name in parts:
        project.publish(name, "1.0")
    project.publish("zoo", "1.0", requires=parts)
    project("create")
    added = [line for line in project("add", "zoo").out.splitlines() if line.startswith("+")]
    assert "zoo" in added[0] and added[-1].startswith("+ 19 more") and len(added) == 13
    assert "added zoo 1.0" in project("info").out


def test_identical_hosts_share_a_row(project):
    for number in range(5):
        cluster.write_host(project.envforge, f"node{number}", "A100", "580.95.05")
    cluster.write_host(project.envforge, "other", "RTX 3090", "580.95.05")
    plan = project("plan", "--host", "hosts").out
    assert plan.count("node0, node1, node2, node3, node4") == 2 and plan.count("Quill 2.0.0  ") == 1
