"""vde-clash on each format: names, instances, mirrors, scales and units, and files that are odd or damaged."""

from __future__ import annotations

import codecs
import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import meshes
from tool import ToolTest

PAIR = [("底座", 0.0), ("lid", 8.0)]
NODES = [{"name": name, "mesh": 0, "translation": [x, 0, 0]} for name, x in PAIR]


def samples() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([os.environ["VDE_WRITE_MODELS"]], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        written = {path.name: path.read_bytes() for path in Path(folder).glob("*.*")}
    return written | {
        "text.stl": meshes.text_stl(PAIR).encode(),
        "binary.stl": meshes.binary_stl(0),
        "objects.obj": meshes.obj(PAIR).encode(),
        "groups.obj": meshes.obj(PAIR, "g").encode(),
        "text.gltf": meshes.gltf(NODES, [0, 1]).encode(),
        "binary.glb": meshes.glb(NODES, [0, 1]),
    }


SAMPLES = samples()
TEXTS = [name for name in SAMPLES if not name.startswith("binary")]


def findings(report: Any) -> list[tuple[str, str, str, float]]:
    """Each with its depth or its gap, in the order of the names."""
    rows = [
        (f["a"]["name"], f["b"]["name"], f["kind"], round(f["depth"] or f["distance"], 4)) for f in report["findings"]
    ]
    return sorted(rows)


class Files(ToolTest):
    def put(self, name: str, content: str | bytes | None = None) -> str:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(
            content.encode() if isinstance(content, str) else SAMPLES[name] if content is None else content
        )
        return name

    def test_step_has_names_instances_and_faces(self) -> None:
        report = self.report(self.put("mm.step"), "--unit", "ft")
        found = findings(report)
        clashes = [(f"pair[{i}]/螺栓[1]", f"pair[{i}]/螺栓[2]", "clash", 2) for i in (1, 2)]
        self.assertEqual([row for row in found if row[2] == "clash"], clashes)
        self.assertEqual([row[2:] for row in found if row[2] != "clash"], [("clearance", 0.5)] * 4)
        self.assertIn(report["findings"][-1]["a"]["face"], range(1, 7))

    def test_step_may_refer_to_other_files(self) -> None:
        subprocess.run([os.environ["VDE_WRITE_MODELS"]], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        self.assertEqual(findings(self.report("split/top.step"))[0], ("pair[1]/bolt[1]", "pair[1]/bolt[2]", "clash", 2))
        (self.folder / "split/bolt.stp").unlink()
        self.assert_refused(["split/top.step"], "top.step: refers to bolt.stp, which is missing")

    def test_step_has_units(self) -> None:
        millimetre = "( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) )"
        inch = "( CONVERSION_BASED_UNIT('INCH',#9001) LENGTH_UNIT() NAMED_UNIT(#9002) )"
        definition = "DATA;\n#9001 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#9003);\n"
        definition += f"#9002 = DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);\n#9003 = {millimetre};"
        for unit, depth in (inch, 50.8), (millimetre.replace(".MILLI.", "$"), 2000):
            text = SAMPLES["mm.step"].decode().replace(millimetre, unit).replace("DATA;", definition)
            report = self.report(self.put("a.step", text), "--deflection", "1")
            self.assertEqual([row[2:] for row in findings(report)], [("clash", depth)] * 2)

    def test_a_large_part_is_tessellated_more_coarsely(self) -> None:
        self.report(self.put("text.brep"), "--unit", "m", warning="parts over 2.5 m, such as body[1]")

    def test_step_names_may_be_escaped_or_in_a_code_page(self) -> None:
        expected = findings(self.report(self.put("mm.step")))
        text = SAMPLES["mm.step"].decode()
        self.assertEqual(
            findings(self.report(self.put("a.stp", text.replace("螺栓", "\\X2\\87BA6813\\X0\\")))), expected
        )
        for encoding in "gbk", "big5":
            self.assertEqual(
                findings(self.report(self.put("a.stp", text.encode(encoding)), "--encoding", encoding)), expected
            )
        self.report("a.stp", warning="is not UTF-8; if names are garbled, give --encoding")

    def test_iges_has_solids_names_groups_and_units(self) -> None:
        self.assertEqual(findings(self.report(self.put("solids.iges"))), [("底座", "lid", "clash", 2)])
        self.assertEqual(findings(self.report(self.put("faces.igs"))), [("body[1]", "body[2]", "clash", 2)])

    def test_brep_has_mirrors_and_scales(self) -> None:
        for name, unit, factor in ("text.brep", "mm", 1), ("binary.brep", "cm", 10):
            expected = [("body[1]", "body[2]", "clash", 2 * factor), ("body[1]", "body[3]", "clash", 3 * factor)]
            self.assertEqual(findings(self.report(self.put(name), "--unit", unit)), expected)

    def test_meshes_have_names_and_units(self) -> None:
        for name in "text.stl", "objects.obj", "groups.obj", "text.gltf", "binary.glb":
            with self.subTest(name):
                report = self.report(self.put(name), "--unit", "in")
                self.assertEqual(findings(report), [("底座", "lid", "clash", 50.8)])
                self.assertEqual((report["findings"][0]["notes"], report["findings"][0]["a"]["face"]), ([], None))

    def test_gltf_is_in_metres(self) -> None:
        report = self.report(self.put("binary.glb"), warning="glTF is in metres")
        self.assertEqual(findings(report), [("底座", "lid", "clash", 2000)])

    def test_gltf_has_mirrors_and_uneven_scales(self) -> None:
        quarter_turn = [0, 0, 0.5**0.5, 0.5**0.5]
        nodes = [
            {"mesh": 0},
            {"name": "mirrored", "mesh": 0, "scale": [-1, 1, 1], "translation": [1, 0, 0]},
            {"name": "long", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3, 0, 3, 0, -28, 1]},
            {"name": "arm", "children": [4], "scale": [1, 0.5, 1], "translation": [19.5, 0, 3]},
            {"name": "turned", "mesh": 0, "rotation": quarter_turn},
            {"name": "small", "mesh": 0, "scale": [0.2, 0.2, 0.2], "translation": [6, 10.25, 6]},
        ]
        report = self.report(
            self.put("a.gltf", meshes.gltf(nodes, [0, 1, 2, 3, 5])), "--unit", "mm", "--clearance", "0.4"
        )
        expected = [
            ("cube", "arm/turned", "clash", 0.5),
            ("cube", "long", "clash", 2),
            ("cube", "mirrored", "clash", 1),
            ("cube", "small", "clearance", 0.25),
        ]
        self.assertEqual(findings(report), expected)

    def test_gltf_may_keep_its_data_beside_it(self) -> None:
        tree, data = meshes.gltf_parts(NODES, [0, 1])
        tree["buffers"][0]["uri"] = "数据.bin"
        words = [self.put("模型/a.gltf", json.dumps(tree)), "--unit", "mm"]
        self.assert_refused(words, "数据.bin")
        self.put("模型/数据.bin", data[:-9])
        self.assert_refused(words, "模型/a.gltf: is cut off")
        self.put("模型/数据.bin", data)
        self.assertEqual(findings(self.report(*words)), [("底座", "lid", "clash", 2)])

    def test_several_files_are_one_assembly(self) -> None:
        files = [self.put("a/x.stl", meshes.binary_stl(-9)), self.put("b/x.stl", meshes.binary_stl(15))]
        report = self.report(*files, self.put("objects.obj"))
        expected = [
            ("objects.obj/底座", "objects.obj/lid", "clash", 2),
            ("x.stl[1]", "objects.obj/底座", "clash", 1),
            ("x.stl[2]", "objects.obj/lid", "clash", 3),
        ]
        self.assertEqual(findings(report), expected)
        self.assertEqual([part["file"] for part in report["parts"]], [*files, "objects.obj", "objects.obj"])

    def test_files_as_windows_saves_them(self) -> None:
        for name in TEXTS:
            expected = findings(self.report(self.put(name), "--unit", "mm"))
            for mark in b"", codecs.BOM_UTF8:
                with self.subTest(name=name, mark=mark):
                    saved = self.put("装配 体/" + name.upper(), mark + SAMPLES[name].replace(b"\n", b"\r\n"))
                    if mark and name.endswith(".gltf"):
                        self.assert_refused([saved], "byte-order mark, which glTF forbids")
                    else:
                        self.assertEqual(findings(self.report(saved, "--unit", "mm")), expected)
            self.assert_refused([self.put(name, SAMPLES[name].decode().encode("utf-16"))], f"{name}: is UTF-16")

    def test_white_space_around_lines_does_not_matter(self) -> None:
        for name in "text.brep", "text.stl", "objects.obj":
            padded = self.put("padded-" + name, SAMPLES[name].replace(b"\n", b" \r  ") + b"\n")
            self.assertEqual(findings(self.report(padded)), findings(self.report(self.put(name))))

    def test_missing_empty_and_foreign_files_are_named(self) -> None:
        for name in SAMPLES:
            with self.subTest(name):
                self.assert_refused([name], f"{name}: No such file")
                self.assert_refused([self.put(name, "")], f"{name}: is empty")
                self.assert_refused([self.put(name, "<html>Please sign in</html>\n")], f"{name}: ")
        self.assert_refused([self.put("a.sldprt", "x")], "a.sldprt: has none of the extensions")
        self.assert_refused(["."], ".: is a folder")

    def test_cut_off_files_are_named(self) -> None:
        for name, content in SAMPLES.items():
            for share in 0.2, 0.45, 0.7, 0.97:
                with self.subTest(name=name, share=share):
                    # OBJ has no mark for its end, so only a broken line gives a cut away.
                    cut = content[: int(share * len(content))].rstrip(b"\n" if name.endswith(".obj") else b"")
                    done = self.run_tool(self.put(name, cut))
                    self.assertRegex(done.stderr, f"{name}: .*cut off")
                    self.assertTrue(done.returncode == 2 or name.endswith(".obj"))

    def test_a_name_stays_text(self) -> None:
        values = ["=1+1", "+a", "-a", "@a", "007", "1E5", "3-4", "TRUE", "Mar-3", "\tx", "'x", "＝1"]
        texts = ['a "b", c', "line\nbreak", "back\\slash", "M8", "螺栓"]
        nodes = [{"name": name, "mesh": 0, "translation": [8 * i, 0, 0]} for i, name in enumerate(values + texts)]
        file = self.put("a.glb", meshes.glb(nodes, list(range(len(nodes)))))
        report = self.report(file, "--unit", "mm", "--csv", "a.csv")
        self.assertEqual([part["name"] for part in report["parts"]], values + texts)
        with (self.folder / "a.csv").open(encoding="utf-8-sig", newline="") as table:
            cells = {row[side] for row in csv.DictReader(table) for side in ("part_a", "part_b")}
        self.assertEqual(cells, {"'" + name for name in values} | set(texts))
