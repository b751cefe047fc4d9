"""Tables 3 and 5 of Li, Takamura and Ananiadou (COLING 2020), for a folder of MAS-XML files."""

import argparse
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from measures import BERT, print_header, print_row
from variants import ABLATIONS, RELIABILITIES

from spacy_crowdcoref import CrowdCorefError, Topic, aggregate, read, score
from spacy_crowdcoref.runtime.progress import showing_progress, track

METRICS = {"muc": "MUC", "bcub": "B-cubed", "ceafe": "CEAFe"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default=BERT)
    parser.add_argument("--vectors", type=Path, help="token vectors, such as ELMo's, to compare")
    parser.add_argument("--mentions", choices=("all", "key"), default="all")
    arguments = parser.parse_args()
    warnings.formatwarning = lambda message, *place, **unused: f"warning: {message}\n"
    try:
        with showing_progress(sys.stderr.isatty()):
            run(arguments)
    except CrowdCorefError as error:
        parser.exit(2, f"error: {error}\n")


def run(arguments: argparse.Namespace) -> None:
    gold = [t for t in read(sorted(arguments.folder.glob("*.xml"))) if t.annotations and t.links]
    if not gold:
        raise CrowdCorefError(
            f"{arguments.folder}: no MAS-XML file has both players' and experts' labels; run "
            "`spacy project assets --extra`, or name a folder with --vars.masxml"
        )
    crowd = [replace(topic, clusters=None, links=None) for topic in gold]
    table_3, table_5 = rows(arguments.encoder, arguments.vectors)
    results = {
        name: aggregate(crowd, **settings)
        for name, settings in track(list((table_3 | table_5).items()), "Fitting", "models")
    }
    for title, table in (("Table 3", table_3), ("Table 5", table_5)):
        print(f"\n{title} ({len(gold)} documents, --mentions {arguments.mentions})")
        for heading, singletons in (("With singletons", "keep"), ("Without singletons", "drop")):
            print_header(heading, *(f"{m} {p}" for m in METRICS.values() for p in "PRF"), "CoNLL")
            for name in table:
                print_row([name, *cells(gold, results[name], singletons, arguments.mentions)])


def rows(encoder: str, vectors: Path | None) -> tuple[dict[str, Any], dict[str, Any]]:
    def autoencoder(options: dict[str, Any], **context: Any) -> dict[str, Any]:
        return {"method": "autoencoder", "options": options, **context}

    name = Path(encoder).name
    table_3 = {
        "Majority voting": {"method": "majority"},
        "Mention-pair annotation model": {"method": "mpa"},
        "Without context, per-category": autoencoder(RELIABILITIES["per-category"], encoder="none"),
    }
    for variant, options in RELIABILITIES.items():
        if vectors:
            table_3[f"{vectors.stem}, {variant}"] = autoencoder(options, vectors=vectors)
        table_3[f"{name}, {variant}"] = autoencoder(options, encoder=encoder)
    table_3["Entity model (not in the paper)"] = {"method": "entity"}
    table_5 = {f"{name}, per-category + per-instance": autoencoder({}, encoder=encoder)}
    for ablation, options in ABLATIONS.items():
        table_5[ablation.capitalize()] = autoencoder(options, encoder=encoder)
    return table_3, table_5


def cells(gold: list[Topic], results: list[Topic], singletons: str, mentions: str) -> list[str]:
    scores = score(gold, results, singletons=singletons, mentions=mentions)
    values = [value for metric in METRICS for value in scores[metric].values()]
    return [f"{100 * value:.2f}" for value in (*values, scores["conll"])]


if __name__ == "__main__":
    main()
