"""Tags in names, where several of them meet."""

from gltf_files import Document, png
from support import GEOMETRY_ONLY, ProgramTest, box, write_obj

CUBE = box((0, 0, 0), (1, 1, 1))
TALL = box((0, 0, 0), (1, 2, 1))
FROM_ABOVE = {"op": "ray", "origin": [0.4, 5, 0.5], "direction": [0, -1, 0]}


class Tags(ProgramTest):
    def pack_of(self, objects):
        self.call("scenec", write_obj("a.obj", objects), "-o", "a.spk", *GEOMETRY_ONLY, "--werror")
        return "a.spk"

    def test_levels_are_one_object_whatever_other_tags_they_have(self):
        for fine, coarse in (("Rock_LOD0", "Rock_LOD1-nocol"), ("Rock-dyn_LOD0.001", "Rock_lod1.001")):
            with self.subTest(fine=fine, coarse=coarse):
                self.assertEqual(self.export(self.pack_of({fine: CUBE, coarse: TALL})).max(), 1)

    def test_copies_are_not_levels_of_each_other(self):
        self.assertEqual(self.export(self.pack_of({"Rock_LOD0": CUBE, "Rock_LOD1.001": TALL})).max(), 2)

    def test_a_level_may_be_kept_only_to_collide(self):
        pack = self.pack_of({"Rock_LOD0-nocol": CUBE, "Rock_LOD1-colonly": TALL})
        self.assertEqual(self.ask(pack, FROM_ABOVE)[0]["distance"], 3)

    def test_a_stand_in_finds_its_target_whatever_tags_either_has(self):
        for target, stand_in in (("Crate-dyn", "UCX_Crate"), ("Crate-nocol.002", "UCX_Crate_01.002"),
                                 ("Crate_lod0", "UCX_Crate"), ("Crate", "UCX_Crate_01-colonly"),
                                 ("Crate_LOD0", "UCX_Crate_LOD0_01")):
            with self.subTest(target=target, stand_in=stand_in):
                pack = self.pack_of({target: TALL, stand_in: CUBE})
                self.assertEqual(self.ask(pack, FROM_ABOVE)[0]["distance"], 4)

    def test_godots_spellings_are_tags_too(self):
        for name, distance in ("A-convcolonly", 3), ("A_colonly.001", 3), ("A-navmesh", 4), ("A-occonly", 4):
            pack = self.pack_of({"Crate": CUBE, name: TALL})
            self.assertEqual((self.export(pack).max(), self.ask(pack, FROM_ABOVE)[0]["distance"]), (1, distance), name)


class Proxies(ProgramTest):
    def outcome(self, name, paint=None, shape=TALL, group=None, flags=(), **more):
        """Whether a mesh beside a textured rock is drawn, and whether it is solid."""
        model = Document(asset={"version": "2.0"})
        stone = model.add("materials", pbrMetallicRoughness={"baseColorTexture": model.texture(png([[(9, 9, 9)]]))})
        material = {} if not paint else {"material": stone if paint == "stone" else model.add("materials", name=paint)}
        for node, triangles, keys in ({"name": "Rock"}, CUBE, {"material": stone}), ({"name": name, **more}, shape, material):
            uvs = {"TEXCOORD_0": model.accessor(triangles[..., :2])}
            last = model.add("nodes", mesh=model.mesh(model.accessor(triangles), uvs, **keys), **node)
        if group:
            model.add("nodes", name=group, children=[last])
        pack = self.compile(model.save(), *GEOMETRY_ONLY, "--werror", *flags)
        ray = {**FROM_ABOVE, "origin": [float(shape[..., 0].min()) + 0.4, 5, 0.5]}
        return self.export(pack)[..., 1].max() == 2, self.ask(pack, ray)[0].get("distance") == 3

    def test_a_collision_shape_is_solid_but_not_drawn(self):
        for name, paint in (("collision", "Red"), ("CollisionMesh.002", "Red"), ("Door.Collider", None), ("UBX_Rock", "Red"),
                            ("Rock_collision", "stone"), ("wallHitbox", "M_Collision")):
            self.assertEqual(self.outcome(name, paint), (False, True), name)
        self.assertEqual(self.outcome("Cube", group="Colliders"), (False, True))

    def test_a_navigation_mesh_is_neither(self):
        for name in "navMesh", "Nav_Mesh", "occluder":
            self.assertEqual(self.outcome(name, "Red"), (False, False), name)

    def test_a_name_alone_hides_nothing(self):
        for name, paint in (("Wall_collider", "Red"), ("Rock_collision", "Red"), ("collision", "stone"), ("Collection", None),
                            ("GrassNoCollision", None), ("Wall-col", None)):
            self.assertEqual(self.outcome(name, paint, TALL + (3, 0, 0)), (True, True), name)
        self.assertEqual(self.outcome("Cube", "Red", group="Colliders"), (True, True))
        self.compile(write_obj("a.obj", {"collision": CUBE}), *GEOMETRY_ONLY)
        self.assertEqual(len(self.export("scene.spk")), 12)

    def test_the_user_is_told_and_has_the_last_word(self):
        self.assertEqual(self.outcome("navmesh", extras={"draw": True}), (True, True))
        self.assertEqual(self.outcome("navmesh", flags=["--set", 'rules={"node": "*", "draw": true}']), (True, True))
        self.outcome("collision")
        self.assertIn("'collision' seems to be", self.call("scenec", "a.gltf", "-o", "a.spk", *GEOMETRY_ONLY).stderr)
        self.assertRegex(self.call("scenec", "a.gltf", "--explain", "collision").stdout, "draw +false .*a collision shape")

    def test_a_games_own_property_for_hiding_is_followed(self):
        for extras, is_drawn in (({"visibility": "false"}, False), ({"Hidden": 1}, False), ({"visible": True}, True),
                                 ({"visibility": 0.5}, True), ({"hidden": "treasure"}, True), ({"visible": 0, "draw": 1}, True)):
            self.assertEqual(self.outcome("Ramp", extras=extras), (is_drawn, True), extras)
