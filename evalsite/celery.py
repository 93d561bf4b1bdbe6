from celery import Celery

app = Celery("evalsite", include=["evalsite.tasks"], fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # For the web threads too, which did not create it.
