import os

import django
from django.core.handlers.wsgi import WSGIHandler

from evalsite import assets, home
from evalsite import celery as celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
home.create()
django.setup(set_prefix=False)
assets.collect()
application = WSGIHandler()
