"""Each release's recorded project and home open whole. test_upgrade.py runs the releases too."""

import pytest

import fake_python
from daily import append_by_replacing
from harness import SOURCE
from stored import HOST, restored


@pytest.fixture(params=sorted((SOURCE / "tests/stored").glob("*.json")), ids=lambda path: path.stem)
def old(request):
    with restored(request.param) as envforge:
        yield envforge


def contents(envforge):
    files = [envforge.folder / "demo.lock", envforge.folder / "steps.log"]
    for part in ("store/v1", "consents", "generations"):
        files += [path for path in (envforge.home / part).rglob("*") if path.is_file()]
    # These follow the hosts, and the first release's generation gets them once.
    of_hosts = ("host.yaml", "hosts.yaml", "stack-table", "machine")
    return {path: path.read_bytes() for path in files if path.name not in of_hosts}


def test_it_is_up_to_date_and_nothing_is_rewritten(old):
    before = contents(old)
    for command in (["create", "demo.yaml"], ["create", "demo.yaml", "--locked"], ["build", "demo"]):
        assert not old.json(*command, *HOST, "--offline")["changed"], command
    assert not old.json("lock", "demo.yaml", *HOST[:-1], "--offline")["changed"]
    assert old.json("verify", "demo")["damage"] == []
    assert old.json("info", "demo")["notes"] == "Written by an älder release"
    assert old.json("gc", "--keep", "0")["items"] == []
    assert contents(old) == before


@pytest.mark.skipif(fake_python.SERIES != "3.11", reason="the recorded interpreter is a link to Python 3.11")
def test_a_package_is_added_with_no_new_consent_and_an_edit_goes_along(old):
    fake_python.publish(old.mirror)
    fake_python.publish_wheel(old.mirror, "six", "1.0", {"six.py": ""})
    append_by_replacing(old.path() / "lib/python3.11/site-packages/words.py", "\ntext = 'edited'\n")
    added = old.json("add", "six", "--manifest", "demo.yaml", *HOST)
    assert [each["name"] for each in added["differences"]] == ["six"]
    assert old("run", "demo", "--", "python", *fake_python.HELLO).out == "edited\n"
    assert (old.path() / "made").exists()
    old("gc")
    old("rollback", "demo")
    found = old.json("verify", "demo", status=4)
    assert [each["path"] for each in found["damage"]] == found["edited"] != []
