"""Counts words, and lists those that the rules know."""

import re

from evaluations.text.decoding import pieces

_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def count_words(text: str) -> int:
    """Return a text's length in words. In a script without spaces, two characters make about a word."""
    if text.isascii():
        return len(text.split())
    spaced, characters = _UNSPACED.subn(" ", text)
    return len(spaced.split()) + characters // 2


def count_spaced_words(text: str) -> int:
    """Return `len(text.split())`, as the pipelines' own scripts count, without holding every word."""
    count, mid_word = 0, False
    for piece in pieces(text):
        count += len(piece.split()) - (mid_word and not piece[0].isspace())
        mid_word = not piece[-1].isspace()
    return count


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = word_set("""
    abort accept acknowledge act add address adjust advance agree alert allow alter amend analyse analyze announce
    answer append apply approve archive ask assert assess assign assume attach attempt audit avoid back base begin
    block break build bump bypass cache calculate call cancel capture carry catch categorize change check choose cite
    claim clarify classify clean clear clone close collect combine comment commit compare compile complete compute
    configure confine confirm connect consider consult continue convert copy correct count cover create cross-check
    deal debug decide declare dedupe deduplicate default define degrade delegate delete deliver deploy derive describe
    design destroy detect determine diagnose diff disable discard disclose dispatch display do document double-check
    download draft drop dump edit emit enable end enforce ensure enter escalate estimate evaluate examine exclude
    execute exit expand expect explain explore export extend extract fabricate fail fake fall falsify fetch fill
    filter find finish fix flag focus follow force format freeze gather generate get give go group guess halt hand
    handle hard-code hardcode hide highlight hold identify ignore implement import improve include inform initialize
    insert inspect install introduce invent investigate invoke iterate keep label launch leave let limit lint list
    load locate lock log look loop maintain make manage map mark match measure mention merge migrate minimise minimize
    mock modify monitor move name normalise normalize note notice notify obtain offer omit open optimize order output
    overwrite parse pass paste pause perform persist pick pin pipe place plan post prefer prepare present preserve
    pretend prevent print prioritize proceed process produce prompt propose prove provide publish pull purge push put
    query queue quote raise rank re-apply re-check re-read re-run re-test re-verify read reattempt rebuild recheck
    recommend reconcile record recreate redeploy redirect redo reduce refactor refer reference reformat refuse
    regenerate reinstate reject rely remember remove rename render reorganize repair repeat replace reply report
    reproduce request require rerun research resend reset resolve respect respond restart restore restrict restructure
    resubmit resume retain retry return reuse revert review revise rewrite roll rollback run sanity-check save say
    scan score search see seed select send separate set share ship show silence simplify simulate skip sleep snapshot
    sort specify split spot-check stage start stash state stay stick stop store submit substitute suggest summarise
    summarize suppress surface swallow switch tag take tear tee tell test think tick tidy touch trace track translate
    treat trim trust try turn undo update upload upsert use validate verify view visit wait warn watch weaken widen
    wipe work wrap write
""")

# They can take a whole clause, as in "check the file is there".
CLAUSE_VERBS = word_set("assert assume check confirm double-check ensure prove validate verify")

# As often nouns as verbs, so "retry logic" needs a second look.
NOUN_VERBS = word_set("""
    audit back base block build cache call change comment commit design diff document dump end fix format group hold
    import label list lock log loop map merge mock name notice order output pass pipe plan process push query record
    reference report request research restore retry review rollback run score search seed silence sleep snapshot stage
    state store test trace update work
""")

# Without words that other languages in Latin letters use as much, such as "a", "in", "no" and "to".
ONLY_ENGLISH = word_set("""
    about above after again against all already always and another any anything are because been before being below
    between both but by can cannot could does each either every everything first from has have how if instead into it
    its just may more most must never new next none not nothing now off once one only or other our out own same should
    some such than that the their them then there these they this those three through twice two under unless until up
    what when where whether which while who why with within without would you your
""")
FUNCTION_WORDS = ONLY_ENGLISH | word_set("a an as at be do for in is no of on over per so to was we were will")

COMMON_NOUNS = word_set("""
    agent artifact backoff branch case checkpoint code command content context data deterministic error evidence
    example failure field file folder gate high idempotent input issue item key level line logic low message minimal
    number path pattern phase policy problem progress project quality real result risk rule safe scope screen security
    size skill source step strategy success summary system table task text time tool trail type user value version
""")

# Small words of the commonest languages in Latin letters, which give away a sentence full of English terms.
FOREIGN = word_set("""
    aan al antes auf aus avant avec bei bir bu che cada como con dan dann dans das de del dem den der des di die du
    ein eine einen el en es et het ile ist jika la las le les los mit nach nicht nie niet nunca oder os para pas por
    pour que se si sie sur um un una und une untuk uma van ve veya von vor wenn y yang zu
""")
