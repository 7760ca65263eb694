"""The engine's errors, each also of the built-in kind that fits it."""


class Error(Exception):
    """`code` is as on the command line, such as "no_face"."""

    code: str


class InputError(Error, ValueError):
    """A photo, name, file or option cannot be used."""


class NotFoundError(Error, LookupError):
    """There is no such person, pack or gallery."""


class StorageError(Error, OSError):
    """A gallery, file or download failed."""


def make(code: str, message: bytes) -> Error:
    kind: type[Error] = InputError
    if code == "unknown_person" or code.endswith("not_found"):
        kind = NotFoundError
    elif code.startswith("gallery_") or code in {"io_error", "download_failed"}:
        kind = StorageError
    elif code == "internal_error":
        kind = Error
    error = kind(message.decode(errors="replace"))
    error.code = code
    return error
