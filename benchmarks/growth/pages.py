"""The pages that are timed, and what a project needs for each of them to have something to show."""

from typing import Any

from benchmarks import synthetic
from benchmarks.faults.load import archive
from benchmarks.growth.site import Site

# What people spend their time on. Paths with no leading slash are the project's.
MAIN = {
    "Overview": "",
    "Runs": "runs/",
    "Runs, by score": "runs/?sort=-overall",
    "Run": "runs/{run}/",
    "Trends": "trends/",
    "Shifts": "shifts/",
    "Compare two runs": "compare/?run={run}&run={other_run}",
    "Bugs": "bugs/",
    "Bug": "bugs/{bug}/",
    "Recommendations": "recommendations/",
    "Recommendation": "recommendations/{recommendation}/",
    "Skills": "skills/",
}
ALL = MAIN | {
    "Runs, last page": "runs/?page={last_page}",
    "Runs, searched": "runs/?q=energy",
    "Edit a run": "runs/{run}/edit/",
    "Trends of skills": "trends/?rubric=skill",
    "Fix first": "problems/",
    "Problem": "problems/{bug}/",
    "Versions": "versions/",
    "Cases": "cases/",
    "Pick runs to compare": "compare/",
    "Compare groups": "compare/groups/?a-domain=energy&b-domain=psychology",
    "Triage bugs": "bugs/triage/",
    "Triage recommendations": "recommendations/triage/",
    "Plan": "plan.md",
    "My work": "my-work/",
    "People": "people/",
    "Person": "people/{person}/",
    "Judges": "judges/",
    "Judge by hand": "versions/{version}/by-hand/",
    "Audit": "audit/",
    "Sessions": "sessions/",
    "Session": "sessions/{session}/",
    "Skill": "skills/{skill}/",
    "Evaluate": "evaluate/",
    "Output": "evaluate/outputs/{output}/",
    "Original": "originals/{original}/",
    "Uploads": "uploads/",
    "Receipt of all the runs": "uploads/{upload}/",
    "Confirm undoing it": "uploads/{upload}/undo/",
    "Confirm deleting a run": "runs/{run}/delete/",
    "Confirm deleting a skill": "artifacts/{skill}/delete/",
    "Confirm deleting the project": "delete/",
    "Settings": "settings/",
    "Members": "settings/members/",
    "Tokens": "settings/tokens/",
    "Alerts": "settings/alerts/",
    "New project": "/projects/new/",
}
OF_A_SUITE = ("Overview", "Runs", "Trends", "Bugs", "Fix first", "Versions", "Cases", "Plan", "Audit")


def suite_paths() -> dict[str, str]:
    return {name: f"/p/default/{ALL[name]}" for name in OF_A_SUITE}


def paths(ids: dict[str, int]) -> dict[str, str]:
    return {name: ("" if path.startswith("/") else "/p/default/") + path.format(**ids) for name, path in ALL.items()}


def furnish(site: Site) -> dict[str, int]:
    """Adds a session, an output, owners and fixes, as a team would have. Gives the ids that the paths need."""
    ask = site.instance.ask

    def first(path: str) -> Any:
        return ask(f"{path}?limit=5")["items"]

    upload, runs = first("uploads")[0], ask(f"runs?rubric=reflect&limit=2&offset={site.runs // 2}")["items"]
    bugs, advice = (sorted(first(kind), key=lambda topic: -topic["runs"]) for kind in ("bugs", "recommendations"))
    site.send("uploads", {"file": ("session.zip", archive([0]))})
    site.send("evaluations/output", {"text": "# Synthetic notes\n\nThe downloader now retries three times.\n"})
    fixed = {"fixed_at": synthetic.values(site.runs // 2)[1].isoformat()}
    for topic in advice:
        ask(f"recommendations/{topic['id']}", "PATCH", owner="admin")
    ask(f"recommendations/{advice[0]['id']}", "PATCH", status="shipped", better="higher", **fixed)
    ask(f"bugs/{bugs[0]['id']}", "PATCH", owner="admin", status="resolved", **fixed)
    skill = first("skills")[0]
    rows = {
        "run": runs[0],
        "other_run": runs[1],
        "bug": bugs[0],
        "recommendation": advice[0],
        "person": first("people")[0],
        "skill": skill,
        "version": skill["version"],
        "session": first("sessions")[0],
        "output": first("examined")[0],
        "original": first(f"runs/{runs[0]['id']}/originals")[0],
        "upload": upload,
    }
    # A page number past the end gives the last page, however many runs come later.
    return {key: row["id"] for key, row in rows.items()} | {"last_page": site.runs + site.skills}
