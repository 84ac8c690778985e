"""What Assimp misreads in COLLADA comes out right: concave faces, UV sets, cameras and lost references."""

import zipfile
from pathlib import Path

import numpy as np

from support import write_png
from test_import import DAE, ImportTest, numbers, write


def source(name, values, axes):
    params = "".join(f'<param name="{axis}" type="float"/>' for axis in axes)
    return (f'<source id="{name}"><float_array id="{name}-array" count="{np.size(values)}">{numbers(values, " ")}</float_array>'
            f'<technique_common><accessor source="#{name}-array" count="{len(values)}" stride="{len(axes)}">{params}'
            '</accessor></technique_common></source>')


def polygon(outline, sources="", inputs="", libraries="", binding=""):
    """One face in the XY plane."""
    return f"""<COLLADA version="1.4.1">{libraries}<library_geometries><geometry id="g"><mesh>
{source("p", [(*corner, 0) for corner in outline], "XYZ")}{sources}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1" material="paint"><input semantic="VERTEX" source="#v" offset="0"/>{inputs}
<vcount>{len(outline)}</vcount><p>{numbers(range(len(outline)), " ")}</p></polylist></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node name="A"><instance_geometry url="#g">{binding}</instance_geometry></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


PAINT = """<library_images><image id="i"><init_from>a.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<diffuse><texture texture="i" texcoord="CHANNEL1"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""


