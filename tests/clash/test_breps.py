"""STEP, IGES and BREP."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from iges import IgesFile
from meshes import box
from step import StepFile
from tool import PROGRAM, ToolTest, depths, findings, names, written

CLASH = [("a", "b", "clash", 2)]


class Step(ToolTest):
    def check(self, file: StepFile, *words: str, **expected: str) -> Any:
        return self.report(self.put("a.step", file.text()), *words, **expected)

    def test_names_instances_and_faces(self) -> None:
        report = self.report(self.put("mm.step"), "--unit", "ft")
        found = findings(report)
        clashes = [(f"pair[{i}]/螺栓[1]", f"pair[{i}]/螺栓[2]", "clash", 2) for i in (1, 2)]
        self.assertEqual([row for row in found if row[2] == "clash"], clashes)
        self.assertEqual([row[2:] for row in found if row[2] != "clash"], [("clearance", 0.5)] * 4)
        self.assertIn(report["findings"][-1]["a"]["face"], range(1, 7))
        self.assertEqual(report["parts"][0]["deflection"], 0.1)

    def test_it_may_refer_to_other_files(self) -> None:
        shutil.copytree(os.environ["VDE_MODELS"] + "/split", self.folder / "split")
        self.assertEqual(findings(self.report("split/top.step"))[0], ("pair[1]/bolt[1]", "pair[1]/bolt[2]", "clash", 2))
        (self.folder / "split/bolt.stp").unlink()
        self.report("split/top.step", missing="pair[2]/bolt[1]: refers to bolt.stp, which is missing")

    def test_a_product_may_name_its_native_document(self) -> None:
        for has_solid in True, False:
            file = StepFile()
            a, b = file.product("a", file.solid()), file.product("b", *[file.solid()] if has_solid else [])
            kind = file.add("DOCUMENT_TYPE('')")
            document = file.add(f"DOCUMENT('1','b.CATPart','',{kind})")
            file.entities[b.definition] = (
                f"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS('','',{b.formation},{file.definition_context},({document}))"
            )
            file.assembly((a, 0), (b, 8))
            if has_solid:
                self.assertEqual(findings(self.check(file)), CLASH)
            else:
                self.check(file, missing="b: has no geometry here, and refers to b.CATPart")

    def test_units(self) -> None:
        millimetre = "( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) )"
        inch = "( CONVERSION_BASED_UNIT('INCH',#9001) LENGTH_UNIT() NAMED_UNIT(#9002) )"
        definition = "DATA;\n#9001 = LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#9003);\n"
        definition += f"#9002 = DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);\n#9003 = {millimetre};"
        for unit, depth in (inch, 50.8), (millimetre.replace(".MILLI.", "$"), 2000):
            text = written("mm.step").decode().replace(millimetre, unit).replace("DATA;", definition)
            report = self.report(self.put("a.step", text), "--deflection", "1")
            self.assertEqual([row[2:] for row in findings(report)], [("clash", depth)] * 2)

    def test_a_part_may_be_turned_and_in_another_unit(self) -> None:
        file = StepFile()
        a, top = file.product("a", file.solid()), file.product("top")
        b = file.product("b", file.solid((0, 0, 0), (1, 3, 1)), context=file.context(".CENTI."))
        b.origin = b.items[0] = file.axis((0, 1, 0))
        file.place(top, a)
        link = file.place(top, b, (28, 0, 0), x=(0, 1, 0))
        self.assertEqual(findings(self.check(file)), CLASH)
        # Some programs give the axes in the wrong order, and some give the representations so too.
        how = f"#{int(link[1:]) - 1}"
        file.entities[how] = f"ITEM_DEFINED_TRANSFORMATION('','',{top.items[-1]},{b.origin})"
        self.assertEqual(findings(self.check(file)), CLASH)
        file.entities[link] = file.entities[link].replace(
            f"{b.representation},{top.representation}", f"{top.representation},{b.representation}"
        )
        self.assertEqual(findings(self.check(file)), CLASH)

    def test_mapped_items_place_parts(self) -> None:
        file = StepFile()
        top = file.product("top")
        for name, x in ("a", 0), ("b", 8):
            part = file.product(name, file.solid())
            source = file.add(f"REPRESENTATION_MAP({part.origin},{part.representation})")
            top.items.append(file.add(f"MAPPED_ITEM('',{source},{file.axis((x, 0, 0))})"))
        file.usage(top, part)
        self.assertEqual(findings(self.check(file)), CLASH)

    def test_names_may_be_escaped_or_in_a_code_page(self) -> None:
        expected = findings(self.report(self.put("mm.step")))
        text = written("mm.step").decode()
        self.assertEqual(
            findings(self.report(self.put("a.stp", text.replace("螺栓", "\\X2\\87BA6813\\X0\\")))), expected
        )
        for encoding in "gbk", "big5":
            self.assertEqual(
                findings(self.report(self.put("a.stp", text.encode(encoding)), "--encoding", encoding)), expected
            )
        self.report("a.stp", warning="is not UTF-8; if names are garbled, give --encoding")
        # Half of a surrogate pair is no character.
        name = names(self.report(self.put("a.stp", text.replace("螺栓", "x\\X2\\D800\\X0\\"))))[0]
        self.assertRegex(name, "^pair.1./x[^\ud800-\udfff]*$")

    def test_a_ball_stays_on_its_stud(self) -> None:
        report = self.report(self.put("studs.step"))
        self.assertEqual([round(depth * 4) for depth in depths(report)], [8] * 16)

    def test_a_ball_with_a_seam_and_poles_stays_whole(self) -> None:
        report = self.report(self.put("dome.step"))
        self.assertEqual(([round(depth * 4) for depth in depths(report)], report["findings"][0]["notes"]), ([8], []))

    def test_wires_that_run_the_wrong_way_are_still_healed(self) -> None:
        text, count = re.subn(
            r"(FACE_BOUND\('',#\d+,\.)([TF])",
            lambda m: m[1] + "TF"[m[2] == "T"],
            written("studs.step").decode().replace("\n", ""),
            count=1,
        )
        report = self.report(self.put("a.step", text), "--deflection", "0.1")
        self.assertEqual((count, [round(depth * 4) for depth in depths(report)]), (1, [8] * 16))

    def test_hidden_solids_layers_and_instances(self) -> None:
        for how in "style", "layer", "instance":
            with self.subTest(how):
                file = StepFile()
                part = file.product("b", solid := file.solid())
                links = file.assembly((file.product("a", file.solid()), 0), (part, 8), (part, 50))
                style = file.add("PRESENTATION_STYLE_ASSIGNMENT((NULL_STYLE(.NULL.)))")
                item = file.add(f"STYLED_ITEM('',({style}),{solid})")
                if how == "layer":
                    item = file.add(f"PRESENTATION_LAYER_ASSIGNMENT('off','',({solid}))")
                if how == "instance":
                    item = file.add(
                        f"CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM('',({style}),{solid},{item},({links[1]}))"
                    )
                file.add(f"INVISIBILITY(({item}))")
                self.assertEqual(
                    names(self.check(file, warning="--keep-hidden: b[1]")),
                    ["a", "b[2]"] if how == "instance" else ["a"],
                )
                self.assertEqual(depths(self.check(file, "--keep-hidden")), [2])

    def test_tessellated_parts_are_read_or_named(self) -> None:
        for beside in "nothing", "a sheet", "its solid", "a solid":
            with self.subTest(beside):
                file = StepFile()
                points = file.add("COORDINATES_LIST('',4,((5.,5.,5.),(25.,5.,5.),(25.,9.,5.),(25.,5.,9.)))")
                face = file.add(f"TRIANGULATED_FACE('',{points},4,(),$,(1,2,3,4),((1,3,2),(1,2,4),(1,4,3),(2,3,4)))")
                items = [file.solid((5, 0, 0))] if "solid" in beside else []
                items += [file.sheet(file.faces(box((50, 0, 0)))[:1])] if beside == "a sheet" else []
                triangles = file.add(f"TESSELLATED_SOLID('',({face}),{items[0] if beside == 'its solid' else '$'})")
                part = file.product("b", *items)
                view = file.add(f"TESSELLATED_SHAPE_REPRESENTATION('',({triangles}),{file.millimetres})")
                file.add(f"SHAPE_REPRESENTATION_RELATIONSHIP('','',{part.representation},{view})")
                file.assembly((file.product("a", file.solid()), 0), (part, 3))
                if "solid" in beside:
                    self.assertEqual(findings(self.check(file, warning="copies" if beside == "a solid" else "")), CLASH)
                elif os.environ["VDE_OCCT_VERSION"].startswith("7.6"):
                    self.check(file, missing=": is tessellated")
                else:
                    self.assertEqual(depths(self.check(file)), [2])

    def test_products_that_close_each_other_are_one_part(self) -> None:
        file = StepFile()
        case = file.product("case")
        for i in range(6):
            file.place(case, file.product(f"side{i}", file.sheet([file.faces(box())[i]])))
        file.assembly((case, 0), (file.product("b", file.solid((1, 1, 1), (8, 8, 8))), 7))
        self.assertEqual(findings(self.check(file, warning="are one part: case/side0, ")), [("case", "b", "clash", 2)])

    def test_construction_surfaces_are_sheets(self) -> None:
        file = StepFile()
        datum = file.sheet(file.faces(box((-5, -5, 5), (20, 20, 20)))[4:5])
        # Faces that share no edges in the file, and close all the same.
        shell = [file.sheet([file.faces(box())[i]]) for i in range(6)]
        file.assembly((file.product("a", file.solid(), datum), 0), (file.product("b", *shell), 50))
        report = self.check(file)
        self.assertEqual(([part["solid"] for part in report["parts"]], len(depths(report))), ([True, False, True], 1))
        self.assertEqual(names(self.check(file, "--no-sheets", warning="left out: a/body[2]")), ["a/body[1]", "b"])


class Others(ToolTest):
    def test_the_mesher_keeps_to_one_thread(self) -> None:
        os.mkfifo(self.folder / "pipe.png")
        words = [PROGRAM, self.put("dome.step"), "--threads", "1", "--picture", "pipe.png"]
        # The mesher's threads stay until the end, and the run waits while the pipe is full.
        with (
            subprocess.Popen(words, cwd=self.folder, stdout=subprocess.DEVNULL) as running,
            (self.folder / "pipe.png").open("rb") as pipe,
        ):
            status = Path(f"/proc/{running.pid}/status").read_text()
            self.assertGreater(len(pipe.read()), 1 << 16)
        self.assertIn("\nThreads:\t1\n", status)

    def test_iges_has_solids_names_groups_and_units(self) -> None:
        self.assertEqual(findings(self.report(self.put("solids.iges"))), [("底座", "lid", "clash", 2)])
        self.assertEqual(findings(self.report(self.put("faces.igs"))), [("body[1]", "body[2]", "clash", 2)])

    def test_iges_has_instances_which_may_be_blanked(self) -> None:
        file = IgesFile()
        bolt = file.subfigure("bolt", file.sides())
        for x, is_blanked in (0, False), (8, False), (15, True):
            file.instance(bolt, (x, 0, 0), is_blanked)
        name = self.put("a.igs", file.text())
        self.assertEqual(
            findings(self.report(name, warning="--keep-hidden: bolt[3]")), [("bolt[1]", "bolt[2]", "clash", 2)]
        )
        self.assertEqual(depths(self.report(name, "--keep-hidden")), [3, 2])

    def test_an_iges_instance_may_be_scaled_and_turned_in_inches(self) -> None:
        file = IgesFile()
        bolt = file.subfigure("bolt", file.sides())
        file.instance(bolt, (0, 0, 0))
        turn = file.add(124, 0.0, -1.0, 0.0, 15.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0)
        file.add(408, bolt, 2.0, 1.0, 0.0, 0.5, matrix=turn)
        self.assertEqual(depths(self.report(self.put("a.igs", file.text().replace("2,2HMM", "1,2HIN")))), [25.4])

    def test_the_loose_faces_of_iges_fall_into_bodies(self) -> None:
        report = self.report(self.put("loose.igs"), warning="its shells are checked")
        found = report["findings"][0]
        self.assertEqual((depths(report), found["notes"]), ([2], []))
        self.assertEqual((found["a"]["face"] or 2, found["b"]["face"] or 7), (2, 7))

    def test_brep_has_mirrors_and_scales(self) -> None:
        for name, unit, factor in ("text.brep", "mm", 1), ("binary.brep", "cm", 10):
            expected = [("body[1]", "body[2]", "clash", 2 * factor), ("body[1]", "body[3]", "clash", 3 * factor)]
            self.assertEqual(findings(self.report(self.put(name), "--unit", unit)), expected)

    def test_a_large_part_is_tessellated_more_coarsely(self) -> None:
        report = self.report(self.put("text.brep"), "--unit", "m")
        self.assertAlmostEqual(report["parts"][0]["deflection"], 3**0.5 * 10000 / 1000, 3)


class Fits(ToolTest):
    def test_a_press_fit_and_a_running_fit(self) -> None:
        for name in ["fits.step", "fits.igs", "fits.brep"]:
            for words, kinds in [
                ([], ["contact", "contact"]),
                (["--tolerance", "0.001"], ["clash", "clearance"]),
                (["--tolerance", "0.001", "--deflection", "2"], ["clash", "clearance"]),
            ]:
                found = self.report(self.put(name), *words)["findings"]
                self.assertEqual([(f["kind"], round(f["gap"], 6)) for f in found], list(zip(kinds, [-0.02, 0.02])))
                self.assertTrue(all(f["gap_error"] <= (1e-4 if words else 0.01) and not f["notes"] for f in found))

    def test_the_table_and_the_csv_show_the_gap(self) -> None:
        done = self.run_tool(self.put("fits.step"), "--tolerance", "0.001", "--csv", "out.csv")
        self.assertRegex(done.stdout, r"clash +0.020 +0.000 +-0.0200 +0.0001 ")
        rows = [line.split(",") for line in (self.folder / "out.csv").read_text("utf-8-sig").splitlines()]
        self.assertEqual((rows[0][15:17], round(float(rows[1][15]), 6)), (["gap_mm", "gap_error_mm"], -0.02))
