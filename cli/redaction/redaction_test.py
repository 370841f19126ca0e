"""Tests that no output shows the value of a field that no plugin reads.

The tests put MARKER and PIN into such fields, run a command, and search all of its outputs for
them. They also check that what a plugin does read is kept. Run this file from the project root,
with the path of the program as its argument.
"""

import copy
import json
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import yaml

PROGRAM = str(Path(sys.argv.pop()).resolve())
SHOP = Path("corpus/examples/shop.yaml")
ADAPTER = Path("cli/redaction/tier_adapter.py").resolve()
MARKER = "hunter2"
PIN = 73914682
OWN = {"apiVersion": "schedcheck/v1"}


def marked(manifest):
    """Returns the node or pod with the marker in each field that no in-tree plugin reads."""
    def fill(value):
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        return PIN if type(value) is int else MARKER

    def fill_all_but(owner, *read):
        owner.update({key: fill(item) for key, item in owner.items() if key not in read})

    manifest = copy.deepcopy(manifest)
    metadata, spec = manifest["metadata"], manifest.setdefault("spec", {})
    fill_all_but(metadata, "name", "namespace", "uid", "labels", "annotations")
    labels = metadata.setdefault("labels", {})
    labels.update({key: MARKER for key in labels if key.endswith(("/arch", "/os", "/zone"))})
    labels.update({"team": MARKER, MARKER: "x"})
    metadata.setdefault("annotations", {}).update({
        "note": MARKER,
        "kubectl.kubernetes.io/last-applied-configuration": json.dumps({"token": MARKER})})
    fill_all_but(spec, "containers", "affinity", "nodeName", "schedulerName", "taints")
    for container in spec.get("containers", []):
        fill_all_but(container, "name", "resources", "env")
        container.setdefault("env", []).append({"name": MARKER.upper(), "value": MARKER})
        container.update(command=[MARKER], args=["--token=" + MARKER],
                         securityContext={"runAsUser": PIN})
    fill_all_but(manifest.get("status", {}), "allocatable", "capacity", "conditions", "phase")
    if "nodeInfo" in manifest.get("status", {}):
        manifest["status"]["nodeInfo"]["kubeletVersion"] = "v1.34.3"
    for condition in manifest.get("status", {}).get("conditions", []):
        fill_all_but(condition, "type", "status")
    return manifest


def node(name="n1", **metadata):
    return marked({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, **metadata},
                   "status": {"allocatable": {"cpu": "2", "pods": "9"}}})


def template_of(manifest, **spec):
    return {"metadata": manifest["metadata"], "spec": manifest["spec"] | spec}


def pod(name="p", cpu="1", env=(), **metadata):
    container = {"name": "c", "image": "i", "env": list(env),
                 "resources": {"requests": {"cpu": cpu}}}
    return marked({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, **metadata},
                   "spec": {"containers": [container]}})


def resize(manifest, cpu):
    containers = copy.deepcopy(manifest["spec"]["containers"])
    containers[0]["resources"]["requests"]["cpu"] = cpu
    return {"patch": "Pod/" + manifest["metadata"]["name"],
            "merge": {"spec": {"containers": containers}}}


def plugin(reject, **more):
    return {**OWN, "kind": "Plugin", "name": "Mine", "filter": [{"reject": reject}], "events": [],
            **more}


SECRETS = [{"apiVersion": "v1", "kind": kind, "metadata": {"name": "s"}, "data": {"a": MARKER}}
           for kind in ("Secret", "ConfigMap")]
CONFIG = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
          "clientConnection": {"kubeconfig": MARKER},
          "profiles": [{"pluginConfig": [{"name": "Other", "args": {"kubeConfig": MARKER}},
                                         {"name": "NodePorts", "args": {"token": MARKER}}]}]}
EXTENDERS = [{"urlPrefix": f"https://me:{MARKER}@extender.invalid", "filterVerb": MARKER,
              "tlsConfig": {"keyData": MARKER + "="}}]


