"""The manual's Python and the notebook, run as they are written."""

import ast
import doctest
import json
import re
import shutil

import pytest
from conftest import ROOT

import tracelore


@pytest.fixture(autouse=True)
def with_examples():
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/switching.md"])
def test_the_pages_run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})


def test_the_notebook_runs_and_shows_each_result():
    cells, names = json.loads((ROOT / "examples/papers.ipynb").read_text(encoding="utf-8"))["cells"], {}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        *steps, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(steps, []), "cell", "exec"), names)
        shown = eval(ast.unparse(last), names)
        assert getattr(shown, "_repr_svg_", getattr(shown, "_repr_html_", shown.__repr__))()
    assert names["right_sizes"] >= 8


def test_the_docstrings_example_holds():
    assert doctest.testmod(tracelore) == (0, 3)
