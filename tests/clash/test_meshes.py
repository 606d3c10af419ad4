"""STL, OBJ, PLY and 3MF."""

from __future__ import annotations

import struct

import meshes
from meshes import Piece, block, cube, three_mf, three_mf_model, three_mf_object, three_mf_use
from tool import ToolTest, depths, findings, names

PAIR = [cube("a", 0.5), cube("b", 8.5)]
SURVEY = [block(name, (500000 + x, 5400000.1, 0), (0.2, 0.2, 0.2)) for name, x in (("a", 0.01), ("b", 0.17))]
ONE_PART = "there is only one part"


def prism(outline: list[tuple[float, float]]) -> Piece:
    """10 high. The outline is anticlockwise, and may run along a doubled edge to a hole."""
    count = len(outline)
    edges = {(outline[i - 1], outline[i]) for i in range(count)}
    sides = [((i - 1) % count, i) for i in range(count) if (outline[i], outline[i - 1]) not in edges]
    caps = [tuple(range(count))[::-1], tuple(range(count, 2 * count))]
    return Piece(
        "plate",
        [(x, y, z) for z in (0, 10) for x, y in outline],
        caps + [(a, b, b + count, a + count) for a, b in sides],
    )


class Meshes(ToolTest):
    def test_map_coordinates_keep_their_precision(self) -> None:
        whole = meshes.merged("", SURVEY)
        model = three_mf_model(three_mf_object(1, whole), three_mf_use("item", 1, (0, 0, 0)), 'unit="meter"')
        for name, content in {
            "a.stl": meshes.text_stl(SURVEY),
            "a.obj": meshes.obj(SURVEY),
            "text.ply": meshes.ply(whole),
            "binary.ply": meshes.ply(whole, "binary_little_endian"),
            "a.3mf": three_mf(model),
        }.items():
            with self.subTest(name):
                self.assertEqual(depths(self.any_report(self.put(name, content), "--unit", "m")), [40])

    def test_concave_faces_leave_their_notches_and_holes_free(self) -> None:
        pin = block("pin", (18, 5, -10), (4, 4, 30))
        dart = [(0, 0), (20, 30), (40, 0), (20, 40)]
        comb = [(0, 0), (8, 0), (16, 0), (16, 12), (24, 12), (24, 0), (40, 0), (40, 40), (20, 20), (0, 40)]
        frame = [(0, 0), (40, 0), (40, 40), (0, 40), (0, 0), (16, 3), (16, 12), (24, 12), (24, 3), (16, 3)]
        for outline in dart, comb, frame:
            for start in range(len(outline)):
                with self.subTest(outline=outline, start=start):
                    inside = block("inside", (19, 31 if outline is dart else 14, 9), (2, 2, 5))
                    pieces = [prism(outline[start:] + outline[:start]), pin, inside]
                    self.assertEqual(
                        findings(self.report(self.put("a.obj", meshes.obj(pieces)))), [("plate", "inside", "clash", 1)]
                    )
        self.assertEqual(
            depths(self.report(self.put("a.ply", meshes.ply(meshes.merged("", [prism(dart), pin]))), warning=ONE_PART)),
            [],
        )

    def test_obj_as_programs_write_it(self) -> None:
        text = meshes.obj(PAIR)
        for old, new in [
            ("f -8 -4 -2 -6", "f -8// -4// -2// -6//"),
            ("f -8 -4 -2 -6", "f -8/1/1 -4/1/1 \\\n -2/1/1 -6/1/1 # a side"),
            ("o b", "# saved in C:\\models\\\no b"),
            ("v 0.5 0 0", "v\t+5e-1  0 0 1 0.5 0.5"),
        ]:
            with self.subTest(new):
                self.assertIn(old, text)
                report = self.report(self.put("a.obj", text.replace(old, new)))
                self.assertEqual((findings(report), report["findings"][0]["notes"]), ([("a", "b", "clash", 2)], []))

    def test_obj_with_bad_numbers_is_refused(self) -> None:
        for old, new, message in [
            ("v 0.5 0 0", "v 0.5 O 0", "line 3 has 'O' for a number"),
            ("v 0.5 0 0", "v 0.5, 0, 0", "with a comma"),
            ("f -8 -4", "f 99 -4", "vertex 99 of 16"),
            ("f -8 -4", "f x -4", "or no number"),
        ]:
            self.assert_refused([self.put("a.obj", meshes.obj(PAIR).replace(old, new))], message)

    def test_decimal_commas_are_read(self) -> None:
        pair = [cube("a", 0.25), cube("b", 8.5)]
        for name, text in ("a.obj", meshes.obj(pair)), ("a.stl", meshes.text_stl(pair)):
            self.assertEqual(
                depths(self.report(self.put(name, text.replace(".", ",")), warning="decimal commas")), [1.75]
            )

    def test_free_form_surfaces_are_named(self) -> None:
        text = meshes.obj([cube("a"), cube("b", 20)]) + "o wing\ncstype bspline\ndeg 1 1\nsurf 0 1 0 1 1 2 3 4\nend\n"
        self.report(self.put("a.obj", text), missing="wing: has free-form surfaces")

    def test_what_has_no_faces_is_named(self) -> None:
        self.report(self.put("a.obj", meshes.obj(PAIR) + "o cable\nl 1 9\n"), warning="left out, in: cable")
        self.report(self.put("a.stl", meshes.text_stl([*PAIR, Piece("grease", [], [])])), warning="left out: grease")

    def test_stl_as_programs_write_it(self) -> None:
        text, other = meshes.text_stl(PAIR[:1]), self.put("b.stl", meshes.text_stl(PAIR[1:]))
        binary = meshes.binary_stl(PAIR[0])
        for content in (
            text.replace("endsolid", "end solid"),
            text.upper(),
            text + "\0" * 99,
            binary + bytes(340),
            binary + b"\r\n",
        ):
            self.assertEqual(depths(self.report(self.put("a.stl", content), other)), [2])
        for count, words in (0, {"warning": "its count of triangles is 0"}), (11, {"missing": "data after its last"}):
            file = self.put("a.stl", binary[:80] + struct.pack("<I", count) + binary[84:])
            self.assertEqual(len(depths(self.report(file, other, **words))), 1)

    def test_a_long_solid_is_read_whole(self) -> None:
        text = meshes.text_stl([meshes.merged("row", [cube("", 8 * i) for i in range(100)])])
        self.assertEqual(depths(self.report(self.put("a.stl", text), warning=ONE_PART)), [2] * 99)

    def test_ply_may_have_strips_and_must_have_faces(self) -> None:
        header, rows = meshes.ply(PAIR[0]).decode().split("end_header\n")
        vertices = "end_header\n" + "\n".join(rows.splitlines()[:8])
        strips = header.replace("face 6", "tristrips 1") + vertices + "\n20 0 1 4 5 6 7 2 3 0 1 -1 0 4 2 6 -1 1 3 5 7\n"
        report = self.report(self.put("a.ply", strips), self.put("b.stl", meshes.text_stl(PAIR[1:])))
        self.assertEqual((depths(report), report["findings"][0]["notes"]), ([2], []))
        self.assert_refused([self.put("a.ply", header.replace("face 6", "face 0") + vertices)], "holds only points")

    def test_3mf_has_units_instances_and_further_files(self) -> None:
        uses = "".join(three_mf_use("component", 7, (x, 0, 0), 'p:path="/3D/bolt.model"') for x in (0, 0.8))
        pair = f'<object id="1" name="pair"><components>{uses}</components></object>'
        items = three_mf_use("item", 1, (0, 0, 0)) + '<item objectid="1" transform="0 1 0 -1 0 0 0 0 2 0 0 1.05"/>'
        main = three_mf_model(
            pair + three_mf_object(2, cube("spare")), items, 'unit="centimeter" requiredextensions="p"'
        )
        bolt = {"3D/bolt.model": three_mf_model(three_mf_object(7, cube("bolt")), "")}
        report = self.report(
            self.put("a.3mf", three_mf(main, bolt)), "--unit", "ft", warning="not in the build are left out: spare"
        )
        self.assertEqual(names(report), [f"pair[{i}]/bolt[{j}]" for i in (1, 2) for j in (1, 2)])
        self.assertEqual([row[2:] for row in findings(report) if row[2] != "clearance"], [("clash", 2)] * 2)
        self.assertEqual({row[3] for row in findings(report) if row[2] == "clearance"}, {0.5})

        self.assert_refused([self.put("a.3mf", three_mf(main))], "it has no 3D/bolt.model")
        other = main.replace('requiredextensions="p"', 'xmlns:b="booleans" requiredextensions="b"')
        self.assert_refused([self.put("a.3mf", three_mf(other, bolt))], "needs the 3MF extension booleans")
        self.report(
            self.put("a.3mf", three_mf(main.replace('objectid="7"', 'objectid="8"', 1), bolt)), missing="is object 8"
        )
