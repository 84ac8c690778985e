"""The shared library and its structs, each named for its sp_ counterpart.

Their layout is fixed for all of 1.x, and tests/e2e/test_python.py holds it to the headers.
"""

import ctypes
import functools
import os
import shutil
import sys
from collections.abc import Sequence
from ctypes import Structure, c_bool, c_char, c_char_p, c_double, c_float, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p

from ._errors import LibraryError

ERR_NOT_A_PACK, ERR_TEXT_MODE, ERR_TRUNCATED, ERR_CORRUPT, ERR_UNSUPPORTED, ERR_MISSING = 3, 4, 5, 6, 7, 9
QUERY_SKIP_BACKS = 1
TILE_WHOLE, TILE_LIBRARY = 0, 2


def _counts(names: str) -> list[tuple[str, type[c_uint32]]]:
    return [(name, c_uint32) for name in names.split()]


class Pack(Structure):
    _fields_ = [("private_data", c_void_p * 192), ("private_count", c_uint64 * 192), ("private_bytes", c_void_p),
                ("private_size", c_uint64), ("private_origin", c_double * 3), *_counts("private_mapped private_features"),
                ("private_reserved", c_uint64 * 26)]


class Fault(Structure):
    _fields_ = [("what", c_char_p), ("record", c_uint64), ("section", c_uint32), ("reserved", c_uint32 * 3)]


class PackInfo(Structure):
    _fields_ = [("origin", c_double * 3), ("size", c_uint64), ("bounds", c_float * 6),
                *_counts("version section_count node_count instance_count mesh_count chunk_count span_count"),
                *_counts("cluster_count triangle_count material_count texture_count light_count camera_count"),
                ("reserved", c_uint32 * 17)]


class Section(Structure):
    _fields_ = [("data", c_void_p), ("name", c_char_p), ("count", c_uint64), *_counts("stride kind"),
                ("reserved", c_uint32 * 4)]


class Geometry(Structure):
    _fields_ = [("indices", c_void_p), ("positions", c_void_p), ("normals", c_void_p), ("tangents", c_void_p),
                ("uvs", c_void_p * 2), ("colors", c_void_p), ("light", c_void_p), ("reserved", c_void_p * 4),
                *_counts("triangle_count vertex_count")]


class Instance(Structure):
    _fields_ = [("transform", c_float * 12), ("bounds", c_float * 6), *_counts("mesh node flags lod_level"),
                ("reserved", c_uint32 * 6)]


class Mesh(Structure):
    _fields_ = [("bounds", c_float * 6), *_counts("first_chunk chunk_count first_triangle triangle_count traits"),
                ("reserved", c_uint32 * 5)]


class Node(Structure):
    _fields_ = [("name", c_char_p), ("local", c_float * 12), ("world", c_float * 12),
                *_counts("kind flags parent first_child next_sibling instance property_count"), ("reserved", c_uint32 * 7)]


class Property(Structure):
    _fields_ = [("number", c_double), ("name", c_char_p), ("text", c_char_p), ("type", c_uint32), ("reserved", c_uint32 * 3)]


class Material(Structure):
    _fields_ = [("name", c_char_p), ("color", c_float * 4), ("emission", c_float * 3), ("alpha", c_uint32),
                ("alpha_cutoff", c_float), ("metallic", c_float), ("roughness", c_float), ("normal_scale", c_float),
                ("occlusion_strength", c_float), ("flags", c_uint32), ("maps", c_uint32 * 60), ("reserved", c_uint32 * 16)]


class Lightmap(Structure):
    _fields_ = [("texels", c_void_p), ("directions", c_void_p), *_counts("width height page_count chart_count"),
                ("texels_per_metre", c_float), ("coverage", c_float), ("typical", c_float), ("reserved", c_uint32 * 9)]


class QueryOptions(Structure):
    _fields_ = [*_counts("size flags traits skip_traits layers skip_instance"), ("state", c_void_p), ("filter", c_void_p),
                ("filter_context", c_void_p), ("skip_placement", c_uint32 * 2), ("reserved", c_uint32 * 6)]


class Hit(Structure):
    _fields_ = [("distance", c_float), *_counts("triangle instance traits"), ("u", c_float), ("v", c_float), ("back", c_bool),
                ("reserved_bytes", c_uint8 * 3), *_counts("node material layers"), ("surface", c_size_t),
                ("position", c_float * 3), ("normal", c_float * 3), ("placement", c_uint32 * 2), ("reserved", c_uint32 * 4)]


class Tile(Structure):
    _fields_ = [("origin", c_double * 3), ("size", c_uint64), ("triangle_count", c_uint64), ("bounds", c_float * 6),
                ("name", c_char * 40), *_counts("kind level end"), ("error", c_float), ("file_size", c_uint64),
                ("reserved", c_uint32 * 8)]


_STATUS = ctypes.c_int
_GETTER = (_STATUS, [c_void_p, c_uint32, c_void_p])
_BATCH = (_STATUS, [c_void_p, c_void_p, c_uint32, c_void_p, c_void_p])
_SIGNATURES: dict[str, tuple[type, Sequence[type]]] = {
    "sp_status_text": (c_char_p, [_STATUS]),
    "sp_pack_open": (_STATUS, [c_void_p, c_void_p, c_size_t]),
    "sp_pack_verify": (_STATUS, [c_void_p, c_void_p]),
    "sp_pack_get_info": (_STATUS, [c_void_p, c_void_p]),
    "sp_tile_count": (c_uint32, [c_void_p]),
    "sp_tile_get": _GETTER,
    "sp_tile_assemble": (_STATUS, [c_void_p, c_void_p, c_void_p, c_size_t]),
    "sp_tile_link": (_STATUS, [c_void_p, c_uint32, c_void_p, c_void_p]),
    "sp_section_get": _GETTER,
    "sp_geometry_get": _GETTER,
    "sp_instance_get": _GETTER,
    "sp_mesh_get": _GETTER,
    "sp_node_get": _GETTER,
    "sp_material_get": _GETTER,
    "sp_property_get": (_STATUS, [c_void_p, c_uint32, c_uint32, c_void_p]),
    "sp_lightmap_get": (_STATUS, [c_void_p, c_void_p]),
    "sp_lightmap_scale": (c_float, [c_void_p, c_uint32]),
    "sp_query_defaults": (QueryOptions, []),
    "sp_raycast_batch": _BATCH,
    "sp_raycast_any_batch": _BATCH,
}


def _library_path() -> str:
    if chosen := os.environ.get("SCENEPACK_LIBRARY"):
        return os.path.abspath(chosen)
    name = {"win32": "scenepack.dll", "darwin": "libscenepack.1.dylib"}.get(sys.platform, "libscenepack.so.1")
    # Python does not look for DLLs on PATH, and a shell may have the programs without the linker having the library.
    if program := shutil.which("scenec"):
        folder = os.path.dirname(os.path.realpath(program))
        for path in os.path.join(folder, name), os.path.join(os.path.dirname(folder), "lib", name):
            if os.path.isfile(path):
                return path
    return name


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    """Loads the library on the first call."""
    path = _library_path()
    try:
        loaded = ctypes.CDLL(path)
        for name, (result, arguments) in _SIGNATURES.items():
            function = getattr(loaded, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise LibraryError(f"cannot use Scenepack's library {path} ({error}); install Scenepack 1.1 or later, "
                           "or set SCENEPACK_LIBRARY to the library's path") from error
    return loaded
