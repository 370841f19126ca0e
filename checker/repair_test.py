"""`prove --fix` as a plugin's author uses it: repair_test.py PROGRAM."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import yaml

PROGRAM = str(Path(sys.argv.pop()).resolve())
OUTSIDE = Path("corpus/examples/outside")
RULES = """# Keeps a pod on the nodes of its tier.
apiVersion: schedcheck/v1
kind: Plugin
name:   Tier   # é
functions:
  suits(n): n.metadata.labels['tier'] == pod.metadata.labels['tier']

filter:
- {name: wrong-tier, reject: "!suits(node)"}
"""
STRICT = RULES + """events:
    # Nodes.
    - resource: Node
      actions: [Add, UpdateNodeLabel]
      queue: >
        suits(new) &&
        old == null
    # The pod itself.
    - {resource: Pod, actions: [UpdatePodLabel], queue: isSelf(new)}  # Right as it is.
description: Last.
"""
NODE_HINT = "suits(new) && (old == null || !suits(old))"


class Repair(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.fixed = self.folder / "fixed.yaml"

    def prove(self, *words, code=0):
        done = subprocess.run([PROGRAM, "prove", *words, "--json"], capture_output=True, text=True,
                              check=False)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stderr if code == 2 else json.loads(done.stdout)

    def fix(self, plugin, *flags, code=0):
        """Returns the report's `fix`. The plugin is a path or a file's text."""
        if not isinstance(plugin, Path):
            (self.folder / "plugin.yaml").write_bytes(plugin.encode())
            plugin = self.folder / "plugin.yaml"
        self.fixed.unlink(missing_ok=True)
        fix = self.prove(plugin, "--fix", self.fixed, *flags, code=code)["fix"]
        self.assertEqual((fix["written"], self.fixed.exists()), (code == 0, code == 0))
        if code == 0:
            self.prove(self.fixed, *flags)
        return fix

    def test_a_filter_alone_gets_precise_hints(self):
        for ending in ("", "events: []\n"):
            with self.subTest(ending):
                fix = self.fix(RULES + ending)
                self.assertTrue(self.fixed.read_text().startswith(RULES))
                node, pod = yaml.safe_load(self.fixed.read_text())["events"]
                self.assertEqual(node, {"resource": "Node", "actions": ["Add", "UpdateNodeLabel"],
                                        "queue": NODE_HINT})
                self.assertEqual(pod["actions"], ["UpdatePodLabel"])
                self.assertEqual(fix["hints"][0]["basis"], "rule")
                self.assertIn("EventsToRegister", fix["go"])

    def test_a_strict_hint_is_widened_and_all_else_stays(self):
        fix = self.fix(STRICT)
        self.assertEqual([hint["replaces"] for hint in fix["hints"]], [True])
        old = ">\n        suits(new) &&\n        old == null"
        self.assertEqual(self.fixed.read_text(), STRICT.replace(old, NODE_HINT))

    def test_no_comment_is_lost(self):
        for text in (RULES + "events: [  # One.\n  # Two.\n]  # Three.\n",
                     RULES + "events:  # One.\n  []\n",
                     STRICT.replace("queue: >", "queue: >-  # One."),
                     STRICT.replace("queue: >", "queue:  # One.\n       >")):
            with self.subTest(text):
                self.assertTrue(self.fix(text)["hints"])
                self.assertEqual(*(re.findall(r"# \w+", one)
                                   for one in (text, self.fixed.read_text())))

    def test_names_that_go_would_refuse_are_changed(self):
        go = self.fix("""{apiVersion: schedcheck/v1, kind: Plugin, name: Range,
            kinds: {Span: {apiVersion: a.io/v1, collection: spans,
                           fields: {spec: {is_on: bool, isOn: bool}}}},
            filter: [{reject: "!spans.exists(s, s.spec.is_on && s.spec.isOn)"}]}""")["go"]
        self.assertTrue(go.startswith("package rangeplugin"))
        self.assertEqual(len(set(re.findall(r"\t(\w+) bool `json", go))), 2)

    def test_a_reserve_that_depends_on_the_node_is_not_proved(self):
        self.fix(RULES.replace("filter:", "reserve:"), code=3)

    def test_the_diff_turns_the_file_into_the_repaired_one(self):
        lines = self.fix(STRICT)["diff"].splitlines(keepends=True)[3:]
        before, after = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        self.assertEqual(STRICT.replace(before, after), self.fixed.read_text())

    def test_a_file_stays_as_its_editor_saves_it(self):
        self.fix(STRICT)
        clean = self.fixed.read_text()
        self.fix("\ufeff" + STRICT.replace("\n", "\r\n"))
        self.assertEqual(self.fixed.read_bytes().decode(), clean.replace("\n", "\r\n"))
        for text in (json.dumps(yaml.safe_load(STRICT)),
                     json.dumps(yaml.safe_load(RULES), indent=2)):
            self.fix(text)
            self.assertEqual(json.loads(self.fixed.read_text())["events"][0]["queue"], NODE_HINT)
        self.fix(RULES.rstrip("\n"))
        self.assertTrue(self.fixed.read_text().startswith(RULES))

    def test_a_proved_file_is_left_alone_even_in_place(self):
        self.fix(STRICT)
        text = self.fixed.read_text()
        fix = self.prove(self.fixed, "--fix", self.fixed)["fix"]
        self.assertEqual((fix["diff"], fix["hints"], self.fixed.read_text()), ("", [], text))

    def test_the_bugs_of_real_plugins_are_repaired(self):
        for name in ("o1-device", "o2-reservation", "o5-gpu"):
            with self.subTest(name):
                self.assertTrue(self.fix(OUTSIDE / f"{name}-broken.yaml")["hints"])

    def test_a_hint_that_cannot_see_enough_shows_a_needless_wakeup(self):
        fix = self.fix(RULES.replace("!suits(node)", "size(podsOn(node)) >= 2"))
        self.assertIn(("Pod", ["Delete"]),
                      [(hint["resource"], hint["actions"]) for hint in fix["hints"]])
        self.assertTrue(fix["needless"]["steps"])

    def test_what_no_hint_can_repair_is_named_and_nothing_is_written(self):
        for plugin, code, words in (
                (RULES.replace("!suits(node)", "node.status.capacity['cpu'] < 4"), 1, "no event"),
                (RULES + "preFilter: [{skip: \"!('tier' in pod.metadata.labels)\"}]\n", 1,
                 "contract"),
                (OUTSIDE / "o8-cache-broken.yaml", 3, "lags behind"),
                (OUTSIDE / "o13-gang-broken.yaml", 3, "activate")):
            with self.subTest(words):
                self.assertIn(words, " ".join(self.fix(plugin, code=code)["obstacles"]))

    def test_an_in_tree_hint_is_repaired(self):
        self.prove("TaintToleration", "--release", "1.37", code=1)
        self.prove("TaintToleration", "--release", "1.37", "--fix", self.fixed)
        self.prove(self.fixed, "--release", "1.37")

    def test_a_partial_proof_is_refused(self):
        self.assertIn("one plugin", self.prove("--fix", self.fixed, code=2))
        self.assertIn("--property", self.prove("NodePorts", "--fix", self.fixed, "--property",
                                               "skip-sound", code=2))
        self.assertFalse(self.fixed.exists())


if __name__ == "__main__":
    unittest.main()
