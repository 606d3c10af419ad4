"""Rules files."""

from __future__ import annotations

from typing import Any

from assemblies import BOLT, BRACKET, COVER, NUT, PLATE, SIDE, rig, row
from tool import ToolTest, findings, sorts


def rule(a: str, b: str, *lines: str) -> str:
    return "\n".join(["[[rule]]", f'a = "{a}"', f'b = "{b}"', *lines, ""])


THREADS = rule(BOLT, "nut", "ignore = true", 'why = "螺纹 threads"')


def hidden(report: Any) -> list[tuple[int, int]]:
    return [(each["hidden"], each["hidden_clashes"]) for each in report["rules"]]


class Rules(ToolTest):
    def check(self, text: str | bytes, *words: str) -> Any:
        return self.report(*self.model(rig()), "--rules", self.put("a.toml", text), *words)

    def test_a_rule_ignores_a_pair_in_either_order(self) -> None:
        for text in rule(NUT, BOLT, "ignore = true"), THREADS:
            report = self.check(text)
            self.assertEqual(sorts(report), {(BRACKET, BOLT): 6, (BRACKET, PLATE): 2, (COVER, BOLT): 3})
            self.assertEqual(hidden(report), [(6, 6)])
        summary = self.run_tool(*self.model(rig()), "--rules", "a.toml").stdout
        self.assertIn(f"rule 1 hid 6 findings (6 clashes) between {BOLT} and nut: 螺纹 threads\n", summary)

    def test_a_tolerance_makes_contacts_of_clashes(self) -> None:
        report = self.check(THREADS + rule(BOLT, BRACKET, "tolerance = 1.2"))
        judged = [found["kind"] for found in report["findings"] if found.get("rule") == 2]
        self.assertEqual((judged, hidden(report)), (["contact"] * 6, [(6, 6), (6, 6)]))

    def test_a_clearance_is_for_its_pairs_alone(self) -> None:
        report = self.check(rule(NUT, "nut", "clearance = 6") + rule(COVER, "*", "clearance = 0.2"))
        self.assertEqual(sorts(report), {(NUT, BOLT): 6, (BRACKET, BOLT): 6, (BRACKET, PLATE): 2, (NUT, NUT): 4})
        self.assertEqual(hidden(report), [(0, 0), (3, 0)])

    def test_the_last_rule_holds(self) -> None:
        everything, exception = rule("*", "*", "ignore = true"), rule(f"{SIDE}[1]", BOLT, "ignore = false")
        self.assertEqual(hidden(self.check(exception + everything)), [(0, 0), (17, 12)])
        self.assertEqual(sorts(self.check(everything + exception)), {(NUT, BOLT): 3, (BRACKET, BOLT): 3})
        loose, tight = rule(BOLT, "*", "tolerance = 5"), rule(BRACKET, BOLT, "clearance = 2")
        self.assertEqual(hidden(self.check(loose + tight)), [(6, 6), (0, 0)])
        self.assertEqual(hidden(self.check(tight + loose)), [(0, 0), (12, 12)])
        later = self.put("b.toml", exception)
        self.assertEqual(hidden(self.check(everything, "--rules", later)), [(11, 6), (0, 0)])

    def test_a_rule_hides_only_what_was_chosen(self) -> None:
        self.assertEqual(hidden(self.check(THREADS, "--ignore", NUT)), [(0, 0)])
        self.assertEqual(hidden(self.check(THREADS, "--as-one", f"{SIDE}[1]")), [(3, 3)])

    def test_an_exact_rule_is_for_one_pair_and_may_outlive_it(self) -> None:
        exact = "exact = true", "ignore = true"
        file = self.put("a.toml", rule("a*", "b", *exact) + rule("gone", "b", *exact))
        words = self.model(row(["a*", "b", "ab", "A*", "B"]))
        report = self.report(*words, "--rules", file, warning="a.toml: line 6: a = 'gone' is the path of no part")
        self.assertEqual([pair[:2] for pair in findings(report)], [("A*", "B"), ("ab", "A*"), ("b", "ab")])

    def test_the_ways_in_which_a_file_is_saved(self) -> None:
        for text in "\ufeff" + THREADS.replace("\n", "\r\n"), f"rule = [{{a = '{BOLT}', b = 'nut', ignore = true}}]":
            self.assertEqual(hidden(self.check(text)), [(6, 6)])
        for text in "", "# None yet":
            self.assertEqual(len(self.check(text)["findings"]), 17)

    def test_a_bad_file_is_refused_before_any_model_is_read(self) -> None:
        cases: list[tuple[str | bytes, str]] = [
            (THREADS + rule("a", "b", "tolerence = 1"), "line 9: unknown key 'tolerence'"),
            ("\n[[rules]]\n", "line 2: unknown key 'rules'"),
            ("[rule]\na = 'b'", "line 1: each rule starts with [[rule]]"),
            (rule("a", "b", "ignore = 'yes'"), "line 4: ignore needs true or false"),
            (rule("a", "b", "clearance = -1"), "line 4: clearance needs millimetres"),
            (rule("a", "b", "tolerance = nan"), "line 4: tolerance needs millimetres"),
            (rule("a", "b", "tolerance = '0.2'"), "line 4: tolerance needs millimetres"),
            (rule("a", "b", "tolerance = 0,2"), "line 4: "),
            (rule("a", "b", "ignore = true", "why = 3"), "line 5: why needs text"),
            (rule("a", "b"), "line 1: the rule needs ignore, tolerance or clearance"),
            (rule("a", "b", "ignore = true", "tolerance = 1"), "line 1: a rule that ignores"),
            ("[[rule]]\na = 'b'\nignore = true", "line 1: the rule needs both a and b"),
            (THREADS.encode("utf-16"), "is UTF-16"),
            (THREADS.encode("gbk"), "line 2: Encountered invalid utf-8"),
        ]
        for text, message in cases:
            with self.subTest(message):
                self.assert_refused(["absent.step", "--rules", self.put("a.toml", text)], f"--rules a.toml: {message}")
        self.assert_refused(["absent.step", "--rules", "b.toml"], "--rules b.toml: No such file")
        self.assert_refused(["--rules", self.put("a.toml", ""), "--json", "a.toml"], "which is a rules file")

    def test_a_pattern_that_matches_nothing_is_refused_with_its_line(self) -> None:
        file = self.put("a.toml", THREADS + rule("nutt", BOLT, "ignore = true"))
        message = "a.toml: line 6: a = 'nutt' matches no part; the nearest names are 'Nut'"
        self.assert_refused([*self.model(rig()), "--rules", file], message)
