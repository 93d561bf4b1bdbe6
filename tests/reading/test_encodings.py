"""Bytes become the right text, or the file is said to be unreadable."""

import itertools
import random

import pytest

from evaluations.readers import read_reports
from evaluations.text.decoding import HEAD_BYTES, Decoded, decode, detect_encoding, encoding_of_head
from tests import samples
from tests.reading.reports import CRITIC, SPRINT, read, refusal

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
WESTERN = ["Déjà vu — “très” naïve…", "„Zu groß“, 5 € für Käse", "« Un été\u00a0» ¿Dónde está el año?"]
WORLD = [
    "報告の後半は内容が薄く、まだけつろんがありませんでした。※以上",
    "报告后半部分内容单薄……缺少结论⁴。═══标题═══",
    "보고서 후반부가 빈약합니다",
    "Вторая часть слишком короткая",
    "दूसरा भाग छोटा है",
    "Done ✅ 🎉🎉 ⚠️ see `a` and `b`",
]
SHAPES = {
    "one line": lambda words: f'EVALUATOR_BLOCKED: {{"reason": "{words}"}}\n',
    "report": lambda words: CRITIC.replace("cafe", words),
    "long": lambda words: f"{words}\n\n{CRITIC}" * 40,
    "coloured": lambda words: f"\x1b[32m{words}\x1b[0m\n\x1b[2Kbuilding the app\n" * 9,
}
LOG = "all tests passed\n" * 50


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
def test_unicode_is_read_without_a_note(encoding, mark):
    for words, shape, end in itertools.product(["plain", *WESTERN, *WORLD], SHAPES.values(), ["", "\n"]):
        decoded = Decoded((mark + shape(words) + end).encode(encoding))
        assert (decoded.text, decoded.note, decoded.unreadable) == (shape(words) + end, "", None)
        assert decoded.has_byte_order_mark == bool(mark) and not decoded.is_binary


def test_windows_1252_is_read_with_a_note():
    for words, shape, end in itertools.product(WESTERN, SHAPES.values(), ["", "\n"]):
        decoded = Decoded((shape(words) + end).encode("cp1252"))
        assert (decoded.text, decoded.unreadable) == (shape(words) + end, None)
        assert "Windows-1252" in decoded.note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_names_of_encodings(encoding):
    assert detect_encoding(CRITIC.replace("cafe", "café").encode(encoding)) == encoding


def test_ascii_and_nothing_are_utf8():
    assert detect_encoding(b"plain words\n") == detect_encoding(b"") == "utf-8"


def test_a_quoted_charset_decides_nothing():
    text = CRITIC.replace("cafe", "charset=cp1252 café")
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("shift", range(4))
def test_a_head_may_stop_inside_a_character(encoding, shift):
    data = (" " * shift + "row 🎉🎉🎉🎉🎉🎉🎉🎉\n" * 9000).encode(encoding)
    assert encoding_of_head(data[:HEAD_BYTES]) == encoding


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations([*UNICODE, "cp1252"], 2)))
def test_a_log_in_two_encodings_is_refused(first, second):
    verdict, log = SPRINT.replace("cafe", "café") + "\n", LOG + "café\n"
    pairs = [(verdict, verdict), (log, verdict), (verdict, log), ("npm ok é\n", CRITIC + "é")]
    for (head, tail), mark, end in itertools.product(pairs, ["", "\ufeff"], ["", "\n"]):
        data = (mark + head).encode(first, "ignore") + (mark + tail + end).encode(second, "ignore")
        [outcome] = read_reports(data)
        assert "mixes encodings" in outcome.cause


def test_nul_bytes_are_refused_with_their_line():
    assert "NUL" in refusal(CRITIC + "\0" * 40).cause
    refused = refusal(CRITIC.replace("Long functions", "Long\0functions"))
    assert "NUL" in refused.cause and refused.line == 10


def test_one_bad_byte_does_not_garble_a_report_in_silence():
    for end in (b"", b"\n"):
        data = CRITIC.replace("cafe", "“café”").encode().replace(b"Long", b"L\xffng") + end
        assert "damaged" in refusal(data).cause


def test_another_code_page_is_noted_or_refused():
    assert read(CRITIC.replace("cafe", "část").encode("cp1250")).details["weaknesses"][0].startswith("The èást")
    assert "Windows-1252" in refusal(CRITIC.replace("cafe", "síť").encode("cp1250")).cause


def test_binary_files_hold_no_report():
    generator = random.Random(1)
    for data in [samples.PNG, *(generator.randbytes(size) for size in range(200, 4000, 101))]:
        assert read_reports(data) == []
