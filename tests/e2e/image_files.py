"""Writes the image formats that Python's own library does not. Pixels are (row, column, channel)."""

import struct
import zlib

import numpy as np


def tiff(pixels, order="<", tile=None, planar=False, more=None):
    """Deflated, in strips of 3 rows or in square tiles. `more` has further tags with short values."""
    pixels = np.atleast_3d(pixels)
    height, width, count = pixels.shape
    rows, columns = (tile, tile) if tile else (3, width)
    if tile:
        pixels = np.pad(pixels, [(0, -height % tile), (0, -width % tile), (0, 0)])
    planes = np.split(pixels, count, axis=2) if planar else [pixels]
    blocks = [zlib.compress(plane[y:y + rows, x:x + columns].astype(pixels.dtype.newbyteorder(order)).tobytes())
              for plane in planes for y in range(0, height, rows) for x in range(0, width, columns)]
    sizes = [len(block) for block in blocks]
    offsets = list(8 + np.cumsum([0, *sizes[:-1]]))
    tags = {256: [width], 257: [height], 258: [8 * pixels.itemsize] * count, 259: [8], 262: [2 if count > 2 else 1],
            277: [count], 284: [1 + planar], 339: [" uif".index(pixels.dtype.kind)] * count, **(more or {})}
    tags |= {322: [tile], 323: [tile], 324: offsets, 325: sizes} if tile else {273: offsets, 278: [rows], 279: sizes}
    body, entries = b"".join(blocks), b""
    for tag, values in sorted(tags.items()):
        data = struct.pack(f"{order}{len(values)}H", *values)
        place = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack(order + "I", 8 + len(body))
        entries += struct.pack(order + "2HI", tag, 3, len(values)) + place
        body += data
    start = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return start + body + struct.pack(order + "H", len(tags)) + entries + bytes(4)


def exr(channels, bottom_first=False, tile=None, compression=0):
    """Uncompressed, whatever it claims. `channels` maps names to (row, column) of float16 or float32."""
    channels = dict(sorted(channels.items()))
    height, width = next(iter(channels.values())).shape
    listed = b"".join(name.encode() + struct.pack("<x4i", values.itemsize // 2, 0, 1, 1) for name, values in channels.items())
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = [("channels", "chlist", listed + b"\0"), ("compression", "compression", bytes([compression])),
                  ("dataWindow", "box2i", window), ("displayWindow", "box2i", window),
                  ("lineOrder", "lineOrder", bytes([bottom_first])), ("pixelAspectRatio", "float", struct.pack("<f", 1)),
                  ("screenWindowCenter", "v2f", bytes(8)), ("screenWindowWidth", "float", struct.pack("<f", 1))]
    if tile:
        attributes.append(("tiles", "tiledesc", struct.pack("<2IB", tile, tile, 0)))
    header = b"v/1\1" + struct.pack("<I", 0x202 if tile else 2) + b"".join(
        f"{name}\0{kind}\0".encode() + struct.pack("<I", len(value)) + value for name, kind, value in attributes) + b"\0"
    rows, columns, chunks = tile or 1, tile or width, []
    for y in range(0, height, rows):
        for x in range(0, width, columns):
            data = b"".join(values[row, x:x + columns].tobytes()
                            for row in range(y, min(y + rows, height)) for values in channels.values())
            place = struct.pack("<4i", x // tile, y // tile, 0, 0) if tile else struct.pack("<i", y)
            chunks.append(place + struct.pack("<I", len(data)) + data)
    step = -1 if bottom_first else 1
    offsets = len(header) + 8 * len(chunks) + np.cumsum([0, *map(len, chunks[::step][:-1])])
    return header + offsets[::step].astype("<u8").tobytes() + b"".join(chunks[::step])


def dds(data, kind, size=(4, 4), caps2=0):
    """`kind` is a FourCC, a DXGI format's number, or the bit count and the four masks."""
    if isinstance(kind, tuple):
        layout = struct.pack("<7I", 0x40 | (kind[4] > 0), 0, *kind)
    else:
        layout = struct.pack("<I4s20x", 4, kind if isinstance(kind, bytes) else b"DX10")
    extension = struct.pack("<5I", kind, 3, 0, 1, 0) if isinstance(kind, int) else b""
    return (b"DDS " + struct.pack("<4I56xI", 124, 0x1007, size[1], size[0], 32) + layout
            + struct.pack("<2I12x", 0x1000, caps2) + extension + data)


def webp(color, side=4):
    """Lossless, in one RGBA colour: each of the five prefix codes has one symbol, so pixels take no bits."""
    fields = [(0x2F, 8), (side - 1, 14), (side - 1, 14), (1, 1), (0, 3), (0, 3)]
    for symbol in color[1], color[0], color[2], color[3], 0:
        fields += [(0b101, 3), (symbol, 8)]
    bits = int("".join(f"{value:0{size}b}" for value, size in reversed(fields)), 2)
    return b"RIFF" + struct.pack("<I", 28) + b"WEBPVP8L" + struct.pack("<I", 16) + bits.to_bytes(16, "little")


def read_png(data):
    """For 8-bit RGBA, as our programs write it."""
    width, height = struct.unpack_from(">2I", data, 16)
    rows = np.frombuffer(zlib.decompress(data[data.index(b"IDAT") + 4:]), "u1").reshape(height, -1)
    pixels = np.zeros((height + 1, width + 1, 4), int)
    for y, x in np.ndindex(height, width):
        left, up, corner = near = pixels[[y + 1, y, y], [x, x + 1, x]]
        paeth = near[np.abs(left + up - corner - near).argmin(axis=0), range(4)]
        guess = (0, left, up, (left + up) // 2, paeth)[rows[y, 0]]
        pixels[y + 1, x + 1] = (rows[y, 1 + 4 * x:5 + 4 * x] + guess) % 256
    return pixels[1:, 1:]
