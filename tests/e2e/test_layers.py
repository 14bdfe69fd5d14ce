"""The check that every build makes of the layers."""

import shutil
import subprocess

import pytest

from harness import BUILD, SOURCE


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        (
            "plan/a.cpp",
            '#include "lock/lock.h"\n#include <fmt/format.h>\nfs::path("a"); std::min(1, 2);',
            None,
        ),
        ("os/a.cpp", "#include <unistd.h>\n::fork();", None),
        ("lock/a.cpp", '#include "plan/planner.h"', "lock may not include plan/planner.h"),
        ("generation/a.cpp", '#include "fetch/stream.h"', "generation may not include fetch/stream.h"),
        ("cli/a.cpp", "#include <unistd.h>", "only src/os may include"),
        ("store/a.cpp", "int x = ::getpid();", "only src/os may call"),
        ("store/a.cpp", "fs::remove_all(path);", "only src/os may call"),
        ("store/a.cpp", "path.lexically_proximate(base);", "has no lexically_proximate"),
        ("clients/a.cpp", 'auto x = "linux-x86_64";', "only Platform may name"),
        ("check/a.cpp", 'if (name == "PyTorch") {}', "belongs under manifests/"),
        ("misc/a.cpp", "", "misc is not a layer"),
    ],
)
def test_a_file_that_breaks_a_rule_stops_the_build(tmp_path, file, text, said):
    shutil.copytree(SOURCE / "manifests/matrix", tmp_path / "manifests/matrix")
    (tmp_path / "src" / file).parent.mkdir(parents=True)
    (tmp_path / "src" / file).write_text(text)
    command = [
        "cmake",
        f"-DSOURCE={tmp_path}",
        f"-DLAYERS={BUILD}/layers.cmake",
        "-P",
        SOURCE / "cmake/Layers.cmake",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == (0 if said is None else 1), done.stderr
    assert (said or "") in done.stderr
