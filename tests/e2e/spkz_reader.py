"""A second reader of downloads, written from formats/spkz.md, to hold that page to the truth."""

import ctypes
import struct
from collections import namedtuple
from ctypes import c_size_t

import numpy as np

ZSTD, MESHOPT, XXHASH = map(ctypes.CDLL, ("libzstd.so.1", "libmeshoptimizer.so", "libxxhash.so.0"))
RECORDS, REPEATS, LEAVES, BOUNDS, PREVIEW, FILLER, MIPS = range(7)
NONE, PLANES, COLUMNS, DELTA8, DELTA16, DELTA32, HDR, VERTICES, TRIANGLES, TAPS = range(10)
WORD, TOP = 0xFFFFFFFF, 0x80000000
Header = namedtuple("Header", "signature version checksum file_size pack_size image_size pack_checksum limit")
Block = namedtuple("Block", "checksum payload_size offset source size row stride type filter padding payload end")


def xxh32(data):
    return XXHASH.XXH32(bytes(data), c_size_t(len(data)), 0) & WORD


def header_of(data):
    return Header(*struct.unpack_from("<8sIIQQQII", data))


def blocks_of(data):
    at = 64
    while at < header_of(data).file_size:
        fields = struct.unpack_from("<IIQQIIHBBB", data, at)
        end = at + 40 + fields[1]
        assert fields[0] == xxh32(data[at + 4:end])
        yield Block(*fields, data[at + 40:end], end)
        at = end


def signed(code):
    return -(code + 1) // 2 if code & 1 else code // 2


def from_planes(content, count, stride, unit=1):
    return np.frombuffer(content, np.uint8, count * stride).reshape(-1, count, unit).transpose(1, 0, 2).tobytes()


def codes_of(content, count):
    return np.frombuffer(from_planes(content, count, 4), "<u4").tolist()


def add_predictions(errors, stride, row, lane):
    values, step = [], stride // lane
    for i, code in enumerate(np.frombuffer(errors, f"<u{lane}").tolist()):
        predicted = values[i - step] if i >= step else 0
        if row and i // step > row:
            predicted += values[i - row * step] - values[i - (row + 1) * step]
        values.append((predicted + signed(code)) % 256 ** lane)
    return np.array(values, f"<u{lane}").tobytes()


