"""conda-forge's packages that need their data, their variables, or the environment's own Python."""

import json

from real import slow

NOTEBOOK = {
    "cells": [
        {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None, "source": ""}
    ],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 5,
}
CELL = """
import torch
layer = torch.nn.Conv2d(1, 2, 3)
layer(torch.ones(1, 1, 5, 5)).sum().backward()
assert layer.weight.grad.abs().sum() > 0
%pip install -q iniconfig
import iniconfig
open("result", "w").write(iniconfig.__file__)
"""


def test_maps_and_java_find_their_data(new_home):
    envforge = new_home()
    envforge.write(
        "envforge.yaml", "name: maps\ncuda: none\npython: '3.12'\nconda: [pyproj, rasterio, openjdk]\n"
    )
    envforge.write(
        "Hello.java", 'class Hello { public static void main(String[] a) { System.out.print("hi"); } }'
    )
    envforge("create")
    code = "import pyproj, rasterio; print(pyproj.CRS(4326).name, rasterio.CRS.from_epsg(4326).is_geographic)"
    for command in (["add", "six"], ["gc", "--keep", "0"]):
        envforge(*command)
        assert envforge("run", "--", "python", "-c", code).out == "WGS 84 True\n"
        assert envforge("run", "--", "sh", "-c", '"$JAVA_HOME/bin/java" Hello.java').out == "hi"
    envforge("verify", "maps")


@slow
def test_a_notebook_of_condas_jupyter_has_the_framework_and_pips_extensions(new_home):
    envforge = new_home()
    envforge.write("envforge.yaml", "name: lab\nframework: pytorch\nconda: [jupyterlab]\npip: [ipywidgets]\n")
    envforge("create", "--gpu", "A100", "--driver", "580", "--no-check")
    assert "jupyterlab-manager" in envforge("run", "--", "jupyter", "labextension", "list").said
    NOTEBOOK["cells"][0]["source"] = CELL
    envforge.write("a.ipynb", json.dumps(NOTEBOOK))
    envforge("run", "--", "jupyter", "execute", "a.ipynb")
    assert (envforge.folder / "result").read_text().startswith(str(envforge.path("lab").resolve()))

    envforge("run", "--", "python", "-m", "ipykernel", "install", "--user", "--name", "mine")
    envforge("add", "toml", "--no-check")
    envforge("gc", "--keep", "0")
    (spec,) = (envforge.folder / "user").glob(".local/share/jupyter/kernels/mine/kernel.json")
    assert "/lab/1/" in spec.read_text()
    envforge.write("b.py", "import toml, iniconfig; print('both')")
    assert "both" in envforge("run", "--", "jupyter", "run", "--kernel", "mine", "b.py").out
    envforge("verify", "lab")
    assert not envforge.rescued()
