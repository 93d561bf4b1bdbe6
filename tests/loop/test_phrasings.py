"""However a wish is worded, a direction that is called certain is the right one. The phrasings are model-labelled."""

import pytest

from dashboards.analysis.measures.targets import read_asked
from evaluations.rubrics import BUILT_IN

HIGHER = """
report_word_count ought to grow
report_word_count should roughly double
report_word_count needs to be at least 3k
report_word_count was 640, expect more than 1,800
report_word_count fell to 400 and should recover
report_word_count dropped from 2,400 to 600
report_word_count is under 1000, which is too short
report_word_count should stop falling
report_word_count should not be this low
report_word_count shouldn't be so low again
report_word_count: lower is worse
report_word_count below 1,000 is bad
report_word_count must not shrink
Keep report_word_count above 1500
Avoid a drop in report_word_count
report_word_count (now 700, want 2k)
report_word_count should go up once truncation drops
report_word_count will fall if the bug returns
searches_total: only 3 today, should be 10 or more
searches_total should be back up to 25
searches_total 4 → 12 → 20
searches_total should no longer be 0
searches_total should climb from zero
cache_hits should be non-zero
cache_hits stuck at 0
cache_hits should move up from 0
cache_hits (fewer misses)
cache_hit_rate from 5% to 40%
cache_hit_rate 0.9 → 95%
cache_hit_rate should increase by at least 10%
sources_downloaded should be up, with failures down
sources_downloaded is below 10
gaps_total should rise now that gaps are logged
"""
LOWER = """
report_word_count should be cut in half
report_word_count is 9,400; keep it under 5,000
report_word_count 12k -> 4,500
report_word_count from 10,000 down to 6k
report_word_count rose from 3,000 to 9,000
report_word_count should stop growing
report_word_count is far too high
report_word_count should not be as high as 9000
report_word_count: more is not better
report_word_count should be 4000 or less
report_word_count over 8000 means padding
report_word_count should be no longer than 4000
No increase in report_word_count
Lower searches_total
searches_total is up at 80 and needs to fall
searches_total should drop by more than 20
searches_total should be at most 30 (currently above 60)
searches_total will keep rising
searches_total should never go up
searches_total (was 64, target 30)
queue_wait from 2m to 30s
queue_wait 1.5 min → 40 sec
queue_wait should be < 5
findings_total should drop once duplicates are merged
findings_total will decrease
sources_orphaned should not be above 0
sources_orphaned keeps increasing
No report_word_count should exceed 4000
We don't want report_word_count to rise
"""
CASES = [(text, way) for way, texts in (("higher", HIGHER), ("lower", LOWER)) for text in texts.strip().splitlines()]


@pytest.mark.parametrize(("text", "way"), CASES)
def test_a_direction_is_right_or_owns_up_to_being_a_guess(text, way):
    asked = read_asked(text, BUILT_IN["reflect"], [])
    assert asked.guessed or asked.better == way
