"""The container of a model: a zip of `manifest.json` and `.npy` arrays. Nothing in it is ever run."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relrl.base.errors import LimitError, ModelError, OptionError
from relrl.base.files import MEGABYTE, PathLike, write_atomically
from relrl.models.migrations import MIGRATIONS

FORMAT = "relrl-model"
VERSION = 4
MANIFEST = "manifest.json"
MAX_UNPACKED = 128 * MEGABYTE
MAX_MANIFEST = 16 * MEGABYTE

_DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, ArithmeticError, EOFError, RuntimeError, SyntaxError,
    TokenError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def write_archive(path: PathLike, manifest: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """The same content always gives the same bytes."""
    members = {MANIFEST: json.dumps({"format": FORMAT, "version": VERSION, **manifest}, indent=1).encode()}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    _check_sizes(path, {name: len(data) for name, data in members.items()})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    write_atomically(path, packed.getvalue())


def read_archive(path: PathLike, data: bytes) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    if not data.startswith(b"PK"):
        raise ModelError(
            f"{path}: this is not a relrl model. Models are written by `relrl train`; rules end in .rules."
        )
    with reporting_damage(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {member.filename: member for member in archive.infolist()}
        _check_sizes(path, {name: member.file_size for name, member in members.items()})
        manifest = json.loads(_read_member(archive, members[MANIFEST]))
        if manifest["format"] != FORMAT or type(manifest["version"]) is not int or manifest["version"] < 1:
            raise ValueError("its manifest is not a relrl model's")
        if manifest["version"] > VERSION:
            raise ModelError(
                f"{path}: this model has format version {manifest['version']}, newer than the version {VERSION} "
                "that this relrl reads. Upgrade relrl."
            )
        for version in range(manifest["version"], VERSION):
            MIGRATIONS[version](manifest)
        return manifest, {
            name.removesuffix(".npy"): _to_array(_read_member(archive, member))
            for name, member in members.items()
            if name.endswith(".npy")
        }


@contextmanager
def reporting_damage(path: PathLike) -> Iterator[None]:
    """Turns whatever untrusted content makes the block raise into one line."""
    try:
        yield
    except OptionError as error:
        raise ModelError(f"{path}: this model is damaged, or needs a newer relrl: {error}") from None
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ModelError(f"{path}: this model is damaged ({cause:.120}). Restore it or train again.") from None


def _check_sizes(path: PathLike, sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_UNPACKED:
        raise LimitError(f"{path}: the model unpacks to more than the limit of {MAX_UNPACKED // MEGABYTE} MB.")
    if sizes.get(MANIFEST, 0) > MAX_MANIFEST:
        raise LimitError(f"{path}: the model's manifest is larger than the limit of {MAX_MANIFEST // MEGABYTE} MB.")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # For these two methods, and for a read of a given size, zipfile unpacks no more than is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it uses an unknown compression")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _to_array(data: bytes) -> NDArray[Any]:
    """`np.load` would allocate whatever the header claims."""
    file = io.BytesIO(data)
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("an array has an unknown version")
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biuf" or fortran_order or math.prod(shape) > len(data) or max(shape, default=0) > len(data):
        raise ValueError("an array has the wrong type or shape")
    return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape)
