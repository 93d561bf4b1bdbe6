"""Defines a step: one thing to do on a page, or to expect of it."""

from dataclasses import dataclass

GRAMMAR = """\
One step to a line. Quote names and text exactly as the page has them. ${NAME} stands for a secret.
Actions:
  navigate to /path
  click "Name"                    (add: in the "Row text" row, to choose among several)
  fill "Label" with "text"
  clear "Label"
  select "Option" from "Label"
  check "Label" | uncheck "Label"
  hover over "Name"
  press Enter                     (any key, such as Escape or Control+S)
  fill the form | submit
  accept the dialog | dismiss the dialog
  reload | go back | go forward
Expectations, of which there must be at least one:
  see "text" | not see "text"     (add: in the "Row text" row)
  see the "Name" button           (or link, heading, field, checkbox, tab, dialog, image)
  see a validation error
  expect "Label" to have value "text"
  expect "Name" to be checked     (or unchecked, enabled, disabled)
  expect the URL to be /path | expect the URL to contain "text"
  expect the title to contain "text"
"""
ENTRIES = ("fill", "select", "check", "uncheck")
_EXPECTATIONS = ("see", "value", "state", "url", "url_part", "url_without", "title", "complaint", "quiet")


class Failed(Exception):
    """The app did not do what a step asks."""


class Unproven(Failed):
    """A step could not show whether the app does it."""


@dataclass(frozen=True)
class Step:
    kind: str
    text: str = ""  # As the contract has it.
    target: str = ""
    value: str = ""
    role: str = ""  # Such as "button".
    scope: str = ""  # Text that picks a row or a card.
    negated: bool = False
    bare: bool = False  # Its text had no quotes, so it may describe the page rather than quote it.

    @property
    def expects(self) -> bool:
        return self.kind in _EXPECTATIONS

    @property
    def scope_phrase(self) -> str:
        return f" by “{self.scope}”" if self.scope else ""
