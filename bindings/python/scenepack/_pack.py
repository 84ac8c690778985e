"""An open pack.

Its bytes are one NumPy array, and every view is a slice of that. So a view keeps the bytes alive,
there is nothing to close, and no pointer from the library is followed outside them.
"""

import json
import math
import mmap
import os
from collections.abc import Iterator
from ctypes import Structure, byref
from functools import cached_property
from typing import Any, Optional, TypeVar, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._errors import DamagedPackError, NewerPackError, NotAPackError, PackError
from ._records import NONE, Geometry, Hits, Instance, Lightmap, Material, Node, Trait

_Record = TypeVar("_Record", bound=Structure)

_BYTES_NAME = "<bytes>"
_EXCEPTIONS = {_native.ERR_NOT_A_PACK: NotAPackError, _native.ERR_TEXT_MODE: DamagedPackError,
               _native.ERR_TRUNCATED: DamagedPackError, _native.ERR_CORRUPT: DamagedPackError,
               _native.ERR_UNSUPPORTED: NewerPackError}
_LIGHT_VERTEX = np.dtype([("texel", "<f4", 2), ("back_shift", "<i2", 2), ("page", "u1"), ("back_page", "u1"),
                          ("mode", "u1"), ("reserved", "u1")])


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def _index(index: int) -> Optional[int]:
    return None if index == NONE else index


def _map(path: str) -> NDArray[np.uint8]:
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size == 0:
            raise NotAPackError(f"{path}: the file is empty")
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)


