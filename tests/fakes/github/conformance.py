"""Holds requests and responses to GitHub's own API descriptions, where the test data has them."""

import gzip
import json
from functools import cache

from tests.needs import outside_data

PROSE = {"description", "example", "examples", "title", "format", "discriminator", "default"}
# What the live service sends, though the description leaves it out.
NULLABLE = {("pull-request-review-comment", "line")}


@cache
def _description():
    path = outside_data("github-openapi.json.gz")
    return path and json.loads(gzip.decompress(path.read_bytes()))


def _follow(node):
    while "$ref" in node:
        *_, kind, name = node["$ref"].split("/")
        node = _description()["components"][kind][name]
    return node


@cache
def _component(name):
    schema = _converted(_description()["components"]["schemas"][name])
    for field in (field for owner, field in NULLABLE if owner == name):
        schema["properties"][field] = {"anyOf": [{"type": "null"}, schema["properties"][field]]}
    return schema


def _converted(schema):
    """OpenAPI 3.0's dialect as JSON Schema, with references written out."""
    if "$ref" in schema:
        return _component(schema["$ref"].rpartition("/")[2])
    plain = {}
    for key, value in schema.items():
        if key == "properties":
            plain[key] = {name: _converted(inner) for name, inner in value.items()}
        elif key in ("allOf", "anyOf", "oneOf"):
            # Several of the description's alternatives overlap.
            plain[key.replace("one", "any")] = [_converted(inner) for inner in value]
        elif key not in PROSE:
            plain[key] = _converted(value) if isinstance(value, dict) else value
    return {"anyOf": [{"type": "null"}, plain]} if schema.get("nullable") else plain


def _json_schema(holder):
    return _follow(holder).get("content", {}).get("application/json", {}).get("schema")


@cache
def _validator(method, template, status=None):
    import jsonschema_rs

    operation = _description()["paths"][template][method.lower()]
    holder = operation["responses"].get(str(status)) if status else operation.get("requestBody", {})
    schema = False if holder is None else _converted(_json_schema(holder) or {})
    if not status and "properties" in schema:
        schema = schema | {"additionalProperties": False}
    return jsonschema_rs.Draft7Validator(schema)


def _misfits(validator, value):
    errors = [] if validator.is_valid(value) else validator.iter_errors(value)
    return [f"{error.instance_path}: {error.message[-200:]}" for error in errors][:3]


def request_misfits(method, template, query, body):
    if not _description():
        return []
    operation = _description()["paths"][template][method.lower()]
    known = {p["name"]: _follow(p["schema"]) for p in map(_follow, operation.get("parameters", ()))}
    problems = [
        f"parameter {name}={value}"
        for name, value in query.items()
        if name not in known or value not in known[name].get("enum", [value])
    ]
    return problems + (_misfits(_validator(method, template), body) if body else [])


def response_misfits(method, template, status, body):
    return _misfits(_validator(method, template, status), body) if _description() else []


@cache
def _graphql_schema():
    import graphql

    if not (path := outside_data("github-schema.graphql.gz")):
        return None
    source = gzip.decompress(path.read_bytes()).decode()
    return graphql.build_schema(source, assume_valid=True, no_location=True)


@cache
def query_misfits(query):
    import graphql

    schema = _graphql_schema()
    return (
        [error.message for error in graphql.validate(schema, graphql.parse(query))]
        if schema
        else []
    )
