"""Lists the English words that tell what a control does, and what a message means."""

import re


def _anywhere(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.I)


def _at_start(words: str) -> re.Pattern[str]:
    """Match words that are verbs at the start of a label and nouns elsewhere: "Contact us", but "Add contact"."""
    return re.compile(rf"^\W*(?:{words})\b", re.I)


SAVING = _anywhere("save|add|create|update|submit|post|publish|rename|assign|store|register|book|insert")
MAKING = _anywhere("save|add|create|update")
AGREEING = _anywhere("yes|ok|confirm|continue|sure")
DELETING = _anywhere("delete|remove|archive|discard|trash")
PASSING = _anywhere("next|continue|previous|preview|review")
NOT_STORING = _anywhere(
    "search|filter|find|sort|look ?up|calculate|compute|convert|validate|show|view|load|more|refresh|export|download"
    "|copy|cancel|close|log ?(?:in|out|on|off)|sign ?(?:in|out)"
)
SENDING = _at_start("(?:re)?send|subscribe|contact|invite|request|reset")
MARKING = _at_start("mark|complete|approve|resolve|like|(?:up|down)?vote|favou?rite|star|pin")
SELECTING = _anywhere("select(?:ed|ion)?|chosen|bulk")
SIGNING_UP = _anywhere("register|sign[ _-]?up|join|(?:create|add) (?:an? |my |new )?(?:account|user|member)")
KEEPING = _anywhere("saved|stored")
SEARCHING = _anywhere("search|filter|find|query|sort")
SIGNING_IN = _anywhere("log[ _-]?(?:in|on)|sign[ _-]?in")
SIGNING_OUT = _anywhere("log[ _-]?(?:out|off)|sign[ _-]?out")
SUCCESS = _anywhere("saved|added|created|updated|deleted|removed|stored|success(?:ful(?:ly)?)?|published|assigned")
REFUSAL = _anywhere(
    "required|invalid|error|must|cannot|can['’]t|too (?:long|short|many|large|small)|already"
    "|not (?:valid|allowed|found)"
    "|incorrect|wrong|denied|forbidden|unauthori[sz]ed|please (?:enter|fill|provide|choose|select)|at (?:least|most)"
    "|enter an? |do(?:es)? not match|40[0-9]|no such|not exist|permission"
)
