"""glTF."""

from __future__ import annotations

import base64
import math
from typing import Any

import meshes
from meshes import Gltf, cube
from tool import ToolTest, depths, findings, names

CLASH = [("a", "b", "clash", 2)]


def pair(x: float = 8) -> Gltf:
    return meshes.gltf([cube("a"), cube("b", x)])


class Files(ToolTest):
    def check(self, model: Gltf, *words: str, **expected: str) -> Any:
        return self.report(self.put("a.gltf", model.text()), "--unit", "mm", *words, **expected)

    def test_it_is_in_metres(self) -> None:
        self.assertEqual(
            depths(self.report(self.put("a.glb", pair(7.5).binary()), warning="glTF is in metres")), [2500]
        )

    def test_mirrors_and_uneven_scales(self) -> None:
        model = meshes.gltf([cube("cube")])
        model.root(name="mirrored", mesh=0, scale=[-1, 1, 1], translation=[1, 0, 0])
        model.root(name="long", mesh=0, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3, 0, 3, 0, -28, 1])
        turned = model.add("nodes", name="turned", mesh=0, rotation=[0, 0, 0.5**0.5, 0.5**0.5])
        model.root(name="arm", children=[turned], scale=[1, 0.5, 1], translation=[19.5, 0, 3])
        model.root(name="small", mesh=0, scale=[0.2, 0.2, 0.2], translation=[6, 10.25, 6])
        model.root(name="sheared", mesh=0, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1, 0, 0, 0, 10.3, 1])
        model.root(name="flat", mesh=0, scale=[0.5, 0, 0.5], translation=[2, -0.2, 3])
        expected = [
            ("cube", "arm/turned", "clash", 0.5),
            ("cube", "flat", "clearance", 0.2),
            ("cube", "long", "clash", 2),
            ("cube", "mirrored", "clash", 1),
            ("cube", "sheared", "clearance", 0.3),
            ("cube", "small", "clearance", 0.25),
        ]
        self.assertEqual([row for row in findings(self.check(model)) if row[0] == "cube"], expected)

    def test_instances_with_one_uneven_scale_share_their_triangles(self) -> None:
        # Unshared, these would be past the limit on triangles.
        model, count = Gltf(), 1500
        mesh = model.mesh(meshes.merged("", [meshes.block("", (11 * i,) * 3, (10, 10, 10)) for i in range(3000)]))
        for i in range(count):
            model.root(
                mesh=mesh, scale=[1, 2, 3], rotation=[math.sin(i), 0, 0, math.cos(i)], translation=[40000 * i, 0, 0]
            )
        self.assertEqual(len(self.check(model)["parts"]), count)
        for i, node in enumerate(model.tree["nodes"]):
            node["scale"][0] += i / count
        self.assert_refused([self.put("a.glb", model.binary())], "limit of 50,000,000 triangles")

    def test_buffers_may_be_beside_it_or_of_any_media_type(self) -> None:
        model = pair()
        words = [self.put("模型/a.gltf", model.text("my%20%E6%95%B0+.bin")), "--unit", "mm"]
        self.put("my 数+.bin", bytes(model.data))
        self.assert_refused(words, "its buffer my 数+.bin cannot be read")
        self.put("模型/my 数+.bin", bytes(model.data[:-9]))
        self.assert_refused(words, "模型/a.gltf: is cut off")
        self.put("模型/my 数+.bin", bytes(model.data) + bytes(4))
        self.assertEqual(findings(self.report(*words)), CLASH)
        model.add("images", uri="absent.png")
        for kind in "application/gltf-buffer", "application/x-binary", "":
            file = self.put("b.gltf", model.text(f"data:{kind};base64," + base64.b64encode(model.data).decode()))
            self.assertEqual(findings(self.report(file, "--unit", "mm")), CLASH)

    def test_all_meshes_may_share_one_list_of_vertices(self) -> None:
        model, count = Gltf(), 20
        whole = meshes.merged("", [cube("", 8 * i) for i in range(count)])
        attributes, corners = {"POSITION": model.accessor(whole.vertices)}, [(i,) for t in whole.triangles() for i in t]
        for start in range(0, len(corners), 36):
            halves = [corners[start + i : start + i + 18] for i in (0, 18)]
            primitives = [{"attributes": attributes, "indices": model.accessor(half, "H")} for half in halves]
            model.root(mesh=model.add("meshes", primitives=primitives))
        self.assertEqual(depths(self.check(model)), [2] * (count - 1))

    def test_sparse_accessors(self) -> None:
        model = pair(20)
        moved = [i for i in range(8) if not i & 1]
        indices = {"bufferView": model.view([(i,) for i in moved], "B"), "componentType": 5121}
        values = {"bufferView": model.view([cube("", 8).vertices[i] for i in moved], "f")}
        model.tree["accessors"][3]["sparse"] = {"count": 4, "indices": indices, "values": values}
        self.assertEqual(findings(self.check(model)), CLASH)

    def test_quantised_and_interleaved_positions(self) -> None:
        model = pair()
        rows = [(*(int(x / 10) * 32767 for x in vertex), 7) for vertex in cube().vertices]
        accessor = model.accessor(rows, "h", normalized=True)
        model.tree["accessors"][accessor]["type"] = "VEC3"
        model.tree["bufferViews"][-1]["byteStride"] = 8
        for primitive in model.tree["meshes"][1]["primitives"]:
            primitive["attributes"] = {"POSITION": accessor}
        model.tree["nodes"][1] |= {"scale": [10, 10, 10], "translation": [8, 0, 0]}
        model.tree["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_basisu"]
        self.assertEqual(findings(self.check(model)), CLASH)

    def test_strips_and_fans(self) -> None:
        model = pair()
        runs = [(5, (1, 0, 5, 4, 7, 6, 3, 2, 1, 0)), (6, (0, 4, 6, 2)), (6, (1, 3, 7, 5)), (1, (0, 7))]
        model.tree["meshes"][1]["primitives"] = [
            {"attributes": {"POSITION": 3}, "mode": mode, "indices": model.accessor([(i,) for i in run], "H")}
            for mode, run in runs
        ]
        # The strip faces inwards as it is given, so the fans are reversed to match.
        for primitive, (_, run) in zip(model.tree["meshes"][1]["primitives"][1:3], runs[1:3]):
            primitive["indices"] = model.accessor([(i,) for i in run[::-1]], "H")
        report = self.check(model)
        self.assertEqual((findings(report), report["findings"][0]["notes"]), (CLASH, []))

    def test_morph_weights(self) -> None:
        model = pair(20)
        target = {"POSITION": model.accessor([(-24, 0, 0)] * 8)}
        for primitive in model.tree["meshes"][1]["primitives"]:
            primitive["targets"] = [target]
        model.tree["meshes"][1]["weights"] = [0.5]
        self.assertEqual(depths(self.check(model)), [2])
        model.tree["nodes"][1]["weights"] = [0.5625]
        self.assertEqual(depths(self.check(model)), [3.5])

    def test_only_its_joints_place_a_skinned_mesh(self) -> None:
        model = pair(0)
        skin = {
            "JOINTS_0": model.accessor([(0, 1, 0, 0)] * 8, "B"),
            "WEIGHTS_0": model.accessor([(0.25, 0.75, 0, 0)] * 8),
        }
        model.tree["meshes"][1]["primitives"][0]["attributes"] |= skin
        hand = model.add("nodes", translation=[8, 0, 0])
        arm = model.root(translation=[5, 0, 0], children=[hand])
        back = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -3, 0, 0, 1)
        model.add("skins", joints=[arm, hand], inverseBindMatrices=model.accessor([back, back]))
        model.tree["nodes"][1] |= {"skin": 0, "translation": [0, 100, 0]}
        self.assertEqual(findings(self.check(model)), CLASH)

    def test_gpu_instancing(self) -> None:
        model = pair(0)
        attributes = {
            "TRANSLATION": model.accessor([(50, 0, 0), (18, 0, 0)]),
            "ROTATION": model.accessor([(0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)]),
            "SCALE": model.accessor([(1, 1, 1), (1, 2, 1)]),
        }
        model.tree["nodes"][1] |= {
            "translation": [10, 0, 0],
            "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}},
        }
        report = self.check(model)
        self.assertEqual((names(report), findings(report)), (["a", "b[1]", "b[2]"], [("a", "b[2]", "clash", 2)]))

    def test_hidden_and_vanishing_nodes_are_named(self) -> None:
        model = pair()
        model.tree["scenes"][0]["nodes"] = [0]
        model.root(children=[1], extensions={"KHR_node_visibility": {"visible": False}})
        model.root(name="c", mesh=0, scale=[0, 0, 0])
        self.assertEqual(names(self.check(model, warning="--keep-hidden: b")), ["a"])
        self.assertEqual(findings(self.check(model, "--keep-hidden", warning="are left out: c")), CLASH)

    def test_other_scenes_are_no_all_clear(self) -> None:
        model = pair()
        model.tree["scenes"] = [{"nodes": [0]}, {"name": "pipes", "nodes": [1]}, {"nodes": [0]}]
        self.assertEqual(len(self.check(model, missing="pipes: scene 1 is not checked")["missing"]), 1)
        self.assertEqual(findings(self.check(model, "--scene", "all")), CLASH)
        self.assertEqual(depths(self.check(model, "--scene", "1", warning="only one part")), [])
        self.assert_refused(["a.gltf", "--scene", "3"], "has 3 scenes")
        del model.tree["scenes"], model.tree["scene"]
        self.assertEqual(findings(self.check(model)), CLASH)

    def test_compression_is_refused_by_name(self) -> None:
        for name in "KHR_draco_mesh_compression", "EXT_meshopt_compression":
            model = pair()
            model.tree["extensionsRequired"] = [name]
            self.assert_refused([self.put("a.glb", model.binary())], f"a.glb: needs {name}")

    def test_what_is_out_of_range_is_refused(self) -> None:
        for kind, key, value, message in [
            ("accessors", "count", 1000, "reaches past the end"),
            ("accessors", "count", 4, "a triangle has vertex"),
            ("nodes", "translation", ["8", 0, 0], "type must be number"),
            ("nodes", "mesh", 9, "it has no mesh 9"),
            ("nodes", "children", [0], "has a cycle: a contains itself"),
            ("nodes", "translation", [1e40, 0, 0], "a: has a placement that is not a number, or is past the limit"),
        ]:
            model = pair()
            model.tree[kind][0][key] = value
            self.assert_refused([self.put("a.glb", model.binary())], message)
