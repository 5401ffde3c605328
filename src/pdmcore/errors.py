"""The errors that pdmcore raises on purpose. Each is also the built-in type one would catch."""


class Error(Exception):
    """The base of every error that pdmcore raises on purpose."""


class InputError(Error, ValueError):
    """An argument or a set of samples that cannot be used."""


class InputTypeError(Error, TypeError):
    """An argument of the wrong type."""


class FormatError(Error, ValueError):
    """A label, image, video or model file whose contents cannot be read."""


class FileError(Error, OSError):
    """A file, folder, camera or stream that cannot be opened or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder that does not exist."""


class LabelError(Error, ValueError):
    """An image that cannot be labelled automatically. The message gives the reason."""


class BusyError(Error, RuntimeError):
    """An object that serves one thread at a time was used from two."""


class DependencyError(Error, ImportError):
    """A library that this work needs cannot be loaded. The message gives the fix."""


class CancelledError(Error, RuntimeError):
    """Work that was stopped because its caller asked for that."""
