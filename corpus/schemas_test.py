"""Checks the JSON Schemas against the shipped documents and against real protocol messages.

Run it from the project root: schemas_test.py PROGRAM.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import jsonschema
import yaml

PROGRAM = sys.argv.pop()
SCHEMAS = {path.name: json.loads(path.read_text(encoding="utf-8"))
           for path in Path("corpus/schemas").glob("*.schema.json")}
LIBRARY = Path("reference/plugins/library.yaml")

# For each kind, the keys that a valid document needs besides apiVersion, kind and name.
MINIMAL = {
    "Scenario": {"steps": []},
    "World": {},
    "Target": {"command": ["scheduler"]},
    "Plugin": {"filter": [{"reject": "true"}]},
}

# For each kind, keys that make its minimal document invalid.
MISTAKES = {
    "Scenario": [
        {"steps": [None]},
        {"steps": [{"create": {"kind": "Deployment", "metadata": {}}}]},
        {"steps": [{"patch": "Node/n"}]},
        {"steps": [{"terminate": "Node/n"}]},
        {"steps": [{"delete": "p"}]},
        {"steps": [{"delete": "Pod/p", "wait": 1}]},
        {"steps": [{"expect": "Pod/p", "is": "running"}]},
        {"steps": [{"expect": "Pod/p", "is": "bound", "on": []}]},
        {"steps": [{"fail": "Pod/p", "at": "filter"}]},
        {"steps": [{"pop": "p"}]},
        {"steps": [{"inspect": "Pod/p"}]},
        {"steps": [{"notCalled": {}}]},
        {"scripts": [{"name": "A", "filter": [{"node": "n1"}]}]},
        {"label": "law"},
        {"config": {"profile": []}},
        {"plugins": [{"kind": "Plugin"}]},
    ],
    "World": [
        {"objects": {}},
        {"changes": [{"expect": "Pod/p", "is": "bound"}]},
        {"changes": [{"delete": "Namespace/shop"}]},
        {"faults": ["fire"]},
        {"bound": 101},
        {"invariants": [{"name": "a"}]},
        {"invariants": [{"name": "a", "always": "true", "whenIdle": "true"}]},
        {"invariants": [{"name": "a", "each": "p", "always": "true"}]},
    ],
    "Target": [
        {"command": "scheduler --flag"},
        {"deadlines": {"rest": 0}},
        {"podTemplate": {"schedulerName": "mine"}},
    ],
    "Plugin": [
        {"filter": [{"skip": "true"}]},
        {"filter": [{"reject": "true", "code": "Success"}]},
        {"filter": [{"each": "x", "of": "[1]", "rules": []}]},
        {"permit": [{"wait": "true"}]},
        {"activate": "true"},
        {"kinds": {"GPU": {"apiVersion": "v1", "collection": "gpus"}}},
        {"copies": {"cached": {"activate": "true"}}},
        {"args": {"sizes": ["int", "int"]}},
        {"events": [{"resource": "Node", "actions": ["Added"]}]},
        {"events": [{"resource": "Node", "actions": ["Add"], "hint": "true"}]},
    ],
}


class Loader(yaml.SafeLoader):
    """Reads the key `on` as schedcheck does, where PyYAML would make it True."""

    yaml_implicit_resolvers = {
        first: [entry for entry in entries if not entry[0].endswith(":bool")]
        for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()}


Loader.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile("^(true|false)$"), "tf")


def documents(path):
    text = path.read_text(encoding="utf-8")
    return [json.loads(text)] if path.suffix == ".json" else yaml.load_all(text, Loader)


def shipped():
    """Yields the path and the content of each schedcheck/v1 document that ships."""
    for path in sorted(path for folder in ("corpus", "reference/plugins", "conformance/example")
                       for path in Path(folder).rglob("*")):
        if path.suffix in (".json", ".yaml") and path != LIBRARY:
            for document in documents(path):
                if isinstance(document, dict) and document.get("apiVersion") == "schedcheck/v1":
                    yield path, document


def errors(document, definition=None):
    """Validates against the schema of the document's kind, or a definition of the protocol."""
    name = ("protocol" if definition else document["kind"].lower()) + ".schema.json"
    schema = {"$ref": "#/definitions/" + definition} if definition else SCHEMAS[name]
    resolver = jsonschema.RefResolver(name, SCHEMAS[name], store=SCHEMAS)
    validator = jsonschema.Draft7Validator(schema, resolver=resolver)
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(document)]