def hdr_errors(content, count):
    """For each texel, the errors of red, green, blue and the exponent."""
    firsts, classes, at = content[:count], [], count
    for first, planes in zip(range(225, 229), (3, 3, 3, 4)):
        size = firsts.count(first)
        classes.append(zip(*(content[at + i * size:at + (i + 1) * size] for i in range(planes))))
        at += planes * size
    assert at == len(content)
    for first in firsts:
        low = (first // 5 % 5, first // 25, first % 5) if first < 225 else next(classes[first - 225])
        high = low[3] if first == 228 else 0
        yield *(low[c] | (high >> c & 1) << 8 for c in range(3)), high >> 3


def restore_hdr(content, count, row):
    def edge(left, above, corner):
        return sorted((left, above, left + above - corner))[1]

    texels = []
    for i, errors in enumerate(hdr_errors(content, count)):
        left = texels[-1] if i else 0
        around = (left, texels[i - row], texels[i - row - 1]) if row and i > row else (left,) * 3
        exponent = (edge(*(t >> 27 for t in around)) + errors[3]) % 32
        guesses = [min(edge(*((t >> 9 * c & 511) << (t >> 27) for t in around)) >> exponent, 511) for c in range(3)]
        green = (guesses[1] + signed(errors[1])) % 512
        red, blue = (((min((guesses[c] * green + guesses[1] // 2) // guesses[1], 511) if guesses[1] else
                       green or guesses[c]) + signed(errors[c])) % 512 for c in (0, 2))
        texels.append(red | green << 9 | blue << 18 | exponent << 27)
    return np.array(texels, "<u4").tobytes()


def restore_by_taps(content, count, stride):
    taps, made = list(struct.iter_unpack("<3I", content[:12 * stride])), bytearray()
    for at, error in enumerate(from_planes(content[12 * stride:], count, stride)):
        a, b, c = (made[at - distance] if 0 < distance <= at else 0 for distance in taps[at % stride])
        made.append((error + a + b - c) % 256)
    return bytes(made)


def unfilter(block, content, count):
    out = ctypes.create_string_buffer(count * block.stride)
    if block.filter == NONE or count == 0:
        return content
    if block.filter == VERTICES:
        assert content[0] == 0xA0
        assert not MESHOPT.meshopt_decodeVertexBuffer(out, c_size_t(count), c_size_t(block.stride), content,
                                                      c_size_t(len(content)))
        return out.raw
    if block.filter == TRIANGLES:
        assert content[count] == 0xE1
        assert not MESHOPT.meshopt_decodeIndexBuffer(out, c_size_t(3 * count), c_size_t(4), content[count:],
                                                     c_size_t(len(content) - count))
        order = (np.frombuffer(content, np.uint8, count)[:, None] + np.arange(3)) % 3
        return np.take_along_axis(np.frombuffer(out.raw, "<u4").reshape(-1, 3), order, 1).tobytes()
    if block.filter == HDR:
        return restore_hdr(content, count, block.row)
    if block.filter == TAPS:
        return restore_by_taps(content, count, block.stride)
    joined = from_planes(content, count, block.stride, 4 if block.filter == COLUMNS else 1)
    return joined if block.filter < DELTA8 else add_predictions(joined, block.stride, block.row, 1 << block.filter - DELTA8)


def expand(block, content, image):
    stride, count = block.stride, block.size // block.stride
    codes = codes_of(content, count)
    fresh, records, cursor, taken = unfilter(block, content[4 * count:], codes.count(0)), [], 0, 0
    for code in codes:
        if code == 0:
            records.append(fresh[taken:taken + stride])
            taken += stride
        elif code % 2:
            records.append(records[-(code + 1) // 2])
        else:
            cursor += signed(code // 2 - 1)
            records.append(bytes(image[block.source + cursor * stride:][:stride]))
            cursor += 1
    return b"".join(records)


def directory(pack):
    [count] = struct.unpack_from("<I", pack, 48)
    return [(kind, offset, records * stride)
            for kind, offset, records, stride in struct.iter_unpack("<I4xQQI12x", bytes(pack[64:64 + 40 * count]))]


def words_of(image, wanted, width):
    [(offset, size)] = [(offset, size) for kind, offset, size in directory(image) if kind == wanted]
    return np.frombuffer(image, "<u4", size // 4, offset).reshape(-1, width)


def restore_leaves(block, content, image):
    corners, positions, parts = (words_of(image, kind, 3).tolist() for kind in (16, 17, 39))
    words, leaf, key = [], [], block.row
    for code in codes_of(content, len(content) // 4):
        key += signed(code >> 2)
        leaf.append((key, code >> 1 & 1))
        if code & 1:
            base, points, triangles = min(leaf)[0] // 128 * 128, {}, []
            for own, split in leaf:
                places = [points.setdefault(tuple(positions[vertex]), len(points))
                          for vertex in corners[parts[own // 128][0] + own % 128]]
                triangles.append(own - base << 13 | split << 12 | places[0] | places[1] << 4 | places[2] << 8)
            words += [base | len(points) - 1 << 3 | len(leaf) - 1, *triangles, *sum(zip(*points), ())]
            leaf = []
    return np.array(words, "<u4").tobytes()


def exchange(stored, predicted):
    return predicted if stored == 0 else 0 if stored == predicted else stored


def restore_bounds(image):
    nodes, leaves = words_of(image, 37, 64), words_of(image, 38, 1).ravel().tolist()

    def order(bits):
        return TOP - 1 - bits if bits & TOP else bits

    for index in reversed(range(len(nodes))):
        node, following = nodes[index], [0, 0]
        for child in range(8):
            is_leaf, place = divmod(int(node[48 + child]), TOP)
            place = place if place == TOP - 1 else exchange(place, following[is_leaf])
            node[48 + child] = is_leaf * TOP + place
            lows, highs, length = [[]] * 3, [[]] * 3, 1 - is_leaf
            if is_leaf and place + 57 <= len(leaves):
                first, count = place + 2 + leaves[place] % 8, leaves[place] // 8 % 16 + 1
                lows = highs = [leaves[first + axis * count:first + (axis + 1) * count] for axis in range(3)]
                length = first + 3 * count - place
            elif not is_leaf and index < place < len(nodes):
                lows, highs = nodes[place][:48].reshape(3, 2, 8).transpose(1, 0, 2).tolist()
            following[is_leaf] = (place + length) % (TOP - 1)
            for axis in range(3):
                low, high = 16 * axis + child, 16 * axis + 8 + child
                node[low] = exchange(node[low], min([0x7F7FFFFF, *lows[axis]], key=order))
                node[high] = exchange(node[high], max([0xFF7FFFFF, *highs[axis]], key=order))


class Part:
    """How the 8 bytes of a colour or of a scalar are read."""

    def __init__(self, is_colour):
        self.is_colour = is_colour
        self.steps = [0, 3, 1, 2] if is_colour else [0, 7, 1, 2, 3, 4, 5, 6]
        self.n, self.bits, self.end_bits = (3, 2, 16) if is_colour else (7, 3, 8)

    def split(self, data):
        word, size = int.from_bytes(data, "little"), 1 << self.end_bits
        return ([word % size, word // size % size],
                [word >> 2 * self.end_bits + self.bits * i & self.n for i in range(16)])

    def channels(self, end):
        return [2 * (end >> 11), end >> 5 & 63, 2 * (end & 31)] if self.is_colour else [end]

    def rounded(self, texel):
        if not self.is_colour:
            return (texel[0] + 14) // 28
        return (texel[0] + 12) // 24 << 11 | (texel[1] + 6) // 12 << 5 | (texel[2] + 12) // 24

    def corrected(self, guess, error):
        if not self.is_colour:
            return (guess + error) % 256
        green = signed(error & 63)
        red, blue = (signed(low & 15 | (high & 1) << 4) + green // 2
                     for low, high in ((error >> 12, error >> 7), (error >> 8, error >> 6)))
        return ((guess >> 11) + red) % 32 << 11 | ((guess >> 5) + green) % 64 << 5 | (guess + blue) % 32

    def restore(self, parents, data):
        texels, parents = [], [self.split(parent) for parent in parents]
        for y, x in np.ndindex(4, 4):
            ends, selectors = parents[y // 2 * 2 + x // 2]
            total = sum(self.steps[selectors[y % 2 * 8 + x % 2 * 2 + i]] for i in (0, 1, 4, 5))
            texels.append([4 * self.n * a + (b - a) * total for a, b in zip(*map(self.channels, ends))])
        order = sorted((sum(texel) + (texel[1] if self.is_colour else 0), i) for i, texel in enumerate(texels))
        guesses = (parents[0][0] if order[0][0] == order[-1][0] else
                   sorted((self.rounded(texels[order[i][1]]) for i in (0, -1)), reverse=True))
        errors, fields = self.split(data)
        ends = list(map(self.corrected, guesses, errors))
        spans = [(4 * self.n * a, b - a) for a, b in zip(*map(self.channels, ends))]
        word, length = ends[0] | ends[1] << self.end_bits, sum(span * span for _, span in spans)
        for i, (texel, field) in enumerate(zip(texels, fields)):
            place = sum((value - start) * span for value, (start, span) in zip(texel, spans))
            step = (field + sum(place > (4 * k + 2) * length for k in range(self.n))) % (self.n + 1)
            word |= self.steps.index(step) << 2 * self.end_bits + self.bits * i
        return word.to_bytes(8, "little")


def restore_mips(image, offset, width, height, texture_format, mip_count):
    parts = [Part(is_colour) for is_colour in {2: [True], 3: [False, True], 4: [False, False]}[texture_format]]
    before = None
    for mip in range(mip_count):
        shape = [(max(side >> mip, 1) + 3) // 4 for side in (height, width)] + [len(parts)]
        blocks = np.frombuffer(image, np.uint8, 8 * int(np.prod(shape)), offset).reshape(*shape, 8)
        for y, x, k in np.ndindex(*shape) if mip else ():
            parents = [before[min(2 * y + i, len(before) - 1), min(2 * x + j, before.shape[1] - 1), k].tobytes()
                       for i, j in np.ndindex(2, 2)]
            blocks[y, x, k] = list(parts[k].restore(parents, blocks[y, x, k].tobytes()))
        before, offset = blocks, offset + blocks.size


def assemble(content, image):
    entries = directory(content)
    pack = bytearray(content[:64 + 40 * len(entries)])
    for (_, offset, size), source in zip(entries, np.frombuffer(content[len(pack):], "<u8").tolist(), strict=True):
        pack += bytes(offset - len(pack)) + image[source:source + size]
    return bytes(pack)


def read(data):
    """The previews and then the pack, each after the count of bytes that it takes."""
    header = header_of(data)
    assert header[:3] == (b"\x89SPZ\r\n\x1a\n", 1, xxh32(data[16:64]))
    image, packs = bytearray(b"?" * header.image_size), []
    for block in blocks_of(data):
        if block.type in (BOUNDS, FILLER):
            if block.type == BOUNDS:
                restore_bounds(image)
            continue
        out = ctypes.create_string_buffer(header.limit)
        size = ZSTD.ZSTD_decompress(out, c_size_t(header.limit), block.payload, c_size_t(block.payload_size))
        content = out.raw[:size]
        if block.type == PREVIEW:
            packs.append((block.end, assemble(content, image)))
            continue
        if block.type == MIPS:
            for chain in struct.iter_unpack("<Q4H", content):
                restore_mips(image, *chain)
            continue
        made = (restore_leaves(block, content, image) if block.type == LEAVES else
                expand(block, content, image) if block.type == REPEATS else
                unfilter(block, content, block.size // block.stride))
        assert len(made) == block.size
        image[block.offset:block.offset + block.size + block.padding] = made + bytes(block.padding)
    assert xxh32(image[:header.pack_size]) == header.pack_checksum
    return [*packs, (header.file_size, bytes(image[:header.pack_size]))]
