"""The Celery application."""

import os

from celery import Celery
from kombu import Queue

# Fits keep a live page waiting, and analyses take minutes, so neither may stand behind the other.
QUEUES = ("default", "fits", "analyses")

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading.settings.service")
app = Celery("secondmark")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(task_default_queue="default", task_queues=[Queue(name, routing_key=name) for name in QUEUES])
