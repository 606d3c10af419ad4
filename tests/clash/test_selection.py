"""Patterns, the options that take them, and groups of repeats."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from typing import Any

import meshes
from assemblies import BOLT, BRACKET, COVER, FASTENER, NUT, PLATE, SIDE, Item, rig, row
from step import StepFile
from tool import ToolTest, names, sorts


class Patterns(ToolTest):
    def matches(self, pattern: str, assembly: Item | None = None) -> list[str]:
        return self.report(*self.model(assembly or rig()), "--ignore", pattern)["ignored"]

    def test_a_name_a_path_and_wildcards(self) -> None:
        for pattern, count in [
            (BOLT, 6),
            ("nUT", 6),
            ("n?t", 6),
            ("螺?", 6),
            ("nut*", 12),
            ("* *t", 14),
            (FASTENER, 12),
            (f"{FASTENER}[2]", 4),
            (f"{SIDE}[1]", 7),
            (f"{SIDE}[1]/{FASTENER}[3]/{BOLT}", 1),
            (f"{SIDE}/{FASTENER}[3]/{BOLT}", 2),
            (f"{SIDE}[2]/{FASTENER}[1]", 2),
            ("*[2]/*/nut", 3),
            ("GEHÄUSE COVER", 1),
            (unicodedata.normalize("NFD", COVER), 1),
        ]:
            with self.subTest(pattern):
                self.assertEqual(len(self.matches(pattern)), count)

    def test_brackets_and_slashes_are_letters(self) -> None:
        assembly = row(["pin[ab]", "pina", "pin[12]", "pin1", "z"])
        assembly.children.append(Item("unit", (0, 50, 0), children=row(["I/O board", "O board"]).children))
        self.assertEqual(self.matches("pin[ab]", assembly), ["pin[ab]"])
        self.assertEqual(self.matches("pin[12]", assembly), ["pin[12]"])
        self.assertEqual(self.matches("i/o board", assembly), ["unit/I/O board"])
        self.assertEqual(self.matches("o board", assembly), ["unit/O board"])

    def test_many_stars_do_not_backtrack(self) -> None:
        self.assert_refused([*self.model(row(["a" * 200, "c", "d"])), "--ignore", "*a" * 50 + "b"], "matches no part")

    def test_no_match_names_the_nearest_and_writes_nothing(self) -> None:
        words = [*self.model(rig()), "--json", "a.json"]
        for option, pattern, nearest in [
            ("--ignore", "L brakcet", BRACKET),
            ("--set-a", "螺丝", BOLT),
            ("--ignore", "cover", COVER),
            ("--ignore", f"{FASTENER}[4]", FASTENER),
        ]:
            message = f"{option} '{pattern}' matches no part; the nearest names are '{nearest}'"
            self.assert_refused([*words, option, pattern], message)
        self.assert_refused([*words, "--set-a", NUT, "--set-b", "nuts"], "--set-b 'nuts' matches no part")
        self.assert_refused([*words, "--as-one", NUT], f"matches no sub-assembly; the nearest names are '{FASTENER}'")
        self.assertFalse((self.folder / "a.json").exists())


class Options(ToolTest):
    def check(self, *words: str) -> Any:
        return sorts(self.report(*self.model(rig()), *words))

    def test_all_pairs(self) -> None:
        self.assertEqual(self.check(), {(NUT, BOLT): 6, (BRACKET, BOLT): 6, (BRACKET, PLATE): 2, (COVER, BOLT): 3})

    def test_one_set_against_the_rest(self) -> None:
        self.assertEqual(self.check("--set-a", FASTENER), {(BRACKET, BOLT): 6, (COVER, BOLT): 3})
        self.assertEqual(self.check("--set-a", PLATE, "--set-a", NUT), {(BRACKET, PLATE): 2, (NUT, BOLT): 6})

    def test_one_set_against_another(self) -> None:
        self.assertEqual(
            self.check("--set-a", BOLT, "--set-b", BRACKET, "--set-b", COVER), {(BRACKET, BOLT): 6, (COVER, BOLT): 3}
        )
        self.assertEqual(
            self.check("--set-a", f"{SIDE}[1]", "--set-b", f"{SIDE}[1]"), {(NUT, BOLT): 3, (BRACKET, BOLT): 3}
        )

    def test_ignored_parts_are_left_out(self) -> None:
        report = self.report(*self.model(rig()), "--ignore", BOLT, "--ignore", COVER)
        self.assertEqual((sorts(report), len(names(report)), len(report["ignored"])), ({(BRACKET, PLATE): 2}, 9, 7))
        self.assertEqual(names(report)[report["findings"][1]["b"]["part"]], f"{SIDE}[2]/{BRACKET}")

    def test_an_ignored_part_is_not_missing(self) -> None:
        file = StepFile()
        parts = [file.product(name, file.solid()) for name in "ab"] + [file.product("broken", "#99999")]
        file.assembly(*zip(parts, (0, 20, 40)))
        self.report(self.put("a.step", file.text()), missing="broken")
        self.assertIn("broken  [not checked]\n", self.run_tool("a.step", "--list").stdout)
        self.report("a.step", "--ignore", "broken", warning="broken")

    def test_each_sub_assembly_is_one_part(self) -> None:
        self.assertEqual(self.check("--as-one", FASTENER), {(BRACKET, BOLT): 6, (BRACKET, PLATE): 2, (COVER, BOLT): 3})
        self.assertEqual(
            self.check("--as-one", FASTENER, "--as-one", f"{SIDE}[2]"),
            {(BRACKET, BOLT): 3, (BRACKET, PLATE): 2, (COVER, BOLT): 3},
        )

    def test_two_instances_of_a_sub_assembly_still_clash(self) -> None:
        report = self.report(*self.model(rig([(20, 1), (29, 1)])), "--as-one", FASTENER, "--ignore", BRACKET)
        self.assertEqual(sorts(report), {(NUT, NUT): 1, (NUT, BOLT): 2, (COVER, BOLT): 3})

    def test_a_choice_that_leaves_no_pair_is_refused(self) -> None:
        for words, message in [
            (["--ignore", "*"], "--ignore leaves no two parts"),
            (["--set-a", "*"], "--set-a matches every part"),
            (["--set-a", NUT, "--ignore", NUT], "--set-a matches only parts that are left out"),
            (["--set-a", BOLT, "--set-b", NUT, "--ignore", NUT], "--set-b matches only parts that are left out"),
            (["--set-a", PLATE, "--set-b", PLATE], "just one part"),
        ]:
            self.assert_refused([*self.model(rig()), *words], message)

    def test_the_tree(self) -> None:
        words = ["--list", "--ignore", COVER, "--as-one", f"{SIDE}[2]", "--set-a", NUT]
        done = self.run_tool(*self.model(rig([(20, 1)])), *words)
        start = f"""\
{PLATE}  [set B]
{SIDE}[1]/
  {BRACKET}  [set B]
  {FASTENER}/
    {BOLT}  [set B]
    {NUT}  [set A]
{SIDE}[2]/  [as one]
"""
        self.assertEqual((done.returncode, done.stdout[: len(start)]), (0, start))
        self.assertEqual(done.stdout.splitlines()[17:], [f"{COVER}  [ignored]"])


class Repeats(ToolTest):
    def test_the_table_has_a_row_for_each_group_and_the_files_one_for_each_finding(self) -> None:
        words = self.model(rig([(20, 1), (35, 1.5), (50, 1)]))
        groups = [found["group"] for found in self.report(*words, "--csv", "a.csv")["findings"]]
        self.assertEqual(Counter(groups), {1: 6, 7: 1, 8: 5, 13: 2, 15: 3})
        with (self.folder / "a.csv").open(encoding="utf-8-sig", newline="") as table:
            self.assertEqual([int(each["group"]) for each in csv.DictReader(table)], groups)
        text = self.run_tool(*words).stdout
        rows = re.findall(r"(?m)^ *(\d+)  c.*?(?:\[(\d+) times])?$", text)
        self.assertEqual(rows, [("1", "6"), ("7", ""), ("8", "5"), ("13", "2"), ("15", "3")])
        self.assertTrue(text.endswith("\n12 clashes, 2 contacts, 3 within clearance\n"))

    def test_copies_need_not_be_instances_but_must_be_alike(self) -> None:
        pins = [("pin 1", 6), ("pin 2", 6), ("pin 3", 8), ("key", 6)]
        pieces = [meshes.block(name, (10 + 20 * i, 10, 9), (width, 6, 9)) for i, (name, width) in enumerate(pins)]
        file = self.put("a.obj", meshes.obj([meshes.block("plate", (0, 0, 0), (100, 30, 10)), *pieces]))
        groups = {found["b"]["name"]: found["group"] for found in self.report(file)["findings"]}
        self.assertEqual((groups["pin 1"], len(set(groups.values()))), (groups["pin 2"], 3))
