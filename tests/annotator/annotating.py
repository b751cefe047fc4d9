"""Working in `<crowd-coref>` as a person does: by real keys and clicks."""

import json

from spacy_crowdcoref import Topic
from spacy_crowdcoref.annotator.lessons import practice
from spacy_crowdcoref.web.bundle import PACKAGE

ORIGIN = "http://127.0.0.1"
HOST = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1">
<body><crowd-coref></crowd-coref>
<script type="module" src="/spacy_crowdcoref/annotator/web/crowd-coref.js"></script>"""
TYPES = {"html": "text/html", "js": "text/javascript", "json": "application/json"}
RECORD_EVENTS = """element => {
  window.events = [];
  for (const type of ["change", "submit"])
    element.addEventListener(type, ({detail}) => events.push({type, ...detail}));
}"""


def serve_modules(page, **files):
    """Opens a page with the native modules. The browser's own routing stands in for a server."""
    files = {"index.html": HOST} | files

    def answer(route):
        name = route.request.url.removeprefix(f"{ORIGIN}/")
        kind = TYPES[name.rpartition(".")[2]]
        body = files[name] if name in files else (PACKAGE.parent / name).read_text(encoding="utf-8")
        route.fulfill(body=body, content_type=f"{kind}; charset=utf-8")

    page.route(f"{ORIGIN}/**", answer)
    page.goto(f"{ORIGIN}/index.html")


def call(page, module, function, *arguments):
    """Calls a function of a module, given by its path from the repository's root."""
    if page.url == "about:blank":
        serve_modules(page)
    script = """async ([module, name, json]) =>
      JSON.stringify(await (await import(`/${module}`))[name](...JSON.parse(json)))"""
    return json.loads(page.evaluate(script, [module, function, json.dumps(arguments)]))


def start(page, config):
    if page.url == "about:blank":
        serve_modules(page)
    if not page.evaluate("'events' in window"):
        _on_element(page, RECORD_EVENTS)
    _on_element(page, "(e, json) => { e.config = JSON.parse(json) }", json.dumps(config))


def task(text, *mentions, **fields):
    """A record. A mention is a span, or the number of its one token."""
    spans = [[m, m + 1] if isinstance(m, int) else list(m) for m in mentions]
    return {"id": "t", "tokens": text.split(), "mentions": spans, **fields}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def token(page, place):
    return page.locator(f'crowd-coref [data-token="{place}"]')


def mark(page, first, last):
    """Drags from one token to another."""
    if first == last:
        token(page, first).dblclick()
        return
    token(page, first).hover()
    page.mouse.down()
    token(page, last).hover()
    page.mouse.up()


def read_member(page, name):
    return json.loads(_on_element(page, f"e => JSON.stringify(e.{name})"))


def _on_element(page, function, argument=None):
    """A locator's `evaluate` takes ten times as long, so it only waits for a missing element."""
    script = f"""argument => {{
      const element = document.querySelector("crowd-coref");
      return element && [({function})(element, argument)];
    }}"""
    found = page.evaluate(script, argument)
    return found[0] if found else page.locator("crowd-coref").evaluate(function, argument)


def result(page):
    """The work so far, which Python's own validation must accept."""
    return Topic.from_dict(read_member(page, "result"))


def phrases(page):
    record = result(page)
    return [[" ".join(record.tokens[slice(*m)]) for m in cluster] for cluster in record.clusters]


def current(page):
    found = page.locator("crowd-coref .prompt bdi").all_inner_texts()
    return found[0] if found else None


def notice(page):
    """Without the marks that isolate quoted phrases."""
    text = page.locator("crowd-coref [role=status]").inner_text()
    return text.replace("\u2068", "").replace("\u2069", "")


def select(page, cluster):
    press(page, "/")
    page.keyboard.type(str(cluster))
    press(page, "Enter")


def annotate_as(page, clusters, until=None):
    """Decides the remaining mentions as `clusters` has them, and rejects those that it lacks."""
    entities = {tuple(span): n for n, cluster in enumerate(clusters) for span in cluster}
    page.locator("crowd-coref .text").focus()
    last = None
    while True:
        rows = read_member(page, "draft.mentions")
        waiting = next((tuple(row[0]) for row in rows if len(row) == 2), None)
        if waiting is None or (until and current(page) == until):
            return
        assert waiting != last, notice(page)
        last = waiting
        mates = [
            row[2]
            for row in rows
            if row[2:] and isinstance(row[2], int) and entities.get(tuple(row[0])) is not None
            if entities[tuple(row[0])] == entities.get(waiting)
        ]
        if waiting not in entities:
            press(page, "x")
        elif mates:
            select(page, mates[0])
            press(page, "Space")
        else:
            press(page, "Control+Space")


def submit(page):
    page.locator("crowd-coref").get_by_role("button", name="Submit").click()


def take_the_tutorial(page):
    """By keyboard alone, doing just what each step of the default tutorial says."""
    page.locator("crowd-coref .text").focus()
    press(page, "Enter", "Enter", "c", "ArrowLeft", "Space", "Control+z", "Control+Shift+z", "/")
    page.keyboard.type("bic")
    press(page, "Enter", "Space", "Shift+ArrowRight", "f", "c", "x", *["Shift+ArrowLeft"] * 2)
    press(page, "n", "c", *["ArrowUp"] * 5, "r", "Space", "Enter")
    annotate_as(page, [[(0, 1), (16, 17)], [(14, 15), (18, 19)]])


def take_the_practice(page):
    """The default guided task, which needs one fix and one added mention."""
    gold = practice()
    annotate_as(page, gold.clusters, until="cousins")
    press(page, "Shift+ArrowUp", "f")
    annotate_as(page, gold.clusters, until="owner")
    press(page, "Shift+ArrowLeft", "n")
    annotate_as(page, gold.clusters)
