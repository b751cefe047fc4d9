"""CorefUD CoNLL-U: coreference as `Entity=` brackets in the MISC column."""

from ..common.format import Format
from .reading import read, recognise
from .writing import write

FORMAT = Format(name="conllu", recognise=recognise, read=read, write=write, extensions=(".conllu",))
