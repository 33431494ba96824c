"""The page, in Chromium. Set SCREENSHOTS to a folder to be left pictures of it."""
import os
import signal
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from browser import chromium
from fleet import fleet_of
from harness import needs_root, until
from lab import Lab
from web import serving

MARKUP = "<script>document.title='owned'</script><img src=x onerror=alert(1)>"


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


def look(browser, name):
    """Check that nothing sticks out sideways, on a desk or on a phone."""
    for width, scheme in (360, "dark"), (1280, "light"):
        browser.resize(width, 900)
        browser.prefer(scheme)
        until(lambda: browser.js("return document.documentElement.dataset.theme") == scheme)
        assert browser.js("return [document.documentElement, document.querySelector('dialog')]"
                          ".every(e => e.scrollWidth <= e.clientWidth)")
        if folder := os.environ.get("SCREENSHOTS"):
            browser.save_screenshot(str(Path(folder, f"{name}-{scheme}.png")))


def focused(browser, attribute):
    return browser.js("return document.activeElement.getAttribute(arguments[0])", attribute)


def tab_to(browser, selector):
    for _ in range(40):
        browser.press(Keys.TAB)
        if browser.js("return document.activeElement.matches(arguments[0])", selector):
            return
    pytest.fail(f"the Tab key never reaches {selector}")


@needs_root
def test_a_workstation(host, browser):
    lab = Lab(host, {"desk": 4}, idle_s=1)
    busy = lab.submit("amara", "<script>", "--gres=gpu:1", "-t", "60")
    idle = lab.submit("bruno", MARKUP, "--gres=gpu:1", "-t", "60")
    share = lab.submit("chen", "serve", "--gres=gpumem:20G", "-t", "60")
    lab.cluster.run("scontrol", "update", "NodeName=desk", "GPU=3", "State=DRAIN",
                    f"Reason={MARKUP}")
    waiting = lab.submit("dana", "next", "--gres=gpu:2")
    lab.report("desk", {0: dict(util=87, temp=66, power=512, procs=f"{lab.pid(busy)}:30720"),
                        2: dict(util=20, procs=f"{lab.pid(share)}:2048")})
    with lab.serving() as web:
        browser.get(web.url)
        assert browser.await_text(".card.whole", "87%") == (
            "GPU 0 whole h100 66 °C · 512 W Utilisation 87% Memory 30 / 80 GiB "
            f"{busy} <script> amara")
        browser.await_text(".card.shared", "serve chen · 20 GiB")
        browser.await_text(".card.withdrawn", f"drained by an admin: {MARKUP}")
        until(lambda: [text.split()[0] for text in browser.texts("#idle li")] == [str(idle)])
        browser.await_text("#idle li", "bruno · desk GPU 1")
        browser.await_text("#waiting .why", "Resources It should start by")
        until(lambda: sorted(browser.texts(".bars bdi")) == ["amara", "bruno", "chen"])
        look(browser, "workstation")

        tab_to(browser, f"#running a[href='#job/{busy}']")
        browser.press(Keys.ENTER)
        until(lambda: [87, 30720] in [  # a point that no later sample can be merged into
            point[1:] for point in web.get(f"job?id={busy}")["series"]["points"][:-1]])
        browser.await_text("dialog figcaption", "Utilisation 87%")
        browser.await_text("dialog figcaption", "GPU memory 30 GiB")
        lab.report("desk", {0: dict(util=12, procs=f"{lab.pid(busy)}:1024")})
        browser.await_text("dialog figcaption", "Utilisation 12% mean")
        look(browser, "chart")
        tab_to(browser, ".chart")
        browser.press(Keys.HOME)
        while "87%, 30 GiB" not in focused(browser, "aria-valuetext"):
            assert focused(browser, "aria-valuenow") != focused(browser, "aria-valuemax")
            browser.press(Keys.RIGHT)

        lab.cluster.run("scancel", busy)
        browser.await_text("dialog header", "<script> cancelled")
        assert browser.texts("dialog .chart")
        browser.get(f"{web.url}#job/{waiting}")
        browser.await_text("dialog .reasons", "needs 2 GPUs")
        look(browser, "why")
        browser.get(f"{web.url}#job/{idle}")
        browser.await_text("dialog h2", MARKUP)

        assert browser.title == "lab · Berth"
        assert browser.js("return [document.scripts.length, document.images.length]") == [1, 1]
        assert browser.js("return performance.getEntriesByType('resource')"
                          ".every(entry => entry.name.startsWith(arguments[0]))", web.url)
        assert browser.complaints() == []
        with pytest.raises(Exception, match="TrustedHTML"):
            browser.js("document.body.innerHTML = '<b>'")


def test_hundreds_of_nodes_by_keyboard(head, browser):
    with fleet_of(head, 200), serving(head) as web:
        head.submit("-J", "wide", "-N60", "--gpus-per-node=8", "--wrap", ":")
        head.submit("-J", "many", "--array=1-200", "--gpus=3", "--wrap", ":")
        head.run("scontrol", "update", "NodeName=rack190", "State=DRAIN", "Reason=fans")
        browser.get(web.url)
        browser.await_text("#summary", "1,080 of 1,600")
        assert len(browser.texts(".dots .node")) == 201
        assert len(browser.texts("#running tbody tr")) == 10
        look(browser, "hundreds")

        tab_to(browser, ".node")
        browser.press(Keys.RIGHT, Keys.RIGHT)
        assert focused(browser, "data-key") == "rack002"
        head.run("scontrol", "update", "NodeName=rack002", "State=DRAIN", "Reason=cable")
        until(lambda: "drained" in focused(browser, "aria-label"))  # the focus outlasts a refresh
        browser.press(Keys.ENTER)
        browser.await_text("dialog", "It takes no jobs: cable")
        assert len(browser.texts("dialog .card")) == 8
        look(browser, "node")
        browser.press(Keys.ESCAPE)
        until(lambda: focused(browser, "data-key") == "rack002" and browser.current_url == web.url)
        browser.press(Keys.TAB)
        assert focused(browser, "class") == "job"

        browser.press("/", "rack19")
        until(lambda: len(browser.texts(".tiles .node")) == 10)
        browser.click(".legend button:last-child")
        until(lambda: browser.texts(".cards h3") == ["rack190"])
        assert browser.texts("#map .problem") == ["It takes no jobs: fans"]
        assert browser.complaints() == []


def test_an_outage_is_plain_and_passes(stopped, browser):
    with serving(stopped) as web:
        browser.get(web.url)
        assert "berth up" in browser.await_text("#alarm", "The controller does not answer")
        look(browser, "down")
        stopped.up("--simulate-gpus", 2)
        browser.await_text("#pulse", "Live")
        until(lambda: len(browser.texts(".card.free")) == 2 and browser.texts("#alarm") == [""])
        look(browser, "empty")

        os.kill(stopped.pid("controller"), signal.SIGSTOP)
        try:
            browser.await_text("#alarm", "below is how things stood")
            look(browser, "stale")
        finally:
            os.kill(stopped.pid("controller"), signal.SIGCONT)
        browser.await_text("#pulse", "Live")
    browser.await_text("#alarm", "berth web does not answer")


def test_a_chosen_theme_outlasts_a_reload(cluster, browser):
    def brightness():
        return browser.js("return +getComputedStyle(document.body).backgroundColor.match(/\\d+/)")

    with serving(cluster) as web:
        browser.prefer("dark")
        browser.get(web.url)
        assert brightness() < 50
        browser.click("#theme")
        browser.refresh()
        assert brightness() > 200
