import pytest
from helpers import links

from spacy_crowdcoref import CrowdCorefError, Link, read

JUDGMENTS = """
<PDante id="{m}1"><interpretation>
  <anchor mode="a" type="DN" user_id="p1" timestamp="2010-01-01 10:00:00"/>
  <anchor mode="e" type="DN" user_id="e1" favoured="y"/>
  <anchor mode="e" type="NR" user_id="e9" favoured="y"/>
</interpretation></PDante>
<PDante id="{m}2"><interpretation>
  <anchor mode="a" type="DO" ante="ne1" user_id="p1" timestamp="2010-01-02 10:00:00"/>
  <anchor mode="a" type="DN" user_id="p1" timestamp="2010-01-01 10:00:00"/>
  <anchor mode="v" type="NR" agree="y" user_id="p3"/>
  <anchor mode="a" type="PR" user_id="p2"/>
  <anchor mode="e" type="SE" ante="ne3" user_id="e1"/>
  <anchor mode="e" type="DO" ante="ne1" user_id="e1" favoured="y"/>
  <anchor mode="e" type="DN" user_id="e1" favoured=""/>
</interpretation><skip user_id="p4"/></PDante>
<PDante id="{m}3"><interpretation>
  <anchor mode="a" type="DO" ante="ne1 ne2" user_id="p2"/>
</interpretation></PDante>
<PDante id="{m}4" visibility="hidden"><interpretation>
  <anchor mode="a" type="DN" user_id="p5"/>
</interpretation></PDante>
"""
STAND_OFF = f"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE dalidoc SYSTEM "absent.dtd">
<dalidoc><body><section><p>
<s id="s1"><W id="w0">Ann</W><W id="w1">&amp;</W></s>
<s id="s2"><W id="w2">her</W><W id="w3">dog</W></s>
<nh><am id="am1" span="w0..w0"/><am id="am2" span="w2"/><am id="am3" span="w2..w3"/>
<am id="am4" span="w0..w3"/></nh>{JUDGMENTS.format(m="am")}
</p></section></body></dalidoc>"""
INLINE = f"""<gnomedoc><body><section><p><ne id="ne4">
<s id="s1"><ne id="ne1"><nphead><W>Ann</W></nphead></ne><W>&amp;</W></s>
<s id="s2"><ne id="ne3"><ne id="ne2"><W>her</W></ne><W>dog</W></ne></s></ne>
</p>{JUDGMENTS.format(m="ne")}</section></body></gnomedoc>"""


@pytest.mark.parametrize("content", [STAND_OFF, INLINE], ids=["stand-off", "inline"])
def test_both_forms_give_the_labels_and_the_gold(tmp_path, content):
    (tmp_path / "tale-game.xml").write_text(content)
    with pytest.warns(UserWarning, match="left out 1 answers that .* name no antecedent"):
        (topic,) = read(tmp_path / "tale-game.xml")
    assert (topic.id, topic.tokens) == ("tale", ("Ann", "&", "her", "dog"))
    assert topic.sentence_starts == (0, 2)
    assert topic.mentions == ((0, 1), (2, 3), (2, 4))
    first, second = topic.annotations
    assert first == links("p1", {0: "DN", 2: 0})
    assert (second.annotator, second.links) == ("p2", (Link((2, 4), "DO", [(0, 1), (2, 3)]),))
    assert topic.links == first.links
    assert topic.clusters == (((0, 1), (2, 3)),)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_hidden_markable_that_only_gold_names_is_not_offered_to_the_methods(tmp_path):
    (tmp_path / "t.xml").write_text(STAND_OFF.replace('"ne1" user_id="e1"', '"ne4" user_id="e1"'))
    (topic,) = read(tmp_path / "t.xml")
    assert topic.links[1].antecedents == ((0, 4),)
    assert (0, 4) not in topic.mentions
    assert topic.clusters == (((0, 1),), ((2, 3),))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (STAND_OFF[:400], r"truncated or is not valid XML .*line \d+"),
        (STAND_OFF.replace("w2..w3", "w2..w9"), "markable 'am3': span 'w2..w9' is out of range"),
        (STAND_OFF.replace("ne1 ne2", "ne8"), "PDante 'am3': 'ne8' is no mention"),
        (STAND_OFF.replace('type="PR"', 'type="QQ"'), "PDante 'am2': unknown label 'QQ'"),
        (STAND_OFF.replace('<am id="am2"', '<am id="am1"'), "duplicate markable id 'am1'"),
        ("<html><p>text</p></html>", "no <W> tokens"),
        ('<!DOCTYPE a [<!ENTITY e "text">]><a><W>&e;</W></a>', "never expanded"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_xml_is_refused(tmp_path, content, message):
    (tmp_path / "bad.xml").write_text(content)
    with pytest.raises(CrowdCorefError, match=f"bad.xml: .*{message}"):
        read(tmp_path / "bad.xml")
