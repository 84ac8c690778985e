"""Seeds for glTF's rarer features, and for DDS."""

import base64
import copy
import struct


def posed(plain: dict) -> dict:
    """The plain model, skinned, morphed and hidden, under materials that have to be converted."""
    model = copy.deepcopy(plain)
    model["nodes"][0] |= {"skin": 0, "weights": [0.5]}
    model["nodes"][1]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    extra = struct.pack("<16f", *[i % 5 == 0 for i in range(16)])
    model["buffers"].append({"uri": "data:;base64," + base64.b64encode(extra).decode()})
    model["bufferViews"].append({"buffer": 1, "byteLength": 64})
    model["accessors"] += [{"bufferView": 2, "componentType": 5126, "count": 1, "type": "MAT4"},
                           {"bufferView": 2, "componentType": 5126, "count": 4, "type": "VEC4"},
                           {"componentType": 5121, "count": 4, "type": "VEC4"}]
    model["skins"] = [{"joints": [1], "inverseBindMatrices": 2}]
    primitive = model["meshes"][0]["primitives"][0]
    primitive["attributes"] |= {"NORMAL": 0, "TANGENT": 3, "WEIGHTS_0": 3, "JOINTS_0": 4}
    primitive |= {"targets": [{"POSITION": 0, "NORMAL": 0, "TANGENT": 0}], "material": 0}
    model["images"] = [{"uri": "data:;base64," + base64.b64encode(b"P5 2 1 255\n\x10\x80").decode()}]
    model["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    model["materials"] = [{"alphaMode": "MASK", "extensions": {
        "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 0, "texCoord": 1}},
        "KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 0}}}}]
    return model


def meshopt_version_1(plain: dict, data: bytes) -> tuple[dict, bytes]:
    """Six elements of 8 bytes. Each channel has a byte in each of the four control modes."""
    channel = b"\2\xc0\0\0\0\x55" + b"\0\3\0\7\x09" + bytes(range(6))
    stream = b"\xa1\xe4\xe4" + 2 * channel + bytes(22) + b"\1\x32"
    model = copy.deepcopy(plain)
    model["bufferViews"][0]["extensions"] = {"KHR_meshopt_compression": {
        "buffer": 0, "byteOffset": len(data), "byteLength": len(stream), "byteStride": 8, "count": 6,
        "mode": "ATTRIBUTES", "filter": "COLOR"}}
    return model, data + stream


def dds() -> list[bytes]:
    def file(layout: bytes, extension: bytes = b"") -> bytes:
        return b"DDS " + struct.pack("<4I56xI", 124, 0x1007, 3, 5, 32) + layout + bytes(20) + extension + bytes(range(240))
    return [*(file(struct.pack("<I4s20x", 4, kind)) for kind in (b"DXT1", b"DXT3", b"DXT5", b"ATI1", b"BC5S", b"q")),
            file(struct.pack("<I4s20x", 4, b"DX10"), struct.pack("<5I", 2, 3, 0, 1, 0)),
            file(struct.pack("<7I", 0x41, 0, 16, 0x7C00, 0x3E0, 0x1F, 0x8000))]
