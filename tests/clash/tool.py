"""Runs vde-clash in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = os.environ["VDE_CLASH"]


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_tool(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, encoding="utf-8", check=False)

    def report(self, *words: str, warning: str = "") -> Any:
        """The JSON report of a run that warns as given, or not at all."""
        done = self.run_tool("--json", "report.json", *words)
        self.assertTrue(warning in done.stderr if warning else not done.stderr, done.stderr)
        report = json.loads((self.folder / "report.json").read_bytes())
        self.assertEqual(done.returncode, any(found["kind"] == "clash" for found in report["findings"]))
        return report

    def assert_refused(self, words: list[str], message: str) -> None:
        done = self.run_tool(*words)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(message, done.stderr)
