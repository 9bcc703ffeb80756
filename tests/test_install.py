"""The main job, from an installation outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from harness import assert_fails
from support import ROOT, TESTS

pytestmark = pytest.mark.releases


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installation_finds_the_bug_in_when(source, tmp_path):
    binaries = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", binaries.parent], check=True)
    subprocess.run([binaries / "pip", "install", "--quiet", source(tmp_path)], check=True)
    shutil.copytree(TESTS / "node_modules" / "when", tmp_path / "node_modules" / "when")

    def run(*args):
        return subprocess.run([binaries / "promisecheck", "run", *args], cwd=tmp_path, check=False)

    assert run("reference", "--programs", "20").returncode == 0
    assert run("npm:when", "--profile", "aplus", "--reproducers", ".").returncode == 1
    assert_fails((tmp_path / "npm_when-promise.handlers-in-order.mjs").read_text(), tmp_path)
