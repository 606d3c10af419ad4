"""What holds for every format: the same findings, units, and files that are odd, foreign or cut off."""

from __future__ import annotations

import codecs
import csv
import gzip

import meshes
from meshes import cube
from tool import ToolTest, depths, findings, names, written

ROW = [cube(name, x) for name, x in (("底座", 0.0), ("lid", 8.0), ("c", 18.0), ("d", 28.5))]
WHOLE = meshes.merged("", ROW)
OBJECTS = "".join(meshes.three_mf_object(i + 1, piece) for i, piece in enumerate(ROW))
ITEMS = "".join(meshes.three_mf_use("item", i + 1, (0, 0, 0)) for i in range(len(ROW)))

TEXTS = {
    "row.step": written("row.step"),
    "row.igs": written("row.igs"),
    "row.brep": written("row.brep"),
    "text.stl": meshes.text_stl(ROW).encode(),
    "objects.obj": meshes.obj(ROW).encode(),
    "groups.obj": meshes.obj(ROW, "g").encode(),
    "text.ply": meshes.ply(WHOLE),
    "text.gltf": meshes.gltf(ROW).text().encode(),
}
SAMPLES = TEXTS | {
    "gzip.stpZ": gzip.compress(written("row.step")),
    "zip.stpZ": meshes.zipped({"row.stp": written("row.step").decode()}),
    "binary.stl": meshes.binary_stl(WHOLE),
    "little.ply": meshes.ply(WHOLE, "binary_little_endian", "float"),
    "big.ply": meshes.ply(WHOLE, "binary_big_endian"),
    "row.3mf": meshes.three_mf(meshes.three_mf_model(OBJECTS, ITEMS)),
    "binary.glb": meshes.gltf(ROW).binary(),
}


