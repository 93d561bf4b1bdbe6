"""Loaded by Schemathesis. It points most requests at things that exist, so that they get past the 404."""

import json
import os
import re
import zlib

import schemathesis

IDS = json.loads(os.environ["FUZZ_IDS"])


def existing(value, ids):
    if isinstance(value, list):
        return [existing(item, ids) for item in value]
    return ids[value % len(ids)] if type(value) is int and 0 <= value < 2**62 else value


@schemathesis.hook
def before_call(context, case, **options):
    given = case.path_parameters or {}
    chance = zlib.crc32(ascii([given, case.query, case.body is None or str(case.body)[:200]]).encode())
    if chance % 10 == 0:
        return
    if "slug" in given:
        given["slug"] = os.environ["FUZZ_SLUG"]
    for values in (case.query, case.body):
        for name, kind in {"other": "topics", "others": "topics", "wording": "topics", "run": "runs"}.items():
            if isinstance(values, dict) and name in values:
                values[name] = existing(values[name], IDS[kind])
    if found := re.search(r"([\w-]+)/\{(id|run)\}", case.operation.path):
        ids = IDS.get(found[1]) or [1, 2, 3]
        # Only the last of each kind is destroyed, so that there is data to the end.
        destroys = case.method.upper() == "DELETE" or case.operation.path.endswith("/undo")
        given[found[2]] = ids[-1] if destroys else ids[chance // 10 % len(ids)]
