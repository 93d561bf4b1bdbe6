"""Describes an action with what led to it and what came of it, and decides whether it amounts to a write."""

from dataclasses import dataclass, field

from evaluations.evaluators.sprint import words
from evaluations.evaluators.sprint.browser.locators import Control
from evaluations.evaluators.sprint.browser.view import View, count
from evaluations.evaluators.sprint.contract.steps import ENTRIES, Step

LOADS = ("goto", "reload", "back", "forward")


@dataclass(frozen=True)
class Entry:
    """A value that was typed, chosen or ticked in one field."""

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
class ActionRecord:
    step: Step
    before: View
    counters: tuple[int, int, int]  # The requests, writes and refusals until then.
    criterion: int
    start: str = ""  # The last page that was loaded.
    lead: tuple[Step, ...] = ()  # What was done there before the first entry, such as opening a dialog.
    entries: tuple[Entry, ...] = ()
    control: Control = field(default_factory=Control)
    after: View = field(default_factory=View)
    met: list[Step] = field(default_factory=list)  # The expectations that held after it.
    failed: bool = False
    requests: int = 0
    writes: int = 0
    refusals: int = 0
    confirms: "ActionRecord | None" = None  # The delete that asked whether to go ahead.
    baselines: dict[str, View] = field(default_factory=dict)  # Pages as they were before it.
    routes: int = 0  # How many pages were known by then.
    on_record: bool = False  # It acts on something that the contract wrote earlier.

    @property
    def verb(self) -> str:
        """Return the name of the button that was pressed, or that Enter stands for."""
        if self.step.kind in ENTRIES or self.control.ticks:
            return ""
        return self.control.button if self.step.kind == "press" else self.step.target or self.control.name

    @property
    def typed(self) -> list[str]:
        return [entry.value for entry in self.entries if entry.is_typed and entry.value.strip()]

    @property
    def replaces_text(self) -> bool:
        return any(entry.control.value for entry in self.entries if entry.is_typed)

    @property
    def sends_credentials(self) -> bool:
        """Return whether it sends credentials, so that trying it again could lock the account."""
        is_sign_in = words.SIGNING_IN.search(f"{self.verb} {self.before.url.partition('?')[0]}")
        return bool(self.entries and is_sign_in) or any(entry.control.guarded for entry in self.entries)

    @property
    def is_search(self) -> bool:
        if not self.entries or words.SAVING.search(self.verb) or self.deletes:
            return False
        return all(entry.control.searches or words.SEARCHING.search(entry.control.name) for entry in self.entries)

    @property
    def deletes(self) -> bool:
        agrees = self.step.kind == "accept" or words.AGREEING.search(self.verb)
        return bool(words.DELETING.search(self.verb) or (self.confirms and agrees))

    @property
    def subject(self) -> str:
        """Return what the row that it acts on is about."""
        return self.confirms.subject if self.confirms else self.step.scope or self.control.subject

    @property
    def expects_typed_text(self) -> bool:
        """Return whether the contract expects the typed text to show as it is, as in a chat and not in a receipt."""
        return any(self._was_typed(step.target) for step in self.met)

    def _was_typed(self, text: str) -> bool:
        return any(count(value, text) for value in self.typed)

    @property
    def only_sends(self) -> bool:
        """Return whether it is a write that no page need show, such as a message or a password."""
        says_saved = any(words.KEEPING.search(step.target) for step in self.met)
        return bool(self.writes) and (
            self.sends_credentials or (bool(words.SENDING.search(self.verb)) and not says_saved)
        )

    @property
    def changes_state(self) -> bool:
        """Return whether it changes a record's state, as ticking off a task does. Picking rows to act on does not."""
        texts = [self.control.name] + [step.target for step in self.met]
        selects_rows = any(map(words.SELECTING.search, texts))
        offers_button = any(step.role == "button" or step.value.lower().endswith("abled") for step in self.met)
        if not (self.on_record and self.met and self._changes_in_place) or selects_rows:
            return False
        if self.step.kind in ("check", "uncheck") or self.control.ticks:
            return not (offers_button or self.control.button)
        return bool(words.MARKING.search(self.verb))

    @property
    def _changes_in_place(self) -> bool:
        """Return whether it changed the page, but neither left it nor opened a form or a question."""
        before, after = self.before, self.after
        opened = after.size > before.size + 2 or after.text.count("?") > before.text.count("?")
        return after.url == before.url and after != before and not opened

    @property
    def submits(self) -> bool:
        """Return whether it sends off the entries, as opposed to being one more step in filling them in."""
        if self.writes or self.after.url != self.before.url:
            return self.step.kind not in LOADS
        if self.step.kind == "press":
            return self.step.value.lower().endswith(("enter", "return"))
        sends = any(verbs.search(self.verb) for verbs in (words.SAVING, words.SENDING, words.NOT_STORING))
        return self.step.kind == "submit" or (self.step.kind == "click" and (sends or self.control.type == "submit"))

    def _expects_typed_value(self, step: Step) -> bool:
        return any(count(value, step.target) or count(step.target, value) for value in self.typed)

    @property
    def is_refused(self) -> bool:
        """Return whether the contract expects the app to turn the action down."""
        if any(step.kind == "complaint" for step in self.met):
            return True
        messages = [step.target for step in self.met if step.kind == "see" and not step.negated]
        if not messages or any(map(self._was_typed, messages)):
            return False
        if any(map(words.REFUSAL.search, messages)):
            return True
        # A 4xx that a page's own script gets as it loads answers nothing that the contract did.
        write_got_4xx = bool(self.refusals and self.writes)
        is_shown_as_error = any(count(self.after.errors, text) for text in messages)
        return (write_got_4xx or is_shown_as_error) and not any(map(words.SUCCESS.search, messages))

    @property
    def is_write(self) -> bool:
        if self.step.kind in (*LOADS, "hover", "dismiss") or self.is_search or self.is_refused:
            return False
        if self.sends_credentials:
            return bool(self.writes and self.typed and words.MAKING.search(self.verb))
        has_write_verb = bool(words.SAVING.search(self.verb)) or self.deletes
        if not has_write_verb and (words.NOT_STORING.search(self.verb) or words.PASSING.search(self.verb)):
            return False
        if self.writes:
            return has_write_verb or bool(self.entries) or self.control.type != "a"
        # With no request, the page may still claim to have saved.
        claims_success = any(map(self._is_new_success_message, self.met))
        if self.deletes:
            subject_went = self.subject and count(self.after.text, self.subject) < count(self.before.text, self.subject)
            return claims_success or any(step.negated for step in self.met) or bool(subject_went and self.on_record)
        if self.changes_state:
            return True
        if self.entries and self.submits and (has_write_verb or not self.verb):
            return (
                claims_success or any(map(self._expects_typed_value, self.met)) or (has_write_verb and bool(self.typed))
            )
        return claims_success and (has_write_verb or bool(self.entries))

    def _is_new_success_message(self, step: Step) -> bool:
        if step.negated or not words.SUCCESS.search(step.target):
            return False
        return count(self.after.text, step.target) > count(self.before.text, step.target)

    @property
    def did_nothing(self) -> bool:
        """Return whether a click left no trace, although it was to save, or to show something."""
        expects_only_text = all(step.kind in ("see", "url", "url_part", "url_without", "title") for step in self.met)
        mattered = bool(self.met or words.SAVING.search(self.verb) or self.deletes) and expects_only_text
        return mattered and self.step.kind in ("click", "submit") and not self.requests and self.before == self.after
