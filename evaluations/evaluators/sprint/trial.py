"""Runs the phases of an examination in order, once for each role."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import chain

from playwright.async_api import Browser, Error

from evaluations.core.errors import Refusal
from evaluations.evaluators.sprint.browser.tab import Tab, cause
from evaluations.evaluators.sprint.browser.watch import Scene, Watch
from evaluations.evaluators.sprint.contract import grammar
from evaluations.evaluators.sprint.contract.conditions import WIDE
from evaluations.evaluators.sprint.contract.steps import Failed, Step
from evaluations.evaluators.sprint.journey.action_record import LOADS
from evaluations.evaluators.sprint.journey.walk import Journey
from evaluations.evaluators.sprint.probes import claims, visual
from evaluations.evaluators.sprint.probes.adversary import Adversary

_HINT = 'Reword it as steps that end in an expectation, such as: click "Save" → see "Saved".'
_LABEL = re.compile(r"(?:\*\*)?(?:AC[ -]?\d+|[^\"“'`:→]{1,60})(?:\*\*:|:\*\*|:) ")


async def run(scene: Scene, browser: Browser) -> None:
    ledger, options = scene.ledger, scene.options
    if scene.contract.encoding_note:
        ledger.note(f"On the contract: {scene.contract.encoding_note}")
    for item in scene.contract.left_out:
        ledger.note(f"Not tried, since it is not among the acceptance criteria: {item.rstrip('.')}.")
    roles = scene.contract.roles or [name for name in options.storage_states if name] or [""]
    for role in roles:
        ledger.role, ledger.trail = ledger.mask(role), []
        state = options.state_of(role)
        try:
            context = await browser.new_context(
                storage_state=state, viewport={"width": WIDE.width, "height": WIDE.height}, accept_downloads=False
            )
        except (Error, ValueError) as error:
            reason = cause(error).rstrip(".")
            raise Refusal(f"The storage state {state} cannot be used: {reason}. Save it again.") from error
        tab = await Tab.open(context, Watch(scene, context))
        await _Trial(Journey(tab, options.variables_of(role)), role).run(browser)
        await context.close()


class _Trial:
    def __init__(self, journey: Journey, role: str) -> None:
        self.journey, self.role = journey, role
        self.tab, self.scene, self.ledger = journey.tab, journey.tab.scene, journey.ledger

    async def run(self, browser: Browser) -> None:
        journey, ledger = self.journey, self.ledger
        lines = self._lines_for_role(self.scene.contract.criteria)
        if not lines or not self._can_sign_in(lines):
            return
        passed = await self._try_criteria(lines)
        await journey.writes.query_store()
        prose_claims = await self._try_edge_cases()
        await self._sign_in_again()
        await journey.writes.conclude()
        ledger.counts["criteria_proven"] += len(passed - journey.writes.failed)
        # Before the adversarial paths, whose data is no fair test of a layout.
        await visual.audit(browser, self.tab, journey.routes)
        claimed_kinds: set[str] = set()
        for claim in prose_claims.values():
            claimed_kinds |= claims.kinds_of(claim)
        adversary = Adversary(journey, claimed_kinds)
        await adversary.run()
        for number, claim in prose_claims.items():
            ledger.phase = f"Edge case {number}"
            claims.settle(ledger, claim, adversary.attempts)

    def _lines_for_role(self, lines: tuple[str, ...]) -> dict[int, str]:
        """Return the lines by their number, without those that begin "As ROLE:" for another role."""
        by_number = {}
        roles = "|".join(map(re.escape, self.scene.contract.roles)) or "(?!)"
        prefix = re.compile(rf"[*\[(]*(?:as (?:an? |the )?)?({roles})(?:\**[:,\])]+\**| →| ->) ", re.I)
        for number, line in enumerate(lines, 1):
            match = prefix.match(line)
            if not match or match[1].casefold() == self.role.casefold():
                by_number[number] = line[match.end() :] if match else line
        return by_number

    def _can_sign_in(self, lines: dict[int, str]) -> bool:
        """Return whether this role differs from a plain visitor. If not, it proves nothing, so record a failure."""
        contract, options, role = self.scene.contract, self.scene.options, self.role
        has_credentials = options.state_of(role) or options.variables_of(role) != options.variables_of("")
        is_guest = re.search(r"guest|anonymous|visitor|public|(?:signed|logged)[ -]out", role, re.I)
        has_own_criteria = tuple(lines.values()) != contract.criteria
        if len(contract.roles) < 2 or has_credentials or is_guest or has_own_criteria:
            return True
        note = "It has no storage state, variables or criteria of its own."
        self.ledger.phase = "Sign-in"
        self.ledger.counts["criteria_total"] += len(lines)
        self.ledger.step(f"Sign in as {role}", "unproven", note)
        self.ledger.fail(
            "functional", f"role {role}", f"The role is unproven. {note}", f"Give a way to sign in as {role}."
        )
        return False

    async def _try_criteria(self, lines: dict[int, str]) -> set[int]:
        """Try each criterion, and return the numbers of those that passed."""
        passed: set[int] = set()
        unchecked: list[int] = []  # Criteria whose last action no expectation has followed yet.
        self.ledger.counts["criteria_total"] += len(lines)
        for number, line in lines.items():
            self.ledger.phase, self.journey.number = f"Criterion {number}", number
            steps, remark = _parse(line), ""
            if not steps:
                steps, remark = await self._interpret(line)
            if not steps:
                await self._record_unproven(number, line, f"It could not be read as steps. {remark}")
            elif await self.journey.follow(line, steps, remark):
                passed.add(number)
                ends_by_loading = steps[-1].kind in LOADS and any(step.expects for step in steps)
                unchecked = [] if steps[-1].expects or ends_by_loading else [*unchecked, number]
        await self.journey.close()
        for number in unchecked:
            await self._record_unproven(number, lines[number], "Nothing is expected after its last action.")
        return passed - set(unchecked)

    async def _record_unproven(self, number: int, line: str, reason: str) -> None:
        self.ledger.phase = f"Criterion {number}"
        async with self._current_page() as tab:
            shot = await tab.screenshot(f"criterion {number}")
        self.ledger.step(line, "unproven", f"{reason} {_HINT}", shot)
        fix = f"Criterion {number}: {_HINT}"
        self.ledger.fail(
            "functional", line, f"Criterion {number} is unproven. {reason}", fix, f"{line} — {_HINT}", shot
        )

    @asynccontextmanager
    async def _current_page(self) -> AsyncIterator[Tab]:
        """Yield a tab to look at. Before any step, it is a second tab on the front page, which is not graded."""
        if self.tab.page.url != "about:blank":
            yield self.tab
            return
        async with self.tab.fresh_tab() as tab:
            with suppress(Failed, Error):
                await tab.goto(self.scene.url)
            yield tab
        self.tab.watch.faults.clear()

    async def _interpret(self, line: str) -> tuple[list[Step], str]:
        """Return the steps that a model makes of a line of prose, and a remark for the record."""
        interpreter, mask = self.scene.options.interpreter, self.ledger.mask
        if interpreter is None:
            return [], ""
        async with self._current_page() as tab:
            outline = await tab.page.locator("body").aria_snapshot()
        try:
            lines = await asyncio.to_thread(interpreter, mask(line), mask(outline))
        except Refusal as error:
            return [], f"The model failed: {error}"
        parsed = [grammar.parse(text) for text in lines or ()]
        steps = list(chain.from_iterable(filter(None, parsed)))
        if not all(parsed) or not any(step.expects for step in steps):
            return [], "The model gave no steps with an expectation."
        # The page's text reaches the model, and could talk it into sending a secret elsewhere.
        if any(step.kind == "goto" and not re.fullmatch(r"(?:/(?![/\\])[^\s$]*)?", step.target) for step in steps):
            return [], "The model's steps go to something other than a path of the app."
        self.ledger.note(f"{self.ledger.phase} was interpreted by a model.")
        return steps, f"Interpreted by a model from: {line}"

    async def _try_edge_cases(self) -> dict[int, str]:
        """Try the edge cases that are written as steps, and return the rest by their number."""
        journey, prose = self.journey, {}
        journey.hostile = True
        for number, line in self._lines_for_role(self.scene.contract.edge_cases).items():
            self.ledger.phase, self.ledger.trail = f"Edge case {number}", []
            steps, remark = _parse(line), ""
            if steps and not _is_scenario(steps):
                steps = None
            if not steps and not claims.kinds_of(line):
                steps, remark = await self._interpret(line)
            if not steps:
                prose[number] = line
                continue
            if steps[0].kind != "goto":
                await self._sign_in_again()
                forms = [form for form in journey.forms if not form.move.sends_credentials]
                if forms:
                    with suppress(Failed, Error):
                        await forms[0].open(self.tab)
            await journey.follow(line, steps, remark)
            await journey.close()
            self.ledger.counts["edge_cases_tried"] += 1
        return prose

    async def _sign_in_again(self) -> None:
        """Sign in with the values that worked before, if the contract ended by signing out."""
        journey = self.journey
        forms = [form for form in journey.forms if form.move.sends_credentials and not form.move.is_refused]
        if journey.signed_out and forms:
            with suppress(Failed, Error):
                await forms[0].send(self.tab, lambda entry: entry.value)
                journey.signed_out = False


def _parse(criterion: str) -> list[Step] | None:
    """Read a criterion's steps. Where some are listed under it, its first line only says what they prove."""
    first, *listed = criterion.split("\n")
    steps = []
    for line in listed or [first]:
        parsed = _parse_line(line)
        if not parsed:
            return None
        steps += parsed
    return steps


def _parse_line(line: str) -> list[Step] | None:
    """Read a line's steps, passing over a label such as that of "AC1: click …"."""
    steps = grammar.parse(line)
    label = _LABEL.match(line)
    # "As ROLE:" is no label: an unknown role must not be passed over.
    if not steps and label and not re.match(r"\W*as ", line, re.I):
        return grammar.parse(line[label.end() :])
    return steps


def _is_scenario(steps: list[Step]) -> bool:
    """Return whether steps are a real test, and not a claim that reads like one: "shows error on empty title"."""
    return any(step.expects for step in steps) and not all(step.expects and step.bare for step in steps)
