"""Runs the commands of the manual and of --help, and follows its links: manual_test.py PROGRAM.

The `sh` blocks of a page run in order, in a folder of their own. A command has to exit with 0,
unless it ends in a comment such as `# exits 1`. It may write more than progress to stderr only with
exit code 2 or 3.

A `text` block quotes the output of the `sh` block before it. It may start and end anywhere in that
output, and a line `...` stands for the lines that it leaves out in between.

With UPDATE_PINS=1, each quotation that is out of date is replaced by the most similar passage of
the real output. Review the diff. Exit codes are never rewritten, because they are claims.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from difflib import SequenceMatcher
from pathlib import Path

PROGRAM = Path(sys.argv.pop()).resolve()
ROOT = Path.cwd()
PAGES = [Path("README.md"), Path("CHANGELOG.md"), *sorted(Path("docs").glob("*.md"))]
SHOP = ROOT / "corpus/examples/shop.yaml"
TIER = ROOT / "corpus/examples/tier-plugin.yaml"

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A command is a here-document, or else a line with its continuation lines.
COMMAND = re.compile(r"^.*<<'END'\n(?:.*\n)*?END$|^(?:.*\\\n)*.+$", re.MULTILINE)
PROGRESS = re.compile(r"^schedcheck: \d+ of \d+: \w+ \S+\n", re.MULTILINE)
ELISION = "...\n"

# The Go tests run what the blocks with these commands do.
NEEDS_GO = ("go test", "./dev upstream", "./dev drift", "./dev verify")

# These tutorials create their own input files. The other pages are given the examples.
TUTORIALS = ("check.md", "invariants.md", "proving.md")

# Commands that take long are given less to do, in ways that keep their exit code. A time limit
# would not do, because it turns any exit code into 3.
SHORTCUTS = [
    (r"--random 200", "--random 1"),
    (r"--filter 'anti-\*'", "--filter anti-one-term-left"),
    (r'(conform --kube-bin ("[^"]*"|\S+))(?= *(#|$))', r"\1 --filter anti-one-term-left"),
    (r"/opt/kubernetes/bin", '"$KUBE"'),
    (r"schedcheck hunt(?= *(#|--|$))", "schedcheck hunt B13 S06"),
    (r"schedcheck prove --release", "schedcheck prove NodePorts --release"),
    (r"--runs 5000", "--runs 20"),
    (r"--keep-going", "--keep-going --runs 200"),
]

STAND_INS = {
    "schedcheck": f"""exec '{PROGRAM}' "$@" """,
    "dev": """
        case $1 in
          kube) echo "$KUBE" ;;
          run) shift; PATH=$KUBE:$PATH exec schedcheck "$@" ;;
          test) ;;  # This test is a part of it.
          *) echo "./dev $1 has no stand-in" >&2; exit 127 ;;
        esac""",
    "kubectl": f"""
        /usr/bin/python3 -c 'import json, sys, yaml
print(json.dumps(list(yaml.safe_load_all(sys.stdin)), default=str))' < '{SHOP}'""",
    "helm": f"cat '{SHOP}'",
    "my-adapter": "exec schedcheck serve --release ideal",
}


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings}


def stated_exit_code(command):
    stated = re.search(r"# exits (\d+)", command.splitlines()[-1])
    return int(stated[1]) if stated else 0


def closest_passage(quoted, lines):
    """The start and end of the passage of `lines` that is most like the lines `quoted`.

    The first exact occurrence wins. Otherwise the passage may be a little longer or shorter, since
    a reworded message can wrap differently. The result is None if no passage is similar.
    """
    for start in range(len(lines)):
        if lines[start:start + len(quoted)] == quoted:
            return start, start + len(quoted)
    words = "".join(quoted).split()
    matcher = SequenceMatcher(b=words, autojunk=False)
    best, best_score = None, len(words) / 4
    for start in range(len(lines)):
        for end in range(start + 1, min(len(lines), start + len(quoted) + 3) + 1):
            passage = "".join(lines[start:end]).split()
            matcher.set_seq1(passage)
            kept = sum(match.size for match in matcher.get_matching_blocks())
            # Losing a quoted word is worse than gaining a new one.
            score = kept - (len(passage) - kept) / 10
            if score > best_score and lines[start].strip():
                best, best_score = (start, end), score
    return best


def requote(quotation, output):
    """The quotation as it has to read for this output, with its elisions in the same places."""
    lines = output.splitlines(keepends=True)
    passages = []
    for quoted in re.split(rf"^{re.escape(ELISION)}", quotation, flags=re.MULTILINE):
        span = closest_passage(quoted.splitlines(keepends=True), lines) if quoted.strip() else None
        if span is None:
            raise AssertionError(f"nothing like {quoted!r} is next in:\n{output}")
        passages.append("".join(lines[span[0]:span[1]]))
        lines = lines[span[1]:]
    return ELISION.join(passages)


