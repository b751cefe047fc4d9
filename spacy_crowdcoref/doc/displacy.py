"""Chains in spaCy's own visualiser."""

from html import escape
from typing import Any

from spacy import displacy
from spacy.tokens import Doc

from ..data.records import Topic, unique_topics
from ..data.views import clusters_of, has_chains
from ..errors import CrowdCorefError, show
from ..web.display import HUE_STEP
from .conversion import CLUSTER_PREFIX, doc_to_topic


def render_chains(
    text: Topic | Doc,
    *,
    singletons: bool = False,
    span_cluster_prefix: str = CLUSTER_PREFIX,
    page: bool = False,
    jupyter: bool | None = None,
) -> str | None:
    """A topic's or a Doc's chains in displaCy's span style, each with a number and a colour.

    As with `displacy.render`, the HTML is shown in a notebook, and returned elsewhere.
    """
    if isinstance(text, Doc):
        text = doc_to_topic(text, span_cluster_prefix=span_cluster_prefix)
    (topic,) = unique_topics([text])
    if not has_chains(topic):
        raise CrowdCorefError(f"topic {show(topic.id)} has no chains to show; aggregate it first")
    chains = [cluster for cluster in clusters_of(topic) if singletons or len(cluster) > 1]
    numbered = {str(number): chain for number, chain in enumerate(chains, 1)}
    parsed: dict[str, Any] = {
        "text": "",
        "tokens": list(topic.tokens),
        # displaCy escapes the tokens, but not the title.
        "title": escape(topic.id),
        "spans": [
            {"start_token": start, "end_token": end, "label": number}
            for number, chain in numbered.items()
            for start, end in chain
        ],
    }
    colors = {number: f"hsl({int(number) * HUE_STEP % 360:g},70%,75%)" for number in numbered}
    return displacy.render(
        parsed, style="span", manual=True, page=page, jupyter=jupyter, options={"colors": colors}
    )
