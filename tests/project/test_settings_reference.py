"""docs/configuration.md lists every setting with its true range and default."""

import json
import re

from search_failover.hosting import Config
from tests.support.installation import REPOSITORY

KINDS = {
    "boolean": "true or false",
    "string": "text",
    "array": "list",
    "object": "object",
    "integer": "whole number",
}


def spell_range(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "maximum" in schema:
        return f"{schema['minimum']} to {schema['maximum']}"
    if "minimum" in schema:
        return f"from {schema['minimum']}"
    return f"above {schema['exclusiveMinimum']}" if "exclusiveMinimum" in schema else KINDS[schema["type"]]


def settings(model, definitions, prefix=""):
    for name, field in model["properties"].items():
        schema = field.get("anyOf", [field])[0]
        if reference := schema.get("$ref") or schema.get("items", {}).get("$ref"):
            inside = f"{prefix}{name}{'[]' if 'items' in schema else ''}."
            yield from settings(definitions[reference.rpartition("/")[2]], definitions, inside)
        if "$ref" not in schema:
            default = field.get("default", {} if schema["type"] == "object" else None)
            yield prefix + name, (spell_range(schema), "" if default is None else f"`{json.dumps(default)}`")


def test_the_tables_agree_with_the_config_model():
    page = (REPOSITORY / "docs/configuration.md").read_text(encoding="utf-8").partition("## Settings")[2]
    rows = re.findall(r"^\| `(\S+)` \|(.*?)\|(.*?)\|", page, re.MULTILINE)
    schema = Config.model_json_schema()
    documented = {name: (allowed.strip(), default.strip()) for name, allowed, default in rows}
    assert documented == dict(settings(schema, schema["$defs"]))
