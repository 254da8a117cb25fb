"""The examples in the docs run, and print what the docs say. Links between the pages lead somewhere."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("encodings/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """A copy of the examples as the working folder, in which they also stand under their own folder's name."""
    for copy in (tmp_path, tmp_path / "examples"):
        shutil.copytree(ROOT / "examples", copy, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands(page, examples):
    for block in blocks(page, "console"):
        for example in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, expected = example.partition("\n")
            ran = subprocess.run(command, shell=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)
            shown = (ran.stdout, ran.stderr + ran.stdout, ran.stdout + ran.stderr)
            assert any(doctest.OutputChecker().check_output(expected, text, FLAGS) for text in shown), (command, ran)
            assert ran.returncode == 0 or expected, (command, ran)


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python(page, examples):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test).failed == 0


@pytest.mark.parametrize("script", ["two_experts.py", "randomization_gap.py"])
def test_example_scripts(script, examples, capsys):
    runpy.run_path(script, run_name="__main__")
    assert len(capsys.readouterr().out.splitlines()) > 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
