"""ES modules joined into one classic script, since a page on disk may not import modules.

The modules keep to named imports of relative paths, JSON files, and `export` before a declaration.
"""

import base64
import hashlib
import json
import posixpath
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_JSON_IMPORT = re.compile(r'^import (\w+) from "(\.[^"]+)" with \{ type: "json" \};$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
_UNSUPPORTED = re.compile(r"^(?:import|export|await)\b.*", re.MULTILINE)


@cache
def bundle(entry: str, *, root: Path = PACKAGE) -> str:
    """A script that runs the module `entry`, which is a path below `root`."""
    modules: dict[str, str] = {}
    _link(root, entry, modules)
    return "\n".join(['(() => {\n"use strict";\nconst modules = {};', *modules.values(), "})();\n"])


def script_hash(code: str) -> str:
    """The SHA-256 by which a content security policy allows an inline script."""
    return base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()


def _link(root: Path, name: str, modules: dict[str, str]) -> None:
    """Adds a module after those that it imports."""

    def target(match: re.Match[str]) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))

    def inlined(match: re.Match[str]) -> str:
        # With no `<`, nothing in the data can end a script element.
        data = json.dumps(json.loads((root / target(match)).read_bytes())).replace("<", "\\u003c")
        return f"const {match[1]} = {data};"

    def imported(match: re.Match[str]) -> str:
        other = target(match)
        if other not in modules:
            _link(root, other, modules)
        return f"const {match[1].replace(' as ', ': ')} = modules[{json.dumps(other)}];"

    source = _IMPORT.sub(imported, (root / name).read_text(encoding="utf-8"))
    source = _JSON_IMPORT.sub(inlined, source)
    exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", source)
    if unsupported := _UNSUPPORTED.search(body):
        raise ValueError(f"{name}: cannot bundle `{unsupported[0]}`")
    modules[name] = (
        f"modules[{json.dumps(name)}] = (() => {{\n{body}return {{ {exports} }};\n}})();"
    )
