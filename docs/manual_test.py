"""Runs the commands of the manual and of --help, and follows its links: manual_test.py PROGRAM.

Each page's `sh` blocks run in order, in a folder of their own. The lines of a `text` block have to
be among those that the block before it prints, in order. kubectl and helm are stand-ins that print
examples, and runs that take minutes are cut short.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(sys.argv.pop()).resolve()
ROOT = Path.cwd()
PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|text)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHOP = ROOT / "corpus/examples/shop.yaml"
TIER = ROOT / "corpus/examples/tier-plugin.yaml"

# These are the tests themselves, or the Go tests run what they do.
ELSEWHERE = ("./dev test", "go test", "./dev upstream", "./dev drift")

STAND_INS = {
    "schedcheck": f"""
        case "$*" in
          *--help* | *tier.yaml*) ;;
          "conform "*--kube-bin*--random*) set -- conform --kube-bin "$KUBE" --random 1 ;;
          "conform "*--kube-bin*) set -- conform --kube-bin "$KUBE" --filter anti-one-term-left ;;
          hunt | "hunt --"* | "fuzz "* | "prove --"* | *--release\\ 1.??..*--changes*)
            set -- "$@" --time-limit 2 ;;
        esac
        '{PROGRAM}' "$@"
        code=$?
        [ "$1" = serve ] || echo $code >> "$CODES"
        exit $code""",
    "dev": """
        if [ "$1" = kube ]; then echo "$KUBE"; else shift; PATH=$KUBE:$PATH schedcheck "$@"; fi""",
    "kubectl": f"""
        /usr/bin/python3 -c 'import json, sys, yaml
print(json.dumps(list(yaml.safe_load_all(sys.stdin)), default=str))' < '{SHOP}'""",
    "helm": f"cat '{SHOP}'",
    "my-adapter": f"exec '{PROGRAM}' serve --release ideal",
}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings}


class Manual(unittest.TestCase):
    def enter_folder(self, with_manifests):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, script in STAND_INS.items():
            (self.folder / name).write_text("#!/bin/sh\n" + script + "\n")
            (self.folder / name).chmod(0o755)
        links = {"corpus": ROOT / "corpus", "conformance": ROOT / "conformance",
                 "build": self.folder}
        if with_manifests:
            (self.folder / "deploy").mkdir()
            links |= {"deploy/shop.yaml": SHOP, "dump.yaml": SHOP, "cluster.yaml": SHOP,
                      "quota.yaml": TIER}
            (self.folder / "known.json").write_text(
                '{"apiVersion": "schedcheck/v1", "kind": "KnownFailures"}')
        for name, target in links.items():
            (self.folder / name).symlink_to(target)

    def run_block(self, commands):
        """What it printed, and the exit code of each run of the program."""
        codes = self.folder / "codes"
        codes.write_text("")
        done = subprocess.run(
            ["bash", "-c", commands], cwd=self.folder, capture_output=True, text=True, check=False,
            env={"PATH": f"{self.folder}:{os.environ['PATH']}", "CODES": str(codes),
                 "KUBE": os.environ["SCHEDCHECK_KUBE_BIN"], "PYTHONDONTWRITEBYTECODE": "1"})
        self.assertEqual(done.stderr, "", commands)
        exits = [int(code) for code in codes.read_text().split()]
        self.assertTrue(exits and set(exits) <= {0, 1, 3}, f"{exits} from {commands}")
        return done.stdout, exits

    def run_page(self, page):
        self.enter_folder(page.name not in ("check.md", "proving.md"))
        printed, codes = "", []
        for language, body in BLOCK.findall(page.read_text(encoding="utf-8")):
            if language == "sh":
                body = body.replace("./dev test\n", "")
                if not any(command in body for command in ELSEWHERE):
                    printed, more = self.run_block(body)
                    codes += more
                continue
            lines = iter(printed.splitlines())
            for line in body.splitlines():
                self.assertTrue(line in lines, f"{line!r} is not next in:\n{printed}")
        return codes

    def test_the_commands_of_each_page_run_and_print_what_it_shows(self):
        expected = {"proving.md": [1, 1, 1, 0, 0, 0], "check.md": [1, 1, 1, 1, 1, 1, 0, 0]}
        for page in PAGES:
            with self.subTest(str(page)):
                codes = self.run_page(page)
                self.assertEqual(codes, expected.get(page.name, codes))

    def test_each_command_has_examples_that_run(self):
        overview = subprocess.check_output([PROGRAM, "--help"], text=True)
        commands = re.findall(r"^  (\w+)  +[A-Z]", overview, re.M)
        self.assertGreater(len(commands), 8)
        self.enter_folder(True)
        self.run_block("schedcheck check deploy --changes 1 --out findings")
        for words in ([], *([command] for command in commands)):
            text = subprocess.check_output([PROGRAM, *words, "--help"], text=True)
            examples = re.findall(r"^  #.*\n  (.*)$", text, re.M)
            self.assertTrue(examples, words)
            for example in (one for one in examples if "./upstream" not in one):
                with self.subTest(example):
                    self.run_block(example)

    def test_each_link_leads_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\(([^)\s]+)\)", page.read_text(encoding="utf-8")):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                with self.subTest(page=str(page), link=link):
                    self.assertTrue("://" in link or target.exists())
                    self.assertTrue("://" in link or not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main()
