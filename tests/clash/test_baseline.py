"""--baseline, with a report of this version and with one of commit fb48aab."""

from __future__ import annotations

import csv
import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from assemblies import BOLT, BOLTS, BRACKET, COVER, FASTENER, NUT, PLATE, SIDE, Item, rig, row
from step import StepFile
from tool import ToolTest, sorts

# What vde-clash wrote for rig() at commit fb48aab. It is never to be written again.
KEPT = Path(__file__).with_name("baseline-fb48aab.json")


def changes(report: Any) -> list[tuple[str, str, str]]:
    return sorted(
        (f["status"], f["a"]["name"], f["b"]["name"]) for f in report["findings"] if f["status"] != "unchanged"
    )


def bolt(number: int) -> tuple[str, str]:
    """The pair of the first bracket and one of its bolts."""
    return f"{SIDE}[1]/{BRACKET}", f"{SIDE}[1]/{FASTENER}[{number}]/{BOLT}"


def resolved(report: Any) -> list[tuple[str, str]]:
    return [(gone["a"]["name"], gone["b"]["name"]) for gone in report["resolved"]]


class FirstRelease(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.put("old.json", KEPT.read_bytes())

    def compare(self, assembly: Item, *words: str, warning: str = "") -> Any:
        return self.report(*self.model(assembly), "--baseline", "old.json", *words, warning=warning)

    def assert_unchanged(self, assembly: Item) -> None:
        report = self.compare(assembly)
        self.assertEqual((changes(report), report["resolved"], len(report["findings"])), ([], [], 17))

    def test_the_same_assembly_passes(self) -> None:
        self.assert_unchanged(rig())
        done = self.run_tool(*self.model(rig()), "--baseline", "old.json")
        self.assertEqual(done.returncode, 0)
        self.assertIn("since old.json: 0 new, 0 worse, 17 unchanged, 0 resolved\n12 clashes, ", done.stdout)

    def test_reordered_parts_are_unchanged(self) -> None:
        self.assert_unchanged(rig().reversed())

    def test_a_moved_assembly_is_unchanged(self) -> None:
        for at in (4, 0, 0), (3, 500, -40):
            self.assert_unchanged(Item("rig", at, children=rig().children))

    def test_a_new_name_in_front_of_every_path_changes_nothing(self) -> None:
        self.assert_unchanged(Item("all", (0, 0, 0), children=[rig(), Item("far", (0, 900, 0), (5, 5, 5))]))

    def test_a_bolt_that_takes_the_number_of_another_is_new(self) -> None:
        report = self.compare(rig([(65, 1), *BOLTS]))
        self.assertEqual(changes(report), [("new", *bolt(1)), ("new", bolt(1)[1], bolt(1)[1].replace(BOLT, NUT))])
        self.assertEqual(report["resolved"], [])

    def test_a_removed_bolt_is_resolved_under_its_old_number(self) -> None:
        report = self.compare(rig(BOLTS[1:]))
        self.assertEqual((changes(report), resolved(report)[1:]), ([], [bolt(1)]))

    def test_a_mended_bolt_does_not_excuse_a_new_one(self) -> None:
        report = self.compare(rig([(65, 1), (20, -1.5), *BOLTS[1:]]))
        self.assertIn(("new", *bolt(1)), changes(report))
        self.assertEqual(resolved(report), [bolt(1)])

    def test_a_clash_is_worse_by_more_than_the_tolerance(self) -> None:
        report = self.compare(rig([(20, 1.09), (35, 1.15), (50, 0.5)]), "--csv", "a.csv")
        self.assertEqual(changes(report), [("worse", *bolt(2))])
        self.assertEqual([f["was"]["depth"] for f in report["findings"] if f["status"] == "worse"], [1])
        with (self.folder / "a.csv").open(encoding="utf-8-sig", newline="") as table:
            self.assertEqual(Counter(each["status"] for each in csv.DictReader(table)), {"unchanged": 16, "worse": 1})

    def test_a_renumbered_bolt_is_worse_in_its_place(self) -> None:
        self.assertEqual(changes(self.compare(rig([(50, 1.5), (20, 1), (35, 1)]))), [("worse", *bolt(1))])

    def test_only_a_clash_fails(self) -> None:
        for gap, kind, status in (0.3, "clearance", 0), (0, "contact", 0), (-0.5, "clash", 1):
            report = self.compare(rig(gap=gap))
            self.assertEqual([f["kind"] for f in report["findings"] if f["status"] == "worse"], [kind] * 3)
            self.assertEqual(self.run_tool(*self.model(rig(gap=gap)), "--baseline", "old.json").returncode, status)

    def test_a_clash_that_is_now_a_contact_says_what_it_was(self) -> None:
        assembly = rig([(20, 0), *BOLTS[1:]])
        self.assert_unchanged(assembly)
        self.assertIn("[was clash of 1]", self.run_tool(*self.model(assembly), "--baseline", "old.json").stdout)

    def test_a_renamed_part_is_another_part(self) -> None:
        assembly = rig()
        assembly.children[0].name = "base"
        report = self.compare(assembly)
        self.assertEqual((len(changes(report)), sorts(report, "resolved")), (2, {(BRACKET, PLATE): 2}))

    def test_what_is_hidden_or_not_checked_is_not_resolved(self) -> None:
        self.put("a.toml", f"[[rule]]\na = '{BOLT}'\nb = '{NUT}'\nignore = true")
        for words, warning, cause, count in [
            (["--rules", "a.toml"], "", "rule 1 hides it", 6),
            (["--ignore", COVER], "another --set-a, --set-b, --ignore", "a part is ignored", 3),
            (["--as-one", FASTENER], "--as-one", "the pair is not among those chosen", 6),
            (["--set-a", PLATE], "--set-a", "the pair is not among those chosen", 15),
            (["--clearance", "0.2"], "tolerance 0.1 mm and clearance 1 mm", "its gap is beyond the clearance", 3),
        ]:
            report = self.compare(rig(), *words, warning=warning)
            self.assertEqual((report["resolved"], [f["cause"] for f in report["not_compared"]]), ([], [cause] * count))

    def test_the_ways_in_which_a_file_is_saved(self) -> None:
        report = json.loads(unicodedata.normalize("NFD", (self.folder / "old.json").read_text("utf-8")))
        self.put("old.json", "\ufeff" + json.dumps({**report, "later": [1]}, indent=1).replace("\n", "\r\n"))
        self.assert_unchanged(rig())


class ThisRelease(FirstRelease):
    def setUp(self) -> None:
        super().setUp()
        self.run_tool(*self.model(rig()), "--json", "old.json")

    def test_a_move_by_the_pitch_of_the_bolts_renumbers_none(self) -> None:
        self.assert_unchanged(Item("rig", (15, 0, 0), children=rig().children))

    def test_an_assembly_that_is_both_moved_and_reordered_is_unchanged(self) -> None:
        self.assert_unchanged(Item("rig", (15, 0, 7), children=rig().reversed().children))

    def test_another_unit_or_model_is_questioned(self) -> None:
        self.compare(rig(), "--unit", "um", warning="as from another --unit")
        self.compare(row("xy"), warning="has no part in common")

    def test_a_damaged_part_is_not_resolved_and_does_not_pass(self) -> None:
        for name, is_damaged in ("old.step", False), ("new.step", True):
            file = StepFile()
            parts = [file.product(each, "#99999" if is_damaged and each == "c" else file.solid()) for each in "abc"]
            file.assembly(*zip(parts, (0, 8, 16)))
            self.put(name, file.text())
        self.run_tool("old.step", "--json", "old.json")
        report = self.report("new.step", "--baseline", "old.json", missing="c")
        self.assertEqual((report["resolved"], sorts(report, "not_compared")), ([], {("b", "c"): 1}))


class Refusals(ToolTest):
    def test_a_bad_baseline_is_refused_before_any_model_is_read(self) -> None:
        good = KEPT.read_text("utf-8")
        cases: list[tuple[str | bytes, str]] = [
            ("", "is empty"),
            (good[:900], "is not JSON: parse error at line"),
            ("[" * 100_000 + "]" * 100_000, "is not a JSON report of vde-clash: it has no findings"),
            ('{"version": "1", "parts": []}', "is not a JSON report of vde-clash: it has no findings"),
            (good.encode("utf-16"), "is UTF-16"),
            (good.replace('"mm"', '"in"'), "unit is not mm"),
            (good.replace('"clash"', '"crash"'), "findings[0].kind is not clash, contact or clearance"),
            (good.replace('"part": 0', '"part": 99'), "findings[12].a.part is not the index of a part"),
            (good.replace('"distance": 0,', '"distance": "0",'), "findings[0].distance is not a number"),
        ]
        for text, message in cases:
            with self.subTest(message):
                words = ["absent.step", "--baseline", self.put("a.json", text)]
                self.assert_refused(words, f"--baseline a.json: {message}")
        self.assert_refused(["absent.step", "--baseline", "b.json"], "--baseline b.json: No such file")

    def test_the_baseline_is_never_replaced(self) -> None:
        self.put("old.json", KEPT.read_bytes())
        (self.folder / "link.json").symlink_to("old.json")
        for name in "./old.json", "link.json":
            self.assert_refused(["--baseline", "old.json", "--json", name], "which is the baseline")
        self.assertEqual((self.folder / "old.json").read_bytes(), KEPT.read_bytes())

    def test_it_may_come_through_a_pipe(self) -> None:
        done = self.run_tool(*self.model(rig()), "--baseline", "/dev/stdin", input=KEPT.read_text("utf-8"))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
