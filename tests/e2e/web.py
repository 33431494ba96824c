"""A running `berth web`, and what it serves."""
import http.client
import json
import re
from contextlib import closing, contextmanager

from harness import PORT, TIMEOUT, loopback_address


class Web:
    def __init__(self, process, place):
        self.process, self.place, self.url = process, place, f"http://{place}/"

    def request(self, path, method="GET", **headers):
        """The response, with its body in `text`."""
        with closing(http.client.HTTPConnection(self.place, timeout=TIMEOUT)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def get(self, path):
        """One of the page's documents."""
        response = self.request(f"/api/{path}")
        assert response.status == 200, response.text
        return json.loads(response.text)

    def gpus(self, node=0):
        return self.get("board")["nodes"][node]["gpus"]

    def metrics(self):
        return samples(self.request("/metrics").text)


def samples(text):
    """Each sample's value, by its name and labels as they are written."""
    return {name: float(value) for name, value in re.findall(r"^(berth_.*) (\S+)$", text, re.M)}


def without_leak_check(cluster):
    """A process that has left root cannot trace itself, which the leak checker needs."""
    return {"ASAN_OPTIONS": cluster.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}


@contextmanager
def serving(cluster, *prefix, **options):
    """Run `berth web`, under a prefix if there is one. It has to stop cleanly."""
    place = f"{loopback_address()}:{PORT}"
    env = None if options.get("user") else without_leak_check(cluster)
    with cluster.start(*prefix, "berth", "web", "--listen", place, env=env, **options) as process:
        try:
            assert f"http://{place}/" in process.stdout.readline(), process.stderr.read()
            yield Web(process, place)
            process.terminate()
            log = process.communicate(timeout=TIMEOUT)[1]
            assert process.returncode == 0, log
        finally:
            process.kill()
