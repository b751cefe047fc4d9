"""Agreement with other people's programs and files. Exits with status 1 if any falls short."""

import json
from pathlib import Path

from measures import data_parser

from spacy_crowdcoref import Link, Topic, aggregate, read, score
from spacy_crowdcoref.data.views import clusters_of

# The corpus's JSONL shortens annotator ids to this length.
ID_LENGTH = 8


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    checks = [
        xml_reader(data / "phrase-detectives"),
        mpa(data / "phrase-detectives"),
        scorer(data / "scorer" / "conll"),
        scorer(data / "scorer" / "corefud"),
    ]
    raise SystemExit(not all(checks))


def xml_reader(folder: Path) -> bool:
    def labels(topic: Topic) -> set[tuple[str, Link]]:
        return {
            (a.annotator[:ID_LENGTH], link) for a in topic.annotations for link in a.links or ()
        }

    files = [read(folder / name) for name in ("xml", "crowd.jsonl", "gold.jsonl")]
    same = [
        (xml.id, xml.tokens, xml.mentions, labels(xml), xml.links, clusters_of(xml))
        == (crowd.id, crowd.tokens, crowd.mentions, labels(crowd), gold.links, clusters_of(gold))
        for xml, crowd, gold in zip(*files, strict=True)
    ]
    total = sum(len(labels(topic)) for topic in files[0])
    print(f"MAS-XML: {sum(same)} of {len(same)} files equal the JSONL, with {total} labels")
    return all(same)


def mpa(folder: Path) -> bool:
    ours = {
        (topic.id, link.mention): (link.label, link.antecedents)
        for topic in aggregate(read(folder / "crowd.jsonl"), method="mpa")
        for link in topic.links or ()
    }
    same = [
        ours[record["id"], link.mention] == (link.label, link.antecedents)
        for record in map(json.loads, (folder / "mpa-reference.jsonl").read_text().splitlines())
        for link in map(Link.from_dict, record["links"])
    ]
    print(f"MPA: {sum(same)} of {len(same)} mentions agree with the authors' program")
    return sum(same) >= 0.99 * len(same)


def scorer(folder: Path) -> bool:
    same = []
    for response, expected in json.loads((folder / "expected.json").read_text()).items():
        key, match = read(folder / expected.pop("key")), expected.pop("match", "exact")
        scores = score(key, read(folder / response), match=match)
        same.append(
            all(
                abs(scores[metric][part] - value) < 1e-6
                for metric, parts in expected.items()
                for part, value in parts.items()
            )
        )
    print(f"Scorer: {sum(same)} of {len(same)} cases equal the {folder.name} scorer's output")
    return all(same)


if __name__ == "__main__":
    main()
