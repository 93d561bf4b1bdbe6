"""Stores the definitions of a project's own rubrics. Call these in a transaction that holds the project's lock."""

from evaluations.models import Project, ReceiptLine, RubricVersion, Upload
from evaluations.rubrics.own import Definition


def define(project: Project, definition: Definition, upload: Upload | None = None) -> RubricVersion:
    """Make a definition the rubric's current one. If it is that already, nothing is added."""
    project.forget_rubrics()
    current = project.current_versions().get(definition["rubric"])
    if current and current.definition == definition and not current.is_imported:
        return current
    if current and current.definition == definition:
        RubricVersion.objects.filter(pk=current.pk).update(is_imported=False)
        return current
    return _add(project, definition, upload, is_imported=False)


def version_of(upload: Upload, definition: Definition, *, is_imported: bool) -> RubricVersion:
    """Return the version that a report was graded by, which is added if the project has never had it."""
    for is_fresh in (False, True):
        if is_fresh:
            upload.project.forget_rubrics()
        for version in reversed(upload.project.rubric_history):
            if version.definition == definition:
                return version
    return _add(upload.project, definition, upload, is_imported=is_imported)


def line_for(upload: Upload, path: str, definition: Definition) -> ReceiptLine:
    """Store an uploaded definition, and return its line of the receipt."""
    version = define(upload.project, definition, upload)
    outcome = "unchanged" if version.upload_id != upload.pk else "created" if version.number == 1 else "updated"
    return ReceiptLine(kind="rubric", outcome=outcome, path=path, message=f"This is {version}.")


def take_back(upload: Upload) -> None:
    """Remove the versions that an undone upload brought, but for those that a stored run was graded by."""
    for version in upload.rubric_versions.all():
        graded = upload.project.runs.filter(rubric=version.key)
        is_resent = upload.project.uploads.filter(undone_at=None, pk__gt=upload.pk).filter(
            lines__kind="rubric", lines__message=f"This is {version}."
        )
        if not (is_resent or graded.filter(labels__key=RubricVersion.LABEL, labels__value=version.number).exists()):
            version.delete()
    upload.project.forget_rubrics()


def _add(project: Project, definition: Definition, upload: Upload | None, *, is_imported: bool) -> RubricVersion:
    key = definition["rubric"]
    number = 1 + max((version.number for version in project.rubric_history if version.key == key), default=0)
    version = project.rubric_versions.create(
        key=key, number=number, definition=definition, upload=upload, is_imported=is_imported
    )
    project.forget_rubrics()
    project.mark_edited()  # Its frames have a column for each criterion.
    return version
