import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.text.sentences import last_sentence, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It ran. ", "Did it pass? ", "Yes!"],
        ["Use a tool, e.g. Ruff, first. ", "Then commit."],
        ["See Smith et al. 2020 and Fig. 3 for it. ", "The answer is no. ", "Stop."],
        ["J. Smith measured 3.5 m in report.md today."],
        ["Read files, logs, etc. and stop. ", "Read files, etc. ", "Then stop."],
        ["She said “Stop.” ", "**Done.** ", "Next."],
        ["終わった。", "次へ。"],
    ],
)
def test_where_sentences_end(sentences):
    assert list(split_sentences("".join(sentences))) == sentences


@given(st.text("aE .!?”。3\n"))
def test_no_text_is_lost(text):
    assert "".join(split_sentences(text)) == text


def test_the_last_sentence_is_what_has_not_ended():
    assert (last_sentence("Stop. Do not"), last_sentence("Stop. ")) == ("Do not", "")
