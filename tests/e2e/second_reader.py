"""A reader of packs that shares no code with the runtime, written from the specification alone.

It keeps the specification honest: change it only to follow that text. It trusts the indices in a
pack whose checksums are right, and favours plainness over speed.
"""

import itertools
import struct

import numpy as np

NONE = 0xFFFFFFFF
TERRAIN = 0xFFFFFFFE
DRAW, COLLIDE, OCCLUDE, TWO_SIDED = 1, 2, 8, 32
MIRRORED, MOVABLE, OFF = 1, 2, 4


def record(size, /, **fields):
    """fields: name=(offset, type). A bare offset is a u32."""
    places = [field if isinstance(field, tuple) else (field, "<u4") for field in fields.values()]
    return np.dtype({"names": list(fields), "offsets": [offset for offset, _ in places],
                     "formats": [kind for _, kind in places], "itemsize": size})


VECTOR, TRANSFORM = "<3f4", "(3,4)<f4"
ENTRY = record(40, kind=0, flags=4, offset=(8, "<u8"), count=(16, "<u8"), stride=24, checksum=28)
LIGHT_VERTEX = record(16, texel=(0, "<2f4"), back_shift=(8, "<2i2"), page=(12, "u1"),
                      back_page=(13, "u1"), mode=(14, "u1"))
SECTIONS = {
    1: ("strings", "u1"),
    3: ("nodes", record(128, world=(48, TRANSFORM), name=96, parent=100)),
    8: ("materials", record(216, name=0, color=(8, "<4f4"))),
    9: ("traits", record(24, material=0, flags=4)),
    10: ("instances", record(152, transform=(0, TRANSFORM), inverse=(48, TRANSFORM), mesh=120, node=124,
                             flags=128, first_item=132, lod_level=144)),
    11: ("meshes", record(52, first_chunk=24, chunk_count=28, cluster_count=36)),
    12: ("chunks", record(60, first_span=24, span_count=28)),
    13: ("spans", record(20, first_triangle=0, triangle_count=4, traits=16)),
    14: ("clusters", record(56, triangle_count=44, traits=48)),
    16: ("corners", "<3u4"),
    17: ("positions", VECTOR),
    23: ("light_vertices", LIGHT_VERTEX),
    36: ("sbvh_trees", record(32, root=24, node_count=28)),
    37: ("sbvh_nodes", record(256, bounds=(0, "(3,2,8)<f4"), links=(192, "<8u4"), traits=(224, "<8u4"))),
    38: ("sbvh_leaves", "<u4"),
    39: ("sbvh_parts", record(12, first_triangle=0, node=4, traits=8)),
    172: ("volume_trees", record(8, kind=0, first=4)),
    173: ("tree_volumes", "<f4"),
    64: ("light_atlas", record(32, width=0, height=4, page_count=8)),
    65: ("light_regions", record(16, scale=(0, "<f4"), offset=(4, "<2f4"), page=12)),
    66: ("light_pages", record(8, scale=(0, "<f4"))),
    67: ("light_texels", "<u4"),
    80: ("lod_corners", "<3u4"),
    81: ("lod_positions", VECTOR),
    89: ("lod_chains", record(40, first_level=24, level_count=28, progressive=32)),
    90: ("lod_levels", record(24, same_as=8, first_span=12, span_count=16)),
    91: ("lod_spans", record(12, first_triangle=0, triangle_count=4, traits=8)),
    92: ("lod_instance_chains", "<u4"),
    100: ("lod_parents", "<u4"),
    93: ("progressive_meshes", record(32, first_step=0, step_count=4, first_span=8, span_count=12,
                                      first_triangle=16, first_edit=20)),
    94: ("progressive_steps", record(16, triangle_count=4, edit_count=8)),
    95: ("progressive_triangles", record(20, corners=(0, "<3u4"), span=12)),
    96: ("progressive_edits", record(12, index=0, coarse=4, fine=8)),
    107: ("vis_labels", "u1"),
    111: ("vis_rows", "u1"),
    114: ("vis_lattice", record(64, origin=(0, VECTOR), spacing=(12, "<f4"), points=(16, "<3u4"), depth=32,
                                root=36, zone_count=40)),
    115: ("vis_tree", "<u4"),
    116: ("vis_packed_cells", record(32, rows=(24, "<2u4"))),
    120: ("terrain", record(48, corner=(0, VECTOR), scale=(12, VECTOR), columns=24, rows=28)),
    121: ("terrain_heights", "<u2"),
    123: ("terrain_light", record(32, columns=12, rows=16)),
    124: ("terrain_light_nodes", "<u4"),
    131: ("light_groups", record(28, name=0, factor=(4, VECTOR))),
    136: ("light_layers", record(40, group=0, node=4, doors=(24, "<8u2"))),
    137: ("layer_patches", record(24, block=0, first_row=4, layer=(8, "<u2"), format=(10, "<u2"), scale=(12, VECTOR))),
    184: ("patch_rows", "64u1"),
    139: ("reflections", record(16, side=0)),
    140: ("reflection_probes", record(176, position=(0, VECTOR), scale=(12, "<f4"))),
    141: ("reflection_texels", "<u4"),
    178: ("fog_table", "<2f4"),
    179: ("fog_volumes", record(64, low=(0, VECTOR), high=(12, VECTOR), density=(24, "<f4"), first_texel=44,
                                sides=(48, "<3u4"))),
    180: ("fog_texels", "u1"),
    158: ("tile_grid", record(32, side=(0, "<f8"))),
    159: ("tiles", record(96, origin=(0, "<3f8"), bounds=(24, "(2,3)<f4"), size=(48, "<u8"), name=(56, "16u1"),
                          checksum=72, end=76, kind=(80, "<u2"), level=(82, "<u2"), triangle_count=(88, "<u8"))),
    163: ("tile_file_sizes", "<u8"),
    164: ("piece_keys", "<u8"),
    165: ("pieces", record(40, offset=(0, "<u8"), first_mark=(16, "<u8"), mark_count=(24, "<u8"))),
    166: ("piece_bytes", "u1"),
    167: ("piece_marks", "u1"),
    169: ("tile_runs", record(40, key=(0, "<u8"), offset=(8, "<u8"), size=(16, "<u8"), addends=(24, "<2u4"), padding=32)),
}