class Collada(ImportTest):
    def test_a_concave_face_has_its_own_area_from_any_first_corner(self):
        outline = [(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)]
        for first in range(len(outline)):
            triangles = self.export(self.build(write("a.dae", polygon(np.roll(outline, first, axis=0)))))
            areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2] / 2
            self.assertClose([areas.sum(), abs(areas).sum()], 12)

    def test_an_array_that_counts_vertices_is_read_whole_and_none_is_read_past_its_end(self):
        text = polygon([(0, 0), (4, 0), (4, 2), (0, 2)])
        triangles = self.export(self.build(write("a.dae", text.replace('count="12"', 'count="4"'))))
        self.assertClose(np.ptp(triangles.reshape(-1, 3), axis=0), [4, 2, 0])
        self.assertClose(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2].sum(), 16)
        beyond = text.replace('count="4" stride', 'count="9" stride').replace("2 3</p>", "2 8</p>")
        self.assertRefused(write("a.dae", beyond), "bad-model")

    def test_objects_that_blender_has_turned_to_y_up_are_not_turned_again(self):
        node = '<node><matrix>1 0 0 0 0 0 1 0 0 -1 0 0 0 0 0 1</matrix><instance_geometry url="#g"/></node>'
        for tool, count, flags, flat_axis in (("Blender 3.6", 4, [], 1), ("Blender 3.6", 1, [], 2), ("Other", 4, [], 2),
                                              ("Blender 3.6", 4, ["--set", "import.up=z"], 2)):
            asset = f"<asset><contributor><authoring_tool>{tool}</authoring_tool></contributor><up_axis>Z_UP</up_axis></asset>"
            text = polygon([(0, 0), (1, 0), (1, 1), (0, 1)], libraries=asset)
            text = text[:text.index("<node")] + node * count + text[text.index("</visual_scene>"):]
            low, high = self.facts(self.build(write("a.dae", text), *flags))["bounds"]
            self.assertEqual(np.argmin(np.subtract(high, low)), flat_axis, (tool, count, flags))

    def test_a_map_uses_the_uv_set_that_it_is_bound_to_however_that_is_labelled(self):
        write_png("a.png", np.array([[(255, 0, 0)] * 4 + [(0, 0, 255)] * 4] * 4, np.uint8))
        sources = source("red", [(0.25, 0.5)] * 4, "ST") + source("blue", [(0.75, 0.5)] * 4, "ST")
        view = {"eye": [0, 0, 1], "target": [0, 0, 0], "size": [4, 4], "fov": 10, "mode": "albedo"}
        for red, blue, bound in (0, 1, 1), (1, 2, 1), (1, 2, 2), (3, 40, 40), (1, 2, None):
            inputs = "".join(f'<input semantic="TEXCOORD" source="#{name}" offset="0" set="{label}"/>'
                             for name, label in (("red", red), ("blue", blue)))
            choice = f'<bind_vertex_input semantic="CHANNEL1" input_semantic="TEXCOORD" input_set="{bound}"/>' * bool(bound)
            binding = (f'<bind_material><technique_common><instance_material symbol="paint" target="#m">{choice}'
                       '</instance_material></technique_common></bind_material>')
            text = polygon([(-1, -1), (1, -1), (1, 1), (-1, 1)], sources, inputs, PAINT, binding)
            [(picture, _)] = self.render(self.build(write("a.dae", text)), view)
            with self.subTest(red=red, blue=blue, bound=bound):
                self.assertClose(picture[2, 2], [bound != blue, 0, bound == blue], 0.02)

    def test_a_skin_takes_its_bind_shape_and_the_pose_of_its_joints(self):
        def moved(x, y, z):
            return f"1 0 0 {x} 0 1 0 {y} 0 0 1 {z} 0 0 0 1"

        def array(name, kind, values, count, param):
            return (f'<source id="{name}"><{kind}_array id="{name}s" count="{len(values.split())}">{values}</{kind}_array>'
                    f'<technique_common><accessor source="#{name}s" count="{count}" stride="{len(values.split()) // count}">'
                    f'<param type="{param}"/></accessor></technique_common></source>')

        skin = f"""<library_controllers><controller id="c"><skin source="#g"><bind_shape_matrix>{moved(0, 0, 7)}</bind_shape_matrix>
{array("j", "Name", "Hip Knee", 2, "name")}{array("b", "float", f"{moved(0, 0, 0)} {moved(0, -1, 0)}", 2, "float4x4")}
{array("k", "float", "1 0.5", 2, "float")}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
<vertex_weights count="3"><input semantic="JOINT" source="#j" offset="0"/><input semantic="WEIGHT" source="#k" offset="1"/>
<vcount>1 2 1</vcount><v>0 0 0 1 1 1 1 0</v></vertex_weights></skin></controller></library_controllers>"""
        nodes = """<node id="Hip" sid="Hip" name="Hip" type="JOINT"><translate>2 0 0</translate>
<node id="Knee" sid="Knee" name="Knee" type="JOINT"><translate>0 5 0</translate></node></node>
<node name="A"><translate>9 9 9</translate><instance_controller url="#c"><skeleton>#Hip</skeleton></instance_controller>"""
        text = polygon([(0, 0), (1, 0), (0, 1)], libraries=skin).replace(
            '<node name="A"><instance_geometry url="#g"></instance_geometry>', nodes)
        self.assertIn("dropped-skin", self.messages(write("a.dae", text)))
        self.assertClose(sorted(self.export("scene.spk")[0].tolist()), [(2, 0, 7), (2, 5, 7), (3, 2, 7)])

    def test_a_camera_may_be_stated_in_any_of_its_forms(self):
        forms = [("perspective", {"yfov": 30}, "fov", 30), ("perspective", {"yfov": 30, "aspect_ratio": 2}, "fov", 30),
                 ("perspective", {"xfov": 90, "yfov": 30}, "fov", 30),
                 ("perspective", {"xfov": 90, "aspect_ratio": 3 ** .5}, "fov", 60),
                 ("orthographic", {"xmag": 8, "aspect_ratio": 2}, "height", 4), ("orthographic", {"ymag": 300}, "height", 300)]
        for projection, values, key, wanted in forms:
            optics = "".join(f"<{name}>{value}</{name}>" for name, value in values.items())
            library = (f'<library_cameras><camera id="c"><optics><technique_common><{projection}>{optics}</{projection}>'
                       '</technique_common></optics></camera></library_cameras><library_lights>')
            text = DAE.replace("<library_lights>", library).replace('<instance_light url="#l"/>', '<instance_camera url="#c"/>')
            [camera] = self.facts(self.build(write("a.dae", text)))["cameras"]
            self.assertClose(camera[key], wanted, 0.01)

    def test_a_zipped_file_is_mended_too_and_keeps_its_images(self):
        write_png("red.png", np.full((4, 4, 3), (255, 0, 0), np.uint8))
        camera = ('<library_cameras><camera id="c"><optics><technique_common><perspective><yfov>30</yfov></perspective>'
                  '</technique_common></optics></camera></library_cameras>')
        text = polygon([(0, 0), (1, 0), (0, 1)], source("uv", [(0.5, 0.5)] * 3, "ST"),
                       '<input semantic="TEXCOORD" source="#uv" offset="0" set="3"/>', PAINT + camera,
                       '<bind_material><technique_common><instance_material symbol="paint" target="#m"/>'
                       '</technique_common></bind_material>').replace("</node>", '<instance_camera url="#c"/></node>')
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            with zipfile.ZipFile("a.zae", "w", method) as archive:
                archive.writestr("manifest.xml", "<dae_root>./scene.dae</dae_root>")
                archive.writestr("scene.dae", text)
                archive.write("red.png", "a.png")
            self.assertClose(self.facts(self.build("a.zae"))["cameras"][0]["fov"], 30, 0.01)
            self.assertEqual(len(self.exported("scene.spk")[0]["images"]), 1)
        self.assertRefused(write("b.zae", Path("a.zae").read_bytes()[:-30]), "bad-model", "zip archive")

    def test_a_reference_to_a_missing_id_is_warned_of_unless_it_is_in_a_comment(self):
        lost = '<instance_geometry url="#chair"/>'
        said = self.messages(write("a.dae", DAE.replace("<translate>", lost + "<translate>")))
        self.assertRegex(said, r"warning\[dropped-reference\].*instance_geometry.*'chair'")
        self.build(write("a.dae", DAE.replace("<translate>", f"<!-- {lost} --><translate>")))
