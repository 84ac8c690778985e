"""Seeds for the download's fuzzer: the golden downloads, with their zstd frames stored raw."""

import ctypes
import struct
from collections.abc import Iterator
from pathlib import Path

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
HEADER_SIZE, BLOCK_SIZE, LIMIT = 64, 40, 1 << 17
WITHOUT_FRAME = (3, 5)


def stored(frame: bytes) -> bytes:
    """The same content as one raw block (RFC 8878), in a frame that leaves its size unsaid."""
    out = ctypes.create_string_buffer(LIMIT)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(out, ctypes.c_size_t(LIMIT), frame, ctypes.c_size_t(len(frame)))
    assert size >= 0
    return b"\x28\xb5\x2f\xfd\x00\x38" + struct.pack("<I", size << 3 | 1)[:3] + out.raw[:size]


def blocks(data: bytes) -> Iterator[bytes]:
    at = HEADER_SIZE
    while at < len(data):
        record = data[at:at + BLOCK_SIZE]
        [size] = struct.unpack_from("<I", record, 4)
        payload = data[at + BLOCK_SIZE:at + BLOCK_SIZE + size]
        payload = payload if record[34] in WITHOUT_FRAME else stored(payload)
        yield bytes(4) + struct.pack("<I", len(payload)) + record[8:] + payload
        at += BLOCK_SIZE + size


def download(header: bytes, body: bytes) -> bytes:
    """Its checksums are left for the fuzzer to repair."""
    return (header[:16] + struct.pack("<Q", HEADER_SIZE + len(body)) + header[24:44]
            + struct.pack("<I", LIMIT) + header[48:HEADER_SIZE] + body)


def inputs() -> list[bytes]:
    """Each download whole, and each sort of block alone, which is quicker to explore."""
    seeds = []
    for path in sorted(GOLDEN.glob("*.spkz")):
        data = path.read_bytes()
        found = list(blocks(data))
        sorts = {block[34:36]: block for block in sorted(found, key=len, reverse=True)}
        seeds += [download(data, body) for body in (b"".join(found), *sorts.values())]
    return seeds
