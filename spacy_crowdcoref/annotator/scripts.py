"""The component's scripts, each one file that needs nothing else."""

from ..web.bundle import bundle


def element_script() -> str:
    """Defines `<crowd-coref>`."""
    return bundle("annotator/web/crowd-coref.js")


def page_script() -> str:
    return bundle("annotator/web/page.js")


def prodigy_script() -> str:
    return bundle("annotator/web/prodigy.js")
