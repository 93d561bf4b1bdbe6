"""Whether the code reads the data that the text claims, and finds there what it asks for."""

from collections.abc import Iterator

from evaluations.evaluators.result.code.script import Script
from evaluations.evaluators.result.findings import FAIL, NOT_APPLICABLE, PASS, UNVERIFIED, Finding, listed
from evaluations.evaluators.result.gate.traceability import sources, squeezed
from evaluations.evaluators.result.package.contents import Package


def check(package: Package) -> Iterator[Finding]:
    if not package.scripts:
        yield Finding(NOT_APPLICABLE, "There is nothing to compare the data with.")
        return
    for script in package.scripts:
        yield from _absent(package, script)
    claimed = sources(package)
    read = sorted({path for script in package.scripts for path in package.read_by(script)})
    maybe = {path for script in package.scripts for name in script.mentions for path in package.find(name)}
    unused = [path for path in claimed if path not in read and path not in maybe]
    others = [path for path in read if path in package.data and path not in claimed and not package.is_written(path)]
    loads = [script for script in package.scripts if script.loads]
    where = (loads or package.scripts)[0].path
    if unused and others:
        yield Finding(
            FAIL, f"The text names {listed(unused)}, but the code reads {listed(others)}.", "other_data", where
        )
    elif unused and not loads and package.code_is_known and not all(map(package.is_written, unused)):
        yield Finding(FAIL, f"The text names {listed(unused)}, but the code reads no file.", "other_data", where)
    elif unused and unused == claimed and (read or not loads):
        yield Finding(UNVERIFIED, f"The code was not seen to read {listed(unused)}.", "other_data", where)
    elif used := [path for path in claimed if path not in unused]:
        yield Finding(PASS, f"The code reads {listed(used)}." + (f" It also reads {listed(others)}." if others else ""))
    else:
        yield Finding(NOT_APPLICABLE, "The code and the text do not both name a data file.")


def _absent(package: Package, script: Script) -> Iterator[Finding]:
    for name, line in script.reads.items():
        if not package.find(name) and not package.is_written(name):
            outcome = FAIL if package.data and "://" not in name and "*" not in name.rpartition("/")[2] else UNVERIFIED
            text = f"The code reads {name.lstrip('*/')}, which is not in the folder."
            yield Finding(outcome, text, "other_data", script.path, line)
    paths = package.read_by(script)
    tables = [table for table in package.tables if table.path in paths or not script.reads]
    if not tables or not paths <= {table.path for table in tables} or not all(map(package.find, script.reads)):
        return
    sheets = [table.sheet for table in tables]
    for sheet, line in script.sheets.items():
        if any(sheets) and sheet not in sheets:
            text = f"The code reads the sheet “{sheet}”, but the workbook has only {listed(sheets)}."
            yield Finding(FAIL, text, "missing_sheet", script.path, line)
    columns = [column for table in tables for column in table.columns]
    known = {squeezed(name) for name in (*columns, *sheets, *(n for s in package.scripts for n in s.derived))}
    for column, line in script.columns.items():
        if squeezed(column) not in known and not script.renames and not any(table.headless for table in tables):
            text = f"The code uses the column “{column}”, but the data has only {listed(columns, 12)}."
            yield Finding(FAIL, text, "missing_column", script.path, line)
