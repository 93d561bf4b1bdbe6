"""The sprint evaluator's classes, with the released names of the members that have been renamed."""

from typing import Any

from evaluations.evaluators.sprint.browser.proxy import Allowlist as Fence
from evaluations.evaluators.sprint.browser.tab import Tab
from evaluations.evaluators.sprint.browser.view import View
from evaluations.evaluators.sprint.browser.watch import Watch
from evaluations.evaluators.sprint.contract.outline import Fields
from evaluations.evaluators.sprint.journey.action_record import ActionRecord as Move
from evaluations.evaluators.sprint.journey.forms import Form
from evaluations.evaluators.sprint.journey.writes import Writes

_RENAMED: dict[type, dict[str, str]] = {
    Fence: {"stops": "blocks"},
    Fields: {"headed": "first_items"},
    Form: {"reach": "open"},
    Move: {"is_guarded": "sends_credentials", "stays": "expects_typed_text", "marks": "changes_state"},
    Tab: {"twin": "fresh_tab", "draws": "has_content", "shoot": "screenshot", "accepts": "accepts_dialogs"},
    View: {"holds": "count_value"},
    Watch: {"charge": "record_faults", "standing": "long_polls"},
    Writes: {"witnessed": "credit_expectation"},
}


def _alias(name: str) -> property:
    def write(instance: Any, value: Any) -> None:
        setattr(instance, name, value)

    return property(lambda instance: getattr(instance, name), write)


for _class, _names in _RENAMED.items():
    for _old, _new in _names.items():
        setattr(_class, _old, _alias(_new))
