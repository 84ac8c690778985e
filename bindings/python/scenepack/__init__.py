"""Scenepack's packs for pipeline scripts: arrays as NumPy views, and rays in batches."""

from ._errors import DamagedPackError, LibraryError, NewerPackError, NotAPackError, PackError
from ._pack import Pack
from ._records import NONE, Geometry, Hits, Instance, Lightmap, Material, Node, Trait

__version__ = "1.1.0"
__all__ = ["NONE", "DamagedPackError", "Geometry", "Hits", "Instance", "LibraryError", "Lightmap", "Material",
           "NewerPackError", "Node", "NotAPackError", "Pack", "PackError", "Trait"]
