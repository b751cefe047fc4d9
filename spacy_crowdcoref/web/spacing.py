"""Where spaces go in a text that does not say. The component's text.js has the same rules."""

import re

from ..data.records import Topic

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese.
_UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u30ff\u31f0-\u31ff"
    "\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)
_CLINGS_BACK = re.compile(
    r"[.,;:!?%)\]}\u201d\u060c\u061b\u061f]+|['\u2019](s|re|ve|ll|d|m)|n['\u2019]t", re.IGNORECASE
)
_CLINGS_ON = re.compile(r"[(\[{\u201c¿¡]")


def has_space_after(topic: Topic, token: int) -> bool:
    if topic.spaces is not None:
        return topic.spaces[token]
    word, following = topic.tokens[token], "".join(topic.tokens[token + 1 : token + 2])
    if not word.strip() or _CLINGS_BACK.fullmatch(following) or _CLINGS_ON.fullmatch(word):
        return False
    return not (_UNSPACED.search(word) and _UNSPACED.search(following))
