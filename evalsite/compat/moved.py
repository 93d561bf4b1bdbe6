"""The table of released names that have moved, each with its new place.

    "evaluations.old": "evaluations.new"                        a module, or a package with all that is in it
    "evaluations.old:name": "evaluations.other:new_name"        one function or class
    "evaluations.old:name": "evalsite.compat.adapters:name"     one that has gone, or whose arguments have changed

The most exact row wins. Keep the rows sorted.
"""

MOVED: dict[str, str] = {
    "dashboards.analysis.measures:measure_in": "evalsite.compat.adapters:measure_in",
    "dashboards.forms.runs:TimeField": "evalsite.compat.forms:TimeField",
    "dashboards.gate.choosing:gated": "evalsite.compat.adapters:gated",
    "dashboards.work.owners:person_for": "evalsite.compat.adapters:person_for",
    "evaluations.readers:decode": "evaluations.readers.text:decode",
}
