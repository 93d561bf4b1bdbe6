"""Asks until there is one usable sample, or the tries run out. Needs the `judge` extra."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import sleep
from typing import TypeVar

from evaluations.judges.model import client
from evaluations.judges.model.config import PREFIX, Config
from evaluations.judges.model.errors import JudgeFailed, Malformed, PassingFault
from evaluations.judges.model.prompts.prompt import Prompt
from evaluations.judges.model.replies import schema, validation
from evaluations.judges.model.replies.sample import Sample
from evaluations.text.phrasing import counted

LONGEST_WAIT = 60
Answer = TypeVar("Answer")


def ask(prompt: Prompt, config: Config) -> Sample:
    responses: list[client.Response] = []
    best: Sample | None = None
    try:
        for sample in _samples(prompt, config, responses):
            is_second = best is not None
            best = sample if best is None else min(sample, best, key=lambda s: sum(s.dropped.values()))
            # A model that misquotes twice will go on doing so.
            if is_second or not sample.dropped:
                break
    except JudgeFailed:
        if best is None:
            raise
    assert best is not None
    return replace(
        best,
        input_tokens=sum(response.input_tokens for response in responses),
        output_tokens=sum(response.output_tokens for response in responses),
    )


def _samples(prompt: Prompt, config: Config, responses: list[client.Response]) -> Iterator[Sample]:
    def question(feedback: str) -> client.Question:
        return client.Question(prompt.instructions, prompt.message(feedback), schema.schema(prompt))

    def misquoted(sample: Sample) -> str:
        return f'Quote exactly, or give "". Not in the data: the quotations for {", ".join(sample.dropped)}.'

    return answers(config, question, lambda text: validation.vet(text, prompt, config), misquoted, responses)


def answers(
    config: Config,
    question: Callable[[str], client.Question],
    read: Callable[[str], Answer],
    complain: Callable[[Answer], str],
    responses: list[client.Response],
) -> Iterator[Answer]:
    """Yield each valid reply, for as long as the caller wants a better one. It ends only by raising `JudgeFailed`."""
    feedback = problem = ""
    for number in range(1, config.tries + 1):
        try:
            responses.append(client.send(config, question(feedback)))
            if responses[-1].truncated:  # What it holds may be a reasoning model's draft.
                raise Malformed
            answer = read(responses[-1].text)
        except PassingFault as fault:
            problem = str(fault)
            if number < config.tries:
                sleep(_pause(fault, number))
        except Malformed as fault:
            feedback, problem = _malformed(fault, responses[-1])
        else:
            yield answer
            feedback = complain(answer)
    raise JudgeFailed(f"Gave up after {counted(config.tries, 'try', 'tries')}. {problem}")


def _pause(fault: PassingFault, number: int) -> float:
    if fault.wait is None:
        # The jitter keeps workers that failed together from returning together.
        return min(2.0 ** min(number - 1, 10) * random.uniform(1, 1.25), LONGEST_WAIT)
    if fault.wait > LONGEST_WAIT:
        raise JudgeFailed(f"{fault} It asks for a wait of {fault.wait:,.0f} s. Try again after that.") from None
    return fault.wait


def _malformed(fault: Malformed, response: client.Response) -> tuple[str, str]:
    """Return what to tell the model, and what to tell the user."""
    if response.truncated:
        return "It was too long. Be brief.", f"The model's reply was cut off. Raise {PREFIX}REPLY_TOKENS."
    return str(fault), f"The model's reply was not usable. {fault} Try a stronger model, or raise {PREFIX}TRIES."
