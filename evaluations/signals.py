"""How other apps learn that runs changed, without this one importing them."""

from django.dispatch import Signal

# Sent inside the transaction, with `project` and `runs`: those whose report or time is new.
runs_stored = Signal()
# Sent inside the transaction that ends an upload, an edit or a deletion, with `project`.
# `only_added`, if given and true, says that no stored report was replaced or deleted.
# `edition_before_links`, if given, is an edition since which only links and subjects have changed.
project_changed = Signal()
# Sent inside the transaction, with a stored `run` and the subject that it had `before`.
subject_changed = Signal()
