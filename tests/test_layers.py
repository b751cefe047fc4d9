import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from helpers import CROWD, GOLD, ROOT, python

PACKAGE = "spacy_crowdcoref"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / PACKAGE).rglob("*.py")
}
# The parts that may import spaCy. They work on Docs, or take them.
WITH_SPACY = {"formats", "doc", "embeddings", "mentions", "pipeline", "api"}


def documented_parts():
    """The layout in the docs is the rule: a part imports only from those above it."""
    layout = (ROOT / "docs" / "development.md").read_text().partition("## Layout")[2]
    return re.findall(r"^  (\w+)(?:/|\.py) ", layout.split("```")[1], re.MULTILINE)


def imports(path):
    """Every module that a file imports, at the top or inside a function."""
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield name if (name := f"{module}.{alias.name}") in MODULES else module


def part_of(module):
    return module.partition(".")[2].partition(".")[0]


def test_each_part_imports_only_from_the_parts_above_it():
    parts = documented_parts()
    for module, path in MODULES.items():
        if (part := part_of(module)) in ("", "__main__"):
            continue
        allowed = parts[: parts.index(part) + 1]
        for name in imports(path):
            top = name.partition(".")[0]
            assert top != PACKAGE or part_of(name) in allowed, f"{module} imports {name}"
            assert top != "spacy" or part in WITH_SPACY, f"{module} imports {name}"


def test_no_modules_import_each_other():
    graph = {module: set(imports(path)) & set(MODULES) for module, path in MODULES.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


def test_each_folder_of_tests_mirrors_a_part():
    folders = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert folders <= set(documented_parts())


def loaded_by(code):
    report = "import sys; print(*sorted({'numpy', 'spacy', 'torch'} & set(sys.modules)))"
    return python("-c", f"{code}\n{report}").splitlines()[-1]


def test_commands_load_only_what_they_need(tmp_path):
    def command(*arguments):
        return f"from {PACKAGE}.cli.main import main; assert not main({list(map(str, arguments))})"

    assert loaded_by(command("score", GOLD, GOLD)) == ""
    assert loaded_by(command("convert", GOLD, "--output", tmp_path / "out.jsonl")) == ""
    assert loaded_by(command("aggregate", CROWD, "--output", tmp_path / "out.jsonl")) == "numpy"
