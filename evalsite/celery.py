import os

from celery import Celery

app = Celery("evalsite", include=["evalsite.runtime.tasks"], fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # For the web threads too, which did not create it.

# Celery would prefer these to its settings, though they are unchecked and may be another program's.
for _name in ("CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND"):
    os.environ.pop(_name, None)
