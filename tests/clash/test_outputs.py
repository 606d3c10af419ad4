"""The options and the outputs of vde-clash, on its built-in assembly."""

import csv
import os
import pty
import signal
import subprocess

from tool import PROGRAM, ToolTest


class Outputs(ToolTest):
    def test_json_has_the_faults_that_were_built_in(self) -> None:
        report = self.report()
        clashes = [(f["a"]["name"], f["b"]["name"], f["notes"]) for f in report["findings"] if f["kind"] == "clash"]
        expected = [
            ("bracket", "shaft", []),
            ("motor", "coolant pipe", []),
            ("base", "stray pin", ["contained"]),
            ("rear bolt", "rear bolt (copy)", ["duplicate"]),
        ]
        self.assertCountEqual(clashes, expected)
        self.assertAlmostEqual(report["findings"][0]["depth"], 7)
        self.assertAlmostEqual(report["findings"][-1]["distance"], 0.5)
        for found in report["findings"]:
            self.assertEqual(report["parts"][found["b"]["part"]]["name"], found["b"]["name"])

    def test_the_thresholds_apply(self) -> None:
        kinds = [found["kind"] for found in self.report("--tolerance", "6.5", "--clearance=0")["findings"]]
        self.assertEqual((kinds.count("clash"), kinds.count("clearance")), (2, 0))

    def test_csv_says_what_json_says(self) -> None:
        findings = self.report("--csv", "报告.csv")["findings"]
        with (self.folder / "报告.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [(r["kind"], float(r["depth_mm"]), r["part_a"], float(r["bz"])) for r in csv.DictReader(file)]
        self.assertEqual(rows, [(f["kind"], f["depth"], f["a"]["name"], f["b"]["point"][2]) for f in findings])

    def test_the_picture_is_red_where_parts_overlap(self) -> None:
        self.report("--picture", "top.PNG", "--view", "0,90")
        width, red = map(int, subprocess.check_output([os.environ["VDE_COUNT_RED"], self.folder / "top.PNG"]).split())
        pixels_per_mm = (width - 120) / 180
        # Seen from above, in square millimetres: the shaft's end, the pipe's bite, the pin and the bolt's head.
        area = 7 * 12 + 0.8 * 10 * 31.7 + 20 * 5 + 127
        self.assertAlmostEqual(red / pixels_per_mm**2 / area, 1, delta=0.15)

    def test_help(self) -> None:
        done = self.run_tool("--help")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("--picture FILE.png", done.stdout)

    def test_bad_options_are_refused(self) -> None:
        for words, message in [
            (["--tolerance", "0,1"], "--tolerance needs millimetres, 0 or more, not '0,1'"),
            (["--clearance", "-1"], "--clearance needs"),
            (["--clearance"], "--clearance needs"),
            (["--deflection", "0"], "--deflection needs"),
            (["--unit", "yard"], "--unit needs"),
            (["--view", "30"], "--view needs"),
            (["--fast"], "there is no option --fast"),
            (["--json", "a.step", "b.step"], "--json needs the name of a file to write, not 'a.step'"),
            (["--csv", "nowhere/a.csv"], "a folder that exists"),
            (["--picture", "a.jpg"], "ends in .png"),
            (["--json", "a", "--csv", "./a"], "is named for two outputs"),
        ]:
            with self.subTest(words):
                self.assert_refused(words, message)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_terminal_shows_progress_and_ctrl_c_cancels(self) -> None:
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        # A program inherits an ignored signal, but not a handler.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        words = [PROGRAM, "--json", "a.json", "--picture", "a.png"]
        with subprocess.Popen(words, cwd=self.folder, stderr=its) as running:
            os.close(its)
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 4096)
            running.send_signal(signal.SIGINT)
            while b"cancelled" not in shown:
                shown += os.read(ours, 4096)
        self.assertEqual((running.returncode, list(self.folder.iterdir())), (130, []))
