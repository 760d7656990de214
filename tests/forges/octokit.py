"""GitHub's own description of its API, and its example deliveries. .ci/run installs both from npm."""

import json
import os
import re
from pathlib import Path

from jsonschema import Draft4Validator

# The node_modules/@octokit that holds openapi and webhooks-examples.
FOLDER = os.environ.get("OCTOKIT_DIR") and Path(os.environ["OCTOKIT_DIR"])


def deliveries():
    for event in json.loads((FOLDER / "webhooks-examples/api.github.com/index.json").read_text()):
        yield from ((event["name"], example) for example in event["examples"])


class Description:
    def __init__(self):
        self._whole = json.loads((FOLDER / "openapi/generated/api.github.com.json").read_text())
        # Of those that match, the one with the fewest blanks is meant.
        templates = sorted(self._whole["paths"], key=lambda template: template.count("{"))
        self._paths = [
            (re.compile(re.sub(r"{[^}]+}", "[^/]+", each)), self._whole["paths"][each]) for each in templates
        ]

    def operation(self, method, path):
        path = re.sub(r"(?<=/branches/).+", "branch", path)
        found = (
            each[method.lower()]
            for pattern, each in self._paths
            if pattern.fullmatch(path) and method.lower() in each
        )
        operation = next(found, None)
        assert operation, f"GitHub has no {method} {path}"
        return operation

    def example(self, path):
        response = self._resolve(self.operation("GET", path)["responses"]["200"])
        return self._resolve(next(iter(response["content"]["application/json"]["examples"].values())))[
            "value"
        ]

    def check(self, call):
        """Our request is valid and has nothing unknown, and the stand-in's answer makes up no field."""
        operation = self.operation(call.method, call.path)
        known = {each["name"]: each for each in map(self._resolve, operation.get("parameters", ()))}
        for name, value in call.query.items():
            assert name in known, f"{call} has no parameter {name}"
            assert value in self._resolve(known[name]["schema"]).get("enum", [value]), (
                f"{call}: {name}={value}"
            )
        if call.body:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            given = {name: value for name, value in call.body.items() if value is not None}
            Draft4Validator({"allOf": [schema], "components": self._whole["components"]}).validate(given)
            self._check_fields(call, call.body, [schema])
        if call.reply.body and call.reply.status < 300:
            response = self._resolve(operation["responses"][str(call.reply.status)])
            self._check_fields(call, call.reply.body, [response["content"]["application/json"]["schema"]])

    def _check_fields(self, call, value, schemas):
        options = [option for schema in schemas for option in self._options(schema)]
        if isinstance(value, list):
            for item in value:
                self._check_fields(call, item, [each["items"] for each in options if "items" in each])
        elif isinstance(value, dict):
            for name, inner in value.items():
                described = [
                    each["properties"][name] for each in options if name in each.get("properties", ())
                ]
                assert described, f"{call}: GitHub has no field {name}"
                self._check_fields(call, inner, described)

    def _options(self, schema):
        schema = self._resolve(schema)
        yield schema
        for inner in (*schema.get("oneOf", ()), *schema.get("anyOf", ()), *schema.get("allOf", ())):
            yield from self._options(inner)

    def _resolve(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self._whole["components"][kind][name]
