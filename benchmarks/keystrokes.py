"""Keystrokes with and without suggestions, in a replay of a crowd's own clusters."""

import argparse
import sys
from pathlib import Path
from statistics import fmean

from measures import print_header, print_row

from spacy_crowdcoref import read
from spacy_crowdcoref.annotator.configs import annotation_config
from spacy_crowdcoref.data.views import clusters_of

TESTS = Path(__file__).parent.parent / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "annotator")]
from annotating import call  # noqa: E402
from browser import chromium, watched_page  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowd", type=Path, help="annotations that `crowdcoref resolve` has read")
    topics = read(parser.parse_args().crowd)
    print_header(
        *("Suggestions", "Decisions", "Keys a mention", "Keys a link"),
        *("Links in one key (%)", "In two (%)", "Links suggested (%)"),
    )
    with chromium() as browser, watched_page(browser) as page:
        for suggestions in (False, True):
            decisions = []
            for topic in topics:
                config = annotation_config(topic, suggestions=suggestions)
                work = list(map(clusters_of, topic.annotations))
                decisions += call(page, "benchmarks/keystrokes.js", "replay", config, work)
            links = [(keys, suggested) for keys, is_link, suggested in decisions if is_link]
            means = [fmean(keys for keys, *_ in group) for group in (decisions, links)]
            shares = [fmean(keys <= most for keys, _ in links) for most in (1, 2)]
            shares.append(fmean(suggested for _, suggested in links))
            print_row(
                [
                    *("On" if suggestions else "Off", f"{len(decisions):,}"),
                    *(f"{mean:.2f}" for mean in means),
                    *(f"{100 * share:.0f}" for share in shares),
                ]
            )


if __name__ == "__main__":
    main()
