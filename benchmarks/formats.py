"""The readers of annotation tools on real files, and how quickly input past a limit is refused.

    python benchmarks/formats.py DATA

Each refusal runs the command in a process that may use 2 GB. Times are CPU seconds.
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

from spacy_crowdcoref import Topic, aggregate, read, score, write
from spacy_crowdcoref.data.retokenising import letters

MEMORY = 2 * 2**30


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            data = Path(sys.argv[1])
            webanno(data)
            brat(data, Path(scratch))
            corefannotator(data)
        limits(Path(scratch))


def webanno(data):
    files = sorted((data / "webanno").glob("*.tsv"))
    same = sum(
        read(f)[0].clusters == read(data / "gum" / f"{f.stem}.conllu")[0].clusters for f in files
    )
    print(f"WebAnno: {same} of {len(files)} files have the clusters of their CoNLL-U")


def brat(data, scratch):
    (topic,) = read(data / "brat")
    # Without its source, the topic's lines cannot just be copied.
    write([replace(topic, extra=None)], scratch / "again.ann")
    (again,) = read(scratch / "again.ann")
    verdict = (
        "equal" if (again.tokens, again.clusters) == (topic.tokens, topic.clusters) else "other"
    )
    print(f"brat: {len(topic.clusters)} entities, {verdict} after a round trip")


def corefannotator(data):
    """The CoNLL files hold the first act, and the XMI files the whole play."""
    (crowd,) = read(data / "corefannotator")
    (play,) = aggregate([crowd])
    (act,) = aggregate(read(sorted((data / "gerdracor").glob("emilia*.conll"))))
    agreement = score([act], [excerpt(play, like=act)], singletons="drop")["conll"]
    print(
        f"CorefAnnotator: {len(crowd.annotations)} annotators; on the first act, their consensus "
        f"scores {100 * agreement:.1f} against that of their CoNLL files"
    )


def excerpt(topic, *, like):
    text, wanted = ("".join(map(letters, t.tokens)) for t in (topic, like))
    first = text.index(wanted[:40])
    last = text.index(wanted[-40:], first) + 40
    kept, offset = [], 0
    for place, token in enumerate(topic.tokens):
        if first <= offset < last:
            kept.append(place)
        offset += len(letters(token))
    start, end = kept[0], kept[-1] + 1
    clusters = [
        [(s - start, e - start) for s, e in c if start <= s and e <= end] for c in topic.clusters
    ]
    return Topic(like.id, topic.tokens[start:end], clusters=list(filter(None, clusters)))


def limits(scratch):
    def packed(line, size):
        block = gzip.compress(line * (2**24 // len(line)))
        return block * (size // len(block) + 1)

    inputs = {
        "braces.jsonl.gz": packed(b"{},\n", 2**19),
        "blank-lines.jsonl.gz": packed(b"\n", 2**22),
        "braces.jsonl": b"{},\n" * 2**25,
        "array.json": b"[" + b"{}," * 2**25 + b"{}]",
        "brackets.txt": b"(" * 20_000,
    }
    for name, content in inputs.items():
        (scratch / name).write_bytes(content)
    for name, member in (("project.zip", "annotation/a/b.tsv"), ("book.xlsx", "xl/workbook.xml")):
        with zipfile.ZipFile(scratch / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, b"\n" * 2**27)
    for name in [*inputs, "project.zip", "book.xlsx"]:
        command = "mentions" if name.endswith(".txt") else "convert"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [sys.executable, "-m", "spacy_crowdcoref", command, name, "-o", "out.jsonl"],
            cwd=scratch,
            capture_output=True,
            text=True,
            timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        said = done.stderr.strip().splitlines()[-1]
        print(f"{name}: status {done.returncode} in {seconds:.1f} s: {said}")


if __name__ == "__main__":
    main()
