"""An environment is ready only if the project's code can start in it."""

import json
import os
import sys

import pytest

import fake_python
from clone import PACKAGE, commit_all

TRYING = "Trying the project's imports"


def publish_releases(clone, last_with_name=4):
    for minor in range(12):
        code = "new = 1\n" + ("old = 2\n" if minor <= last_with_name else "")
        clone.project.publish("kit", f"1.{minor}", {"kit.py": code})


def test_a_clone_with_no_dependency_file_runs_after_one_command(clone):
    clone.project.publish("pyyaml", "6.0", {"yaml/__init__.py": "import six"})
    clone.write({"train.py": "import quill, yaml\nprint('trained')\nopen('ran', 'w')"})
    assert "paper is ready" in clone("create", ".").out
    assert not (clone.folder / "ran").exists()
    assert "six  # train.py:1 imports yaml, which needs six" in clone.text()
    assert clone.output_of("train.py") == "trained"


def test_what_cannot_be_supplied_is_named_and_never_guessed(clone):
    clone.project.publish("stranger", "1.0")
    clone.write({"train.py": "import six\nimport helper", "helper.py": "\nimport stranger"})
    done = clone("create", ".", status=4)
    assert "helper.py:2 imports stranger" in done.out and "ready" not in done.said
    assert clone.project.installed("six", "paper") == "1.0"
    assert clone.project.installed("stranger", "paper") is None
    for command in (["create"], ["check"]):
        result = json.loads(clone(*command, "--json", status=4).out)
        report = result.get("check", result)
        assert {"module": "stranger", "file": "helper.py", "line": 2, "package": None, "ok": False} in report[
            "imports"
        ]
        assert (result["ok"], report["findings"][0]["cause"]) == (False, "python-package")
    clone("add", "stranger")
    clone("check")


def test_a_package_that_cannot_be_added_does_not_cost_the_others(clone):
    clone.write({"envforge.yaml": f"name: paper\ncuda: none\npython: '{fake_python.SERIES}'\ncode: [a.py]\n"})
    clone.write({"a.py": "import six, h5py"})
    assert "a.py:1 imports h5py" in clone("create", status=4).out
    assert clone.manifest()["pip"] == ["six"]


@pytest.mark.parametrize(
    "code", ["from kit import old", "import kit\ndef f():\n    return kit.old + kit.new"]
)
def test_an_unpinned_package_steps_back_to_its_last_release_with_the_name(clone, code):
    publish_releases(clone)
    clone.write({"requirements.txt": "kit", "a.py": code})
    clone("create", ".")
    assert clone.manifest()["constraints"] == ["kit<1.5"]
    assert "uses kit.old" in clone.text()


@pytest.mark.parametrize(("pin", "options"), [("kit==1.9", []), ("kit", ["--locked"])])
def test_a_pin_and_a_fixed_lock_stay(clone, pin, options):
    publish_releases(clone)
    clone.write({"requirements.txt": pin, "a.py": "from kit import old"})
    clone("lock", ".")
    before = clone.text()
    assert "a.py:1 uses kit.old" in clone("create", *options, status=4).out
    assert clone.text() == before


def test_a_name_that_never_existed_in_a_function_is_a_warning_and_is_searched_once(clone):
    publish_releases(clone, -1)
    clone.write({"requirements.txt": "kit", "a.py": "import kit\ndef f():\n    kit.old"})
    assert "Trying kit" in clone("create", ".").err
    again = clone("create")
    assert "a.py:3 uses kit.old" in again.out and "Trying" not in again.err


def test_a_known_removal_needs_no_search(clone):
    for version, code in {"1.23.5": "float = 1", "1.26.0": ""}.items():
        clone.project.publish("numpy", version, {"numpy/__init__.py": code})
    clone.write({"a.py": "import numpy as np\nclass A:\n    def f(self):\n        np.float"})
    assert "Trying numpy" not in clone("create", ".").err
    assert "numpy<1.24  # a.py:4 uses numpy.float" in clone.text()


def test_the_package_in_which_an_import_fails_steps_back(clone):
    for version, code in {"1.0": "", "1.1": "", "2.0": "raise RuntimeError('changed')"}.items():
        clone.project.publish("hub", version, {"hub.py": "def start():\n    pass\n    " + code})
    clone.project.publish("kit", "1.0", {"kit.py": "import hub\nhub.start()"}, ["hub"])
    clone.write({"requirements.txt": "kit==1.0", "a.py": "import kit"})
    clone("create", ".")
    assert clone.manifest()["constraints"] == ["hub<2.0"]


