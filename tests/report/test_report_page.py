"""The report in Chromium. The `page` fixture fails on a console error or an outside request."""

import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import CROWD, GOLD, clusters, links, span, topic
from playwright.sync_api import expect

from spacy_crowdcoref import Document, write
from spacy_crowdcoref.report import page as report_page
from spacy_crowdcoref.report import passages

MARKUP = (
    '</script><img src=x onerror="alert(1)">',
    '<a href="x">{{ 7 }}</a> &amp; <!--',
    "__proto__",
)
PICKED = "#text [aria-current]"


@pytest.fixture
def show(run, page, tmp_path):
    """Reports on a file or on topics, opens the report, and gives its figures."""

    def show(source, *flags, name="crowd.jsonl"):
        if isinstance(source, list):
            write(source, tmp_path / name)
            source = tmp_path / name
        output = tmp_path / "report.html"
        status, printed, messages = run("report", source, "--output", output, "--json", *flags)
        assert status == 0, messages
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(output.as_uri())
        page.wait_for_selector("main:not([aria-busy])")
        assert requests == [output.as_uri()]
        return json.loads(printed)

    return show


def names(page):
    return page.locator("#annotator-table tbody bdi").all_text_contents()


def test_the_overview_and_the_table_show_the_figures(show, page):
    figures = show(CROWD, "--gold", GOLD)
    expect(page.locator("header")).to_contain_text("This crowd is simulated")
    across = figures["agreement"]["across_documents"]["without_singletons"]
    expect(page.locator("#agreement tbody tr").nth(3).locator("td")).to_have_text(
        ["without", f"{100 * across['conll']:.1f}", f"{across['alpha']:.3f}"]
    )
    with page.expect_download() as download:
        page.click("#download")
    assert json.loads(download.value.path().read_text()) == figures
    expect(page.locator("#left-out")).to_have_count(0)
    expect(page.locator("#figure-7")).to_contain_text("Needs the autoencoder")

    rows = figures["annotators"]
    assert names(page) == list(rows)
    heading = page.locator('th[data-key="gold_miss"]')
    for direction, sign in (("descending", -1), ("ascending", 1)):
        heading.locator("button").press("Enter")
        expect(heading).to_have_attribute("aria-sort", direction)
        missed = [sign * rows[name]["gold_miss"] for name in names(page)]
        assert missed == sorted(missed)
    page.fill("#annotator-filter", "LAZY")
    assert set(names(page)) == {name for name in rows if "lazy" in name}


def test_a_disputed_mention_leads_to_each_answer_and_its_weight(show, page):
    agreeing = [links(name, {0: "DN", 1: 0, 2: to}) for name, to in (("a", 0), ("b", 1), ("c", 1))]
    rejecting = replace(clusters("e", [0, 1]), rejected=[span(2)])
    crowd = [*agreeing, clusters("d", [0, 1], [2]), rejecting]
    show([topic(2, clusters("a", [0, 1]), id="calm"), topic(3, *crowd)], "--method", "majority")
    page.select_option("#passage", index=0)
    expect(page.locator(PICKED)).to_have_text("w01")
    page.click("#disputed button")
    expect(page.locator(PICKED)).to_have_text("w21?")
    expect(page.locator("#text .related")).to_have_count(3)
    boxes = page.locator(".answer")
    expect(boxes.locator("h4")).to_have_text(["Same as w01", "New entity", "Not a mention"])
    expect(boxes.first).to_contain_text("The consensus · 3 votes, weight 3.00")
    assert sorted(boxes.first.locator("tr").all_text_contents()) == [
        "a1.00",
        "blinked to w111.00",
        "clinked to w111.00",
    ]
    boxes.first.locator("h4 button").click()
    expect(page.locator(PICKED)).to_have_text("w01")


def test_the_keyboard_follows_the_text_and_a_chain_across_passages(show, page, monkeypatch):
    monkeypatch.setattr(passages, "_PASSAGE_TOKENS", 2)
    crowd = [clusters(name, [0, 5], [1], [2], [3], [4]) for name in "ab"]
    crowd[1] = clusters("b", [0, 5], [1], [2, 3], [4])
    show([topic(6, *crowd, sentence_starts=[0, 2, 4])], "--method", "majority")
    expect(page.locator("#passage option")).to_have_count(3)
    page.focus("#text")
    steps = [("ArrowRight", 4), ("ArrowRight", 5), ("ArrowRight", 5), ("Shift+ArrowLeft", 0)]
    for key, mention in [*steps, ("ArrowLeft", 0), ("Shift+ArrowRight", 5)]:
        page.keyboard.press(key)
        expect(page.locator(PICKED)).to_have_attribute("data-mention", str(mention))
    page.press("#next-unsure", "Enter")
    expect(page.locator("#answers")).to_contain_text("0.50 (unsure)")
    expect(page.locator(PICKED)).to_have_attribute("data-mention", "3")


