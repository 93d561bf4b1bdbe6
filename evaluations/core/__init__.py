"""The values that everything else passes around: reports, evidence, files, limits and errors. No Django."""