def test_a_change_of_behaviour_is_named_with_its_line(clone):
    clone.project.publish("pyyaml", "6.0", {"yaml/__init__.py": "load = 1"})
    clone.write({"a.py": "import yaml\nyaml.load(a, b)\nyaml.load(a)\nyaml.load(a, Loader=b)"})
    assert "]: a.py:3: in pyyaml 6.0" in clone("create", ".").out


def test_the_trial_is_carried_over_until_something_that_it_used_changes(clone):
    clone.write({"requirements.txt": "six", "a.py": "import six"})
    assert TRYING in clone("create", ".").err
    for command in (["create"], ["add", "words"], ["run", "--", "true"]):
        assert TRYING not in clone(*command).err
    clone.project.publish("six", "2.0")
    assert TRYING in clone("update", "six").err
    clone.write({"a.py": "import six, words"})
    assert TRYING in clone("create").err


def test_drop_does_not_bring_the_package_back(clone):
    clone.write({"a.py": "import six"})
    clone("create", ".")
    assert "cannot start" in clone("drop", "six").out
    assert "pip" not in clone.manifest()


def test_a_crash_is_blamed_on_its_import_alone(clone):
    clone.project.publish("boom", "1.0", {"boom.py": "import os\nos.abort()"})
    clone.write({"requirements.txt": "boom\nsix", "a.py": "import boom\nimport six"})
    imports = json.loads(clone("create", ".", "--json", status=4).out)["check"]["imports"]
    assert {each["module"]: each["ok"] for each in imports} == {"boom": False, "six": True}


def test_no_package_gets_to_run_the_projects_code(clone):
    clone.project.publish("six", "2.0", {"six.py": "try:\n    import toy\nexcept ImportError:\n    pass"})
    mark = clone.folder / "ran"
    clone.write({"scripts/a.py": "import six, toy", "toy/__init__.py": f"open({str(mark)!r}, 'w')"})
    clone("create", ".", "--allow-build")
    assert not mark.exists()
    clone.output_of("scripts/a.py")
    assert mark.exists()


def test_a_file_that_the_project_lacks_is_named(clone):
    clone.write({"a.py": "import toy", "toy/__init__.py": "from .vendored.core import x"})
    assert "toy/__init__.py:1 imports toy.vendored" in clone("create", ".", status=4).out


def test_a_compiled_module_that_is_not_built_is_named(clone):
    setup = "raise SystemExit\nExtension('toy.fast', ['fast.c'])"
    clone.write({"a.py": "from toy import fast", "toy/__init__.py": "", "setup.py": setup})
    assert (
        "a.py:1 imports toy.fast, which has not been built"
        in clone("create", ".", "--allow-build", status=4).out
    )


def test_code_that_is_not_there_is_an_error(clone, wording):
    clone.write({"envforge.yaml": "name: paper\ncuda: none\ncode: [trian.py]\n"})
    wording.check(clone("create", status=2))


def test_it_goes_on_without_an_install_of_the_project_that_fails(clone):
    files = {"prepare.txt": "raise SystemExit('no layout')", "toy/__init__.py": "x = 1"}
    clone.write({**PACKAGE, **files, "scripts/a.py": "import toy\nprint(toy.x)"})
    assert "going on without `-e .`" in clone("create", ".", "--allow-build").err
    assert clone.output_of("scripts/a.py") == "1"


def test_a_users_own_folder_that_does_not_build_is_an_error(clone):
    clone.write({**PACKAGE, "prepare.txt": "raise SystemExit('no layout')", "requirements.txt": "-e ."})
    assert "no layout" in clone("create", ".", "--allow-build", status=1).err


@pytest.mark.parametrize("metadata", ["", 'dynamic = ["dependencies"]'])
def test_a_build_script_gets_the_numpy_that_it_imports(clone, metadata):
    clone.project.publish("numpy", "1.0")
    files = {**PACKAGE, "prepare.txt": "import numpy", "toy/__init__.py": ""}
    files["pyproject.toml"] += metadata
    clone.write({f"dep/{name}": text for name, text in files.items()})
    clone.write({"requirements.txt": "./dep", "a.py": "import toy"})
    clone("create", ".", "--allow-build")


def test_an_editable_repository_is_imported_from_its_checkout(clone):
    clone.write({f"../dep/{name}": text for name, text in {**PACKAGE, "loose/core.py": "x = 1"}.items()})
    commit_all(clone.folder / "../dep")
    address = (clone.folder / "../dep").resolve().as_uri()
    clone.write(
        {"requirements.txt": f"-e git+{address}#egg=toy", "a.py": "from loose.core import x\nprint(x)"}
    )
    clone("create", ".", "--allow-build")
    (clone.envforge.path("paper") / "src/toy/loose/core.py").write_text("x = 22")
    clone("add", "six")
    assert clone.output_of("a.py") == "22"


