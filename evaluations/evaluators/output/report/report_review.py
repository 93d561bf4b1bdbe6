"""Reviews a report or other writing."""

import re

from evaluations.evaluators.output.findings import Probe, Review, each
from evaluations.evaluators.output.prose import NOT_ENGLISH, is_english, unwritten
from evaluations.evaluators.output.report import claims, writing
from evaluations.evaluators.output.source import Source
from evaluations.evaluators.output.tables import totals
from evaluations.evaluators.output.tables.parsing import from_markdown
from evaluations.evaluators.output.tables.table_review import totals_probe, unscored_by_totals
from evaluations.readers.sessions.citations import read_citations
from evaluations.rubrics.critic import TYPES
from evaluations.text.words import count_words

_REFERENCES = re.compile(
    r"(?i)[\W\d]*(?:key )?(?:references|sources|works cited|bibliography|citations|further reading)\b.{0,12}"
)
_ENTRY = re.compile(r"\W{0,2}\[\^?\d{1,4}\]")
_FEWEST_WORDS = 20


def review(source: Source) -> Review:
    blocks = source.blocks
    prose = [block for block in blocks if block.kind in ("paragraph", "item")]
    body = [block for block in prose if not _REFERENCES.fullmatch(block.section) and not _ENTRY.match(block.text)]
    words = sum(count_words(block.text) for block in body)
    citations = read_citations(source.text)
    report_review = Review(metrics={"report_words": words, "report_phantom_refs": len(citations.phantoms)})
    sums = [totals.check(table) for table in from_markdown(blocks)]
    report_review.probes += [*claims.phantoms(citations, blocks), *totals_probe(sums)]
    gaps = [
        *writing.empty_sections(blocks),
        *unwritten((b.line, b.text) for b in blocks if b.kind in ("paragraph", "item", "table")),
    ]
    report_review.probes.append(Probe("coverage", "unwritten", "Unwritten parts", gaps, each(gaps, 0.2), ceiling=6))
    english = is_english([block.text for block in body])
    if english:
        report_review.probes += claims.figures(body, [block for block in blocks if block.kind == "table"])
    if not english or all(probe.criterion != "accuracy" for probe in report_review.probes):
        nothing = "It has no figure, citation or total to check. Its claims need a model or a person."
        report_review.unscored["accuracy"] = nothing if english else NOT_ENGLISH
    report_review.unscored |= unscored_by_totals(sums)
    if words < _FEWEST_WORDS:
        reason = f"With under {_FEWEST_WORDS} words of prose, there is too little for rules to judge."
        report_review.unscored |= {criterion.key: reason for criterion in TYPES["report"]}
        return report_review
    report_review.unscored["coverage"] = (
        "No section is empty or left as a placeholder. Whether it covers what was asked needs a model or a person."
    )
    report_review.probes += writing.structure(blocks, body, words)
    if english:
        report_review.probes += [*writing.clarity(body, blocks), writing.next_steps(body, blocks)]
    else:
        report_review.unscored |= {"clarity": NOT_ENGLISH, "actionability": NOT_ENGLISH}
    return report_review
