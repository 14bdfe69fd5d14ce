"""The hashes that a project has written are enforced, in every format that has them."""

import json

import pytest

WRONG = "0" * 64
WHEEL = "six-1.0-py3-none-any.whl"
FILES = {
    "requirements.txt": "six==1.0 \\\n  --hash=sha256:" + "f" * 64 + " \\\n  --hash=sha256:HASH\n",
    "url.txt": f"six @ SERVER/pypi/{WHEEL}#sha256=HASH\n",
    "local.txt": f"./public/pypi/{WHEEL} --hash=sha256:HASH\n",
    "file.txt": f"six @ FOLDER/pypi/{WHEEL}#sha256=HASH\n",
    "uv.lock": '[options]\nresolution-mode = "highest"\n'
    '[[package]]\nname = "demo"\nsource = {virtual = "."}\ndependencies = [{name = "six"}]\n'
    '[[package]]\nname = "six"\nversion = "1.0"\nsource = {registry = "SERVER/simple"}\n'
    f'wheels = [{{url = "SERVER/pypi/{WHEEL}", hash = "sha256:HASH"}}]\n',
    "poetry.lock": '[[package]]\nname = "six"\nversion = "1.0"\npython-versions = "*"\n'
    f'files = [{{file = "{WHEEL}", hash = "sha256:HASH"}}]\n',
    "old/poetry.lock": '[[package]]\nname = "six"\nversion = "1.0"\npython-versions = "*"\n'
    f'[metadata.files]\nsix = [{{file = "{WHEEL}", hash = "sha256:HASH"}}]\n',
    "Pipfile.lock": json.dumps(
        {"_meta": {}, "default": {"six": {"version": "==1.0", "hashes": ["sha256:HASH"]}}}
    ),
}


def write(lab, file, digest):
    text = FILES[file].replace("SERVER", lab.public.server.url).replace("FOLDER", lab.public.root.as_uri())
    lab.envforge.write(file, text.replace("HASH", digest))


@pytest.mark.parametrize("file", FILES)
def test_a_file_with_another_hash_is_refused_whether_or_not_it_is_locked_already(indexes, file):
    right, body = indexes.public.wheel("six", "1.0"), f"requirements: [{file}]\n"
    write(indexes, file, WRONG)
    assert right in indexes.create(body, status=1).err
    write(indexes, file, right)
    indexes.create(body)
    write(indexes, file, WRONG)
    for command, status in ((["create", "--locked"], 2), (["create"], 1), (["run", "--", "true"], 1)):
        indexes.envforge(*command, status=status)


@pytest.mark.parametrize("file", FILES)
def test_an_imported_manifest_keeps_the_hashes(indexes, file):
    indexes.public.wheel("six", "1.0")
    write(indexes, file, WRONG)
    assert WRONG in indexes.envforge("import", file).out


def test_of_two_fitting_wheels_the_one_with_the_hash_is_taken(indexes):
    plain = indexes.public.wheel("six", "1.0")
    indexes.public.wheel("six", "1.0", tag="py3-none-manylinux1_x86_64")
    indexes.lock(f"pip: [six==1.0]\nhashes: {{six==1.0: [{plain}]}}\n")
    assert WHEEL in indexes.locked("six")[0]


def test_a_hash_that_cannot_be_checked_is_not_passed_over_in_silence(indexes):
    indexes.public.wheel("six", "1.0")
    assert (
        "SHA-256"
        in indexes.lock(
            f"pip: ['six @ {indexes.public.server.url}/pypi/{WHEEL}#md5={'0' * 32}']\n", status=1
        ).err
    )
    indexes.envforge.write("cut.txt", "six==1.0 --hash=sha256:abc\n")
    assert "damaged" in indexes.envforge("import", "cut.txt", status=2).err
