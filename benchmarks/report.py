"""The report: its figures on two real crowds, and its size and opening time on a million labels."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from math import ceil
from pathlib import Path
from statistics import median

from measures import data_parser, print_header, print_row

from spacy_crowdcoref import read, write
from spacy_crowdcoref.data.views import mentions_of
from spacy_crowdcoref.report.figures import FEW_LABELS
from spacy_crowdcoref.simulation.crowd import simulate

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import chromium, watched_page

CORPORA = {"ezCoref": "ezcoref", "Phrase Detectives": "phrase-detectives"}
METHODS = ("entity", "autoencoder")
OPENING = ("MB", "Usable, s", "Drawn, s", "CPU, s")
PER_TOPIC = 5
WORKERS = 500


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--part", choices=("real", "large"), help="default: both")
    parser.add_argument("--labels", type=int, default=1_000_000)
    parser.add_argument("--method", choices=METHODS, default="entity", help="for the large report")
    parser.add_argument("--repeats", type=int, default=5, help="how often each report is opened")
    parser.add_argument("--keep", type=Path, help="a folder to leave the reports in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        if arguments.part != "large":
            real(arguments.data, folder, arguments.repeats)
        if arguments.part != "real":
            large(arguments.data, folder, arguments.labels, arguments.method, arguments.repeats)


def make_report(corpus: Path, output: Path, *flags: str) -> dict:
    command = [sys.executable, "-m", "spacy_crowdcoref", "report", corpus / "crowd.jsonl", *flags]
    command += ["--gold", corpus / "gold.jsonl", "--output", output, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def opening(path: Path, repeats: int) -> tuple[list[str], str]:
    """Its size; the median seconds until it can be used, until every chart is drawn, and of the
    page's CPU time until then; and what it says it left out.

    A console error or an outside request stops the benchmark.
    """
    runs = []
    with chromium() as browser:
        for _ in range(repeats):
            with watched_page(browser) as page:
                session = page.context.new_cdp_session(page)
                session.send("Performance.enable", {"timeDomain": "threadTicks"})
                start = time.perf_counter()
                page.goto(path.as_uri(), wait_until="commit")
                page.wait_for_function("() => document.querySelector('#answers dl')")
                usable = time.perf_counter() - start
                page.wait_for_function("() => document.querySelector('main:not([aria-busy])')")
                drawn = time.perf_counter() - start
                metrics = session.send("Performance.getMetrics")["metrics"]
                (cpu,) = (m["value"] for m in metrics if m["name"] == "ThreadTime")
                runs.append((usable, drawn, cpu))
                left_out = "".join(page.locator("#left-out").all_inner_texts())
    seconds = [f"{median(times):.2f}" for times in zip(*runs, strict=True)]
    return [f"{path.stat().st_size / 1e6:.1f}", *seconds], left_out or "Nothing was left out."


def real(data: Path, folder: Path, repeats: int) -> None:
    busy = f"{FEW_LABELS} labels or more"
    print_header("Data", "Method", "Rank correlation", busy, *OPENING)
    agreements = {}
    for name, corpus in CORPORA.items():
        for method in METHODS:
            output = folder / f"{corpus}-{method}.html"
            figures = make_report(data / corpus, output, "--method", method)
            agreements[name] = figures["agreement"]
            correlations = figures["gold"]["reliability_correlation"].values()
            measured, _ = opening(output, repeats)
            print_row([name, method, *(f"{value:.2f}" for value in correlations), *measured])
    print_header("Data", "CoNLL F1", "no singletons", "Alpha", "no singletons", "Alpha on classes")
    for name, agreement in agreements.items():
        settings = agreement["within_documents"].values()
        alphas = [*(setting["alpha"] for setting in settings), agreement["class_alpha"]]
        print_row([name, *(100 * s["conll"] for s in settings), *(f"{a:.3f}" for a in alphas)])


def large(data: Path, folder: Path, labels: int, method: str, repeats: int) -> None:
    """A simulated crowd on copies of ECB+. Passages are packed apart, so copies save no space."""
    topics = read(data / "ecb" / "gold.jsonl")
    copies = ceil(labels / PER_TOPIC / sum(len(mentions_of(topic)) for topic in topics))
    gold = [replace(topic, id=f"{topic.id}-{n}") for n in range(copies) for topic in topics]
    write(gold, folder / "gold.jsonl")
    write(simulate(gold, annotators=WORKERS, per_topic=PER_TOPIC), folder / "crowd.jsonl")
    output = folder / f"large-{method}.html"
    start = time.perf_counter()
    figures = make_report(folder, output, "--method", method, "--encoder", "none")
    made = time.perf_counter() - start
    measured, left_out = opening(output, repeats)
    print_header("Simulated labels", "Method", "Made in, s", *OPENING)
    print_row([f"{figures['corpus']['labels']:,}", method, f"{made:.0f}", *measured])
    print(f"\n{left_out}")


if __name__ == "__main__":
    main()