class Damaged(Exception):
    pass


def xxh32(data):
    p1, p2, p3, p4, p5 = 2654435761, 2246822519, 3266489917, 668265263, 374761393

    def turn(value, bits):
        value &= NONE
        return (value << bits | value >> (32 - bits)) & NONE

    stripes_end, words_end = len(data) & ~15, len(data) & ~3
    total = p5
    if stripes_end:
        lanes = [p1 + p2, p2, 0, -p1]
        for stripe in struct.iter_unpack("<4I", data[:stripes_end]):
            lanes = [turn(lane + word * p2, 13) * p1 for lane, word in zip(lanes, stripe)]
        total = sum(map(turn, lanes, (1, 7, 12, 18)))
    total += len(data)
    for (word,) in struct.iter_unpack("<I", data[stripes_end:words_end]):
        total = turn(total + word * p3, 17) * p4
    for byte in data[words_end:]:
        total = turn(total + byte * p5, 11) * p1
    total &= NONE
    for shift, prime in (15, p2), (13, p3), (16, 1):
        total = (total ^ total >> shift) * prime & NONE
    return total


def run(array, owner, name):
    """The records that the owner's `first_<name>` and `<name>_count` pick."""
    return array[owner[f"first_{name}"]:][:owner[f"{name}_count"]]


def place(transform, points):
    return points @ transform[:, :3].T.astype(float) + transform[:, 3]


def meet(triangle, origin, direction):
    """(distance, the corners' weights, whether it is the back), or None."""
    a, b, c = triangle.astype(float)
    system = np.column_stack([-direction, b - a, c - a])
    turning = np.linalg.det(system)
    if abs(turning) < 1e-12:
        return None
    distance, u, v = np.linalg.solve(system, origin - a)
    return (distance, np.array([1 - u - v, u, v]), turning < 0) if min(distance, u, v, 1 - u - v) >= 0 else None


