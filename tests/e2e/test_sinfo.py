"""sinfo. The expected tables are those of Slurm for a node in the same state."""
import re

from harness import gate, until


def test_the_usual_tables(cluster):
    def table(*options):
        return cluster.out("sinfo", *options).split("\n")

    assert table() == [
        "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST",
        "main*        up   infinite      1   idle node1"]
    assert table("-s") == [
        "PARTITION AVAIL  TIMELIMIT   NODES(A/I/O/T) NODELIST",
        "main*        up   infinite          0/1/0/1 node1"]
    assert table("-N") == ["NODELIST   NODES PARTITION STATE ", "node1          1     main* idle  "]
    assert table("-l")[1:] == [
        "PARTITION AVAIL  TIMELIMIT   JOB_SIZE ROOT OVERSUBS     GROUPS  NODES       STATE "
        "RESERVATION NODELIST",
        "main*        up   infinite 1-infinite   no       NO        all      1        idle "
        "            node1"]
    assert table("-Nl")[1] == ("NODELIST   NODES PARTITION       STATE CPUS    S:C:T MEMORY "
                               "TMP_DISK WEIGHT AVAIL_FE REASON              ")
    assert table("-R") == ["REASON               USER      TIMESTAMP           NODELIST"]


def test_filters(cluster):
    def rows(*options):
        return cluster.out("sinfo", "-h", "-o", "%R %D %t", *options)

    assert rows("-t", "IDLE,drain") == rows("-a", "-n", "x,node1", "-p", "main") == "main 1 idle"
    assert rows("-t", "mix") == rows("-n", "nosuch") == "main 0 n/a"
    assert rows("-N", "-t", "mix") == rows("-p", "nosuch") == ""


def test_what_is_in_use(cluster):
    def usage():
        return cluster.out("sinfo", "-hNO", "StateLong: ,CPUsState: ,AllocMem: ,Gres: ,GresUsed:")

    cpus = int(cluster.out("sinfo", "-ho", "%c"))
    idle = f"idle 0/{cpus}/0/{cpus} 0 gpu:simulated:2 gpu:simulated:0(IDX:N/A)"
    assert usage() == idle
    job = cluster.submit("-c", cpus, "--gpus=2", "--mem=100", "--wrap", gate("go"))
    cluster.await_state(job, "RUNNING")
    assert usage() == f"allocated {cpus}/0/0/{cpus} 100 gpu:simulated:2 gpu:simulated:2(IDX:0-1)"
    assert cluster.out("sinfo", "-aho %F") == " 1/0/0/1"
    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")
    assert usage() == idle


def test_a_node_whose_agent_is_away(cluster):
    cluster.crash("agent")
    until(lambda: cluster.out("sinfo", "-ho", "%t %F") == "idle* 0/1/0/1")
    assert re.fullmatch(r".{20} root      \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d node1",
                        cluster.out("sinfo", "-hR"))


def test_refusals(stopped):
    for options, message in [
        ("", "slurm_load_partitions: Unable to contact slurm controller (connect failure)"),
        ("-t bad", 'sinfo: error: Bad state string: "bad"'),
        ("-n n[1-", "sinfo: error: "),
        ("--yaml", "sinfo: error: --yaml is not supported by this version of Berth"),
    ]:
        assert stopped.run("sinfo", *options.split(), status=1).stderr.startswith(message)


def test_nodes_of_different_sizes(stopped):
    stopped.configure("""
        NodeName=node1 CPUs=1 RealMemory=100
        NodeName=n2 CPUs=4 RealMemory=1000
        NodeName=n[3,10] CPUs=8 RealMemory=2000
        NodeName=n11 CPUs=8 RealMemory=500 State=DOWN Reason=broken
        PartitionName=zoo Nodes=n[2-3,10-11] MaxTime=60
        PartitionName=alpha Nodes=node1,n2 Default=YES""")

    def lines(*options, **more):
        return stopped.out("sinfo", "-h", *options, **more).splitlines()

    assert lines("-o", "%R %c %m %N") == ["zoo 4+ 500+ n[2-3,10-11]", "alpha 1+ 100+ n2,node1"]
    assert lines("-e", "-p", "zoo", "-S", "-c", "-o", "%c %N") == ["8 n[3,10-11]", "4 n2"]
    assert lines("-o", "%R", "-S", "P") == lines("-o", "%R", env={"SINFO_SORT": "-l"}) == [
        "alpha", "zoo"]
    assert lines("-N", "-o", "%N %R") == [
        "n2 zoo", "n2 alpha", "n3 zoo", "n10 zoo", "n11 zoo", "node1 alpha"]
    assert lines("-N", "-S", "-m,N", "-p", "zoo", "-o", "%n") == ["n3", "n10", "n2", "n11"]
    assert lines("-r", "-o", "%N") == ["node1"]
    assert lines("-d", "-o", "%N %D %C") == ["n[2-3,10-11] 4 0/20/8/28"]
