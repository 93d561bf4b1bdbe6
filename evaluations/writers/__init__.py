"""`Report` values back to each protocol's own format. What is written reads back the same. No Django."""

from collections.abc import Callable

from evaluations.core.report import Report
from evaluations.writers import critic, own, reflect, result, skill, sprint

Writer = Callable[[Report], str]

# By rubric, then by the file's usual name.
WRITERS: dict[str, dict[str, Writer]] = {
    "reflect": {"reflection.json": reflect.write_json, "reflection.md": reflect.write_narrative},
    "skill": {"eval-report.md": skill.write},
    "result": {"result-evaluation.json": result.write_json, "result-evaluation.txt": result.write_summary},
    "critic": {"output-critic.md": critic.write},
    "sprint": {"sprint-verdict.txt": sprint.write},
}


def writers_of(rubric: str) -> dict[str, Writer]:
    """Return a rubric's writers. Any that is not listed is a project's own."""
    return WRITERS.get(rubric) or {f"{rubric}.json": own.write}
