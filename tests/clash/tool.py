"""Runs vde-clash in a scratch folder."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

from assemblies import Item, glb

PROGRAM = os.environ["VDE_CLASH"]


def written(name: str) -> bytes:
    """One of the files of write_models."""
    return Path(os.environ["VDE_MODELS"], name).read_bytes()


def findings(report: Any) -> list[tuple[str, str, str, float]]:
    """Each with its depth or its gap, in the order of the names."""
    rows = [
        (f["a"]["name"], f["b"]["name"], f["kind"], round(f["depth"] or f["distance"], 4)) for f in report["findings"]
    ]
    return sorted(rows)


def depths(report: Any) -> list[float]:
    return [round(found["depth"], 3) for found in report["findings"] if found["kind"] == "clash"]


def names(report: Any) -> list[str]:
    return [part["name"] for part in report["parts"]]


def sorts(report: Any, key: str = "findings") -> Counter[tuple[str, ...]]:
    """How many findings there are for each pair of last names, which is in the order of the code points."""
    return Counter(tuple(sorted(found[side]["name"].split("/")[-1] for side in "ab")) for found in report[key])


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def put(self, name: str, content: str | bytes | None = None) -> str:
        """With no content, it is that of write_models."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(
            content.encode() if isinstance(content, str) else written(name) if content is None else content
        )
        return name

    def model(self, assembly: Item, name: str = "model.glb") -> list[str]:
        """The arguments that check an assembly."""
        return [self.put(name, glb(assembly)), "--unit", "mm"]

    def run_tool(self, *words: str, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [PROGRAM, *words], cwd=self.folder, capture_output=True, encoding="utf-8", check=False, **options
        )

    def any_report(self, *words: str) -> Any:
        """The JSON report of a run, whose exit status and messages must agree with it."""
        path = self.folder / "report.json"
        path.unlink(missing_ok=True)
        done = self.run_tool("--json", path.name, *words)
        self.assertTrue(path.exists(), done.stderr)
        report = json.loads(path.read_bytes())
        fails = any(f["kind"] == "clash" and f.get("status") != "unchanged" for f in report["findings"])
        self.assertEqual(done.returncode, 1 if fails else 2 if report["missing"] else 0)
        self.assertEqual(done.stderr.count("vde-clash: warning: "), len(report["warnings"]))
        return report

    def report(self, *words: str, warning: str = "", missing: str = "") -> Any:
        """The JSON report of a run that warns as given or not at all, and lacks what is given or nothing."""
        report = self.any_report(*words)
        lacks = "\n".join(f"{each['name']}: {each['cause']}" for each in report["missing"])
        self.assertTrue(missing in lacks if missing else not lacks, lacks)
        said = "\n".join(report["warnings"])
        self.assertTrue(warning in said if warning or missing else not said, said)
        return report

    def assert_refused(self, words: list[str], message: str) -> None:
        done = self.run_tool(*words)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(message, done.stderr)