def test_the_disputed_list_is_one_stop_for_the_keyboard(show, page):
    show(CROWD)
    listed = page.locator("#disputed button")
    listed.first.press("ArrowDown")
    second = listed.nth(1).get_attribute("data-mention")
    expect(page.locator(PICKED).first).to_have_attribute("data-mention", second)
    page.keyboard.press("Tab")
    expect(page.locator("#passage")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(listed.nth(1)).to_be_focused()


def test_a_large_report_says_what_it_left_out(show, page, monkeypatch, crowd):
    monkeypatch.setattr(passages, "MOST_BYTES", 6000)
    monkeypatch.setattr(report_page, "MOST_ANNOTATORS", 3)
    figures = show(CROWD)
    kept = json.loads(page.text_content("#data"))["passages"]
    assert 0 < len(json.dumps(kept)) < 6100
    lost = figures["corpus"]["mentions"] - sum(entry["end"] - entry["start"] for entry in kept)
    notice = page.locator("#left-out")
    expect(notice).to_contain_text(f"{len(crowd) - len(kept)} of {len(crowd)} passages")
    expect(notice).to_contain_text(f"with {lost} mentions")
    expect(notice).to_contain_text(f"{len(figures['annotators']) - 3} annotators")
    assert names(page) == list(figures["annotators"])[:3]
    expect(page.locator("#answers dl")).to_be_visible()
    for button in page.locator("#disputed button").all():
        number = int(button.get_attribute("data-mention"))
        if not any(entry["start"] <= number < entry["end"] for entry in kept):
            button.click()
            break
    expect(page.locator("#answers")).to_contain_text("left out")


def test_every_panel_is_drawn_and_markup_stays_text(show, page, tmp_path):
    chains = ([[0, 1], [2, 3], [4, 5]], [[0, 1, 2], [3], [4, 5]], [[0, 5], [1], [2], [3], [4]])
    text = replace(
        topic(6, *(clusters(name, *own) for name, own in zip(MARKUP, chains, strict=True))),
        id=MARKUP[0],
        tokens=MARKUP * 2,
        documents=[Document(MARKUP[1], 0)],
    )
    gold = replace(text, annotations=(), clusters=clusters("gold", [0, 1, 2, 3, 4, 5]).clusters)
    write([gold], tmp_path / "gold.jsonl")
    np.savez(tmp_path / "vectors.npz", **{text.id: np.eye(6)})
    flags = [
        "--method",
        "autoencoder",
        "--vectors",
        tmp_path / "vectors.npz",
        "--option",
        "epochs=5",
    ]
    show([text], *flags, "--gold", tmp_path / "gold.jsonl", name="<img src=x>.jsonl")
    expect(page.locator(".absent")).to_have_count(0)
    for number in range(4, 10):
        expect(page.locator(f"#figure-{number} svg").first).to_be_visible()

    expect(page.locator("h1")).to_have_text("<img src=x>.jsonl")
    expect(page.locator("#text h4")).to_have_text(MARKUP[1])
    expect(page.locator("#passage")).to_contain_text(MARKUP[0])
    assert sorted(names(page)) == sorted(MARKUP)
    for markup in MARKUP:
        for part in ("#text", "#answers", "#figure-6"):
            expect(page.locator(part)).to_contain_text(markup)
    labels = []
    for point in (
        page.locator("#figure-7 figure").first.locator(".trace").last.locator("path").all()
    ):
        point.hover(force=True)
        page.wait_for_timeout(100)  # Plotly throttles its labels
        labels += page.locator(".hovertext .line:first-child").all_text_contents()
        expect(page.locator("main a, img")).to_have_count(0)
    assert set(labels) == set(MARKUP)

    figure = page.locator("#figure-6 figure").first
    before = figure.locator(".chart").text_content()
    figure.locator("select").select_option(index=2)
    expect(figure.locator(".chart")).not_to_have_text(before)
