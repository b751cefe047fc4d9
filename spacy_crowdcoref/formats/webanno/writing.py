"""A topic's chains in INCEpTION's built-in coreference layer, ready to be imported."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise

from ...data.records import Topic
from ..common.brackets import cell
from ..common.losses import Losses, chains_to_write
from ..common.text import running_text, utf16_length

_HEADER = [
    "#FORMAT=WebAnno TSV 3.3",
    "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink"
    "|referenceRelation|referenceType",
    "",
]
_RESERVED = re.compile(r"[\\\[\]|_;*]|->")


def documents(topic: Topic, losses: Losses) -> dict[str, str]:
    links = defaultdict(list)
    for chain, cluster in enumerate(chains_to_write(topic, losses), 1):
        for link, span in enumerate(cluster, 1):
            for token in range(*span):
                links[token].append((chain, link))
    words = [cell(token, losses) for token in topic.tokens]
    text, offsets = running_text(topic, words, " ")
    units = [0, *accumulate(map(utf16_length, text))]
    starts = {0, *topic.sentence_starts, *(document.start for document in topic.documents)}

    lines = list(_HEADER)
    for sentence, (first, stop) in enumerate(pairwise(sorted({*starts, len(words)})), 1):
        own = text[offsets[first][0] : offsets[stop - 1][1]]
        lines += ["", "#Text=" + own.replace("\\", "\\\\")]
        for token in range(first, stop):
            start, end = offsets[token]
            cells = [
                f"{sentence}-{token - first + 1}",
                f"{units[start]}-{units[end]}",
                _RESERVED.sub(r"\\\g<0>", words[token]),
                "|".join(f"*->{chain}-{link}" for chain, link in links[token]) or "_",
                "|".join(f"*[{chain}]" for chain, _ in links[token]) or "_",
            ]
            lines.append("\t".join(cells) + "\t")
    return {".tsv": "".join(line + "\n" for line in lines)}
