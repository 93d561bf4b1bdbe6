"""An action with what led to it and what came of it, and whether that amounts to a write."""

from dataclasses import dataclass, field

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser.locators import Control
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Step

LOADS = ("goto", "reload", "back", "forward")


@dataclass(frozen=True)
class Entry:
    """Something typed, chosen or ticked."""

    step: Step
    control: Control  # As it was before.

    @property
    def value(self) -> str:
        return {"check": "true", "uncheck": "false"}.get(self.step.kind, self.step.value)

    @property
    def is_typed(self) -> bool:
        return self.step.kind == "fill" and self.control.type not in ("select", "password")

    @property
    def is_free_text(self) -> bool:
        return self.is_typed and self.control.type in ("text", "textarea", "search", "div")


@dataclass
class Move:
    step: Step
    before: View
    counters: tuple[int, int, int]  # The requests, writes and refusals until then.
    criterion: int
    start: str = ""  # The last page that was loaded.
    lead: tuple[Step, ...] = ()  # What was done there before the first entry, such as opening a dialog.
    entries: tuple[Entry, ...] = ()
    control: Control = field(default_factory=Control)
    after: View = field(default_factory=View)
    met: list[Step] = field(default_factory=list)
    failed: bool = False
    requests: int = 0
    writes: int = 0
    refusals: int = 0
    confirms: "Move | None" = None  # The delete that asked whether to go ahead.
    baselines: dict[str, View] = field(default_factory=dict)  # Pages as they were before it.
    routes: int = 0  # How many pages were known by then.
    on_record: bool = False  # It acts on something that the contract wrote earlier.

    @property
    def verb(self) -> str:
        """The name of the button that was pressed, or that Enter stands for."""
        if self.step.kind in ENTRIES or self.control.ticks:
            return ""
        return self.control.button if self.step.kind == "press" else f"{self.step.target or self.control.name}"

    @property
    def typed(self) -> list[str]:
        return [entry.value for entry in self.entries if entry.is_typed and entry.value.strip()]

    @property
    def is_guarded(self) -> bool:
        """Whether it sends credentials, so that trying it again could lock the account."""
        named = words.SIGNING_IN.search(f"{self.verb} {self.before.url.partition('?')[0]}")
        return bool(self.entries and named) or any(entry.control.guarded for entry in self.entries)

    @property
    def is_search(self) -> bool:
        found = [e.control.searches or words.SEARCHING.search(e.control.name) for e in self.entries]
        return bool(found) and all(found) and not (words.SAVING.search(self.verb) or self.deletes)

    @property
    def deletes(self) -> bool:
        agrees = self.step.kind == "accept" or words.AGREEING.search(self.verb)
        return bool(words.DELETING.search(self.verb) or (self.confirms and agrees))

    @property
    def subject(self) -> str:
        """What the row that it acts on is about."""
        return self.confirms.subject if self.confirms else self.step.scope or self.control.subject

    @property
    def stays(self) -> bool:
        """Whether the contract expects what was typed to show as it is, like a chat message and unlike a receipt."""
        return any(count(value, step.target) for value in self.typed for step in self.met)

    @property
    def only_sends(self) -> bool:
        """Whether it is a write that no page need show, such as a message or a password."""
        promised = any(words.KEEPING.search(step.target) for step in self.met)
        return bool(self.writes) and (self.is_guarded or (bool(words.SENDING.search(self.verb)) and not promised))

    @property
    def marks(self) -> bool:
        """Whether it changes a record's state, as ticking off a task does. Picking rows to act on does not."""
        picks = any(words.SELECTING.search(text) for text in (self.control.name, *(step.target for step in self.met)))
        offers = any(step.role == "button" or step.value.lower().endswith("abled") for step in self.met)
        if not (self.on_record and self.met and self._stays_put) or picks:
            return False
        if self.step.kind in ("check", "uncheck") or self.control.ticks:
            return not (offers or self.control.button)
        return bool(words.MARKING.search(self.verb))

    @property
    def _stays_put(self) -> bool:
        """It neither left the page nor opened a form or a question."""
        before, after = self.before, self.after
        opened = after.size > before.size + 2 or after.text.count("?") > before.text.count("?")
        return after.url == before.url and after != before and not opened

    @property
    def submits(self) -> bool:
        """Whether it sends off the entries, as opposed to being one more step in filling them in."""
        if self.writes or self.after.url != self.before.url:
            return self.step.kind not in LOADS
        if self.step.kind == "press":
            return self.step.value.lower().endswith(("enter", "return"))
        sends = any(verbs.search(self.verb) for verbs in (words.SAVING, words.SENDING, words.NOT_STORING))
        return self.step.kind == "submit" or (self.step.kind == "click" and (sends or self.control.type == "submit"))

    def _echoes(self, step: Step) -> bool:
        return any(count(value, step.target) or count(step.target, value) for value in self.typed)

    @property
    def is_refused(self) -> bool:
        """Whether the contract asked for the app to say no."""
        seen = [step for step in self.met if step.kind == "see" and not step.negated]
        told = [step.target for step in seen if not any(count(value, step.target) for value in self.typed)]
        if any(step.kind == "complaint" for step in self.met):
            return True
        if len(told) < len(seen):
            return False
        if any(map(words.REFUSAL.search, told)):
            return True
        # A 4xx that a page's own script gets as it loads answers nothing that the contract did.
        asked = bool(self.refusals and self.met and self.writes)
        marked = any(count(self.after.errors, text) for text in told)
        return (asked or marked) and bool(told) and not any(map(words.SUCCESS.search, told))

    @property
    def is_write(self) -> bool:
        if self.step.kind in (*LOADS, "hover", "dismiss") or self.is_search or self.is_refused:
            return False
        if self.is_guarded:
            return bool(self.writes and self.typed and words.MAKING.search(self.verb))
        named = bool(words.SAVING.search(self.verb)) or self.deletes
        if not named and (words.NOT_STORING.search(self.verb) or words.PASSING.search(self.verb)):
            return False
        if self.writes:
            return named or bool(self.entries) or self.control.type != "a"
        # With no request, the page may still claim to have saved.
        claims = any(
            not s.negated
            and words.SUCCESS.search(s.target)
            and count(self.after.text, s.target) > count(self.before.text, s.target)
            for s in self.met
        )
        if self.deletes:
            fewer = self.subject and count(self.after.text, self.subject) < count(self.before.text, self.subject)
            return claims or any(step.negated for step in self.met) or bool(fewer and self.on_record)
        if self.marks:
            return True
        if self.entries and self.submits and (named or not self.verb):
            return claims or any(map(self._echoes, self.met)) or (named and bool(self.typed))
        return claims and (named or bool(self.entries))

    @property
    def did_nothing(self) -> bool:
        """Whether a click left no trace, although it was to save, or to show something."""
        textual = all(step.kind in ("see", "url", "url_part", "url_without", "title") for step in self.met)
        mattered = bool(self.met or words.SAVING.search(self.verb) or self.deletes) and textual
        return mattered and self.step.kind in ("click", "submit") and not self.requests and self.before == self.after