def test_a_teammates_change_arrives_with_the_next_run(clone):
    pyproject = '[project]\nname = "paper"\nversion = "1"\ndependencies = ["six"{}]\n'
    clone.write({"pyproject.toml": pyproject.format("")})
    clone("create", ".")
    clone.write({"pyproject.toml": pyproject.format(', "words"')})
    clone("run", "--", "python", "-c", "import words")


def test_a_change_to_an_included_file_arrives_although_the_merged_manifest_is_cached(clone):
    clone.write({"requirements.txt": "-r base.txt", "base.txt": "six"})
    clone("create", ".")
    for name in ("requirements.txt", "base.txt"):
        os.utime(clone.folder / name, (0, 0))
    clone("run", "--", "true")
    assert list(clone.envforge.home.glob("cache/v1/merged/*"))
    clone.write({"base.txt": "words"})
    clone("run", "--", "python", "-c", "import words")


def test_a_relaxed_pin_follows_the_projects_file_again_once_that_changes(clone):
    for version in ("1.5", "2.0"):
        clone.project.publish("numbers-kit", version)
    clone.write({"requirements.txt": "quill\nnumbers-kit==2.0", "a.py": ""})
    clone("create", ".", "--relax")
    assert clone.project.installed("numbers_kit", "paper") == "1.5"
    clone.write({"requirements.txt": "quill\nnumbers-kit==1.0"})
    clone("run", "--", "true")
    assert clone.project.installed("numbers_kit", "paper") == "1.0"


@pytest.mark.parametrize("first", ["", "sys.path.append('/home/author/lib')", "sys.path.append('..')"])
def test_a_folder_of_the_project_is_found_and_hides_nothing(clone, first):
    hiding = {f"lib/{name}.py": "raise SystemExit(9)" for name in ("json", "six", "sitecustomize")}
    clone.write({**hiding, "lib/helper.py": "", "a.py": f"import sys\n{first}\nimport helper, json, six"})
    assert "--allow-build" in clone("create", ".", status=2).err
    clone("create", "--allow-build")
    clone.output_of("a.py")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": "from lib import gone", "lib/__init__.py": "x = 1"}, "a.py:1 imports lib.gone"),
        ({"a.py": "from b import gone", "b.py": "x = 1"}, "a.py:1 imports b.gone"),
        ({"a.py": "\nprint 'old'"}, "a.py:2 is Python 2 code"),
        ({"a.py": "import b", "b.py": "\nx = = 1"}, "b.py:2 is not valid in Python"),
        ({"a.py": "if x:\n\tpass\n        pass"}, "a.py:3 is not valid in Python"),
        ({"a.py": "from .b import x", "b.py": "x = 1"}, "a.py:1 has a relative import"),
        ({"a.py": "from google.colab import drive"}, "only inside Google Colab"),
        ({"a.py": "import stranger\n" + "x = [\n1]\n" * 80_000}, "a.py:1 imports stranger"),
    ],
)
def test_own_code_that_cannot_start_is_named(clone, files, message):
    clone.write(files)
    assert message in clone("create", ".", status=4).out


@pytest.fixture
def demanding(clone):
    """It needs a pin moved, a source package built, and its own folder built."""
    clone.project.publish("numbers-kit", "2.0")
    files = {"requirements.txt": "quill\nnumbers-kit==2.0\nhomemade", "toy/__init__.py": ""}
    clone.write({**PACKAGE, **files, "scripts/a.py": "import toy, homemade"})
    return clone


def test_without_a_terminal_one_message_names_every_flag(demanding, wording):
    wording.check(demanding("create", ".", status=3))
    demanding("create", ".", "--relax", "--allow-build")


def test_a_terminal_is_asked_once(demanding):
    status, shown = demanding.on_terminal("n\n", "create", ".")
    assert status == 3 and not (demanding.folder / "envforge.lock").exists()
    status, shown = demanding.on_terminal("y\nn\n", "create", ".")
    assert (status, shown.count("[y/N]")) == (0, 1), shown


def test_consent_given_to_lock_holds_for_create(demanding):
    demanding("lock", ".", "--relax", "--allow-build")
    demanding("create")


def test_run_in_a_fresh_clone_offers_to_set_it_up(clone):
    clone.write({"a.py": "import six\nprint('version', six.version)"})
    assert "envforge create ." in clone("run", "--", "python", "a.py", status=2).err
    assert not (clone.folder / "envforge.yaml").exists()
    status, shown = clone.on_terminal("y\n", "run", "--", "python", "a.py")
    assert status == 0 and "version 1.0" in shown