class Pack:
    """Has an array for each of SECTIONS. Positions are relative to `origin`."""

    def __init__(self, data):
        signature, version, checksum, size, *origin, count = struct.unpack_from("<8sIIQ3dI", data)
        if (signature, version) != (b"\x89SPK\r\n\x1a\n", 1) or size > len(data):
            raise Damaged("the header")
        end = 64 + 40 * count
        if xxh32(data[16:end]) != checksum:
            raise Damaged("the directory")
        self.origin = np.array(origin)
        self.directory = np.frombuffer(data, ENTRY, count, 64)
        bodies = {}
        for kind, _, offset, count, stride, checksum in self.directory.tolist():
            bodies[kind] = data[offset:offset + count * stride]
            if offset % 64 or offset < end or any(data[end:offset]) or xxh32(bodies[kind]) != checksum:
                raise Damaged(f"section {kind}")
            if kind in SECTIONS and stride != np.dtype(SECTIONS[kind][1]).itemsize:
                raise Damaged(f"the stride of section {kind}")
            end = offset + count * stride
        if end != size:
            raise Damaged("the file's size")
        for kind, (name, layout) in SECTIONS.items():
            setattr(self, name, np.frombuffer(bodies.get(kind, b""), layout))

    def string(self, offset):
        return self.strings[offset:].tobytes().partition(b"\0")[0].decode()

    # ---- What is drawn ----

    def shown(self):
        """(index, instance) for those that are drawn and solid at the start."""
        return [(index, instance) for index, instance in enumerate(self.instances)
                if not instance["flags"] & OFF and instance["lod_level"] == 0]

    def chunks_of(self, instance):
        return run(range(len(self.chunks)), self.meshes[instance["mesh"]], "chunk")

    def triangles(self, shape_of):
        """The scene in world space, where shape_of(instance's index, chunk) gives each chunk's."""
        parts = [place(instance["transform"], shape_of(index, chunk))[:, ::-1 if instance["flags"] & MIRRORED else 1]
                 for index, instance in self.shown() for chunk in self.chunks_of(instance)]
        return np.concatenate([*parts, self.terrain_triangles()])

    def drawn(self, spans, corners, positions):
        runs = [run(corners, span, "triangle") for span in spans if self.traits[span["traits"]]["flags"] & DRAW]
        return positions[np.concatenate([corners[:0], *runs])]

    def level(self, instance, chunk, number):
        """A chunk's triangles at that level of detail, or at its coarsest."""
        if number and len(self.lod_chains):
            own = self.lod_instance_chains[instance] if len(self.lod_instance_chains) else NONE
            levels = run(self.lod_levels, self.lod_chains[chunk if own == NONE else own], "level")[:number]
            if len(levels) and levels[-1]["same_as"]:
                return self.drawn(run(self.lod_spans, levels[-1], "span"), self.lod_corners, self.lod_positions)
        return self.drawn(run(self.spans, self.chunks[chunk], "span"), self.corners, self.positions)

    def parent_level(self, chunk, number):
        """The same, but the first chunk under a parent that has that level gives the parent's, and the rest none."""
        def drawn_by(chain):
            found, level = chain, min(number, self.lod_chains[chain]["level_count"])
            while (chain := self.lod_parents[chain]) != NONE:
                if level and run(self.lod_levels, self.lod_chains[chain], "level")[:level][-1]["same_as"]:
                    found = chain
            return found, level
        is_first = all(drawn_by(earlier) != drawn_by(chunk) for earlier in range(chunk))
        return self.level(0, *drawn_by(chunk))[:None if is_first else 0]

    def progressive(self, chunk):
        """Yields a chunk's triangles after each step of its progressive mesh."""
        mesh = self.progressive_meshes[self.lod_chains[chunk]["progressive"]]
        steps, spans = run(self.progressive_steps, mesh, "step"), run(self.lod_spans, mesh, "span").copy()
        spans["triangle_count"] = 0
        slots = np.zeros((steps[-1]["triangle_count"], 3), np.uint32)
        triangles = self.progressive_triangles[mesh["first_triangle"]:]
        edits = self.progressive_edits[mesh["first_edit"]:]
        triangles_done = edits_done = 0
        for triangle_count, edit_count in steps.tolist():
            for triangle in triangles[triangles_done:triangle_count]:
                span = spans[triangle["span"]]
                slots[span["first_triangle"] + span["triangle_count"]] = triangle["corners"]
                span["triangle_count"] += 1
            for index, coarse, fine in edits[edits_done:edit_count].tolist():
                if slots.flat[index] != coarse:
                    raise Damaged("an edit")
                slots.flat[index] = fine
            triangles_done, edits_done = triangle_count, edit_count
            yield self.drawn(spans, slots, self.lod_positions)

    def terrain_triangles(self):
        if not len(self.terrain):
            return np.zeros((0, 3, 3))
        corner, scale, columns, rows = self.terrain[0]
        column, row = np.meshgrid(np.arange(columns), np.arange(rows))
        samples = np.stack([column, self.terrain_heights.reshape(rows, columns), row], -1)
        points = corner + samples.astype(np.float32) * scale
        first, across, below, last = points[:-1, :-1], points[:-1, 1:], points[1:, :-1], points[1:, 1:]
        return np.stack([first, below, last, first, last, across], 2).reshape(-1, 3, 3)

    # ---- Rays ----

    def leaves(self, tree, origin, direction, trait):
        """Yields the low 31 bits of the link to each leaf of a tree whose box the ray meets."""
        waiting = [root] if (root := int(self.sbvh_trees[tree]["root"])) != NONE else []
        while waiting:
            node = self.sbvh_nodes[waiting.pop()]
            with np.errstate(divide="ignore", invalid="ignore"):
                padded = node["bounds"] + np.array([[-1e-4], [1e-4]])
                times = (padded - origin[:, None, None]) / direction[:, None, None]
            met = np.maximum(times.min(1).max(0), 0) <= times.max(1).min(0)
            for link in node["links"][met & (node["traits"] & trait != 0)].tolist():
                if link >> 31:
                    yield link & 0x7FFFFFFF
                else:
                    waiting.append(link)

    def leaf_triangles(self, first):
        """Yields the key and the corners of each triangle of the leaf that starts at that word."""
        header = int(self.sbvh_leaves[first])
        count, vertex_count = (header & 7) + 1, (header >> 3 & 15) + 1
        rows = self.sbvh_leaves[first + 1 + count:][:3 * vertex_count].view("<f4").reshape(3, vertex_count)
        for word in self.sbvh_leaves[first + 1:][:count].tolist():
            yield (header & ~127) + (word >> 13), rows.T[[word & 15, word >> 4 & 15, word >> 8 & 15]]

    def corners_below(self, link):
        if link >> 31:
            return np.concatenate([corners for _, corners in self.leaf_triangles(link & 0x7FFFFFFF)])
        return np.concatenate([self.corners_below(child) for child in self.sbvh_nodes[link]["links"].tolist()
                               if child != NONE])

    def volume_excesses(self):
        """Yields, for each second volume, how far its triangles reach beyond it."""
        axes = np.array([(n // 9, n // 3 % 3, n % 3) for n in range(14, 27)]) - 1
        for tree, (kind, first) in zip(self.sbvh_trees, self.volume_trees.tolist()):
            size, root = (0, 4, 15, 26)[kind], int(tree["root"])
            links = self.sbvh_nodes["links"][root:root + int(tree["node_count"])].ravel() if kind else []
            for place, link in enumerate(map(int, links)):
                if link == NONE:
                    continue
                volume, points = self.tree_volumes[first + place * size:][:size].astype(float), self.corners_below(link)
                if kind == 1:
                    yield np.linalg.norm(points - volume[:3], axis=1).max() - volume[3]
                elif kind == 2:
                    yield (abs((points - volume[:3]) @ volume[3:12].reshape(3, 3).T) - volume[12:]).max()
                else:
                    yield np.maximum(volume[::2] - points @ axes.T, points @ axes.T - volume[1::2]).max()

    def hits(self, origin, direction, trait):
        """Yields each triangle with that trait along a ray, in no order; a split one perhaps several times."""
        tree_of_instances = len(self.meshes)
        for index in [0, *self.leaves(tree_of_instances, origin, direction, trait)]:
            instance = self.instances[index]
            if instance["flags"] & OFF:
                continue
            ray = place(instance["inverse"], origin), instance["inverse"][:, :3] @ direction
            for first in self.leaves(instance["mesh"], *ray, trait):
                for key, corners in self.leaf_triangles(first):
                    first_triangle, node, traits = self.sbvh_parts[key >> 7]
                    found = meet(corners, *ray)
                    if found and self.traits[traits]["flags"] & trait:
                        yield dict(zip(("distance", "weights", "back"), found), instance=index,
                                   triangle=first_triangle + (key & 127),
                                   node=instance["node"] if index else node, traits=self.traits[traits])

    def cast(self, origin, direction, trait):
        """The nearest hit, the terrain aside, or None."""
        return min(self.hits(origin, direction, trait), key=lambda hit: hit["distance"], default=None)

    # ---- Light ----

    def sample(self, region, texel, page):
        width, height, page_count = self.light_atlas[0].tolist()
        page = int(page) + int(region["page"])
        point = np.clip(texel * region["scale"] + region["offset"] - 0.5, 0, (width - 1, height - 1))
        total = np.zeros(3)
        for step in itertools.product((0, 1), repeat=2):
            x, y = near = np.floor(point).astype(int) + step
            word = int(self.light_texels.reshape(page_count, height, width)[page, min(y, height - 1), min(x, width - 1)])
            parts = np.array([word, word >> 9, word >> 18]) & 511
            total += np.prod(1 - abs(point - near)) * parts * 2.0 ** ((word >> 27) - 24)
        return total * self.light_pages[page]["scale"]

    def sum_layers(self, factors, openness):
        """Lux at each texel of each page, or NaN where it never changes. Every node is in place."""
        width, height, page_count = self.light_atlas[0].tolist()
        columns, rows = -(-width // 8), -(-height // 8)
        blocks = np.full((page_count * rows * columns, 64, 3), np.nan)
        blocks[self.layer_patches["block"]] = 0
        for patch in self.layer_patches:
            layer, stored = self.light_layers[patch["layer"]], self.patch_rows[patch["first_row"]:]
            weight = np.ones(3) if layer["group"] == NONE else np.array(factors[layer["group"]], float)
            for term in itertools.takewhile(bool, layer["doors"]):
                weight *= abs(term % 2 - openness[term // 2 - 1])
            if patch["format"] == 1:
                values = stored[0].astype(float)[:, None] ** 2
            else:
                words = np.frombuffer(stored[:4].tobytes(), "<u4").astype(int)[:, None]
                values = (words >> [0, 9, 18] & 511) * 2.0 ** ((words >> 27) - 24)
            blocks[patch["block"]] += values * patch["scale"] * weight
        pages = blocks.reshape(page_count, rows, columns, 8, 8, 3).swapaxes(2, 3)
        return pages.reshape(page_count, 8 * rows, 8 * columns, 3)[:, :height, :width]

    def reflection(self, probe, direction):
        """The radiance in the nearest texel of a probe's level 0."""
        side = int(self.reflections[0]["side"])
        x, y, z = direction / np.abs(direction).sum()
        u, v = (x, z) if y >= 0 else (np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z))
        column, row = (round((value + 1) / 2 * (side - 1)) for value in (u, v))
        word = int(self.reflection_texels[(probe * side + row) * side + column])
        parts = np.array([word >> shift & 511 for shift in (0, 9, 18)])
        return parts * 2.0 ** ((word >> 27) - 24) * self.reflection_probes[probe]["scale"]

    def irradiance(self, hit):
        """What the lightmap holds at a hit; None where probes give the light."""
        region = self.light_regions[hit["instance"]]
        corners = self.light_vertices[self.corners[hit["triangle"]]]
        if region["page"] == NONE or corners[0]["mode"] == 0:
            return None
        texels = corners["texel"] + corners["back_shift"] * int(hit["back"])
        pages = corners["back_page" if hit["back"] else "page"]
        if corners[0]["mode"] == 1:
            return self.sample(region, hit["weights"] @ texels, pages[0])
        return hit["weights"] @ [self.sample(region, *corner) for corner in zip(texels, pages)]

    def terrain_irradiance(self, point):
        region = self.light_regions[len(self.instances)]
        texel = (point - self.terrain[0]["corner"])[::2]
        if not len(self.terrain_light_nodes):
            return self.sample(region, texel, 0)
        roots, coarse = np.array(self.terrain_light[0].tolist()), texel * region["scale"]
        for level in itertools.count():
            column, row = place = np.clip(np.floor(coarse * 2**level / 16), 0, roots * 2**level - 1).astype(int)
            if level == 0:
                node = int(self.terrain_light_nodes[row * roots[0] + column])
            else:
                node = int(self.terrain_light_nodes[node + column % 2 + row % 2 * 2])
            if node == NONE:
                return self.sample(region, texel, 0)
            if node >> 31:
                fine = coarse * 2**level - 16 * place + (node & 4095, node >> 12 & 4095)
                return self.sample(region, fine / region["scale"], 0)

    # ---- Visibility ----

    def items(self):
        """For each item, its instance and how many triangles it draws."""
        merged = self.clusters[:self.meshes[0]["cluster_count"]]
        found = [(0, int(count) if self.traits[traits]["flags"] & DRAW else 0) for count, traits in merged]
        for index, instance in enumerate(self.instances[1:], 1):
            if instance["first_item"] != len(found):
                raise Damaged("an instance's first item")
            found += [(index, len(self.level(index, chunk, 0))) for chunk in self.chunks_of(instance)]
        return found

    def cell_at(self, point):
        """The cell of the lattice point (i, j, k), or NONE."""
        child, side = int(self.vis_lattice[0]["root"]), 8 << int(self.vis_lattice[0]["depth"])
        while not child >> 31:
            side //= 2
            child = int(self.vis_tree[child + point // side % 2 @ (1, 2, 4)])
        if child >= 0xC0000000:
            return NONE if child == NONE else child - 0xC0000000
        leaf = self.vis_tree[child - 0x80000000:].tolist()
        unit, last = divmod(leaf[0], 16)
        bits = 1 if last < 2 else 2 if last < 4 else 4
        bit = bits * (point % 8 @ (1, 8, 64))
        return leaf[1 + (int(self.vis_labels[64 * unit + bit // 8]) >> bit % 8 & (1 << bits) - 1)]

    def cells_of(self, eye):
        grid = self.vis_lattice[0]
        lowest = np.floor((eye - grid["origin"]) / grid["spacing"]).astype(int)
        if (lowest < 0).any() or (lowest + 1 >= grid["points"]).any():
            return {NONE}
        around = [lowest + step for step in itertools.product((0, 1), repeat=3)]
        reached = [point for point in around if not any(
            hit["distance"] <= 1 and (not hit["back"] or hit["traits"]["flags"] & TWO_SIDED)
            for hit in self.hits(eye, grid["origin"] + grid["spacing"] * point - eye, OCCLUDE))]
        cells = set(map(self.cell_at, reached or around))
        return cells if reached or len(cells) == 1 else {NONE}

    def row(self, offset, length):
        nibbles = (byte >> shift & 15 for byte in self.vis_rows[offset:].tolist() for shift in (0, 4))
        bits, value = [], False
        while len(bits) < length:
            count = 0
            for digit, nibble in enumerate(nibbles):
                count += (nibble & 7) * 8 ** digit
                if nibble < 8:
                    break
            bits += [value] * count
            value = not value
        if len(bits) != length:
            raise Damaged("a row")
        return bits

    def triangles_in_pvs(self, eye):
        """How many still, drawn triangles the PVS keeps, the terrain aside; None if it does not say."""
        pairs = [[NONE] if cell == NONE else self.vis_packed_cells[cell]["rows"] for cell in self.cells_of(eye)]
        if any(pair[0] == NONE for pair in pairs):
            return None
        items, shown = self.items(), dict(self.shown())
        length = len(items) + self.vis_lattice[0]["zone_count"]
        seen = np.any([np.logical_xor.reduce([self.row(offset, length) for offset in pair if offset != NONE])
                       for pair in pairs], 0)
        return sum(count for (index, count), bit in zip(items, seen)
                   if bit and index in shown and not shown[index]["flags"] & MOVABLE)


def assemble(data, library):
    """The pack that a thin tile's bytes stand for."""
    parts = []
    for key, offset, size, addends, padding in Pack(data).tile_runs.tolist():
        part = data[offset:offset + size]
        if key:
            offset, first_mark, mark_count = library.pieces[library.piece_keys.tolist().index(key)].tolist()
            words = library.piece_bytes[offset:offset + size].view("<u4").copy()
            marks = (library.piece_marks[first_mark:first_mark + mark_count, None] >> [0, 2, 4, 6] & 3).ravel()[:len(words)]
            words[:len(marks)] += np.array([0, *addends, 0], "<u4")[marks]
            part = words.tobytes()
        parts += [part, bytes(padding)]
    return b"".join(parts)
