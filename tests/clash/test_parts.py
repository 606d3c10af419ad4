"""What a part is, and what it is called."""

from __future__ import annotations

import meshes
from meshes import Piece, block, cube, merged
from tool import ToolTest, depths, findings, names

FAR = cube("far", 100)
INNER = block("inner", (4, 4, 4), (2, 2, 2))
ONE_PART = "there is only one part"


class Parts(ToolTest):
    def test_closed_pieces_are_parts_whatever_their_names(self) -> None:
        twins = [cube("bolt"), cube("bolt", 8)]
        for name, text in ("a.stl", meshes.text_stl(twins)), ("a.obj", meshes.obj(twins, "g")):
            self.assertEqual(findings(self.report(self.put(name, text))), [("bolt[1]", "bolt[2]", "clash", 2)])
        text = "o gearbox\n" + meshes.obj([cube("a"), cube("b", 8)], "g") + "o floor\n" + meshes.obj([FAR], "g")
        report = self.report(self.put("a.obj", text))
        self.assertEqual((names(report), depths(report)), (["gearbox/a", "gearbox/b", "floor"], [2]))

    def test_patches_that_close_each_other_are_one_part(self) -> None:
        pieces = [*cube("side").patches(), INNER]
        model = meshes.gltf(pieces)
        # The seams of a patch that is placed match only to within rounding.
        model.tree["nodes"][0]["translation"] = [1e-5, 0, 0]
        for name, content in {
            "a.stl": meshes.text_stl(pieces),
            "a.obj": meshes.obj(pieces, "g"),
            "a.glb": model.binary(),
        }.items():
            with self.subTest(name):
                report = self.report(self.put(name, content), "--unit", "mm", warning="are one part: side0, side1, ")
                self.assertEqual(
                    (names(report), len(depths(report)), report["findings"][0]["notes"]),
                    (["side0", "inner"], 1, ["contained"]),
                )

    def test_the_patches_of_bodies_that_touch_stay_apart(self) -> None:
        text = meshes.text_stl([*cube("a").patches(), *cube("b", 10).patches()])
        self.assertEqual(
            findings(self.report(self.put("a.stl", text), warning="one part")), [("a0", "b0", "contact", 0)]
        )

    def test_the_open_groups_of_an_object_go_by_its_name(self) -> None:
        for patches in cube("side").patches(), cube("side").patches()[:2]:
            text = "o case\n" + meshes.obj(patches, "g") + meshes.obj([FAR])
            self.assertEqual(names(self.report(self.put("a.obj", text))), ["case", "far"])

    def test_a_sheet_that_is_there_twice_is_not_a_solid(self) -> None:
        sheet = cube("sheet").patches()[0]
        report = self.report(self.put("a.stl", meshes.text_stl([sheet, sheet.inverted()])))
        self.assertEqual([part["solid"] for part in report["parts"]], [False, False])

    def test_the_shells_of_a_lone_part_are_the_parts(self) -> None:
        cracked = Piece("", cube("", 8).vertices, meshes.QUADS[1:] + [(0, 4, 6)])
        for second, found in (
            (cube("", 8), ("clash", 2)),
            (cube("", 10), ("contact", 0)),
            (cube(), ("clash", 5)),
            (cracked, ("clash", 2)),
        ):
            report = self.report(self.put("a.stl", meshes.binary_stl(merged("", [cube(), second]))), warning=ONE_PART)
            self.assertEqual([row[:3] for row in findings(report)], [("a.stl/body[1]", "a.stl/body[2]", found[0])])
            self.assertAlmostEqual(findings(report)[0][3], found[1], delta=0.08 * found[1])

    def test_a_cavity_or_a_second_side_is_no_part(self) -> None:
        cavity = block("", (1, 1, 1), (8, 8, 8)).inverted()
        for shells, count in ([cavity, cube()], 1), ([cube(), cube().inverted()], 1), ([cube(), cavity, INNER], 2):
            report = self.report(self.put("a.stl", meshes.binary_stl(merged("", shells))), warning=ONE_PART)
            self.assertEqual((len(report["parts"]), depths(report)), (count, []))
        inside_out = block("", (8, 1, 1), (8, 8, 8)).inverted()
        self.assertEqual(
            depths(
                self.report(self.put("a.stl", meshes.binary_stl(merged("", [cube(), inside_out]))), warning=ONE_PART)
            ),
            [2],
        )

    def test_overlapping_shells_are_named_and_may_be_split(self) -> None:
        pieces = [merged("bad", [cube(), cube("", 8)]), merged("good", [cube("", 40), cube("", 50)]), FAR]
        file = self.put("a.stl", meshes.text_stl(pieces))
        report = self.report(file, warning="--split")
        self.assertEqual((depths(report), report["warnings"][0].split(": ")[1:]), ([], ["bad"]))
        expected = [("bad/body[1]", "bad/body[2]", "clash", 2), ("good/body[1]", "good/body[2]", "contact", 0)]
        self.assertEqual(findings(self.report(file, "--split", warning="split into their shells: bad, good")), expected)

    def test_sheets_are_marked_and_may_be_left_out(self) -> None:
        sheet = Piece("datum", [(-5, -5, 5), (15, -5, 5), (15, 15, 5), (-5, 15, 5)], [(0, 1, 2, 3)])
        holed = Piece("holed", FAR.vertices, FAR.triangles()[1:])
        file = self.put("a.obj", meshes.obj([cube("a"), sheet, holed]))
        report = self.report(file, warning="the inside of holed is an estimate: it has holes or cracks along 3 edges")
        self.assertEqual(len(report["warnings"]), 1)
        self.assertEqual(([part["solid"] for part in report["parts"]], len(depths(report))), ([True, False, True], 1))
        self.assertEqual(names(self.report(file, "--no-sheets", warning="sheets are left out: datum")), ["a", "holed"])
        self.report(self.put("b.obj", meshes.obj([sheet])), "--no-sheets", missing="no part is left to check")

    def test_no_two_parts_have_one_name(self) -> None:
        model = meshes.gltf([cube(name, 20 * i) for i, name in enumerate(["bolt[1]", "bolt", "bolt", "a/b"])])
        model.root(name="a", children=[model.add("nodes", name="b", mesh=0, translation=[0, 20, 0])])
        report = self.report(self.put("a.glb", model.binary()), "--unit", "mm")
        self.assertEqual(names(report), ["bolt[1]", "bolt[2]", "bolt[3]", "a/b", "a/b[2]"])
