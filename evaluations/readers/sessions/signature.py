"""The metrics that say whether a session has changed.

Stored snapshots hold a digest of them. Never add one or alter how one is counted, or every stored session that is sent
again will look changed.
"""

SIGNATURE_METRICS = frozenset(
    """
    evidence_json_files evidence_link_count evidence_units_avg_per_source evidence_units_by_claim_type
    evidence_units_by_question evidence_units_by_source evidence_units_total evidence_units_with_spans
    findings_by_question findings_cross_question findings_total findings_unsourced findings_with_evidence
    findings_without_evidence gaps_open gaps_resolved gaps_total journal_char_count journal_exists
    journal_milestones_detail journal_milestones_found metadata_json_count metadata_json_files notes_md_files
    notes_on_disk report_citation_instances report_citations_per_500_words report_exists report_max_citation
    report_phantom_refs report_reference_count report_section_count report_unique_citations report_word_count
    search_modes search_providers search_types searches_by_provider searches_distinct_queries searches_total
    searches_zero_ingested source_files_untracked source_md_files sources_by_provider sources_by_quality
    sources_by_status sources_by_type sources_by_year sources_downloaded sources_orphaned sources_total
    sources_with_citations sources_with_doi sources_with_notes sources_with_venue toc_files
    """.split()  # noqa: SIM905
)
