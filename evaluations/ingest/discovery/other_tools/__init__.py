"""Finds what other tools wrote: results, transcripts and rubric definitions. Their secrets are masked here."""
