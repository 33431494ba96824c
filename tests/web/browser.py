"""Headless Chromium."""
import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import until

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
           --disable-component-update --disable-sync --disable-dev-shm-usage --hide-scrollbars
           --no-proxy-server""".split()


class Browser(webdriver.Chrome):
    def js(self, script, *arguments):
        return self.execute_script(script, *arguments)

    def texts(self, selector):
        """The text of each element, with single blanks. One script, so no refresh comes between."""
        return [" ".join(text.split()) for text in self.js(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)]

    def await_text(self, selector, part=""):
        return until(lambda: next((text for text in self.texts(selector) if part in text), None))

    def click(self, selector):
        until(lambda: self.texts(selector))
        self.find_element("css selector", selector).click()

    def press(self, *keys):
        webdriver.ActionChains(self).send_keys(*keys).perform()

    def resize(self, width, height, scale=1):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", dict(
            width=width, height=height, deviceScaleFactor=scale, mobile=False))

    def prefer(self, scheme):
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def complaints(self):
        """What the console has had since the last call, such as breaches of the policy."""
        return [entry["message"] for entry in self.get_log("browser")]


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*")
    with Browser(service=Service(shutil.which("chromedriver")), options=options) as browser:
        browser.resize(1280, 900)
        yield browser
