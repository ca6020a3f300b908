"""What a Kith offers to other programs, as lines such as `command facts add(text, *, --project=)`.

Arguments are written as in Python: those after `*` go by name only, and `=` marks one that may be left out.
"""

import argparse
import ast
import asyncio
import inspect
import pkgutil
import re
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

from channels.mcp import server_for
from config.api import api
from config.environment import Environment
from core.models import User

PACKAGES = [*settings.KITH_APPS, "config", "engines"]


def listed():
    """Every offer, with its arguments."""
    return interfaces() | python_offers(shared_names() | documented_names())


def write(offers):
    return "".join(f"{name}({', '.join(arguments)})\n" for name, arguments in sorted(offers.items()))


def read(text):
    offers = {}
    for line in text.splitlines():
        name, _, arguments = line.removesuffix(")").rpartition("(")
        offers[name] = arguments.split(", ") if arguments else []
    return offers


def broken(released):
    """The released offers that this Kith no longer keeps, each with the reason."""
    names = [name.removeprefix("python ") for name in released if name.startswith("python ")]
    current = interfaces() | python_offers(names)
    problems = []
    for name, arguments in released.items():
        problem = difference(arguments, current[name]) if name in current else "it is gone"
        if problem:
            problems.append(f"{name}: {problem}")
    return problems


def difference(old, new):
    """Why a call that suited the old arguments could fail with the new ones, if it could."""
    old_names, new_names = [each.rstrip("=") for each in old], [each.rstrip("=") for each in new]
    for name in old_names:
        if name != "*" and name not in new_names:
            return f"{name} is gone"
    for argument in new:
        if not argument.endswith("=") and not argument.startswith("*") and argument not in old:
            return f"{argument} is now required"
    by_place = old_names[: old_names.index("*")] if "*" in old_names else old_names
    return "" if new_names[: len(by_place)] == by_place else "its arguments have moved"


def interfaces():
    offers = {f"setting {name.upper()}": [] for name in Environment.model_fields}
    offers |= {f"page {route}": [] for route in pages(get_resolver().url_patterns, "/")}
    for name, app in get_commands().items():
        if app in settings.KITH_APPS:
            offers |= command_offers(name, load_command_class(app, name).create_parser("kith", name))
    for model in apps.get_models():
        if model._meta.app_label in settings.KITH_APPS:
            offers[f"model {model._meta.label}"] = ["*", *(f"{field.name}=" for field in model._meta.fields)]
    for tool in asyncio.run(server_for(User()).list_tools()):
        offers[f"tool {tool.name}"] = ["*", *json_arguments(tool.input_schema)]
    return offers | route_offers()


def pages(patterns, prefix):
    for each in patterns:
        if not isinstance(each, URLResolver):
            yield prefix + str(each.pattern)
        elif each.app_name not in ("admin", "ninja"):
            yield from pages(each.url_patterns, prefix + str(each.pattern))


def command_offers(name, parser):
    offers, by_place, flags = {}, [], []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for action_name, action_parser in action.choices.items():
                offers |= command_offers(f"{name} {action_name}", action_parser)
            continue
        optional = "" if action.required else "="
        if action.option_strings:
            flags += [flag + optional for flag in action.option_strings]
        else:
            by_place.append(action.dest + optional)
        for choice in action.choices or []:
            offers[f"choice {name} {action.dest} {choice}"] = []
    return offers | {f"command {name}": [*by_place, "*", *flags]}


def route_offers():
    schema, offers = api.get_openapi_schema(), {}
    shapes = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            taken = [each["name"] + ("" if each["required"] else "=") for each in operation["parameters"]]
            if "requestBody" in operation:
                taken += json_keys(operation["requestBody"], shapes)
            returned = json_keys(operation["responses"][200], shapes)
            offers[f"route {method.upper()} {path}"] = ["*", *taken]
            offers[f"answer {method.upper()} {path}"] = ["*", *(f"{key.rstrip('=')}=" for key in returned)]
    return offers


def json_keys(body, shapes):
    """The keys at every depth, as `facts.sources.quote`."""

    def within(shape, prefix):
        for reference in sorted(set(re.findall(r"#/components/schemas/(\w+)", str(shape)))):
            for argument in json_arguments(shapes[reference]):
                yield prefix + argument
                key = argument.rstrip("=")
                yield from within(shapes[reference]["properties"][key], f"{prefix}{key}.")

    return list(within(body["content"]["application/json"]["schema"], ""))


def json_arguments(shape):
    return [name if name in shape.get("required", []) else f"{name}=" for name in shape.get("properties", {})]


def shared_names():
    """What one app takes from another: by importing it, or as `module.name` after importing the module."""
    names = set()
    for package in PACKAGES:
        for path in (settings.BASE_DIR / package).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            imported = imports_from_other_apps(nodes, package)
            names.update(imported.values())
            for node in nodes:
                if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported:
                    names.add(f"{imported[node.value.id]}.{node.attr}")
    return names


def imports_from_other_apps(nodes, package):
    imported = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in set(PACKAGES) - {package}:
            imported |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
    return imported


def documented_names():
    """What the manual names in code font. A module stands for all that it defines, and a file for what is named too."""
    pages = [settings.BASE_DIR / "README.md", *(settings.BASE_DIR / "docs").glob("*.md")]
    quoted = set(re.findall(r"`([\w./]+)`", "".join(page.read_text(encoding="utf-8") for page in pages)))
    names = set()
    for each in quoted:
        name = each.removesuffix(".py").replace("/", ".")
        if name.split(".")[0] not in PACKAGES or name in PACKAGES:
            continue
        names.add(name)
        if inspect.ismodule(module := find(name)):
            own = {key for key, value in vars(module).items() if getattr(value, "__module__", "") == name}
            meant = own & quoted if each.endswith(".py") else own
            names.update(f"{name}.{key}" for key in meant if not key.startswith("_"))
    return names


def python_offers(names):
    offers = {}
    for name in names:
        found = find(name)
        if is_ours(found):
            offers[f"python {name}"] = python_arguments(found)
        if inspect.isclass(found):
            offers |= python_offers(f"{name}.{key}" for key in dir(found) if is_public_method(found, key))
    return offers


def find(name):
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return None


def is_public_method(kind, name):
    return not name.startswith("_") and inspect.isroutine(getattr(kind, name, None))


def is_ours(found):
    if not callable(found):
        return False
    module = inspect.getmodule(inspect.unwrap(found))
    path = Path(getattr(module, "__file__", None) or "/")
    return any(path.is_relative_to(settings.BASE_DIR / package) for package in PACKAGES)


def python_arguments(found):
    try:
        parameters = inspect.signature(found).parameters.values()
    except ValueError:  # An exception class takes what Python's own do.
        return []
    arguments = []
    for each in parameters:
        if each.kind == each.KEYWORD_ONLY and "*" not in arguments:
            arguments.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        arguments.append(stars + each.name + ("" if each.default is each.empty else "="))
    return arguments
