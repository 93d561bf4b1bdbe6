from evaluations.evaluators.result.findings import FAIL, Finding
from evaluations.evaluators.result.gate_verdict import Gate
from evaluations.text.phrasing import counted, first_few, shortened


def test_a_count_agrees_with_its_noun():
    said = [counted(1, "try", "tries"), counted(2, "try", "tries"), counted(1200, "word")]
    assert said == ["1 try", "2 tries", "1,200 words"]


def test_a_long_list_or_text_is_cut():
    assert first_few(["a\nb", "lengthy", "c", "d"], most=2, width=4) == "a b, leng and 2 more"
    assert [shortened("abcd", 4), shortened("abcde", 4)] == ["abcd", "abc…"]


def test_the_gate_says_how_many_findings_it_left_out():
    gate = Gate({"Fabrication": [Finding(FAIL, "One."), Finding(FAIL, "Two.")]}, False, None)
    assert gate.told("Fabrication", 1) == "One. This check has 1 more finding."
