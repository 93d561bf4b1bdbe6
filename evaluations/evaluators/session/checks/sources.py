"""Source Quality: whether the sources can carry the conclusions. Those never downloaded play no part."""

from collections import Counter

from evaluations.core.evidence import Check
from evaluations.evaluators.session.assessment import FAILED, NOTICEABLE, WEAKENED, Assessment, assessed, cap
from evaluations.evaluators.session.facts import Facts
from evaluations.evaluators.session.phrasing import aside
from evaluations.evaluators.session.reading.records import Access, Source
from evaluations.evaluators.shared.scales import ramp, share
from evaluations.text.phrasing import counted

_EXPECTED = {"academic": ("doi", "venue", "authors", "year"), "preprint": ("authors", "year")}
_PREPRINT_SERVERS = ("arxiv", "biorxiv", "medrxiv")


def assess(facts: Facts) -> Assessment:
    if reason := facts.lacks("sources", "status", "is_read"):
        return Assessment(unscored=reason)
    usable = facts.records.with_access(Access.FULL)
    depth, citable, downloads = _depth(facts, usable), _citable(facts), _downloads(facts)
    return assessed(
        depth,
        citable,
        downloads,
        _balance(facts, usable),
        _metadata(facts, usable),
        cap("depth", WEAKENED if usable else FAILED, "having no source read in full", depth.met == 0),
        cap("depth", NOTICEABLE, "too few full reads for the brief", depth.met < 0.5),
        cap("citable", FAILED, "resting wholly on sources without sound text", _all_unusable(facts)),
        cap("citable", WEAKENED, "resting mostly on sources without sound text", citable and citable.met == 0),
        cap("downloads", NOTICEABLE, "many spoiled downloads", downloads and downloads.met == 0),
        sources_mismatched=len(facts.records.with_access(Access.MISMATCHED)),
        sources_unsound_in_use=len(facts.inventory.unsound_in_use),
    )


def _depth(facts: Facts, usable: list[Source]) -> Check:
    read = sum(source.is_read for source in usable)
    each = 2 if facts.context.is_constrained or facts.context.scale == "small" else 3
    wanted = each * min(max(len(facts.questions), 1), 8)
    # Enough reads matter most; leaving most good downloads unread costs the rest.
    met = ramp(read, 0, wanted) * (0.7 + 0.3 * ramp(share(read, len(usable)), 0.1, 0.6))
    finding = f"{read:,} of {counted(len(usable), 'full text')} had a reader, where the brief needs {wanted}."
    return Check("depth", finding, round(met, 6), 3, f"Read {each} sources a question, and most of what is downloaded.")


def _in_use(facts: Facts) -> list[Source]:
    """Return the sources behind the findings, or those that were read where no finding cites any."""
    findings = facts.records.findings
    from_texts = [finding for finding in findings if not finding.is_from_abstract]
    # The pipeline adds findings from abstracts on purpose, as a supplement.
    if len(from_texts) * 2 >= len(findings):
        findings = tuple(from_texts)
    cited = {key for finding in findings for key in finding.sources}
    return [source for source in facts.records.sources if (source.id in cited if cited else source.is_read)]


def _all_unusable(facts: Facts) -> bool:
    used = _in_use(facts)
    return bool(used) and all(source.id in facts.inventory.unusable for source in used)


def _citable(facts: Facts) -> Check | None:
    if not (used := _in_use(facts)):
        return None
    weak = [source for source in used if source.access is not Access.FULL]
    abstracts = sum(source.access is Access.ABSTRACT for source in weak)
    # Behind a paywall, the abstract is all that there is. That excuses it only beside full texts.
    excused = min(abstracts, len(used) - len(weak)) if facts.context.is_constrained else 0
    met = ramp(share(len(weak) - excused, len(used)), 0.6, 0.05)
    finding = f"{len(weak):,} of {counted(len(used), 'source')} in use lacked sound text{aside([s.id for s in weak])}."
    if abstracts:
        finding += f" {abstracts:,} of them gave only an abstract."
    return Check("citable", finding, met, 3, "Rest findings on sources whose full text is sound.")


def _downloads(facts: Facts) -> Check | None:
    kinds = (Access.MISMATCHED, Access.DEGRADED, Access.FULL)
    wrong, garbled, sound = (len(facts.records.with_access(kind)) for kind in kinds)
    if not (total := wrong + garbled + sound):
        return None
    # A garbled PDF is partly the publisher's doing.
    met = ramp(share(wrong + garbled / 2, total), 0.4, 0.03)
    finding = f"Of {counted(total, 'download')}, {wrong} held the wrong work and {garbled} converted badly."
    return Check("downloads", finding, met, 2, "Check each download against its title, and retry from another host.")


def _balance(facts: Facts, usable: list[Source]) -> Check | None:
    providers = Counter(source.provider for source in usable if source.provider)
    if not providers:
        return None
    leader, most = providers.most_common(1)[0]
    part = share(most, providers.total())
    finding = f"{part:.0%} of full texts came from {leader}"
    if part > 0.7 and facts.context.scale == "small":
        return Check("balance", f"{finding}, as a small session may.", 1)
    if part > 0.7 and facts.context.is_canonical(leader):
        return Check("balance", f"{finding}, the field's own database.", 1)
    return Check("balance", f"{finding}.", ramp(part, 1, 0.7), 1, "Download from a second provider too.")


def _expected_metadata(source: Source) -> tuple[str, ...]:
    """Return the fields that a source should have. The pipeline calls preprints and forum posts "academic" too."""
    kind = source.kind
    if kind == "academic" and source.provider in _PREPRINT_SERVERS:
        kind = "preprint"
    if not source.provider and "doi" not in source.described:
        kind = "web"
    return _EXPECTED.get(kind, ("url",))


def _metadata(facts: Facts, usable: list[Source]) -> Check | None:
    filled = [
        name in source.described
        for source in usable
        for name in _expected_metadata(source)
        if facts.records.has("sources", name)
    ]
    if not filled:
        return None
    part = share(sum(filled), len(filled))
    advice = "Fill in DOI, venue, authors and year for papers, and the address for pages."
    return Check("metadata", f"Source metadata is {part:.0%} complete.", ramp(part, 0.3, 0.9), 1, advice)
