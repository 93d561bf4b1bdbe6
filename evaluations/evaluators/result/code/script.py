"""What a piece of code does, as far as reading it shows."""

import re
from dataclasses import dataclass, field

DATA_SUFFIXES = (
    *("csv", "tsv", "tab", "psv", "txt", "dat", "json", "jsonl", "ndjson", "xlsx", "xlsm", "xls", "ods", "parquet"),
    *("feather", "h5", "hdf5", "h5ad", "npy", "npz", "pkl", "rds", "rdata", "sav", "dta", "sqlite", "db", "nc", "mat"),
    *("fasta", "fastq", "vcf", "sdf", "xml", "geojson"),
)
FILE_NAME = re.compile(rf"[^\n]{{1,300}}\.(?:{'|'.join(DATA_SUFFIXES)}|md|log|out|html)(?:\.gz)?", re.I)


@dataclass
class Script:
    path: str
    text: str
    language: str  # python, r, or another that is only searched for names.
    embedded: bool = False  # It comes from a notebook or a write-up.
    error: str = ""
    calls: list[str] = field(default_factory=list)  # Lower case, unaliased, and `corr:spearman` for an option.
    repeated: set[str] = field(default_factory=set)  # Calls that a loop or a function may make many times.
    functions: set[str] = field(default_factory=set)  # Its own.
    names: set[str] = field(default_factory=set)  # Variables and attributes.
    divisors: set[str] = field(default_factory=set)  # Calls that it divides by.
    worked: set[str] = field(default_factory=set)  # Variables that arithmetic gives.
    strings: set[str] = field(default_factory=set)
    numbers: set[float] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)  # Every part of every imported name.
    libraries: set[str] = field(default_factory=set)
    reads: dict[str, int] = field(default_factory=dict)  # Lines by file name, where `*` is a part not known.
    writes: dict[str, int] = field(default_factory=dict)
    mentions: set[str] = field(default_factory=set)  # File names whose use is not clear.
    sheets: dict[str, int] = field(default_factory=dict)
    columns: dict[str, int] = field(default_factory=dict)  # Taken from data that it has read.
    derived: set[str] = field(default_factory=set)  # Columns that it makes.
    typed: list[tuple[str, int]] = field(default_factory=list)  # Numbers that go straight to its output.
    loads: bool = False  # It reads something, named or not.
    filters: bool = False
    renames: bool = False  # It makes columns whose names are not written out.
    calculates: bool = False  # It has arithmetic of its own.

    @property
    def is_parsed(self) -> bool:
        return self.language in ("python", "r") and not self.error