def _aligned(size: int) -> NDArray[np.uint8]:
    return np.empty(size // 8 + 1, np.uint64).view(np.uint8)[:size]


def _aligned_copy(data: Union[bytes, bytearray, memoryview]) -> NDArray[np.uint8]:
    source = np.frombuffer(data, np.uint8)
    copy = _aligned(source.size)
    copy[:] = source
    copy.flags.writeable = False
    return copy


class Pack:
    """A .spk file, which is mapped, or its bytes, which are copied. Threads may share it.

    `verify` reads all of it first, checking every checksum and index. Raises OSError if the file
    cannot be read, and a PackError if it cannot be used.
    """

    def __init__(self, source: Union[str, "os.PathLike[str]", bytes, bytearray, memoryview], *, verify: bool = True) -> None:
        self._open(source)
        if self._is_thin():
            raise PackError(f"{self._name}: this tile keeps some of its meshes in its world's library; "
                            "open the index, and take it from tiles()")
        self._finish(verify)

    def _open(self, source: Union[str, "os.PathLike[str]", bytes, bytearray, memoryview]) -> None:
        self._library = _native.library()
        if isinstance(source, (bytes, bytearray, memoryview)):
            self._name, self._bytes = _BYTES_NAME, _aligned_copy(source)
        else:
            self._name = os.fspath(source)
            self._bytes = _map(self._name)
        self._pack = byref(_native.Pack())
        status = self._library.sp_pack_open(self._pack, self._bytes.ctypes.data, self._bytes.size)
        is_download = status == _native.ERR_NOT_A_PACK and self._name.lower().endswith(".spkz")
        self._check(status, "unpack a download first, with scenedump --export NAME.spk" if is_download else "")

    def _is_thin(self) -> bool:
        return bool(self._library.sp_tile_assemble(self._pack, None, None, 0) == _native.ERR_MISSING)

    def _finish(self, verify: bool) -> None:
        self._verify = verify
        if verify:
            fault = _native.Fault()
            if status := self._library.sp_pack_verify(self._pack, byref(fault)):
                self._check(status, f"section {fault.section}, record {fault.record}: {_text(fault.what or b'')}")
        self._info = self._get("sp_pack_get_info", _native.PackInfo)

    def __repr__(self) -> str:
        return f"<scenepack.Pack {self._name!r}>"

    def _check(self, status: int, detail: str = "") -> None:
        if status != 0:
            message = f"{self._name}: {_text(self._library.sp_status_text(status))}"
            raise _EXCEPTIONS.get(status, PackError)(f"{message} ({detail})" if detail else message)

    def _get(self, function: str, kind: type[_Record], *indices: int) -> _Record:
        record = kind()
        self._check(getattr(self._library, function)(self._pack, *indices, byref(record)))
        return record

    def _view(self, address: Optional[int], dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        start = address - self._bytes.ctypes.data if address else 0
        return self._bytes[start:start + math.prod(shape) * np.dtype(dtype).itemsize].view(dtype).reshape(shape)

    def _placed(self, rows: ArrayLike) -> NDArray[np.float64]:
        transform = np.array(rows, np.float64).reshape(3, 4)
        transform[:, 3] += self.origin
        return transform

    @property
    def origin(self) -> NDArray[np.float64]:
        """Added to a stored position in the world, it gives the artist's coordinates."""
        return np.array(self._info.origin)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The low and the high corner of all geometry, in the artist's coordinates."""
        return np.array(self._info.bounds).reshape(2, 3) + self.origin

    @cached_property
    def geometry(self) -> Geometry:
        found = self._get("sp_geometry_get", _native.Geometry, 0)

        def stream(address: Optional[int], dtype: DTypeLike, *width: int) -> Optional[NDArray[Any]]:
            return self._view(address, dtype, found.vertex_count, *width) if address else None

        return Geometry(indices=self._view(found.indices, np.uint32, found.triangle_count, 3),
                        positions=self._view(found.positions, np.float32, found.vertex_count, 3),
                        normals=self._view(found.normals, np.int16, found.vertex_count, 4),
                        tangents=stream(found.tangents, np.int16, 4),
                        uvs=(stream(found.uvs[0], np.float32, 2), stream(found.uvs[1], np.float32, 2)),
                        colors=stream(found.colors, np.uint16, 4), light=stream(found.light, _LIGHT_VERTEX))

    @cached_property
    def sections(self) -> dict[str, NDArray[np.uint8]]:
        """Every array that the library knows, by name, as a read-only view of (records, bytes); see formats/spk.md."""
        found = (self._get("sp_section_get", _native.Section, i) for i in range(self._info.section_count))
        return {_text(one.name): self._view(one.data, np.uint8, one.count, one.stride) for one in found if one.name}

    @cached_property
    def lightmap(self) -> Optional[Lightmap]:
        found = _native.Lightmap()
        status = self._library.sp_lightmap_get(self._pack, byref(found))
        if status == _native.ERR_MISSING:
            return None
        self._check(status)
        return Lightmap(self._view(found.texels, np.uint32, found.page_count, found.height, found.width),
                        tuple(self._library.sp_lightmap_scale(self._pack, page) for page in range(found.page_count)))

    @cached_property
    def instances(self) -> tuple[Instance, ...]:
        def read(index: int) -> Instance:
            found = self._get("sp_instance_get", _native.Instance, index)
            mesh = self._get("sp_mesh_get", _native.Mesh, found.mesh)
            return Instance(self._placed(found.transform), slice(mesh.first_triangle, mesh.first_triangle + mesh.triangle_count),
                            _index(found.node), found.lod_level)

        return tuple(map(read, range(self._info.instance_count)))

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        def value(found: _native.Property) -> Any:
            boolean, number, string, _json = range(4)
            if found.type in (boolean, number):
                return bool(found.number) if found.type == boolean else found.number
            return _text(found.text) if found.type == string else json.loads(_text(found.text))

        def read(index: int) -> Node:
            found = self._get("sp_node_get", _native.Node, index)
            properties = (self._get("sp_property_get", _native.Property, index, i) for i in range(found.property_count))
            return Node(_text(found.name), _index(found.parent), self._placed(found.world),
                        {_text(one.name): value(one) for one in properties})

        return tuple(map(read, range(self._info.node_count)))

    @cached_property
    def materials(self) -> tuple[Material, ...]:
        found = (self._get("sp_material_get", _native.Material, i) for i in range(self._info.material_count))
        return tuple(Material(_text(one.name), tuple(one.color), tuple(one.emission), one.metallic, one.roughness)
                     for one in found)

    def _open_entry(self, number: int, entry: _native.Tile, library: Optional["Pack"]) -> "Pack":
        pack = Pack.__new__(Pack)
        pack._open(os.path.join(f"{self._name}.tiles", os.path.basename(_text(entry.name))))
        if library is not None and pack._is_thin():
            whole = _aligned(entry.size)
            if self._library.sp_tile_assemble(pack._pack, library._pack, whole.ctypes.data, whole.size) == 0:
                whole.flags.writeable = False
                pack._bytes = whole
        if self._library.sp_tile_link(self._pack, number, pack._pack, None) != 0:
            raise DamagedPackError(f"{pack._name}: this is not the pack that {self._name} lists; copy the folder afresh")
        pack._finish(self._verify)
        return pack

    def tiles(self) -> Iterator["Pack"]:
        """Opens the tiles of a world's index, one at a time and without its stand-ins. Any other pack has none."""
        count = self._library.sp_tile_count(self._pack)
        if count > 0 and self._name == _BYTES_NAME:
            raise PackError(f"{self._name}: an index must be opened by its path, since its tiles are beside it")
        library = None
        for number in range(count):
            entry = self._get("sp_tile_get", _native.Tile, number)
            if entry.kind == _native.TILE_LIBRARY:
                library = self._open_entry(number, entry, None)
            elif entry.kind == _native.TILE_WHOLE:
                yield self._open_entry(number, entry, library)

    def _rays(self, origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike) -> NDArray[np.float32]:
        """An sp_ray along the last axis."""
        start, along, reach = (np.asarray(given, np.float64) for given in (origins, directions, max_distance))
        if start.shape[-1:] != (3,) or along.shape[-1:] != (3,):
            raise ValueError(f"origins and directions must have a last axis of 3, not the shapes {start.shape} and {along.shape}")
        rays = np.zeros((*np.broadcast_shapes(start.shape[:-1], along.shape[:-1], reach.shape), 8), np.float32)
        with np.errstate(all="ignore"):
            rays[..., :3] = start - self.origin
            rays[..., 3:6] = along / np.linalg.norm(along, axis=-1, keepdims=True)
            rays[..., 6] = reach
        bad = ~(np.isfinite(rays[..., :6]).all(axis=-1) & (rays[..., 6] >= 0))
        if bad.any():
            raise ValueError(f"ray {np.flatnonzero(bad)[0]} is not finite, has no direction, or has a negative max_distance")
        return rays

    def _cast(self, function: str, rays: NDArray[np.float32], dtype: DTypeLike, traits: Trait, skip_backs: bool) -> NDArray[Any]:
        if self._library.sp_tile_count(self._pack) > 0:
            raise PackError(f"{self._name}: this is a tiled world's index; cast rays at each of its tiles()")
        options = self._library.sp_query_defaults()
        options.traits, options.flags = traits, _native.QUERY_SKIP_BACKS if skip_backs else 0
        answers = np.zeros(rays.shape[:-1], dtype)
        if answers.size > NONE:
            raise ValueError(f"a batch may have at most {NONE} rays")
        self._check(getattr(self._library, function)(self._pack, rays.ctypes.data, answers.size, byref(options),
                                                     answers.ctypes.data))
        return answers

    def raycast(self, origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike = math.inf, *,
                traits: Trait = Trait.COLLIDE, skip_backs: bool = False) -> Hits:
        """Finds the nearest triangle along each ray, of those with all of `traits`.

        The arguments broadcast against each other. Origins are in the artist's coordinates, and
        distances in metres whatever a direction's length. Other threads run meanwhile.
        """
        found = self._cast("sp_raycast_batch", self._rays(origins, directions, max_distance), _native.Hit, traits, skip_backs)
        hit = np.asarray(found["triangle"] != NONE)

        def vectors(values: NDArray[Any]) -> NDArray[Any]:
            return np.where(hit[..., None], values, np.nan).astype(values.dtype, copy=False)

        def indices(field: str) -> NDArray[np.uint32]:
            return np.where(hit, found[field], np.uint32(NONE))

        u, v = found["u"], found["v"]
        return Hits(hit=hit, distance=np.where(hit, found["distance"], np.float32(np.inf)),
                    position=vectors(found["position"] + self.origin), normal=vectors(found["normal"]),
                    back=hit & found["back"], weights=vectors(np.stack([np.float32(1) - u - v, u, v], axis=-1)),
                    triangle=indices("triangle"), instance=indices("instance"), node=indices("node"), material=indices("material"))

    def raycast_any(self, origins: ArrayLike, directions: ArrayLike, max_distance: ArrayLike = math.inf, *,
                    traits: Trait = Trait.COLLIDE, skip_backs: bool = False) -> NDArray[np.bool_]:
        """Whether anything lies along each ray. It takes what `raycast` does, and is quicker."""
        return self._cast("sp_raycast_any_batch", self._rays(origins, directions, max_distance), np.bool_, traits, skip_backs)
