"""Face recognition that says "unknown" at a stated error rate.

The functions here share one Engine for each pack and rate. likeness.learn has ITML and Sub-SML.
"""

import functools
import os
import warnings
from typing import Any

from . import _core
from ._core import (
    EmbeddedFace,
    Engine,
    Face,
    Gallery,
    Identification,
    Person,
    Verification,
    evaluate_embeddings,
)
from .errors import Error, InputError, NotFoundError, StorageError
from .photos import Photo

__version__ = _core.version
__all__ = [
    "EmbeddedFace",
    "Engine",
    "Error",
    "Face",
    "Gallery",
    "Identification",
    "InputError",
    "NotFoundError",
    "Person",
    "Photo",
    "StorageError",
    "Verification",
    "detect",
    "embed",
    "evaluate",
    "evaluate_embeddings",
    "get_model",
    "verify",
]

type _Path = str | os.PathLike[str]


@functools.lru_cache(maxsize=4)
def _engine(model: str | None, false_accept_rate: float | None) -> Engine:
    engine = Engine(model, false_accept_rate=false_accept_rate)
    if engine.uses_fallback_model:
        warnings.warn(
            "using the weaker dlib pack; likeness.get_model() gets the better one", stacklevel=3
        )
    return engine


def get_model(name: str = "standard", *, source: _Path | None = None) -> None:
    """Downloads and installs a published pack, or takes its files from a folder or mirror."""
    _core.get_model(name, source=None if source is None else os.fspath(source))
    _engine.cache_clear()


def verify(
    a: Photo,
    b: Photo,
    *,
    model: str | None = None,
    false_accept_rate: float | None = None,
    liveness: bool = False,
) -> Verification:
    """Whether the photos' main faces are one person. Liveness is asked of `b`."""
    return _engine(model, false_accept_rate).verify(a, b, liveness=liveness)


def detect(photo: Photo, *, model: str | None = None, main_face: bool = False) -> list[Face]:
    """The faces, largest first."""
    return _engine(model, None).detect(photo, main_face=main_face)


def embed(photo: Photo, *, model: str | None = None, main_face: bool = False) -> list[EmbeddedFace]:
    """The faces with their embeddings, largest first."""
    return _engine(model, None).embed(photo, main_face=main_face)


def evaluate(
    source: _Path,
    *,
    model: str | None = None,
    images: _Path | None = None,
    groups: _Path | None = None,
    report: _Path | None = None,
    cache: bool = True,
) -> dict[str, Any]:
    """Error rates on a folder per person or a list, as `likeness evaluate --json` gives them."""
    return _engine(model, None).evaluate(
        source, images=images, groups=groups, report=report, cache=cache
    )
