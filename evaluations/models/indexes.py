from django.db import models


def sparse_index(field: str, name: str) -> models.Index:
    """Index a column that is mostly NULL, leaving those rows out."""
    return models.Index(fields=[field], condition=models.Q(**{f"{field}__isnull": False}), name=name)
