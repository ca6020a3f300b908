"""Watches every test for Kith writing around a person's lock, or doing something slow under it."""

import re
import sys
from functools import cache, wraps

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.backends.signals import connection_created

from core import memory_lock
from core.search import indexing
from engines.encoder import Encoder
from engines.llm.client import Client

# Accounts, pending work and records. Every other table of Kith's is memory, whatever is added later.
NOT_MEMORY = {
    *("User", "Profile", "SignInLink", "ApiToken", "Attempt", "AuditEvent", "ModelCall"),
    *("Job", "Agent", "AgentRun", "AgentOutcome", "Import", "Piece", "Trace", "Lesson"),
    *("Bot", "Channel", "Delivery"),
}
WRITE = re.compile(r'\s*(?:INSERT INTO|UPDATE|DELETE FROM) "(\w+)"')
PRODUCT = (*settings.KITH_APPS, "config")
faults = []


def install():
    connection_created.connect(watch_connection)
    watch_connection(connection)
    Encoder.__init__ = never_under_lock(Encoder.__init__, "A model was opened")
    Encoder.run = never_under_lock(Encoder.run, "An encoder ran")
    Client.stream = never_under_lock(Client.stream, "The language model was called")
    indexing.pack = never_under_lock(indexing.pack, "A text was split into terms")


def watch_connection(connection, **details):
    if watch_writes not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, watch_writes)


def watch_writes(execute, sql, params, many, context):
    written = WRITE.match(sql)
    if written and written[1] in memory_tables() and not memory_lock.is_held() and (place := place_in_product()):
        faults.append(f"{written[1]} was written without the lock, from {place}")
    return execute(sql, params, many, context)


def never_under_lock(function, what):
    @wraps(function)
    def watched(*args, **kwargs):
        if memory_lock.is_held():
            faults.append(f"{what} under the lock, from {place_in_product()}")
        return function(*args, **kwargs)

    return watched


@cache
def memory_tables():
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label in PRODUCT]
    return {model._meta.db_table for model in models if not NOT_MEMORY & {model.__name__, owner_of(model)}}


def owner_of(model):
    return getattr(model._meta.auto_created, "__name__", None)


def place_in_product():
    """The nearest caller in Kith's own code. Nothing when a test is only setting up its rows."""
    frame = sys._getframe(2)
    while frame:
        module = frame.f_globals.get("__name__", "")
        if (module.startswith("tests.") and module != __name__) or ".migrations" in module:
            return None
        # A model's own methods are as much the caller's writing as `save` is.
        if module.split(".")[0] in PRODUCT and ".models" not in module:
            return f"{module}:{frame.f_lineno}"
        frame = frame.f_back
    return None
