"""The changes to the pipeline that would raise a session's overall the most."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evaluations.core.report import Recommendation
from evaluations.evaluators.session.assessment import Assessment

MOST = 5
_SKILL, _SCRIPTS = "skills/deep-research/SKILL.md", "skills/deep-research/scripts"
_ACQUIRER, _READER = "agents/source-acquisition.md", "agents/research-reader.md"
_LOGGER, _WRITER = "agents/findings-logger.md", "agents/synthesis-writer.md"


@dataclass(frozen=True)
class Remedy:
    title: str  # The same in every session, so that recommendations group.
    file: str
    metric: str = ""  # Where none fits, the criterion is watched.


_SOUND_FINDINGS = Remedy("Keep unsound sources out of findings", _LOGGER, "sources_unsound_in_use")

# By the key of the check that each one mends. The check's advice is the desired behaviour.
REMEDIES = {
    "searches": Remedy("Record searches in the database", f"{_SCRIPTS}/search.py"),
    "providers": Remedy("Cross-check with more providers", _ACQUIRER),
    "query_variety": Remedy("Refuse repeated queries", f"{_SCRIPTS}/search.py", "searches_duplicates"),
    "question_reach": Remedy("Plan searches question by question", _ACQUIRER),
    "follow_up": Remedy("Follow the first sweep with citation and gap searches", _ACQUIRER),
    "dead_ends": Remedy("Retry searches that find nothing", _ACQUIRER),
    "depth": Remedy("Send more downloads to readers", _SKILL, "sources_with_notes"),
    "citable": _SOUND_FINDINGS,
    "downloads": Remedy("Validate content as it is downloaded", f"{_SCRIPTS}/download.py"),
    "balance": Remedy("Spread downloads across providers", _ACQUIRER),
    "metadata": Remedy("Enrich the metadata of downloaded sources", f"{_SCRIPTS}/enrich.py"),
    "questions": Remedy("Hold synthesis until every question has findings", _SKILL),
    "sound_findings": _SOUND_FINDINGS,
    "full_texts": Remedy("Get full texts for what findings rest on", _ACQUIRER),
    "answers": Remedy("Answer every question of the brief in the report", _WRITER),
    "backing": Remedy("Require sources on findings", _LOGGER, "findings_unsourced"),
    "evidence_links": Remedy("Link findings to evidence units", _LOGGER, "findings_without_evidence"),
    "gaps": Remedy("Carry open gaps into the report", _WRITER),
    "support": Remedy("Cite every factual passage", _WRITER, "report_passages_unsourced"),
    "references": Remedy("Check citations against the reference list", _WRITER, "report_phantom_refs"),
    "sound_references": Remedy("Keep unsound sources out of the report", _WRITER, "sources_unsound_in_use"),
    "structure": Remedy("Hold the draft to the report's outline", _WRITER),
    "length": Remedy("Refuse a draft that is only a stub", _WRITER),
    "read_counts": Remedy("Take Methodology's counts from the database", _WRITER),
    "conflicts": Remedy("Surface disagreements between sources", _WRITER),
    "figures": Remedy("Back financial claims with figures", _WRITER),
    "milestones": Remedy("Write the journal at every milestone", _SKILL, "journal_milestones_found"),
    "tracking": Remedy("Track the brief, findings and gaps in the database", _SKILL),
    "search_yield": Remedy("Stop searches that add nothing", _ACQUIRER, "searches_zero_ingested"),
    "files": Remedy("Keep source rows and content files in step", f"{_SCRIPTS}/download.py", "sources_orphaned"),
    "metadata_files": Remedy("Save metadata for every download", f"{_SCRIPTS}/download.py", "metadata_mismatches"),
    "notes": Remedy("Keep notes and read marks in step", _READER, "notes_mismatches"),
    "cascade": Remedy("Block citations of failed downloads", f"{_SCRIPTS}/state.py", "sources_cited_without_notes"),
}


def recommend(
    assessments: Mapping[str, Assessment], weights: Mapping[str, float], metrics: Mapping[str, Any]
) -> tuple[Recommendation, ...]:
    ranked = []
    for criterion, assessment in assessments.items():
        for check in assessment.checks:
            if check.met == 1:
                continue
            remedy = REMEDIES[check.key]
            gain = weights[criterion] * (assessment.value([check.key]) - assessment.value())
            # Under another fault's cap a mend gains nothing yet, so the shortfall breaks the tie.
            shortfall = weights[criterion] * check.weight * (1 - check.met)
            metric = remedy.metric if _can_improve(remedy.metric, metrics) else criterion
            item = Recommendation(remedy.title, remedy.file, check.finding, check.advice, metric)
            ranked.append((-round(gain, 6), -shortfall, remedy.title, item))
    best: dict[str, Recommendation] = {}
    for *_, title, item in sorted(ranked, key=lambda entry: entry[:3]):
        best.setdefault(title, item)  # Two checks may share a remedy.
    return tuple(best.values())[:MOST]


def _can_improve(metric: str, metrics: Mapping[str, Any]) -> bool:
    # A count of faults that is already 0 would not show the mend.
    value = metrics.get(metric)
    return isinstance(value, int) and (value > 0 or metric in ("sources_with_notes", "journal_milestones_found"))
