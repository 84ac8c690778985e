"""The second reader's fog tables and volumes, written from the specification alone."""

import numpy as np

STEPS = 32


def sample(texture, place):
    """`texture` is indexed by y, z and x, and `place` runs from 0 to 1 along x, y and z."""
    for along in place[[1, 2, 0]]:
        count = len(texture)
        weights = [np.interp(along * count - 0.5, range(count), unit) for unit in np.eye(count)]
        texture = np.tensordot(weights, texture, 1)
    return texture / 255


def optical_depth(pack, volume, eye, point):
    start, end = ((each - volume["low"]) / (volume["high"] - volume["low"]) for each in (eye, point))
    with np.errstate(divide="ignore"):
        crossings = np.sort([-start / (end - start), (1 - start) / (end - start)], axis=0)
    enter, leave = max(0, *crossings[0]), min(1, *crossings[1])
    if leave <= enter:
        return 0
    mean = 1
    x, y, z = volume["sides"].tolist()
    if x:
        texture = pack.fog_texels[volume["first_texel"]:][:x * y * z].reshape(y, z, x)
        middles = enter + (np.arange(STEPS) + 0.5) / STEPS * (leave - enter)
        mean = np.mean([sample(texture, start + t * (end - start)) for t in middles])
    return volume["density"] * (leave - enter) * np.linalg.norm(point - eye) * mean


def transmittance(pack, eye, point):
    """Of a pack with a table, or with no fog but its volumes. The points are in the pack's space."""
    share = np.interp(np.linalg.norm(point - eye), *pack.fog_table.T) if len(pack.fog_table) else 1
    return share * np.exp(-sum(optical_depth(pack, volume, eye, point) for volume in pack.fog_volumes))
