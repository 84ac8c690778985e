"""Tags in names, where several of them meet."""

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
