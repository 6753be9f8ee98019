"""tests/conftest.py turns every kind of skip into a failure in CI, and only there."""

import shutil

import pytest

from support import ROOT
from support.commands import Commands

pytestmark = pytest.mark.slow
SKIPS = """
import pytest

@pytest.mark.skip
def test_marked(): pass

def test_called(): pytest.skip()
"""


@pytest.mark.parametrize(
    ("ci", "status", "summary"), [("true", 1, "1 failed, 2 errors"), ("", 0, "3 skipped")]
)
def test_skips(tmp_path, ci, status, summary):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_some.py").write_text(SKIPS)
    (tmp_path / "test_all.py").write_text("import pytest\npytest.importorskip('absent_package')")
    env = {"CI": ci, "PYTHONPATH": str(ROOT / "tests"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = Commands(tmp_path)
    done = run("--continue-on-collection-errors", program="pytest", env=env, status=status)
    assert summary in done.stdout
