"""Reports that hold only what each format can say."""

from datetime import UTC, datetime
from decimal import Decimal

from hypothesis import strategies as st

from evaluations.core.report import Bug, Recommendation, Report, Score
from evaluations.readers.fields.basics import filled
from evaluations.rubrics import BUILT_IN
from evaluations.rubrics.critic import RE_EVALUATION, TYPES
from evaluations.rubrics.result import RATINGS, RELIABILITIES, SEVERITIES

WORDS = (
    "kelp",
    "naïve",
    "東京",
    "🙂",
    "a|b",
    "`x | y`",
    "*.md",
    "__init__.py",
    "7/10",
    "<b>",
    '"so"',
    "it's",
    "{",
    "]",
)
WORDS += ("C:\\tmp", "#", "1.", "-", "50%", "(see", "note:", "—", "a&amp;b")
WORDS += ("a\\_b", "C:\\tmp\\*.md", "<!-- x -->", "[a](b)", "`", "~~x~~", "\\", ">")
text = st.lists(st.sampled_from(WORDS), max_size=5).map(lambda words: " ".join([*words, "seen"]))
optional_text = st.just("") | text
texts = st.lists(text, max_size=3)
name = st.sampled_from(["kelp", "pdf-tools", "run_2", "étude 7"])
mark = st.integers(0, 20).map(lambda halves: halves / 2)
overall = st.integers(0, 10).map(Decimal) | st.integers(0, 100).map(lambda tenths: Decimal(tenths).scaleb(-1))
date = st.integers(1_600_000_000, 1_900_000_000).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
advice = texts.map(lambda titles: tuple(map(Recommendation, titles)))


def maybe(*options):
    return st.sampled_from([None, *options])


def tuples(element):
    return st.lists(element, max_size=3).map(tuple)


def details(**parts):
    return st.builds(filled, **parts)


def scores(rubric, variant="", **parts):
    score = st.builds(Score, st.none() | mark, optional_text, **({"weight": st.none(), "passed": st.none()} | parts))
    return st.fixed_dictionaries({c.key: score for c in BUILT_IN[rubric].criteria_of(variant)})


def report(rubric, **parts):
    shared = {
        "judge": st.sampled_from(["reported", "rules", "manual", "model:small-1"]),
        "name": name,
        "date": st.none() | date,
        "overall": st.none() | overall,
        "band": maybe("INCOMPLETE", *(band.name for band in BUILT_IN[rubric].bands)),
    }
    return st.builds(Report, st.just(rubric), **(shared | parts))


def reflect(**parts):
    kind = st.sampled_from(["", "pipeline_bug", "session_specific"])
    return report(
        "reflect",
        scores=scores("reflect", weight=st.none() | st.integers(1, 60).map(lambda percent: percent / 100)),
        bugs=tuples(st.builds(Bug, text, optional_text, kind)),
        recommendations=tuples(st.builds(Recommendation, text, *[optional_text] * 4)),
        details=details(domain=optional_text, scope=maybe("narrow", "broad"), constraints=texts),
        **parts,
    )


def critic(variant):
    return report(
        "critic",
        variant=st.just(variant),
        scores=scores("critic", variant),
        recommendations=advice,
        details=details(type=st.just(variant.title()), strengths=texts, weaknesses=texts),
    )


@st.composite
def sprint(draw):
    band = draw(st.sampled_from([band.name for band in BUILT_IN["sprint"].bands]))
    keys = [c.key for c in BUILT_IN["sprint"].criteria]
    failed = {} if band == "APPROVED" else draw(st.dictionaries(st.sampled_from(keys), text, min_size=1))
    graded = {key: Score(0 if key in failed else 10, failed.get(key, "")) for key in keys}
    failures = [{"criterion": key, "description": said} for key, said in failed.items()]
    return draw(
        report(
            "sprint",
            band=st.just(band),
            overall=st.none(),
            scores=st.just(graded if band in ("APPROVED", "REJECTED") else dict.fromkeys(keys, Score(None))),
            bugs=st.just(tuple(map(Bug, failed.values()))),
            recommendations=advice,
            details=details(failures=st.just(failures), iteration=maybe(1, 3), notes=optional_text),
        )
    )


re_evaluation = report(
    "critic",
    variant=st.just(RE_EVALUATION),
    overall=overall,
    previous_overall=mark,
    details=details(improved=optional_text, still_open=optional_text),
)
result = report(
    "result",
    scores=scores("result", passed=maybe(True, False)),
    recommendations=advice,
    details=details(
        source_reliability=maybe(*RELIABILITIES),
        quality_rating=maybe(*RATINGS),
        severity=maybe(*SEVERITIES),
        risks=st.lists(
            st.fixed_dictionaries({"item": text, "severity": st.sampled_from(["", "HIGH", "LOW"])}), max_size=3
        ),
        limitations=texts,
    ),
)
skill = report("skill", scores=scores("skill", passed=maybe(True, False)), details=details(path=maybe("skills/a")))

BY_FILE = {
    "reflection.json": reflect(metrics=st.dictionaries(st.sampled_from(["sources_total", "Odd"]), st.integers(0, 999))),
    "reflection.md": reflect(),
    "eval-report.md": skill,
    "result-evaluation.json": result,
    "result-evaluation.txt": result,
    "output-critic.md": st.one_of(*map(critic, TYPES), re_evaluation),
    "sprint-verdict.txt": sprint(),
}
