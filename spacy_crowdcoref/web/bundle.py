"""The ES modules as one classic script, since a page on disk may not import modules.

The modules keep to named imports of relative paths, and `export` before a declaration.
"""

import base64
import hashlib
import json
import posixpath
import re
from functools import cache
from pathlib import Path

WEB = Path(__file__).parent.parent / "annotator" / "web"

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


@cache
def script(entry: str = "crowd-coref.js") -> str:
    """A script that runs a module. The default one defines the element."""
    modules: dict[str, str] = {}
    _link(entry, modules)
    return "\n".join(['(() => {\n"use strict";\nconst modules = {};', *modules.values(), "})();\n"])


def script_hash(code: str) -> str:
    """The SHA-256 by which a content security policy allows an inline script."""
    return base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()


def _link(name: str, modules: dict[str, str]) -> None:
    """Adds a module after those that it imports."""

    def imported(match: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
        if other not in modules:
            _link(other, modules)
        return f"const {match[1]} = modules[{json.dumps(other)}];"

    source = _IMPORT.sub(imported, (WEB / name).read_text(encoding="utf-8"))
    exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", source)
    modules[name] = (
        f"modules[{json.dumps(name)}] = (() => {{\n{body}return {{ {exports} }};\n}})();"
    )
