"""`berth web` as a server. tests/web has the page in a browser, and the slower cases."""
import pwd
import re
import struct
from pathlib import Path

from bounds import connect, receive
from harness import PORT, gate, needs_root, until
from nvidia import gpu, uuid
from web import serving, without_leak_check


def test_it_only_reads_and_only_under_a_loopback_name(stopped):
    with serving(stopped) as web:
        page = web.request("/")
        assert page.status == 200 and page.getheader("Content-Type").startswith("text/html")
        policy = page.getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and not re.search(r"unsafe|\*|http", policy)
        for host in "localhost:8000", "LOCALHOST", "[::1]:80", "127.0.0.1":
            assert web.request("/main.js", Host=host).status == 200
        for host in "example.org", "localhost.example.org", "127.0.0.1.example.org:80", "":
            assert web.request("/metrics", Host=host).status == 403
        assert web.request("/", "HEAD").status == 200
        assert web.request("/api/board", "POST").status == 405
        assert web.request("/../slurm.conf").status == 404
        for query in "job", "job?id=x", "job?id=0", "why?id=1e99", "hours?days=32":
            assert web.request(f"/api/{query}").status == 400

        down = web.request("/api/board")
        assert down.status == 503 and "berth up" in down.text
        assert web.metrics() == {"berth_up": 0}
        taken = stopped.run("berth", "web", "--listen", web.place, status=1).stderr
        assert f"\nberth: error: Port {PORT} is taken; choose another with --listen" in taken


def test_a_bad_address_is_refused(stopped):
    for place in "8080", "127.0.0.1:0", "127.0.0.1:http", "a b":
        assert "takes ADDR:PORT" in stopped.run("berth", "web", "--listen", place, status=1).stderr


def test_an_anonymous_request_can_only_read(cluster):
    for inner in "RECONFIGURE", "SUBMIT", "ANONYMOUS", "OK":
        text = f'{{"type":"ANONYMOUS","body":{{}}}}\0{{"type":"{inner}","body":{{}}}}'.encode()
        with connect(cluster) as connection:
            connection.sendall(struct.pack(">I", len(text)) + text)
            refusal = "is not a request" if inner == "OK" else "only a request that reads"
            assert refusal in str(receive(connection))


@needs_root
def test_it_gives_up_root(stopped):
    nobody = pwd.getpwnam("nobody")
    with serving(stopped, extra_groups=[0]) as web:
        status = Path(f"/proc/{web.process.pid}/status").read_text()
    fields = {name: rest.split() for name, rest in re.findall(r"(\w+):(.*)", status)}
    assert fields["Uid"] == [str(nobody.pw_uid)] * 4 and fields["Gid"] == [str(nobody.pw_gid)] * 4
    assert fields["Groups"] == [] and int(fields["CapPrm"][0], 16) == 0

    stopped.dir.mkdir(mode=0o700)
    assert "runs as nobody" in stopped.run("berth", "web", "--listen", web.place, status=1,
                                           env=without_leak_check(stopped)).stderr


@needs_root
def test_a_gpus_readings_reach_the_page_and_the_metrics(host):
    cluster = host.cluster
    host.boot(gpu(0, mem=16384))
    job = cluster.submit("--gres=gpumem:4G", "-J", "a\udcffb", "--wrap",
                         f"echo $$ >pid; {gate('go')}")
    pid = int(cluster.await_file("pid"))
    host.become(gpu(0, mem=16384, util=70, temp=61, power=250, procs=f"{pid}:1024"))
    with serving(cluster, user="nobody") as web:
        shown = until(lambda: (each := web.gpus()[0])["jobs"][0].get("util") and each)
        # The readings lapse whenever the node is slow.
        metrics = until(lambda: "gpu_power_watts" in str(each := web.metrics()) and each)
        assert web.get(f"job?id={job}")["series"]["memMib"] == 4096
        assert web.get("queue")["running"][0]["gpus"] == "gpumem:4G"
        assert web.get("hours?days=1")["users"][0]["user"] == "root"
        assert web.request("/api/job?id=99").status == 404
    assert shown == {
        "type": "tesla_t4", "status": "shared", "memMib": 16384, "util": 70, "usedMib": 1024,
        "celsius": 61, "milliwatts": 250000,
        "jobs": [{"id": job, "label": str(job), "name": "a?b", "user": "root", "part": 0.25,
                  "shareMib": 4096, "util": 70, "usedMib": 1024, "idleMs": 0}]}
    of_gpu = 'node="node1",gpu="0"'
    assert metrics.items() >= {
        f"berth_gpu_utilization_ratio{{{of_gpu}}}": 0.7,
        f"berth_gpu_memory_used_bytes{{{of_gpu}}}": 2**30,
        f"berth_gpu_temperature_celsius{{{of_gpu}}}": 61,
        f"berth_gpu_power_watts{{{of_gpu}}}": 250,
        f'berth_gpu_info{{{of_gpu},type="tesla_t4",uuid="{uuid(0)}"}}': 1,
        f'berth_gpu_allocation_ratio{{{of_gpu},job_id="{job}",user="root"}}': 0.25,
        'berth_jobs{partition="main",state="RUNNING",reason=""}': 1,
        "berth_jobs_started_total": 1,
    }.items()


@needs_root
def test_private_jobs_stay_so_though_their_owner_and_admin_serves_the_page(stopped):
    stopped.use_as("nobody")
    stopped.up("--simulate-gpus", 1, "--conf", stopped.write_conf(
        "PrivateData=jobs\nGresTypes=gpu\nNodeName=node1 Gres=gpu:1\n"
        "PartitionName=p Nodes=ALL Default=YES"))
    first, second = (stopped.submit("--gpus=1", "-J", "secret", "--wrap", gate("go")) for _ in "12")
    stopped.await_state(first, "RUNNING")
    with serving(stopped, user="nobody") as web:
        assert web.gpus()[0]["jobs"] == [{"part": 1}]
        queue = web.get("queue")
        assert queue["running"] == queue["waiting"] == [] and queue["waitingCount"] == 1
        assert web.get("hours?days=1") == {"hidden": True, "users": []}
        assert web.request(f"/api/job?id={first}").status == 404
        assert web.request(f"/api/why?id={second}").status == 404
        metrics = web.request("/metrics").text
    assert "berth_jobs_running 1\n" in metrics and "nobody" not in metrics
