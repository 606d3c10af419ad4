"""The options and the outputs of vde-clash, on its built-in assembly."""

from __future__ import annotations

import csv
import json
import math
import os
import pty
import re
import resource
import signal
import struct
import subprocess
from pathlib import Path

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

    def test_volumes_and_areas_are_in_all_three_reports(self) -> None:
        self.assertNotIn("volume", self.report()["findings"][0])
        findings = self.report("--volumes", "--csv", "out.csv")["findings"]
        self.assertAlmostEqual(findings[0]["volume"] / (math.pi * 6**2 * 7), 1, delta=0.001)
        self.assertAlmostEqual(next(f["area"] for f in findings if f["b"]["name"] == "cover"), 210)
        with (self.folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [[float(r[key]) if r[key] else None for key in ("volume_mm3", "area_mm2")] for r in csv.DictReader(file)]
        self.assertEqual(rows, [[f.get("volume"), f.get("area")] for f in findings])
        self.assertRegex(self.run_tool("--volumes").stdout, r"791\.1 +bracket")
        self.assertTrue(all(f["regions"][0]["gap"] <= f["gap"] for f in findings))

    def test_bodies_are_named_after_their_pairs_and_replace_no_model(self) -> None:
        for _ in range(2):
            self.report("--bodies", "shared.glb")
        data = (self.folder / "shared.glb").read_bytes()
        size, length = struct.unpack_from("<II", data, 8)
        top = json.loads(data[20 : 20 + length])
        self.assertEqual((size, top["nodes"][0]["name"], len(top["nodes"])), (len(data), "bracket + shaft", 4))
        self.assertAlmostEqual(top["accessors"][0]["max"][0], 0.0035)
        self.put("model.glb", data.replace(b"vde-clash", b"other CAD"))
        self.assert_refused(["--bodies", "model.glb"], "--bodies")
        self.assert_refused(["--bodies", "shared.glb", "shared.glb"], "one of the files to check")
        self.assert_refused(["--bodies", "shared.stl"], "ends in .glb")

    def test_the_picture_is_red_where_parts_overlap(self) -> None:
        self.report("--picture", "top.PNG", "--view", "0,90")
        width, red = map(int, subprocess.check_output([os.environ["VDE_COUNT_RED"], self.folder / "top.PNG"]).split())
        pixels_per_mm = (width - 120) / 180
        # Seen from above, in square millimetres: the shaft's end, the pipe's bite, the pin and the bolt's head.
        area = 7 * 12 + 0.8 * 10 * 31.7 + 20 * 5 + 127
        self.assertAlmostEqual(red / pixels_per_mm**2 / area, 1, delta=0.15)

    def test_a_link_to_the_output_is_written_through(self) -> None:
        with (self.folder / "log").open("w") as log:
            subprocess.run([PROGRAM, "--csv", "/dev/stdout"], stdout=log, check=False)
        self.assertRegex((self.folder / "log").read_text(encoding="utf-8-sig"), r"(?s)^no,kind.*4 clashes, 8 contacts")

    def test_help(self) -> None:
        done = self.run_tool("--help")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("--picture FILE.png", done.stdout)

    def test_the_manuals_have_every_option(self) -> None:
        root = Path(__file__).parents[2]
        options = set(re.findall(r"--[a-z-]+", self.run_tool("--help").stdout))
        for page in "docs/clash.md", "tools/clash/vde-clash.1":
            self.assertEqual(
                options - set(re.findall(r"--[a-z-]+", (root / page).read_text().replace("\\-", "-"))), set(), page
            )

    def test_only_timings_differ_from_run_to_run(self) -> None:
        reports = [self.run_tool("--json", "/dev/stdout", "--threads", count).stdout for count in ("1", "3")]
        self.assertEqual(reports[0], reports[1])
        self.assertIn('"findings"', reports[0])
        self.assertNotIn("seconds", reports[0])
        seconds = self.report("--timings")["seconds"]
        self.assertEqual((list(seconds), seconds["check"] > 0), (["read", "tessellate", "check"], True))

    def test_bad_options_are_refused(self) -> None:
        for words, message in [
            (["--tolerance", "0,1"], "--tolerance needs millimetres, 0 or more, not '0,1'"),
            (["--clearance", "-1"], "--clearance needs"),
            (["--clearance"], "--clearance needs"),
            (["--deflection", "0"], "--deflection needs"),
            (["--unit", "yard"], "--unit needs"),
            (["--view", "30"], "--view needs"),
            (["--threads", "0"], "--threads needs a whole number, 1 or more"),
            (["--scene", "first"], "--scene needs"),
            (["--split=no"], "--split needs no value"),
            (["--ignore", ""], "--ignore needs a pattern"),
            (["--set-b", "base"], "--set-b needs --set-a"),
            (["--rules", "a.step"], "--rules needs the name of a TOML file"),
            (["--baseline"], "--baseline needs the name of a JSON report"),
            (["--list", "--csv", "a.csv"], "--list checks nothing, so it cannot go with --csv"),
            (["--html", "a.step"], "--html needs the name of a file to write"),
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


class Saving(ToolTest):
    def contents(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def test_a_report_replaces_one_of_its_kind(self) -> None:
        words = ["--json", "link", "--csv", "a.csv", "--picture", "a.png"]
        (self.folder / "link").symlink_to("a.json")
        self.put("a.csv", "")
        self.run_tool(*words, "--tolerance", "9")
        self.put("a.json", json.dumps(json.loads(self.contents()["a.json"]), indent=8, sort_keys=True))
        (self.folder / "a.json").chmod(0o600)
        before = self.contents()
        self.assertEqual(self.run_tool(*words).returncode, 1)
        self.assertEqual(
            {name: self.contents()[name] != old for name, old in before.items()}, dict.fromkeys(self.contents(), True)
        )
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual((self.folder / "a.json").stat().st_mode & 0o777, 0o600)

    def test_nothing_else_is_replaced(self) -> None:
        self.run_tool("--json", "report.json")
        self.put("part.sldprt", b"\0a model")
        self.put("package.json", '{"version": "1", "parts": []}')
        self.put("texture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1\0\x08\x02\0\0\0" + bytes(40))
        (self.folder / "link.csv").symlink_to("part.sldprt")
        before = self.contents()
        for option, name in (
            ("json", "part.sldprt"),
            ("json", "package.json"),
            ("csv", "link.csv"),
            ("csv", "report.json"),
            ("picture", "texture.png"),
        ):
            # The refusal comes before any file is read.
            self.assert_refused(["absent.step", "--" + option, name], f"--{option} would replace {name}")
        self.assertEqual(self.contents(), before)

    def test_a_failure_leaves_all_the_old_reports(self) -> None:
        self.run_tool("--json", "a.json", "--csv", "a.csv", "--tolerance", "9")
        before = self.contents()
        done = self.run_tool(
            "--csv",
            "a.csv",
            "--json",
            "a.json",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
        )
        self.assertEqual((done.returncode, self.contents()), (2, before))
        self.assert_refused(["--json", "a.json", "--csv", "/dev/full"], "/dev/full: cannot be written: No space left")
        self.assertEqual(self.contents(), before)

    def test_a_signal_while_saving_leaves_the_old_report_and_nothing_else(self) -> None:
        self.run_tool("--json", "a.json", "--tolerance", "9")
        before = self.contents()
        os.mkfifo(self.folder / "pipe.png")
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGKILL:
            running = subprocess.Popen([PROGRAM, "--json", "a.json", "--picture", "pipe.png"], cwd=self.folder)
            # The picture is more than the pipe holds, so the run waits there, with the new JSON written.
            with (self.folder / "pipe.png").open("rb", buffering=0) as pipe:
                pipe.read(1)
                running.send_signal(number)
                running.wait()
            self.assertEqual((running.returncode, self.contents()), (-number, before))
