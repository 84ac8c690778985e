"""3MF files as CAD programs and slicers write them."""

import io
import zipfile

from gltf_files import ImportTest, write

MESH = """<resources><m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#FF0000"/></m:colorgroup><m:colorgroup id="7"/>
<basematerials id="4"><base name="Steel" displaycolor="#0000FFFF"/></basematerials>
<object id="5" name="Plate" pid="4" pindex="0"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1000" y="0" z="0"/>
<vertex x="0" y="0" z="2000"/><vertex x="1000" y="0" z="2000"/></vertices><triangles><triangle v1="0" v2="1" v3="2"/>
<triangle v1="1" v2="3" v3="2" pid="3" p1="1"/></triangles></mesh></object></resources>"""
ROOT = """<resources><object id="5" name="Pair"><components><component p:path="/3D/plate.model" objectid="5"/>
<component p:path="/3D/plate.model" objectid="5" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/></components></object></resources>
<build><item objectid="5" transform="1 0 0 0 1 0 0 0 1 5000 0 0"/></build>"""


def three_mf(root=ROOT, mesh=MESH, unit="millimeter", method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in ("3dmodel", root), ("plate", mesh):
            archive.writestr(zipfile.ZipInfo(f"3D/{name}.model"), f'<model unit="{unit}">{text}</model>', method)
    return data.getvalue()


class ThreeMf(ImportTest):
    def assertBounds(self, data, high, *flags):
        self.assertClose(self.facts(self.build(write("a.3mf", data), *flags))["bounds"], [(5, 0, -1), high])

    def test_an_assembly_keeps_its_places_unit_and_colours(self):
        self.assertBounds(three_mf(), (6, 2, 0))
        facts = self.facts("scene.spk")
        self.assertEqual(facts["triangles"], 4)
        self.assertEqual({material["name"]: material["color"] for material in facts["materials"]},
                         {"Steel": [0, 0, 1, 1], "#FF0000": [1, 0, 0, 1]})

    def test_a_scale_replaces_the_unit(self):
        self.assertBounds(three_mf(unit="inch", method=zipfile.ZIP_STORED), (6, 2, 0), "--set", "import.scale=0.001")

    def test_zip64_sizes_are_read(self):
        limit, zipfile.ZIP64_LIMIT = zipfile.ZIP64_LIMIT, 10
        self.addCleanup(setattr, zipfile, "ZIP64_LIMIT", limit)
        self.assertBounds(three_mf(), (6, 2, 0))

    def test_damage_is_refused(self):
        for data, words in ((three_mf()[:-30], "zip archive"), (three_mf(mesh=MESH.replace('v2="3"', 'v2="4"')), "'Plate'"),
                            (three_mf(ROOT.replace('p:path="/3D/plate.model"', "", 1)), "within itself")):
            self.assertRefused(write("a.3mf", data), "bad-model", words)