class Manual(unittest.TestCase):
    maxDiff = None

    def enter_folder(self, with_examples):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, script in STAND_INS.items():
            (self.folder / name).write_text("#!/bin/sh\n" + script + "\n")
            (self.folder / name).chmod(0o755)
        links = {"corpus": ROOT / "corpus", "conformance": ROOT / "conformance",
                 "build": self.folder}
        if with_examples:
            (self.folder / "deploy").mkdir()
            links |= {"deploy/shop.yaml": SHOP, "dump.yaml": SHOP, "cluster.yaml": SHOP,
                      "quota.yaml": TIER}
            (self.folder / "known.json").write_text(
                '{"apiVersion": "schedcheck/v1", "kind": "KnownFailures"}')
        for name, target in links.items():
            (self.folder / name).symlink_to(target)

    def run_command(self, command, exit_codes):
        """Returns what the command printed. It has to exit with one of the codes."""
        for pattern, replacement in SHORTCUTS:
            command = re.sub(pattern, replacement, command)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command], cwd=self.folder, capture_output=True,
            text=True, check=False,
            env={"PATH": f"{self.folder}:{os.environ['PATH']}",
                 "KUBE": os.environ["SCHEDCHECK_KUBE_BIN"], "PYTHONDONTWRITEBYTECODE": "1"})
        self.assertIn(done.returncode, exit_codes, f"{command}\n{done.stdout}{done.stderr}")
        if done.returncode not in (2, 3):
            self.assertEqual(PROGRESS.sub("", done.stderr), "", command)
        return done.stdout + done.stderr

    def run_page(self, text):
        """Runs the page's commands, and returns the page with its quotations brought up to date."""
        output = ""

        def run_block(block):
            nonlocal output
            language, body = block.groups()
            if language == "text":
                return f"```text\n{requote(body, output)}```"
            if language == "sh":
                commands = [] if any(one in body for one in NEEDS_GO) else COMMAND.findall(body)
                output = "".join(self.run_command(one, [stated_exit_code(one)]) for one in commands)
            return block[0]

        return BLOCK.sub(run_block, text)

    def test_the_commands_of_each_page_exit_and_print_as_it_says(self):
        for page in PAGES:
            with self.subTest(str(page)):
                self.enter_folder(page.name not in TUTORIALS)
                text = page.read_text(encoding="utf-8")
                current = self.run_page(text)
                if os.environ.get("UPDATE_PINS") and current != text:
                    page.write_text(current, encoding="utf-8")
                else:
                    self.assertEqual(text, current, "UPDATE_PINS=1 rewrites the quotations")

    def test_a_page_with_a_wrong_claim_fails(self):
        self.enter_folder(False)
        for page, complaint in (
                ("```sh\nschedcheck --version  # exits 1\n```", r"0 not found in \[1\]"),
                ("```sh\nschedcheck check missing.yaml\ntrue\n```", r"2 not found in \[0\]"),
                ("```sh\nfalse | cat\n```", r"1 not found in \[0\]"),
                ("```sh\necho warning >&2\n```", "warning"),
                ("```sh\necho holds\n```\n```text\nviolated\n```", "nothing like"),
                ("```sh\necho a; echo b\n```\n```text\nb\n...\na\n```", "nothing like"),
                ("```sh\necho holds\n```\n```text\n```", "nothing like")):
            with self.subTest(page), self.assertRaisesRegex(AssertionError, complaint):
                self.run_page(page)

    def test_a_quotation_follows_a_rewording_and_keeps_its_elisions(self):
        output = "title\nstep 1\nstep 2\nthe pod stays in\nunschedulablePods for ever\nid 7\nend\n"
        self.assertEqual(requote("title\n...\nthe pod stays in the pool for ever\nid 7\n", output),
                         "title\n...\nthe pod stays in\nunschedulablePods for ever\nid 7\n")

    def test_each_command_has_examples_that_run(self):
        overview = subprocess.check_output([PROGRAM, "--help"], text=True)
        commands = re.findall(r"^  (\w+)  +[A-Z]", overview, re.MULTILINE)
        self.assertGreater(len(commands), 8)
        self.enter_folder(True)
        self.run_command("schedcheck check deploy --changes 1 --out findings", [1])
        for words in ([], *([command] for command in commands)):
            text = subprocess.check_output([PROGRAM, *words, "--help"], text=True)
            examples = re.findall(r"^  #.*\n  (.*)$", text, re.MULTILINE)
            self.assertTrue(examples, words)
            # The example of `drift` needs the upstream adapter, which the Go tests build.
            for example in (one for one in examples if "./upstream" not in one):
                # No random pod has the label that the example plugin reads, so it is not exercised.
                exit_codes = [3] if "fuzz --plugin" in example else [0, 1]
                with self.subTest(example):
                    self.assertTrue(self.run_command(example, exit_codes))

    def test_each_link_leads_somewhere(self):
        links = [(page, link) for page in (*PAGES, *Path("reference").glob("*.md"))
                 for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)) if "://" not in link]
        self.assertGreater(len(links), len(PAGES))
        for page, link in links:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            with self.subTest(page=str(page), link=link):
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors_of(target))

    def test_the_readme_links_to_every_page(self):
        readme = prose_of(PAGES[0])
        for page in PAGES[1:]:
            self.assertTrue(f"]({page})" in readme, page)


if __name__ == "__main__":
    unittest.main()