@pytest.mark.parametrize("stray", ["x = = 1", "print 'old'"])
def test_a_stray_file_that_is_not_python_3_is_named_and_passed_over(clone, stray):
    clone.write({"fit.py": "import six", "old.py": stray})
    done = clone("create", ".")
    assert "old.py" in done.said and "-- python fit.py" in done.out
    assert clone.manifest()["code"] == ["fit.py"]


def test_an_edit_is_compiled_without_trying_the_imports_again(clone):
    clone.write({"a.py": "import six"})
    clone("create", ".")
    clone.write({"a.py": "import six\nreturn"})
    done = clone("create", status=4)
    assert "a.py:2 is not valid" in done.out and TRYING not in done.err


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "from b import np\nnp.Inf", "b.py": "import numpy as np"},
        {"a.py": "import b\nb.np.Inf", "b.py": "import numpy as np"},
        {"a.py": "from b import *\nnp.Inf", "b.py": "from c import *", "c.py": "import numpy as np"},
        {
            "a.py": "from p import np\nnp.Inf",
            "p/__init__.py": "from .b import np",
            "p/b.py": "import numpy as np",
        },
        {"a.py": "from numpy import *\nx = float(Inf)"},
    ],
)
def test_a_name_is_followed_through_own_modules_and_stars(clone, files):
    for version, code in {"1.26.0": "Inf = 1", "2.0.0": ""}.items():
        clone.project.publish("numpy", version, {"numpy/__init__.py": code})
    clone.write(files)
    clone("create", ".")
    assert "numpy<2  # a.py:2 uses numpy.Inf" in clone.text()
    clone.output_of("a.py")


def test_a_name_of_the_projects_own_hides_one_from_a_star(clone):
    clone.project.publish("numpy", "2.0.0", {"numpy/__init__.py": ""})
    clone.write(
        {"a.py": "from b import *\nprint(mat, dict(product=1))", "b.py": "from numpy import *\nmat = 1"}
    )
    clone("create", ".")
    assert "constraints" not in clone.manifest()


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nif sys.version_info >= (3, 6):\n    import six\nelse:\n    import stranger",
        "import sys\nif sys.version_info >= (3, 29):\n    import stranger\nelse:\n    import six",
        "# coding: latin-1\nimport six\ngr\xf6\xdfe = 1",
        "import sys, helper\nsys.path.append('lib')",
    ],
)
def test_what_is_called_ready_starts(clone, code):
    clone.write({"lib/helper.py": ""})
    (clone.folder / "a.py").write_bytes(code.encode("latin-1"))
    clone("create", ".", "--allow-build")
    clone.output_of("a.py")


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the test's own Python must lack this syntax")
def test_newer_syntax_names_the_python_that_it_needs_and_keeps_a_pin(clone):
    clone.write({"a.py": "\ntype Pair = tuple"})
    said = clone("create", ".", status=4).out
    assert "a.py:2 is not valid" in said and "it needs python>=3.12" in said
    assert clone.manifest()["python"] == fake_python.SERIES


@pytest.mark.parametrize(
    ("readme", "steps"),
    [
        ("cd model\npython train.py", "cd model\n  envforge run paper -- python train.py\n"),
        ("cd model && python ./train.py", "cd model\n  envforge run paper -- python train.py\n"),
        ("cd paper/model/\nbash run.sh", "cd model\n  envforge run paper -- python train.py\n"),
        ("cd model\npython -m train", "cd model\n  envforge run paper -- python -m train\n"),
        (
            "python model/train.py --name 'a; b'",
            "activate\n  envforge run paper -- python model/train.py --name 'a; b'\n",
        ),
        ("python model/train.py --data $DATA", "activate\n  envforge run paper -- python model/train.py\n"),
        ("less train.py", "activate\n  envforge run paper -- python model/train.py\n"),
        ("python model/train.py", "activate\n  envforge run paper -- python model/train.py\n"),
    ],
)
def test_the_next_step_runs_the_script_from_where_the_readme_does(clone, readme, steps):
    clone.write({"model/train.py": "import six", "README.md": f"```\n{readme}\n```\n"})
    assert steps in clone("create", ".").out


def test_the_next_step_enters_a_project_that_was_named_from_outside(clone):
    clone.write({"inner/fit.py": "import six", "inner/.python-version": fake_python.SERIES})
    assert "  cd inner\n  envforge run inner -- python fit.py\n" in clone("create", "inner").out
