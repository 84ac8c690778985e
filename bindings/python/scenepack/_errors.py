"""The package's exceptions."""


class LibraryError(OSError):
    """The shared library cannot be loaded, or is too old."""


class PackError(Exception):
    """A pack cannot be opened, or cannot answer."""


class NotAPackError(PackError):
    """The bytes are of some other kind."""


class DamagedPackError(PackError):
    """The pack is cut short, or has been altered."""


class NewerPackError(PackError):
    """The pack is sound, but needs a newer library."""
