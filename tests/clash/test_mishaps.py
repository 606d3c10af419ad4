"""Damaged and absurd files, and too little memory: never a false all-clear."""

from __future__ import annotations

import csv
import gzip
import re
import resource
import signal
import subprocess

import meshes
from iges import IgesFile
from step import StepFile
from tool import PROGRAM, ToolTest, depths, names, written


def pair(gap: float) -> StepFile:
    file = StepFile()
    file.assembly((file.product("a", file.solid()), 0), (file.product("b", file.solid()), 10 + gap))
    return file


def last_of(file: StepFile, kind: str) -> str:
    return [reference for reference, entity in file.entities.items() if entity.startswith(kind + "(")][-1]


class Damage(ToolTest):
    def test_no_lost_or_misspelt_entity_passes_in_silence(self) -> None:
        whole = pair(0.5)
        # The last entity of each type, and all of the structure, which follows the solids.
        kinds = {entity.split("(")[0] or entity: reference for reference, entity in whole.entities.items()}
        structure = [
            reference for reference, entity in whole.entities.items() if "PRODUCT" in entity or "SHAPE" in entity
        ]
        for reference in {*kinds.values(), *structure, *(each.representation for each in whole.products)}:
            line = re.search(f"^{reference}=.*\n", whole.text(), re.MULTILINE)[0]
            for changed in "", re.sub(r"([A-Z])\(", r"\1X(", line, count=1):
                with self.subTest(line=line, changed=changed):
                    report = self.any_report(self.put("a.step", whole.text().replace(line, changed)))
                    found = [(f["kind"], round(f["distance"], 6), f["notes"]) for f in report["findings"]]
                    self.assertTrue(report["missing"] or found == [("clearance", 0.5, [])], report)

    def test_what_is_missing_is_in_every_report_and_may_be_accepted(self) -> None:
        file = pair(5)
        shell = last_of(file, "CLOSED_SHELL")
        del file.entities[shell]
        name, cause = self.put("a.step", file.text()), f"{shell} is not in the file"
        report = self.report(name, "--csv", "a.csv", missing=cause)
        self.assertEqual((names(report), report["missing"]), (["a"], [{"file": name, "name": "b", "cause": cause}]))
        with (self.folder / "a.csv").open(encoding="utf-8-sig", newline="") as table:
            rows = [(row["kind"], row["part_a"], row["notes"], row["bz"]) for row in csv.DictReader(table)]
        self.assertEqual(rows, [("missing", "b", f"a.step: {cause}", "")])
        done = self.run_tool(name, "--allow-incomplete")
        self.assertEqual(done.returncode, 0)
        self.assertIn(f"missing: a.step: b: {cause}", done.stdout)

    def test_the_rest_of_a_damaged_part_is_still_checked(self) -> None:
        file = pair(-2)
        del file.entities[last_of(file, "PLANE")]
        self.assertEqual(len(depths(self.report(self.put("a.step", file.text()), missing="b: #"))), 1)

    def test_a_solid_that_lacks_a_face_is_no_all_clear(self) -> None:
        file = pair(5)
        shell = last_of(file, "CLOSED_SHELL")
        file.entities[shell] = re.sub(r"#\d+,", "", file.entities[shell], count=1)
        self.report(self.put("a.step", file.text()), missing="b: is a solid, but its triangles do not close")

    def test_a_flaw_that_loses_no_geometry_is_harmless(self) -> None:
        text = written("row.step").decode()
        expected = self.report(self.put("row.step"))["findings"]
        for old, new in [
            (r"#\d+ = PRODUCT_CONTEXT[^;]*;", ""),
            (r"#\d+ = UNCERTAINTY_MEASURE[^;]*;", ""),
            (r"#\d+ = PCURVE[^;]*;", ""),
            (r"CARTESIAN_POINT\(''", "CARTESIAN_POINT($"),
            ("DATA;", "DATA;\n#90001 = STYLED_ITEM('',(#90002),#90003);\n#90004 = VENDORS_OWN(1);"),
        ]:
            with self.subTest(old):
                changed, count = re.subn(old, new, text, count=1)
                self.assertEqual((count, self.report(self.put("a.step", changed))["findings"]), (1, expected))

    def test_damaged_iges(self) -> None:
        text = written("row.igs").decode()
        lines = text.splitlines(keepends=True)
        self.assert_refused([self.put("a.igs", "".join(lines[:-9] + lines[-8:]))], "its P section should have")
        for old, new in (r"\n110,1", r"\n110,l"), (r"\n     510", r"\n     51O"), (r"\n510,\d", r"\n510,x"):
            with self.subTest(old):
                self.report(self.put("a.igs", re.sub(old, new, text, count=1)), missing="entity D")

    def test_a_crash_names_the_file(self) -> None:
        file = self.put("a.obj", "v 0,5 0 0\nv 1 0 0\nv 0 1 0\n" + "call x\n" * 5000 + "f 1 2 3\n")
        # Each of those calls is a warning, and the reader waits once they have filled the pipe.
        with subprocess.Popen([PROGRAM, file], cwd=self.folder, stderr=subprocess.PIPE) as running:
            running.stderr.read(1)
            running.send_signal(signal.SIGSEGV)
            said = running.stderr.read()
        self.assertEqual(running.returncode, 2)
        self.assertIn(b"a.obj: crashed while reading it", said)

    def test_too_little_memory_is_named(self) -> None:
        words, said = [self.put("ball.step"), self.put("row.step"), "--deflection", "0.005", "--threads", "1"], []

        def run(megabytes: int, *arguments: str) -> subprocess.CompletedProcess[str]:
            return self.run_tool(
                *arguments,
                timeout=300,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
            )

        least = next(size for size in range(40, 2000, 10) if run(size, "row.step", "--threads", "1").returncode == 1)
        # With no room for a further thread's stack, the mesher must not wait for that thread.
        for megabytes in range(least - 10, least + 10, 2):
            self.assertIn(run(megabytes, "row.step").returncode, (1, 2, 127))
        for megabytes in range(least, least + 60, 20):
            done = run(megabytes, *words)
            said.append(done.stderr)
            self.assertIn(done.returncode, (1, 2))
            self.assertNotIn("damaged", done.stderr)
            self.assertTrue("out of memory" in done.stderr or done.stdout.count("ball.step") == 4, done.stderr)
        self.assertIn("out of memory", said[0])


