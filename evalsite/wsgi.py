import os

import django
from django.core.handlers.wsgi import WSGIHandler

from evalsite import celery as celery
from evalsite import home
from evalsite.config import imports, static_files

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
home.create()
django.setup(set_prefix=False)
static_files.collect()
application = WSGIHandler()
imports.take_turns()
