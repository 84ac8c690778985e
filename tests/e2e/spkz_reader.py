"""A second reader of downloads, written from formats/spkz.md, to hold that page to the truth."""

import ctypes
import struct
from collections import namedtuple
from ctypes import c_size_t

import numpy as np

ZSTD, MESHOPT, XXHASH = map(ctypes.CDLL, ("libzstd.so.1", "libmeshoptimizer.so", "libxxhash.so.0"))
RECORDS, REPEATS, LEAVES, BOUNDS, PREVIEW, FILLER = range(6)
NONE, PLANES, COLUMNS, DELTA8, DELTA16, DELTA32, HDR, VERTICES, TRIANGLES = range(9)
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


def restore_hdr(errors, row):
    texels = []
    for i, word in enumerate(errors):
        left = texels[-1] if i else 0
        around = (left, texels[i - row], texels[i - row - 1]) if row and i > row else (left,) * 3
        exponent = ((left >> 27) + (word >> 27)) % 32
        guesses, steps = [], []
        for c in range(3):
            a, b, corner = (min((t >> 9 * c & 511) << (t >> 27) >> exponent, 511) for t in around)
            guesses.append(sorted((a, b, a + b - corner))[1])
            steps.append(signed((word >> 8 * c & 255) | (word >> 24 + c & 1) << 8))
        green = (guesses[1] + steps[1]) % 512
        red, blue = (((min((guesses[c] * green + guesses[1] // 2) // guesses[1], 511) if guesses[1] else green)
                      + steps[c]) % 512 for c in (0, 2))
        texels.append(red | green << 9 | blue << 18 | exponent << 27)
    return np.array(texels, "<u4").tobytes()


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
        return restore_hdr(codes_of(content, count), block.row)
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
        made = (restore_leaves(block, content, image) if block.type == LEAVES else
                expand(block, content, image) if block.type == REPEATS else
                unfilter(block, content, block.size // block.stride))
        assert len(made) == block.size
        image[block.offset:block.offset + block.size + block.padding] = made + bytes(block.padding)
    assert xxh32(image[:header.pack_size]) == header.pack_checksum
    return [*packs, (header.file_size, bytes(image[:header.pack_size]))]