class Limits(ToolTest):
    def test_nesting_to_a_billion_or_too_deep_or_in_a_cycle(self) -> None:
        for fan, levels, message in (
            (10, 9, "limit of 1,000,000 parts"),
            (1, 3000, "limit of 256 levels"),
            (1, 0, "has a cycle"),
        ):
            step, iges, gltf = StepFile(), IgesFile(), meshes.gltf([meshes.cube("a")])
            product, subfigure = step.product("a", step.solid()), iges.subfigure("a", iges.sides())
            objects = meshes.three_mf_object(0, meshes.cube())
            for level in range(max(levels, 1)):
                parent = step.product("level")
                for _ in range(fan):
                    step.place(parent, product if levels else parent)
                product = parent
                inner = subfigure if levels else len(iges.directory) + 3
                subfigure = iges.subfigure("level", [iges.instance(inner, (0, 0, 0)) for _ in range(fan)])
                below = level if levels else 1
                gltf.tree["scenes"][0]["nodes"] = [gltf.add("nodes", children=[below] * fan)]
                uses = meshes.three_mf_use("component", below, (0, 0, 0)) * fan
                objects += f'<object id="{level + 1}"><components>{uses}</components></object>'
            model = meshes.three_mf_model(objects, meshes.three_mf_use("item", max(levels, 1), (0, 0, 0)))
            for name, content in {
                "a.step": step.text(),
                "a.igs": iges.text(),
                "a.glb": gltf.binary(),
                "a.3mf": meshes.three_mf(model),
            }.items():
                with self.subTest(name=name, message=message):
                    self.assert_refused([self.put(name, content)], message)

    def test_too_fine_a_deflection(self) -> None:
        self.assert_refused([self.put("ball.step"), "--deflection", "0.001"], "limit of 250,000 triangles on one face")

    def test_an_archive_that_unpacks_to_too_much(self) -> None:
        self.assert_refused([self.put("a.stpZ", gzip.compress(bytes(1 << 20)) * 2000)], "limit of 200 unpacked bytes")

    def test_a_concave_face_with_too_many_corners(self) -> None:
        saw = meshes.Piece("", [(i, i % 2, 0) for i in range(20001)] + [(0, 9, 0)], [tuple(range(20002))])
        self.assert_refused([self.put("a.obj", meshes.obj([saw]))], "limit of 20,000 corners")
