"""XML, read without expanding an entity or fetching a DTD."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from ...data.limits import FILE_SIZE, NESTING, check_size
from ...errors import CrowdCorefError
from .files import open_bytes


def events(path: Path) -> Iterator[tuple[str, Element]]:
    """Each element's "start" and "end"."""
    try:
        with open_bytes(path) as stream:
            # Seeking unpacks gzip without keeping it.
            stream.seek(FILE_SIZE)
            check_size(FILE_SIZE + len(stream.read(1)), FILE_SIZE, "the size of the XML")
            stream.seek(0)
            depth = 0
            for event, element in iterparse(stream, events=("start", "end")):
                depth += 1 if event == "start" else -1
                check_size(depth, NESTING, "the nesting of the XML")
                yield event, element
    except CrowdCorefError:
        raise
    except DefusedXmlException:
        raise CrowdCorefError("the XML declares entities, which are never expanded") from None
    except (ParseError, LookupError, ValueError) as error:
        raise CrowdCorefError(
            f"the file is truncated or is not valid XML ({error}); export it again"
        ) from None
