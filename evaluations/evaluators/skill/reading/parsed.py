"""A skill, parsed once for all the checks."""

import re
from dataclasses import dataclass
from functools import cached_property

from evaluations.core.evidence import Place
from evaluations.core.files import Folder
from evaluations.evaluators.shared import blocks, language, sentences
from evaluations.evaluators.shared.blocks import Block
from evaluations.evaluators.shared.sentences import Sentence
from evaluations.evaluators.skill.reading import grammar, links, repeats
from evaluations.evaluators.skill.reading.grammar import Clause, Mood
from evaluations.evaluators.skill.reading.texts import Texts, is_prose
from evaluations.readers.skills.directory import Skill
from evaluations.text.words import count_words

# Written for people, or to be copied into the output.
_NOT_FOR_THE_AGENT = re.compile(
    r"(?:^|/)(?:(?:examples?|samples?|templates?|assets|tests?|fixtures|evals?)/|readme|changelog|licen[cs]e|notice"
    r"|examples?\.)",
    re.I,
)


@dataclass(frozen=True)
class Page:
    """One file of prose."""

    path: str
    text: str

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks.parse(self.path, self.text)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for block in self.blocks if block.kind != "code" for sentence in sentences.cut(block)]

    @cached_property
    def prose(self) -> list[Sentence]:
        """Return the sentences, without headings and examples."""
        return [s for s in self.sentences if s.block.kind != "heading" and not s.block.example]

    @cached_property
    def foreign_share(self) -> float:
        return language.foreign_share(self.prose or self.sentences)

    @property
    def is_english(self) -> bool:
        return self.foreign_share < language.MOST_FOREIGN

    @cached_property
    def clauses(self) -> list[Clause]:
        return [clause for sentence in self.prose for clause in grammar.clauses(sentence)] if self.is_english else []

    @cached_property
    def orders(self) -> list[Sentence]:
        return list(dict.fromkeys(clause.sentence for clause in self.clauses if clause.mood is not Mood.STATES))

    @cached_property
    def passages(self) -> list[repeats.Passage]:
        return list(repeats.passages(self.sentences, self.blocks))


@dataclass(frozen=True)
class Reading:
    folder: Folder
    skill: Skill
    texts: Texts

    @cached_property
    def main(self) -> Page:
        return Page(self.skill.file.name, self.texts.by_path.get(self.skill.file.name, ""))

    @cached_property
    def length(self) -> int:
        return count_words(self.skill.text)

    @cached_property
    def reached(self) -> set[str]:
        return set() if self.skill.refusal else links.reached(self.main.path, self.texts.by_path)

    @cached_property
    def references(self) -> list[Page]:
        """Return the other prose, less what sits beside a skill for people and that nothing points to."""
        return [
            Page(path, text)
            for path, text in self.texts.by_path.items()
            if path != self.main.path
            and is_prose(path)
            and (path in self.reached or not _NOT_FOR_THE_AGENT.search(path))
        ]

    @cached_property
    def followed(self) -> list[Page]:
        """SKILL.md and the instructions that it leads to."""
        led_to = (page for page in self.references if page.path in self.reached)
        return [self.main, *(page for page in led_to if not _NOT_FOR_THE_AGENT.search(page.path))]

    @cached_property
    def clauses(self) -> dict[Mood, list[Clause]]:
        return {mood: [c for page in self.followed for c in page.clauses if c.mood is mood] for mood in Mood}

    @cached_property
    def foreign_share(self) -> float:
        """Return the share that is not English of all that the agent is sent to follow."""
        lengths = [(page, sum(sentence.length for sentence in page.prose)) for page in self.followed]
        return sum(page.foreign_share * length for page, length in lengths) / max(1, sum(n for _, n in lengths))

    @cached_property
    def missing(self) -> list[Place]:
        name = self.skill.frontmatter.get("name")
        return links.missing(
            self.folder,
            name if isinstance(name, str) else "",
            (block for page in self.followed for block in page.blocks),
        )

    @cached_property
    def repeated(self) -> list[repeats.Repeat]:
        return repeats.within(self.main.passages)

    @cached_property
    def duplicated(self) -> list[repeats.Repeat]:
        return repeats.between(self.main.passages, (passage for page in self.references for passage in page.passages))

    @cached_property
    def frontmatter_faults(self) -> list[Place]:
        # The same text must score the same in any folder, and from any editor that saves UTF-8.
        harmless = ("name_mismatch", "byte_order_mark")
        findings = (f for f in self.skill.findings if f.level != "note" and f.code not in harmless)
        return [Place(self.main.path, finding.line or 1, finding.message) for finding in findings]
