"""Tools by which an agent judges a session or a skill, in a model's place."""

import json
import re
from math import ceil
from typing import Any, Literal

from pydantic import Field

from dashboards.api.common.auth import caller_of
from dashboards.api.common.inputs import Body, Id, Words
from dashboards.mcp.answers import Answer, Paged, paged, quoted
from dashboards.mcp.runs import run_summary, stored_run
from dashboards.mcp.tools import Call, tool
from dashboards.services import grading
from evaluations.core.errors import NotFound, Refusal
from evaluations.judges.model.judging import judge_reply, prompt_for_agent
from evaluations.models import Artifact, Snapshot
from evaluations.readers.fields.basics import filled
from evaluations.services import judging
from evaluations.text.printing import timestamp

_PAGE = 20_000  # Characters. Agents refuse a tool's answer of much more.


class Listing(Paged):
    kind: Literal["session", "skill"] | None = None
    q: Words = Field("", description="Words in its name.")


class Judged(Body):
    rubric: str = Field("", max_length=40, description="One of the project's own rubrics, in place of the usual one.")


class Wanted(Judged):
    artifact: Id | None = Field(
        None, description="A session or a skill, from list_artifacts. Its latest version is used."
    )
    run: Id | None = Field(None, description="Instead of `artifact`: what this run graded.")
    page: int = Field(1, ge=1)


class Scores(Judged):
    version: Id = Field(description="As get_evidence gave it.")
    agent: str = Field(max_length=80, description="Your model's name. Keep to one: each is its own series.")
    scores: dict[str, Any] = Field(max_length=60, description='By criterion: {"reason", "quote", "score"}.')


@tool()
def list_artifacts(call: Call, asked: Listing) -> Answer:
    """List the sessions and skills that get_evidence can show, newest first, with who has judged each as it is now."""
    kinds = [asked.kind] if asked.kind else ["session", "skill"]
    artifacts = call.project.artifacts.filter(kind__in=kinds, is_gone=False, snapshot__details__transcript__isnull=True)
    for word in asked.q.split()[:10]:
        artifacts = artifacts.filter(name__icontains=word)

    def shape(artifact: Artifact) -> Answer:
        assert artifact.snapshot is not None
        judges = sorted(set(artifact.runs.filter(snapshot=artifact.snapshot).values_list("judge", flat=True)))
        facts = {"artifact": artifact.pk, "kind": artifact.kind, "time": timestamp(artifact.snapshot.occurred_at)}
        return facts | {"judged_by": judges, "url": call.link(artifact.get_absolute_url())} | quoted(name=artifact.name)

    loaded = artifacts.exclude(snapshot=None).select_related("snapshot", "project").defer("snapshot__manifest")
    return paged(loaded.order_by("-snapshot__occurred_at", "-pk"), asked, shape)


@tool()
def get_evidence(call: Call, asked: Wanted) -> Answer:
    """Give the rubric and evidence for judging a session or a skill. Read every page, then call submit_scores."""
    snapshot = _wanted(call, asked)
    prompt = prompt_for_agent(grading.evidence_to_judge(snapshot, asked.rubric))
    pages = ceil(len(prompt.data) / _PAGE)
    if asked.page > pages:
        raise Refusal(f"The last page is {pages}. Once you have read it, call submit_scores.")
    answer: Answer = {"version": snapshot.pk, "rubric": prompt.rubric.key, "page": asked.page, "pages": pages}
    if asked.page == 1:
        answer["criteria"] = [criterion.key for criterion in prompt.rubric.criteria_of(prompt.variant)]
        answer["instructions"] = prompt.instructions.replace("The next message holds", "`quoted.data` holds, in pages,")
    answer["quoted"] = filled(cut=prompt.cut, data=prompt.data[(asked.page - 1) * _PAGE : asked.page * _PAGE])
    if asked.page < pages:
        return answer | {"next": f"Call get_evidence again with page {asked.page + 1}."}
    same_rubric = " and this rubric" if asked.rubric else ""
    return answer | {"next": f"Call submit_scores with version {snapshot.pk}{same_rubric}, and your reply as `scores`."}


def _wanted(call: Call, asked: Wanted) -> Snapshot:
    if (asked.artifact is None) == (asked.run is None):
        raise Refusal("Give either `artifact` or `run`. list_artifacts and list_runs have the ids.")
    if asked.run is not None:
        if snapshot := stored_run(call, asked.run).snapshot:
            return snapshot
        raise Refusal("That run came without the files that it grades. Push those, or choose from list_artifacts.")
    artifact = call.project.artifacts.filter(pk=asked.artifact or 0).first()
    if artifact is None or artifact.snapshot is None:
        raise NotFound(f"This project has no session or skill {asked.artifact}. list_artifacts gives the ids.")
    return artifact.snapshot


@tool(writes=True)
def submit_scores(call: Call, asked: Scores) -> Answer:
    """Store your grading of what get_evidence showed, under the judge agent:NAME. Quotations are checked, and Evalsite
    works out the overall. Submitting again revises it.
    """
    snapshot = grading.versions_of(call.project).filter(pk=asked.version).first()
    if snapshot is None:
        raise NotFound(f"This project has no version {asked.version}. Send the `version` that get_evidence gave.")
    evidence = grading.evidence_to_judge(snapshot, asked.rubric)
    if not (name := "-".join(re.findall(r"[\w.:/-]+", asked.agent.removeprefix("agent:")))):
        raise Refusal("Give your model's name as `agent`.")
    report = judge_reply(evidence, name, json.dumps(asked.scores))
    run = stored_run(call, judging.save_manual(snapshot, report, caller_of(call.request).user.pk).pk)
    changed = {key: s.evidence for key, s in report.scores.items() if s.value != asked.scores[key]["score"]}
    answer = run_summary(call, run, changed_by_evalsite=changed) | {"scores": run.scores}
    if dropped := report.details["provenance"].get("quotations_dropped"):
        answer["next"] = (
            f"Quotations left out, since the evidence lacks them: {dropped}. Quote exactly, and submit again."
        )
    return answer
