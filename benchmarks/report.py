"""The report: its figures on two real crowds, agreement on short and long texts, and its size and
opening time on a million labels."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from statistics import mean, median

from measures import data_parser, print_header, print_row

from spacy_crowdcoref import read, split, write
from spacy_crowdcoref.data.views import mentions_of
from spacy_crowdcoref.report.figures import FEW_LABELS
from spacy_crowdcoref.report.whole_texts import gold_of_task
from spacy_crowdcoref.scoring.agreement.corpus import agreement
from spacy_crowdcoref.simulation.crowd import simulate

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import chromium, watched_page

CORPORA = {"ezCoref": "ezcoref", "Phrase Detectives": "phrase-detectives"}
METHODS = ("entity", "autoencoder")
OPENING = ("MB", "Usable, s", "its CPU, s", "Drawn, s", "its CPU, s")
PER_TOPIC = 5
WORKERS = 500
SEEDS = 3


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--part", choices=("real", "lengths", "large"), help="default: all")
    parser.add_argument("--labels", type=int, default=1_000_000)
    parser.add_argument("--method", choices=METHODS, help="default: both, and entity if large")
    parser.add_argument("--repeats", type=int, default=5, help="how often each report is opened")
    parser.add_argument("--keep", type=Path, help="a folder to leave the reports in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        methods = [arguments.method] if arguments.method else METHODS
        if arguments.part in (None, "real"):
            real(arguments.data, folder, methods, arguments.repeats)
        if arguments.part in (None, "lengths"):
            lengths(arguments.data)
        if arguments.part in (None, "large"):
            large(arguments.data, folder, arguments.labels, methods[0], arguments.repeats)


def make_report(corpus: Path, output: Path, *flags: str) -> dict:
    command = [sys.executable, "-m", "spacy_crowdcoref", "report", corpus / "crowd.jsonl", *flags]
    command += ["--gold", corpus / "gold.jsonl", "--output", output, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def opening(path: Path, repeats: int) -> tuple[list[str], str]:
    """Its size; the median seconds until it can be used and until every chart is drawn, each also
    in the page's CPU time; and what it says it left out.

    A console error or an outside request stops the benchmark.
    """
    runs = []
    with chromium() as browser:
        for _ in range(repeats):
            with watched_page(browser) as page:
                session = page.context.new_cdp_session(page)
                session.send("Performance.enable", {"timeDomain": "threadTicks"})
                page.set_default_timeout(120_000)
                start, times = time.perf_counter(), []
                page.goto(path.as_uri(), wait_until="commit")
                for selector in ("#answers dl", "main:not([aria-busy])"):
                    page.wait_for_function("(part) => document.querySelector(part)", arg=selector)
                    times.append(time.perf_counter() - start)
                    metrics = session.send("Performance.getMetrics")["metrics"]
                    times += [m["value"] for m in metrics if m["name"] == "ThreadTime"]
                runs.append(times)
                left_out = "".join(page.locator("#left-out").all_inner_texts())
    seconds = [f"{median(times):.2f}" for times in zip(*runs, strict=True)]
    return [f"{path.stat().st_size / 1e6:.1f}", *seconds], left_out or "Nothing was left out."


def real(data: Path, folder: Path, methods: Sequence[str], repeats: int) -> None:
    busy = f"{FEW_LABELS} labels or more"
    print_header("Data", "Method", "Rank correlation", busy, *OPENING)
    agreements = {}
    for name, corpus in CORPORA.items():
        for method in methods:
            output = folder / f"{corpus}-{method}.html"
            figures = make_report(data / corpus, output, "--method", method)
            agreements[name] = figures["agreement"]
            correlations = figures["gold"]["reliability_correlation"].values()
            measured, _ = opening(output, repeats)
            print_row([name, method, *(f"{value:.2f}" for value in correlations), *measured])
    titles = ("CoNLL F1", "no singletons", "Alpha", "no singletons", "On classes", "Kappa")
    print_header("Data", *titles)
    for name, found in agreements.items():
        settings = found["within_documents"].values()
        corrected = [*(s["alpha"] for s in settings), found["class_alpha"], found["decision_kappa"]]
        print_row([name, *(100 * s["conll"] for s in settings), *(f"{c:.3f}" for c in corrected)])


def lengths(data: Path) -> None:
    """The same simulated workers on short and long texts: kappa, and alpha in brackets."""
    (play,) = read(data / "play" / "gold.jsonl")
    texts = {
        "ezCoref's passages": read(data / "ezcoref" / "gold.jsonl"),
        "The play's passages": [gold_of_task(task, play) for task in split([play])],
        "The whole play": [play],
    }
    print_header("Workers", *texts)
    for workers, kind in ((5, "skilled"), (2, "skilled"), (2, "lazy"), (2, "random")):
        cells = []
        for gold in texts.values():
            crowds = (
                simulate(gold, annotators=workers, kinds=[kind], seed=s) for s in range(SEEDS)
            )
            runs = [agreement(crowd).figures for crowd in crowds]
            kappa = mean(run["decision_kappa"] for run in runs)
            alpha = mean(run["within_documents"]["with_singletons"]["alpha"] for run in runs)
            cells.append(f"{kappa:.3f} ({alpha:.2f})")
        print_row([f"{workers} {kind}", *cells])


def large(data: Path, folder: Path, labels: int, method: str, repeats: int) -> None:
    """A simulated crowd on copies of ECB+. Texts are packed apart, so copies save no space."""
    topics = read(data / "ecb" / "gold.jsonl")
    copies = ceil(labels / PER_TOPIC / sum(len(mentions_of(topic)) for topic in topics))
    gold = [replace(topic, id=f"{topic.id}-{n}") for n in range(copies) for topic in topics]
    write(gold, folder / "gold.jsonl")
    write(simulate(gold, annotators=WORKERS, per_topic=PER_TOPIC), folder / "crowd.jsonl")
    output = folder / f"large-{method}.html"
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    figures = make_report(folder, output, "--method", method, "--encoder", "none")
    made, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    measured, left_out = opening(output, repeats)
    print_header("Simulated labels", "Method", "Made in, s", "CPU, s", *OPENING)
    making = [f"{seconds:.0f}" for seconds in (made, usage.ru_utime - before)]
    print_row([f"{figures['corpus']['labels']:,}", method, *making, *measured])
    print(f"\n{left_out}")


if __name__ == "__main__":
    main()