def minimal(kind):
    return {"apiVersion": "schedcheck/v1", "kind": kind, "name": "n", **MINIMAL[kind]}


class Schemas(unittest.TestCase):
    def test_each_schema_is_valid_draft_7(self):
        self.assertEqual(len(SCHEMAS), 6)
        for schema in SCHEMAS.values():
            jsonschema.Draft7Validator.check_schema(schema)

    def test_every_shipped_document_is_valid(self):
        kinds = set()
        for path, document in shipped():
            kinds.add(document["kind"])
            with self.subTest(path=str(path)):
                self.assertEqual(errors(document), [])
        self.assertLessEqual({"Scenario", "World", "Plugin", "Target", "KnownFailures"}, kinds)

    def test_each_file_of_observed_outcomes_is_named_after_its_binary_and_gives_its_methods(self):
        paths = list(Path("corpus/observed").iterdir())
        self.assertGreaterEqual(len(paths), 9)
        for path in paths:
            (document,) = documents(path)
            self.assertEqual(path.name, document["binary"] + ".json")
            for run in document["runs"]:
                self.assertEqual(run.keys(),
                                 {"featureGates", "driver", "method", "scenarios", "outcomes"})

    def test_the_minimal_document_is_valid_and_needs_each_of_its_keys(self):
        for kind in MINIMAL:
            self.assertEqual(errors(minimal(kind)), [])
            for key in minimal(kind).keys() - {"kind"}:
                with self.subTest(kind=kind, key=key):
                    document = minimal(kind)
                    del document[key]
                    self.assertEqual(len(errors(document)), 1)

    def test_a_world_takes_changes_a_config_and_plugins(self):
        world = minimal("World") | {"changes": [{"delete": "Pod/shop/p"}], "faults": ["bind"],
                                    "config": {"profiles": [{}]}, "plugins": [minimal("Plugin")]}
        self.assertEqual(errors(world), [])

    def test_an_unknown_key_is_refused(self):
        for kind in MINIMAL:
            self.assertEqual(errors(minimal(kind) | {"extra": 1}),
                             ["$: Additional properties are not allowed ('extra' was unexpected)"])

    def test_wrong_documents_are_refused(self):
        for kind, mistakes in MISTAKES.items():
            for mistake in [{"apiVersion": "v1"}, *mistakes]:
                with self.subTest(kind=kind, mistake=mistake):
                    self.assertNotEqual(errors(minimal(kind) | mistake), [])

    def test_the_runner_and_serve_follow_the_protocol_and_no_expectation_is_sent(self):
        with tempfile.TemporaryDirectory() as folder:
            adapter = f"tee request | {shlex.quote(PROGRAM)} serve --release ideal | tee reply"
            subprocess.run([PROGRAM, "conform", "--adapter", adapter], cwd=folder, check=True,
                           stdout=subprocess.DEVNULL)
            lines = {side: [json.loads(line)
                            for line in Path(folder, side).read_bytes().splitlines()]
                     for side in ("request", "reply")}
        for side, messages in lines.items():
            self.assertGreater(len(messages), 1000, side)
            for message in messages:
                self.assertEqual(errors(message, side), [], message)
        self.assertEqual({one["pop"] for one in lines["request"] if "pop" in one}, {"any"})
        self.assertNotEqual(errors({"id": 1, "expect": "Pod/p", "is": "bound"}, "request"), [])
        self.assertNotEqual(errors({"id": 1, "pods": {"Pod/p": {}}}, "reply"), [])

    def test_the_schemas_list_the_kinds_that_the_model_knows(self):
        kinds = list(next(documents(Path("model/api/kinds.yaml")))["kinds"])
        manifest = SCHEMAS["scenario.schema.json"]["definitions"]["manifest"]
        self.assertEqual(manifest["anyOf"][0]["properties"]["kind"]["enum"], kinds)


if __name__ == "__main__":
    unittest.main()
