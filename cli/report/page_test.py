"""Drives the HTML report in headless Chromium: page_test.py PROGRAM, from the project root.

With UPDATE_PICTURE=1 it also takes the README's picture.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PROGRAM = str(Path(sys.argv.pop()).resolve())
SHOP = "corpus/examples/shop.yaml"
HOSTILE = "<img src=x onerror=alert(1)><!--<script>]]>&amp;\"'\x1b[31m\u202e"


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        options = webdriver.ChromeOptions()
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update",
                     "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND",
                     "window-size=1440,1500", f"user-data-dir={cls.folder}/profile",
                     *(["no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *words, fragment=""):
        page = self.folder / f"{self.id()}{len(list(self.folder.iterdir()))}.html"
        done = subprocess.run([PROGRAM, *words, "--html", page], capture_output=True, check=False)
        self.assertTrue(page.exists(), done.stderr)
        self.browser.get(page.as_uri() + fragment)
        return done.stdout.decode()

    def text(self, name):
        return self.browser.find_element(By.ID, name).text

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def test_a_finding_opens_at_the_hint_that_failed(self):
        self.open("check", SHOP, "--changes", "1")
        self.assertIn("violated", self.text("verdict"))
        self.assertIn("InterPodAffinity (anti-affinity), Pod deleted", self.text("headline"))
        self.assertIn("the hint of InterPodAffinity answers QueueSkip", self.text("failure"))
        self.assertIn("QueueSkip", self.all("#step tr.failed")[0].text)
        self.assertEqual([lane.text for lane in self.all(".lane")],
                         ["Cluster", "Informers", "Event handlers", "Scheduling cycle", "Timers"])
        self.assertRegex(self.text("queues"), r"unschedulablePods\s+Pod/shop/cache-0")
        self.assertIn("worker-2", self.text("nodes"))
        self.assertIn("✓ fits", self.text("verdicts"))
        self.assertEqual(
            self.browser.execute_script("return performance.getEntriesByType('resource')"), [])
        if os.environ.get("UPDATE_PICTURE"):
            self.browser.save_screenshot("docs/trace.png")

    def test_the_keyboard_reaches_every_step_and_every_finding(self):
        self.open("check", SHOP, "--changes", "1")
        failing = self.text("step")
        self.press(Keys.HOME)
        seen = ""
        for frame in self.all(".frame"):
            number = re.match(r"Step [\d.]+", frame.get_attribute("aria-label"))[0]
            self.assertTrue(self.text("step").startswith(number + ","))
            seen += self.text("verdicts") + self.text("nodes")
            self.press(Keys.ARROW_RIGHT)
        for expected in ("✗ does not fit", "anti-affinity", "Pod/shop/db-0", "gone, but cached"):
            self.assertIn(expected, seen)
        self.press(Keys.ARROW_LEFT, "f")
        self.assertEqual(self.text("step"), failing)
        headlines = set()
        for _ in self.all("#findings button"):
            headlines.add(self.text("headline"))
            self.assertEqual(len(self.all(".frame.failing")), 1)
            self.press("j")
        self.assertEqual(len(headlines), len(self.all("#findings button")))
        self.assertGreater(len(headlines), 1)

    def test_a_url_can_name_a_step(self):
        self.open("check", SHOP, "--changes", "1", fragment="#finding=2&step=3")
        self.assertTrue(self.text("step").startswith("Step 3,"))
        self.assertEqual(self.all("#findings button")[1].get_attribute("aria-current"), "true")

    def test_back_returns_to_the_previous_step(self):
        self.open("check", SHOP, "--changes", "1", fragment="#finding=1&step=3")
        self.press(Keys.ARROW_RIGHT)
        WebDriverWait(self.browser, 10).until(lambda one: not one.current_url.endswith("step=3"))
        self.browser.back()
        WebDriverWait(self.browser, 10).until(lambda _: self.text("step").startswith("Step 3,"))

    def test_steps_have_the_numbers_that_the_terminal_gives_them(self):
        printed = self.open("check", SHOP, "--changes", "1", "--verbose")
        first = printed[:printed.index("\nId: ")]
        steps = re.findall(r"^ +(\d+)  (\w+ \S+?):?(?: |$)", first, re.MULTILINE)
        self.assertGreater(len(steps), 4)
        labels = "\n".join(frame.get_attribute("aria-label") for frame in self.all(".frame"))
        for number, step in steps:
            self.assertRegex(labels, rf"(?m)^Step {number}, .*: {re.escape(step)}")

    def test_several_releases_are_compared_in_a_table(self):
        self.open("check", SHOP, "--changes", "1", "--release", "1.36,1.37")
        self.assertEqual([cell.text for cell in self.all("#comparison thead th")],
                         ["Finding", "1.36", "1.37"])
        self.assertRegex(self.text("comparison"), r"Pod deleted\s+✗ B13\s+✓ absent")

    def test_the_banner_does_not_blame_a_hint_for_a_fault_of_the_queue(self):
        self.open("hunt", "B30")
        self.assertIn("the queue retries the pod as it was", self.text("failure"))

    def test_the_page_fits_a_phone(self):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        for words in (["check", SHOP, "--changes", "1", "--release", "1.34..1.37"],
                      ["explain", SHOP]):
            self.open(*words)
            self.assertLessEqual(
                self.browser.execute_script("return document.documentElement.scrollWidth"), 375)

    def test_a_downloaded_scenario_fails_with_no_other_flag(self):
        self.open("check", SHOP, "--changes", "1")
        self.assertEqual(self.text("title"), f"schedcheck check {SHOP}")
        self.assertLess(self.all("#headline")[0].location["y"], 200)
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(self.folder)})
        self.all("#scenario summary")[0].click()
        self.all("#download")[0].click()
        saved = self.folder / "no-lost-wakeup-1.json"
        WebDriverWait(self.browser, 10).until(lambda _: saved.exists() and saved.stat().st_size)
        replay = subprocess.run([PROGRAM, "replay", saved], capture_output=True, check=False)
        self.assertEqual(replay.returncode, 1)

    def test_hunt_does_not_say_holds_above_its_bugs(self):
        self.open("hunt", "N14")
        self.assertEqual(self.text("verdict"), "• 1 bug found")

    def test_explain_has_a_table_of_pods_against_nodes(self):
        self.open("explain", SHOP)
        self.assertEqual([cell.text for cell in self.all("th")],
                         ["Nodes", "Pod/shop/cache-0", "worker-1, worker-2", "worker-3"])
        self.assertIn("TaintToleration", self.all("td.rejected")[1].text)

    def test_a_users_text_stays_text_on_the_page_in_junit_and_on_the_terminal(self):
        manifests = self.folder / "hostile.yaml"
        manifests.write_text(
            Path(SHOP).read_text().replace("name: cache-0", "name: " + json.dumps(HOSTILE))
            .replace("kubernetes.io/hostname", json.dumps("</script><b id=planted>")))
        junit = self.folder / "hostile.xml"
        printed = self.open("check", manifests, "--changes", "1", "--junit", junit)
        shown = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
        for text in (printed, self.text("queues"), self.text("summary"),
                     ElementTree.parse(junit).find(".//failure").get("message")):
            self.assertIn(shown, text)
        self.assertIn("</script><b id=planted>", self.text("nodes"))
        self.assertEqual(self.all("img, #planted"), [])

    def test_every_command_that_has_traces_draws_them(self):
        for words, failure in (
                (["prove", "corpus/examples/tier-plugin.yaml"], "NodeTier"),
                (["hunt", "N14"], "InterPodAffinity"),
                (["hunt", "S04"], "Pod/"),
                (["fuzz", "--defect", "S05"], "gauge"),
                (["replay", "corpus/defects/B13.json", "--release", "1.36"], "answers QueueSkip")):
            with self.subTest(words):
                self.open(*words)
                self.assertIn(failure, self.text("failure"))
                self.assertEqual("for ever" in self.text("loop"), "S04" in words)

    def test_a_run_that_holds_shows_what_was_checked(self):
        self.open("check", SHOP, "--changes", "1", "--release", "ideal", "--property", "one-place")
        self.assertIn("holds", self.text("verdict"))
        self.assertIn("up to 1 of 101 derived changes", self.text("summary"))
        self.open("replay", "corpus/defects/B13.json", "--release", "ideal")
        self.assertEqual((self.all(".frame.failing"), self.text("failure")), ([], ""))
        self.assertIn("bound", self.text("nodes"))


if __name__ == "__main__":
    unittest.main()
