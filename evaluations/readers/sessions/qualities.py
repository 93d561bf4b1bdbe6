"""The pipeline's names for the quality of a source's text. One database may hold both old and new names."""

OK = "ok"
INACCESSIBLE = "inaccessible"
ABSTRACT_ONLY = "abstract_only"
DEGRADED = "degraded_extraction"
METADATA_INCOMPLETE = "metadata_incomplete"
MISMATCHED = "title_content_mismatch"
UNKNOWN = "unknown"

WARNINGS = (INACCESSIBLE, ABSTRACT_ONLY, DEGRADED, METADATA_INCOMPLETE, MISMATCHED)

_OLD_NAMES = {
    OK: ("reader_validated",),
    INACCESSIBLE: ("empty", "paywall_page"),
    ABSTRACT_ONLY: ("paywall_stub",),
    DEGRADED: ("degraded",),
    METADATA_INCOMPLETE: (),
    MISMATCHED: ("mismatched",),
}


def current_quality(quality: object) -> str:
    """Return today's name for a stored quality. The oldest schema rates it from 0 to 1."""
    if isinstance(quality, int | float):
        return DEGRADED if quality < 0.5 else OK
    for name, old_names in _OLD_NAMES.items():
        if quality == name or quality in old_names:
            return name
    return UNKNOWN
