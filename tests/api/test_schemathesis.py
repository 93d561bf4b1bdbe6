"""Schemathesis against a real server. FUZZ_OPTIONS adds to its options, for a longer run."""

import json
import os
import subprocess
import sys

import requests

from tests import processes

SLUG = "synthetic-demo"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
LISTS = ("runs", "bugs", "recommendations", "people", "path-rules", "notes", "sessions", "skills", "examined")


def ids_in(url, headers):
    def listed(name):
        return requests.get(f"{url}/projects/{SLUG}/{name}", headers=headers, timeout=60).json()["items"]

    rows = {name: listed(name) for name in LISTS}
    ids = {name: [row["id"] for row in found] for name, found in rows.items()}
    artifacts = [*rows["sessions"][:5], *rows["skills"][:5], *rows["examined"]]
    return ids | {
        "uploads": sorted(row["id"] for row in listed("uploads")),
        "topics": ids["bugs"] + ids["recommendations"],
        "shifts": [row["run"] for row in listed("shifts")],
        "artifacts": [row["id"] for row in artifacts],
        "versions": [row["version"]["id"] for row in artifacts],
    }


def test_no_request_gets_a_5xx_or_an_answer_outside_the_document(tmp_path):
    # No origin is listed and no model or mail server is set, so the server reaches no other host.
    settings = {"EVALSITE_SIMILARITY": "tfidf", "EVALSITE_MAX_API_REQUESTS": "1000000"}
    with processes.serve(tmp_path / "home", "--demo", **settings) as server:
        token = processes.run(server.home, "token", "create", "fuzzer", "--project", SLUG, "--role", "admin").stdout
        url, headers = f"{server.url}/api/v1", {"Authorization": f"Bearer {token.strip()}"}
        hooks = {"SCHEMATHESIS_HOOKS": "tests.api.fuzzing_hooks", "PYTHONPATH": str(processes.ROOT)}
        hooks |= {"FUZZ_SLUG": SLUG, "FUZZ_IDS": json.dumps(ids_in(url, headers))}
        options = {
            "header": f"Authorization: {headers['Authorization']}",
            "checks": CHECKS,
            "phases": "fuzzing",
            "max-examples": "4",
            "seed": "7",
            "exclude-operation-id": "delete_project",
            "suppress-health-check": "all",
            "generation-database": "none",
            "request-timeout": "120",
            "max-redirects": "0",
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--no-shrink"]
        command += [f"--{name}={value}" for name, value in options.items()] + os.environ.get("FUZZ_OPTIONS", "").split()
        result = subprocess.run(command, env=os.environ | hooks, cwd=tmp_path, capture_output=True, text=True)
        print(result.stdout, result.stderr)
        assert result.returncode == 0 and " generated, " in result.stdout
        assert requests.get(f"{url}/projects/{SLUG}/runs", headers=headers, timeout=60).json()["count"] > 0
    assert "Traceback" not in server.log.read_text()