class Files(ToolTest):
    def assert_is_the_row(self, file: str) -> None:
        report = self.any_report(file, "--unit", "mm")
        found = [
            (f["kind"], f["a"]["part"], f["b"]["part"], round(f["depth"] + f["distance"], 6), f["notes"])
            for f in report["findings"]
        ]
        self.assertEqual(found, [("clash", 0, 1, 2, []), ("contact", 1, 2, 0, []), ("clearance", 2, 3, 0.5, [])])
        self.assertEqual(([part["solid"] for part in report["parts"]], report["missing"]), ([True] * 4, []))

    def test_every_format_gives_the_same_findings(self) -> None:
        for name, content in SAMPLES.items():
            with self.subTest(name):
                self.assert_is_the_row(self.put(name, content))

    def test_meshes_have_names_and_units(self) -> None:
        for name in "text.stl", "objects.obj", "groups.obj", "text.gltf", "binary.glb":
            with self.subTest(name):
                report = self.report(self.put(name, SAMPLES[name]), "--unit", "in")
                self.assertEqual((names(report), depths(report)), (["底座", "lid", "c", "d"], [50.8]))
                self.assertIsNone(report["findings"][0]["a"]["face"])

    def test_several_files_are_one_assembly(self) -> None:
        files = [self.put(f"{folder}/x.stl", meshes.binary_stl(cube("", x))) for folder, x in (("a", -9), ("b", 15))]
        report = self.report(*files, self.put("o.obj", meshes.obj(ROW[:2])))
        expected = [
            ("o.obj/底座", "o.obj/lid", "clash", 2),
            ("x.stl[1]", "o.obj/底座", "clash", 1),
            ("x.stl[2]", "o.obj/lid", "clash", 3),
        ]
        self.assertEqual(findings(report), expected)
        self.assertEqual([part["file"] for part in report["parts"]], [*files, "o.obj", "o.obj"])

    def test_each_file_may_have_its_own_unit(self) -> None:
        files = [self.put("a=b.stl", meshes.binary_stl(cube())), self.put("c.stl", meshes.binary_stl(cube("", 97)))]
        self.assertEqual(depths(self.report("--unit", "./a=b.stl=cm", "--unit", "mm", *files)), [3])
        self.assertEqual(depths(self.report("--unit", "cm", *files)), [])
        self.assert_refused([*files, "--unit", "d.stl=m"], "--unit names d.stl, which is not one of the files")
        self.assert_refused([self.put("row.step"), "--unit", "row.step=m"], "states its own unit")

    def test_a_tiny_file_with_no_unit_gets_no_all_clear(self) -> None:
        metres = [meshes.block(name, (x, 0, 0), (0.1, 0.1, 0.1)) for name, x in (("a", 0), ("b", 0.06))]
        file = self.put("a.obj", meshes.obj(metres))
        self.report(file, missing="states no unit")
        self.report(file, self.put("row.step"), missing="states no unit")
        self.assertEqual(depths(self.report(file, "--unit", "m")), [40])
        self.assertEqual(depths(self.report(file, "--unit", "mm")), [])

    def test_a_user_may_say_how_coarse_a_mesh_is(self) -> None:
        files = [self.put(f"{x}.stl", meshes.binary_stl(cube("", x))) for x in (0, 9.5)]
        for words, deflections, clashes in [
            ([], [0, 0], [0.5]),
            (["--deflection", "0.25"], [0.25, 0.25], []),
            (["--deflection", "0.stl=0.25"], [0.25, 0], [0.5]),
        ]:
            report = self.report(*files, *words)
            self.assertEqual(([part["deflection"] for part in report["parts"]], depths(report)), (deflections, clashes))

    def test_files_as_windows_saves_them(self) -> None:
        for name, content in TEXTS.items():
            with self.subTest(name):
                self.assert_is_the_row(
                    self.put("装配 体/" + name.upper(), codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n"))
                )
                self.assert_refused([self.put(name, content.decode().encode("utf-16"))], f"{name}: is UTF-16")

    def test_white_space_around_lines_does_not_matter(self) -> None:
        for name in "row.brep", "text.stl", "objects.obj", "text.ply":
            with self.subTest(name):
                self.assert_is_the_row(self.put(name, SAMPLES[name].replace(b"\n", b" \r  ") + b"\n"))

    def test_missing_empty_and_foreign_files_are_named(self) -> None:
        for extension in {name.split(".")[1] for name in SAMPLES}:
            with self.subTest(name := "a." + extension):
                self.assert_refused([self.put(name, "<html>Please sign in</html>\n")], f"{name}: ")
        self.assert_refused(["b.step"], "b.step: No such file")
        self.assert_refused([self.put("b.step", "")], "b.step: is empty")
        self.assert_refused([self.put("a.sldprt", "x")], "a.sldprt: has none of the extensions")
        self.assert_refused([self.put("a.ifc", "x")], "IfcConvert")
        self.assert_refused(["."], ".: is a folder")

    def test_cut_off_files_are_named(self) -> None:
        for name, content in (SAMPLES | {"binary.brep": written("binary.brep")}).items():
            for fraction in 0.2, 0.45, 0.7, 0.97:
                with self.subTest(name=name, fraction=fraction):
                    # OBJ has no mark for its end, so only a broken line gives a cut away.
                    cut = content[: int(fraction * len(content))].rstrip(b"\n" if name.endswith(".obj") else b"")
                    done = self.run_tool(self.put(name, cut))
                    self.assertRegex(done.stderr, f"{name}: .*cut off")
                    self.assertTrue(done.returncode == 2 or name.endswith(".obj"))

    def test_a_name_stays_text_in_a_spreadsheet(self) -> None:
        values = ["=1+1", "+a", "-a", "@a", "007", "1E5", "3-4", "TRUE", "Mar-3", "\tx", "'x", "＝1", "€5"]
        texts = ['a "b", c', "line\nbreak", "back\\slash", "M8", "螺栓", "Ölwanne", "Корпус", "Maré", "⌀8"]
        file = self.put("a.glb", meshes.gltf([cube(name, 8 * i) for i, name in enumerate(values + texts)]).binary())
        self.assertEqual(names(self.report(file, "--unit", "mm", "--csv", "a.csv")), values + texts)
        with (self.folder / "a.csv").open(encoding="utf-8-sig", newline="") as table:
            cells = {row[side] for row in csv.DictReader(table) for side in ("part_a", "part_b")}
        self.assertEqual(cells, {"'" + name for name in values} | set(texts))

    def test_a_name_stays_text_in_a_terminal(self) -> None:
        name, shown = "\x1b[31m\x9b\u202e\n", "\\u001b[31m\\u009b\\u202e\\u000a"
        model = meshes.gltf([cube(name), cube("b", 8)])
        model.root(name=name + "gone", mesh=0, scale=[0, 0, 0])
        done = self.run_tool(self.put("a.glb", model.binary()), "--unit", "mm")
        self.assertIn(shown + "  b\n", done.stdout)
        self.assertIn(shown + "gone\n", done.stderr)
        self.assert_refused([name + ".stl"], shown + ".stl: No such file")