class Redaction(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"
        self.shop = [marked(item) for item in yaml.safe_load(SHOP.read_text())["items"]]

    def file(self, name, *documents):
        (self.folder / name).write_text(yaml.safe_dump_all(documents))
        return self.folder / name

    def outputs(self, *words, code):
        """Runs the command with every output format, and returns all that it wrote.

        The test fails if the exit code is not `code`, or if any output has the marker.
        """
        files = {"--junit": self.folder / "junit.xml", "--html": self.folder / "page.html",
                 "--out": self.out}
        files.pop({"replay": "--out", "conform": "--html"}.get(words[0]), None)
        if words[0] == "check":
            files["--sarif"] = self.folder / "report.sarif"
        text = ""
        for form in ([], ["--json"]):
            done = subprocess.run([PROGRAM, *words, *form, *sum(files.items(), ())],
                                  capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, code, done.stdout + done.stderr)
            text += done.stdout + done.stderr
        self.report = json.loads(done.stdout)
        written = [*files.values(), *self.out.glob("*")]
        text += "".join(one.read_text() for one in written if one.is_file())
        for line in text.splitlines():
            self.assertNotIn(MARKER, line.lower())
            self.assertNotIn(str(PIN), line)
        return text

    def ids(self):
        return [finding["id"] for finding in self.report["findings"]]

    def assert_findings_replay(self, *flags):
        self.assertTrue(self.report["findings"])
        for finding in self.report["findings"]:
            scenario = self.out / (finding["scenario"]["name"] + ".json")
            done = subprocess.run([PROGRAM, "replay", scenario, *flags], capture_output=True,
                                  check=False)
            self.assertEqual(done.returncode, 1, done.stdout + done.stderr)

    def test_the_example_has_the_same_findings_with_a_marker_in_every_unread_field(self):
        def outcome():
            return [(one["id"], one["confirmable"], one["defects"])
                    for one in self.report["findings"]], self.report["stats"]["states"]
        self.outputs("check", SHOP, "--changes", "1", code=1)
        plain = outcome()
        self.outputs("check", self.file("shop.yaml", *self.shop, *SECRETS, CONFIG),
                     "--changes", "1", "--list-changes", code=1)
        self.assertEqual(outcome(), plain)
        self.assert_findings_replay()

    def test_what_selectors_and_controllers_read_is_kept(self):
        cases = Path("corpus/scenarios/cluster")
        self.outputs("replay", cases / "binding-provisions-ephemeral-volume.json", code=0)
        scenario = json.loads((cases / "dra-claim-created.json").read_text())
        for made in (step["create"] for step in scenario["steps"] if "create" in step):
            if made["kind"] == "DeviceClass":
                made["spec"]["selectors"][0]["cel"]["expression"] += (
                    " && device.attributes['gpu.example.com'].type == 'gpu'")
            elif made["kind"] == "ResourceSlice":
                made["spec"]["devices"][0]["attributes"] = {"type": {"string": "gpu"}}
        self.outputs("replay", self.file("attribute.yaml", scenario), code=0)

    def test_no_other_command_shows_the_marker(self):
        shop = self.file("shop.yaml", *self.shop, *SECRETS, CONFIG)
        self.outputs("fuzz", shop, "--runs", "300", "--keep-going", code=1)
        self.outputs("hunt", "B13", "--world", shop, "--changes", "1", "--verbose", code=0)
        config = self.file("config.yaml", {**CONFIG, "extenders": EXTENDERS})
        self.outputs("prove", "corpus/examples/tier-plugin.yaml", "--config", config,
                     "--smtlib", self.out, code=1)
        steps = [*({"create": one} for one in self.shop[:3] + self.shop[:2:-1]),
                 {**resize(self.shop[4], "1"), "patch": "Pod/shop/db-0"},
                 {"patch": "Node/worker-1", "merge": {"metadata": {"annotations": {
                     "note": MARKER + "b"}}}},
                 {"delete": "Pod/shop/db-0"}, {"expect": "Pod/shop/cache-0", "is": "bound"}]
        # A target is given whole objects, so its trace shows the keys of their labels. Only values
        # are redacted there, so the marker must not be a key.
        for step in steps:
            step.get("create", {}).get("metadata", {}).get("labels", {}).pop(MARKER, None)
        scenario = self.file("case.yaml", {**OWN, "kind": "Scenario", "name": "s", "steps": steps})
        self.assertIn('"cpu":"1"', self.outputs("replay", scenario, code=1))
        adapter = f"tee /dev/stderr | {shlex.quote(PROGRAM)} serve --release 1.34"
        self.assertIn("cache-0", self.outputs("conform", scenario, "--adapter", adapter, code=1))

    def test_a_workload_and_its_extenders_show_nothing(self):
        template = template_of(pod(), tolerations=[{"operator": "Exists"}])
        deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "api"},
                      "spec": {"template": template, "selector": {"matchLabels": {"team": MARKER}}}}
        service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "api"},
                   "spec": {"selector": {"team": MARKER}, "clusterIP": "None"}}
        config = {**CONFIG, "extenders": EXTENDERS}
        self.outputs("check", self.file("api.yaml", deployment, service, config), "--list-changes",
                     "--all-findings", code=1)
        self.assertIn("extenders", " ".join(self.report["caveats"]))

    def test_default_spread_constraints_read_the_labels_that_a_service_selects(self):
        spread = {"defaultingType": "List", "defaultConstraints": [
            {"maxSkew": 1, "topologyKey": "rack", "whenUnsatisfiable": "DoNotSchedule"}]}
        config = {"profiles": [{"pluginConfig": [{"name": "PodTopologySpread", "args": spread}]}]}
        service = {"kind": "Service", "metadata": {"name": "s"}, "spec": {"selector": {"a": "b"}}}
        steps = [*({"create": one} for one in (node(), service, pod(labels={"a": "b"}))),
                 {"expect": "Pod/p", "is": "pending"}]
        self.outputs("replay", self.file("case.yaml", {
            **OWN, "kind": "Scenario", "name": "s", "config": config, "steps": steps}), code=0)

    def test_a_patch_of_an_unread_field_is_still_an_event(self):
        # The plugin does not register for label changes, so the pod is requeued only if the patch
        # also changes the annotation, which no plugin reads.
        waking = plugin("node.metadata.labels['open'] != 'yes'", events=[
            {"resource": "Node", "actions": ["UpdateNodeAnnotation"]}])
        for note, code in ((MARKER + "b", 0), (MARKER, 1)):
            steps = [{"create": node()}, {"create": pod()},
                     {"patch": "Node/n1", "merge": {"metadata": {
                         "labels": {"open": "yes"}, "annotations": {"note": note}}}},
                     {"expect": "Pod/p", "is": "bound"}]
            self.outputs("replay", self.file("case.yaml", {
                **OWN, "kind": "Scenario", "name": "s", "plugins": [waking], "steps": steps}),
                code=code)

    def test_the_listed_patches_of_a_world_keep_only_what_is_read(self):
        big = pod("big", "2")
        big["spec"]["nodeName"] = "n1"
        image = resize(big, "2")
        image["merge"]["spec"]["containers"][0]["image"] = MARKER + ":2"
        world = {**OWN, "kind": "World", "name": "w", "objects": [node(), big, pod()],
                 "changes": [resize(big, "1"), image], "faults": []}
        text = self.outputs("check", self.file("world.yaml", world), "--list-changes",
                            "--release", "ideal", code=0)
        self.assertIn('"cpu":"1"', text)
        self.assertNotIn('"env"', text)

    def test_what_a_plugin_reads_stays_however_it_computes_the_key(self):
        notes = "node.metadata.annotations"
        routes = {
            "literal": f"{notes}['x/p'] == 'closed'",
            "joined": f"{notes}['x/' + pod.metadata.name] == 'closed'",
            "field": f"{notes}[pod.metadata.annotations['key']] == 'closed'",
            "argument": f"{notes}[args.key] == 'closed'",
            "guard": f"{notes}.exists(k, k.startsWith('x/') && {notes}[k] == 'closed')",
            "filter": f"{notes}.filter(k, ours(k)).exists(k, {notes}[k] == 'closed')",
            "negation": f"!{notes}.all(k, !ours(k) || {notes}[k] != 'closed')",
            "call": f"{notes}.filter(k, ours(k) && shut(k, {notes}[k])) != []",
            "whole": f"{notes} != {{}} && {notes}['x/p'] == 'closed'",
            "list": f"['x/p', 'x/q'].map(k, {notes}[k]).exists(v, v == 'closed')"}
        config = {"profiles": [{"pluginConfig": [
            {"name": "Mine", "args": {"key": "x/p", "token": MARKER}}]}]}
        objects = [node(annotations={"x/p": "closed"}), pod(annotations={"key": "x/p"})]
        for route, reject in routes.items():
            mine = plugin(reject, args={"key": "string", "token": "string"},
                          functions={"ours(k)": "k.startsWith('x/')",
                                     "shut(k, v)": "v == 'closed'"})
            world = {**OWN, "kind": "World", "name": "w", "config": config, "faults": [],
                     "objects": objects,
                     "changes": [{"patch": "Node/n1", "merge": {"metadata": {"annotations": {
                         "x/p": "ajar", "note": MARKER + "b"}}}}]}
            with self.subTest(route):
                text = self.outputs("check", self.file("world.yaml", world), "--plugin",
                                    self.file("plugin.yaml", mine), code=1)
                self.assertIn('x/p="ajar"', text)
                self.assert_findings_replay()

    def test_a_key_may_be_the_name_of_a_pod_that_a_controller_creates(self):
        job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "job"},
               "spec": {"template": template_of(pod(), restartPolicy="Never")}}
        mine = plugin("node.metadata.annotations[pod.metadata.name] == 'barred'")
        self.outputs("check", self.file("in.yaml", job, node(annotations={"job-1": "barred"})),
                     "--plugin", self.file("plugin.yaml", mine), "--changes", "1", code=1)
        self.assertIn("no-lost-wakeup/Mine/rule-1/Node-annotated", self.ids())

    def test_an_image_and_the_declared_fields_of_a_custom_kind_stay_if_they_are_read(self):
        mine = plugin("bans.exists(b, pod.spec.containers.exists(c, c.image == b.spec.image))",
                      kinds={"Ban": {"apiVersion": "example.com/v1", "collection": "bans",
                                     "fields": {"spec": {"image": "string", "why": "string"}}}})
        ban = {"apiVersion": "example.com/v1", "kind": "Ban", "metadata": {"name": "b"},
               "spec": {"image": "miner", "why": MARKER, "token": MARKER}}
        miner = pod()
        miner["spec"]["containers"][0]["image"] = "miner"
        text = self.outputs("check", self.file("in.yaml", node(), miner, ban), "--plugin",
                            self.file("plugin.yaml", mine), "--changes", "1", "--list-changes",
                            code=1)
        self.assertIn('"image": "miner"', text)
        self.assert_findings_replay()

    def test_an_unread_label_still_starts_a_rollout(self):
        live = pod("web-0", ownerReferences=[], labels={"version": MARKER + "a"})
        del live["metadata"]["labels"][MARKER]
        live["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "web", "uid": "u",
             "controller": True}]
        live["spec"]["nodeName"] = "n1"
        for version, rolls in (("a", False), ("b", True)):
            template = template_of(pod(labels={"version": MARKER + version}))
            del template["metadata"]["labels"][MARKER]
            web = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "web"},
                   "spec": {"template": template, "selector": {"matchLabels": {"team": MARKER}}}}
            text = self.outputs("check", self.file("in.yaml", node(), live, web), "--changes", "0",
                                "--release", "ideal", code=0 if rolls else 3)
            self.assertEqual("next step of its rollout" in text, rolls)

    def test_a_remote_plugin_is_shown_whole_objects_and_its_findings_have_what_it_reads(self):
        objects = [node(labels={"tier": "silver"}),
                   pod(env=[{"name": "TIER", "value": "platinum"}])]
        for one in objects:
            del one["metadata"]["labels"][MARKER]
        shown = self.folder / "shown"
        for fault, kind in (("hint", "no-lost-wakeup/Tier"), ("panic", "plugin-behaves/Tier/panic"),
                            ("crash", "plugin-behaves/Tier/panic")):
            adapter = shlex.join([sys.executable, "-B", str(ADAPTER), fault, str(shown)])
            with self.subTest(fault):
                self.outputs("check", self.file("in.yaml", *objects), "--adapter", adapter,
                             "--changes", "1", "--list-changes", code=1)
                self.assertIn("--token=" + MARKER, shown.read_text())
                finding = next(one for one in self.report["findings"] if one["id"].startswith(kind))
                self.assertIn('{"name": "TIER", "value": "platinum"}', json.dumps(finding))
                if fault != "hint":
                    self.assertIn("platinum", finding["detail"])
                self.assert_findings_replay("--adapter", adapter)
        steps = [*({"create": one} for one in objects), resize(objects[1], "2"),
                 {"patch": "Node/n1", "merge": {"metadata": {"labels": {"tier": "platinum"}}}},
                 {"expect": "Pod/p", "is": "bound"}]
        scenario = self.file("case.yaml", {**OWN, "kind": "Scenario", "name": "s", "steps": steps})
        adapter = shlex.join([sys.executable, "-B", str(ADAPTER), "hint", str(shown)])
        self.assertIn('tier="platinum"', self.outputs("replay", scenario, "--adapter", adapter,
                                                      code=1))

    def test_an_error_names_the_location_and_does_not_quote_a_secret(self):
        head = "kind: Pod\nmetadata:\n  name: p\n"
        other = resize(pod(), "1")
        other["merge"]["spec"]["containers"][0]["args"] = [MARKER + "b"]
        texts = {
            "open.json": f'{{"kind": "Secret", "a": "{MARKER}\n"}}',
            "escape.json": f'{{"kind": "Secret", "a": "{MARKER}\\q"}}',
            "bare.json": f'{{"kind": "Secret", "a": "{MARKER}", x}}',
            "number.json": f'{{"kind": "Secret", "a": {PIN}e999}}',
            "token.yaml": f"kind: Secret\na: @{MARKER}\n",
            "tag.yaml": f"apiVersion: schedcheck/v1\na: !{MARKER}\n",
            "alias.yaml": f"kind: Secret\na: *{MARKER}\n",
            "stray.yaml": f"kind: Secret\n{MARKER}",
            "flow.yaml": f"kind: Secret\na: {{b:{MARKER}}}\n",
            "merge.yaml": f"kind: Secret\n<<: {MARKER}\n",
            "dotenv": f"PASSWORD={MARKER}\n",
            "list.yaml": f"- {MARKER}\n",
            "label.yaml": f'{head}  labels: {{a: "{MARKER}$(x"}}\n',
            "shape.yaml": f"kind: Deployment\nspec: {MARKER}\n",
            "refused.yaml": yaml.safe_dump({**OWN, "kind": "Scenario", "name": "s",
                                            "steps": [{"create": pod()}, other]})}
        for name, text in texts.items():
            (self.folder / name).write_text(text)
            for words in (["check"], ["fuzz"], ["replay"], ["hunt", "--world"], ["conform"],
                          ["prove", "--config"], ["prove", "--plugin"]):
                if name == "refused.yaml" and words[0] not in ("replay", "conform"):
                    continue
                with self.subTest(name, command=words):
                    done = subprocess.run([PROGRAM, *words, self.folder / name], text=True,
                                          capture_output=True, check=False)
                    self.assertEqual(done.returncode, 2)
                    self.assertRegex(done.stderr, name + r":\d+:\d+: ")
                    self.assertNotRegex(done.stderr, f"{MARKER}|{PIN}")


if __name__ == "__main__":
    unittest.main()
