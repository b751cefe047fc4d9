"""Zip files, which a workbook is too. They are read in place, and never unpacked to disk."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zipfile import BadZipFile, ZipFile

from ...data.limits import FILE_SIZE, check_packing, check_size
from ...errors import CrowdCorefError

ZIP_MAGIC = b"PK\x03\x04"


@contextmanager
def open_archive(stream: IO[bytes]) -> Iterator[ZipFile]:
    try:
        with ZipFile(stream) as archive:
            yield archive
    except CrowdCorefError:
        raise
    # RuntimeError is for a password, and for a method of packing that Python lacks.
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise CrowdCorefError(f"the zip cannot be unpacked ({error}); copy it again") from None


def check_members(archive: ZipFile, names: list[str]) -> None:
    """A member gives no more bytes than it declares, so the declared sizes can be trusted."""
    members = list(map(archive.getinfo, names))
    size = sum(member.file_size for member in members)
    check_size(size, FILE_SIZE, "the unpacked size")
    check_packing(size, sum(member.compress_size for member in members))
