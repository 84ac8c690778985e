"""Files as the usual exporters write them, and folders as projects lay them out, need no settings."""

from gltf_files import ImportTest, write
from test_collada import polygon

SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


class AmbientLight(ImportTest):
    def model(self, color):
        lights = (f'<library_lights><light id="l"><technique_common><ambient><color>{color}</color></ambient>'
                  '</technique_common></light></library_lights>')
        return write("a.dae", polygon(SQUARE, libraries=lights).replace(
            "</visual_scene>", '<node name="L"><instance_light url="#l"/></node></visual_scene>'))

    def test_a_black_one_is_no_loss(self):
        self.build(self.model("0 0 0"))
        self.assertIn("warning[dropped-light]", self.messages(self.model("0 0 0.2")))
