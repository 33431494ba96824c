"""sacctmgr: the book of accounts, users and QOS. Tables are as Slurm 22.05 printed them."""
import subprocess
from pathlib import Path

import pytest

from harness import needs_root

DUMP = Path(__file__).parent / "samples/slurm-22.05-dump.cfg"
SITE = """
add qos high priority=10 MaxTRESPerUser=gres/gpu=4,mem=10G MaxWall=1-00:00:00 preempt=normal
modify qos high set flags=DenyOnLimit GraceTime=30 UsageFactor=2 MaxJobsPerUser=3
add qos low GrpTRESMins=gres/gpu=600 PreemptMode=cancel
add account science Description="All science" Organization=Uni fairshare=50
add account physics,Chem parent=science GrpTRES=gres/gpu=4 qos=normal,high MaxJobs=5
add user root account=root adminlevel=admin
add user nobody account=physics,chem MaxWall=60
add user daemon account=physics fairshare=parent adminlevel=operator defaultqos=high
modify user nobody where account=chem set qos+=low MaxSubmitJobs=10
modify user where name=nobody set defaultaccount=chem
modify account physics set description=phys GrpTRES=cpu=10
"""
ASSOCIATIONS = """\
Cluster|Account|User|Partition|Share|Priority|GrpJobs|GrpTRES|GrpSubmit|GrpWall|GrpTRESMins|\
MaxJobs|MaxTRES|MaxTRESPerNode|MaxSubmit|MaxWall|MaxTRESMins|QOS|Def QOS|GrpTRESRunMins
berth|root|||1|||||||||||||normal||
berth|root|root||1|||||||||||||normal||
berth|science|||50|||||||||||||normal||
berth|chem|||1|||gres/gpu=4||||5||||||high,normal||
berth|chem|nobody||1|||||||5|||10|01:00:00||high,low,normal||
berth|physics|||1|||cpu=10,gres/gpu=4||||5||||||high,normal||
berth|physics|daemon||parent|||||||5||||||high,normal|high|
berth|physics|nobody||1|||||||5||||01:00:00||high,normal||"""


@pytest.fixture
def site(cluster):
    cluster.run("sacctmgr", "-i", input=SITE)
    return cluster


def show(cluster, words, **options):
    return cluster.out("sacctmgr", "-nP", "show", *words.split(), **options).split("\n")


def change(cluster, words, **options):
    return cluster.run("sacctmgr", "-i", *words.split(), **options)


def test_tables(site):
    assert site.out("sacctmgr", "-P", "show", "assoc") == ASSOCIATIONS
    assert site.out("sacctmgr", "list", "user").split("\n") == [
        "      User   Def Acct     Admin ",
        "---------- ---------- --------- ",
        "    daemon    physics  Operator ",
        "    nobody       chem      None ",
        "      root       root Administ+ "]
    assert show(site, "qos") == [
        "normal|0|00:00:00|||cluster|||1.000000|||||||||||||||||",
        "high|10|00:00:30|normal||cluster|DenyOnLimit||2.000000||||||||||1-00:00:00|"
        "gres/gpu=4,mem=10G|3|||||",
        "low|0|00:00:00|||cancel|||1.000000||gres/gpu=600|||||||||||||||"]
    assert show(site, "account chem science") == ["chem|chem|science", "science|all science|uni"]
    assert show(site, "assoc tree format=account,user where account=science,chem") == [
        " science|", "  chem|", "   chem|nobody"]
    assert show(site, "assoc woplimits user=daemon format=maxjobs,qos") == ["|"]
    assert show(site, "cluster format=cluster,qos") == ["berth|normal"]
    assert "gres|gpu|1001" in show(site, "tres")
    assert site.out("sacctmgr", "-np", "show", "qos", "low", "format=name,prio") == "low|0|"
    assert site.out("sacctmgr", "-n", "show", "qos", "high", "format=name%-6,maxtrespu%5") == \
        "high   gres+ "


def test_the_queries_of_clients(site):
    assert site.out("sacctmgr", "-n", "-s", "list", "user", "nobody",
                    "format=account%256").split() == ["chem", "physics"]
    assert show(site, "users withassoc format=account,qos where user=nobody cluster=berth") == [
        "chem|high,low,normal", "physics|high,normal"]
    assert show(site, "users withassoc where cluster=other") == [""]


def test_clearing_and_moving(site):
    change(site, "modify account physics set GrpTRES=cpu=-1 MaxJobs=-1 qos-=high parent=root")
    assert show(site, "account physics withassoc format=user,parent,grptres,maxjobs,qos")[0] == \
        "|root|gres/gpu=4||normal"
    change(site, "modify cluster set MaxWall=2-0")
    assert show(site, "assoc user=daemon format=maxwall") == ["2-00:00:00"]


def test_deleting(site):
    assert "DefaultAccount=physics" in change(site, "delete account chem", status=1).stderr
    assert "default QOS of daemon" in change(site, "delete qos high", status=1).stderr
    change(site, "delete qos low")
    change(site, "delete user nobody where account=physics")
    assert show(site, "assoc user=nobody format=account,qos") == ["chem|high,normal"]
    change(site, "delete account science")
    assert show(site, "assoc format=account,user") == ["root|", "root|root"]
    assert show(site, "user format=user") == ["root"]
    assert change(site, "delete user nobody", status=1).stdout == " Nothing deleted\n"


def test_a_refusal_changes_nothing(site):
    for words, message in [
        ("add user bin account=nope", "'nope' doesn't exist"),
        ("add user bin", "Need name of account"),
        ("add user no-such-user account=chem", "no user 'no-such-user'"),
        ("add user bin account=chem partition=main", "Partitions is not supported"),
        ("add coordinator account=chem", "not an entity"),
        ("add account a GrpWall=5", "GrpWall is not supported"),
        ("add account a GrpTRES=gpu=1", "gres/NAME"),
        ("add account a MaxJobs=many", "whole number"),
        ("add account a qos=nope", "no QOS 'nope'"),
        ("add account a MaxTRESPerUser=cpu=1", "cannot be set for this account"),
        ("add qos q flags=NoDecay", "only flag is DenyOnLimit"),
        ("modify qos normal set preempt=high", "preempts it"),
        ("modify account science set parent=chem", "below itself"),
        ("modify account chem set qos-=high,normal", "no QOS to use"),
        ("modify account chem colour=red set MaxJobs=1", "Unknown condition: colour"),
        ("modify user nobody set defaultaccount=science", "not in 'science'"),
        ("delete account root", "have to stay"),
        ("delete user", "No conditions"),
        ("-r add account a", "--readonly"),
    ]:
        assert message in change(site, words, status=1).stderr, words
    assert site.out("sacctmgr", "-P", "show", "assoc") == ASSOCIATIONS


def test_confirmation(cluster):
    for answer, status in [("", 1), ("n\n", 1), ("y\n", 0)]:
        assert show(cluster, "account a") == [""]
        result = cluster.run("sacctmgr", "add", "account", "a", input=answer, status=status)
        assert "Would you like to commit changes?" in result.stdout
    assert show(cluster, "account a") == ["a|a|a"]


def test_a_change_made_meanwhile_is_kept(cluster):
    with cluster.start("sacctmgr", "add", "account", "slow", stdin=subprocess.PIPE) as slow:
        while "commit changes" not in (line := slow.stdout.readline()):
            assert line
        change(cluster, "add account quick")
        slow.communicate("y\n")
    assert slow.returncode == 0
    cluster.crash("controller")
    cluster.up()
    assert show(cluster, "account format=account") == ["quick", "root", "slow"]


def test_loading_slurms_dump(cluster):
    assert "add Cluster=berth" in change(cluster, f"load {DUMP}", status=1).stderr
    assert "add qos" in change(cluster, f"load {DUMP} cluster=berth", status=1).stderr
    change(cluster, "add qos high,low")
    assert "ghost is left out" in change(cluster, f"load {DUMP} cluster=berth").stderr
    assert cluster.out("sacctmgr", "-P", "show", "assoc") == ASSOCIATIONS
    assert show(cluster, "user daemon") == ["daemon|physics|Operator"]


def test_a_dump_brings_everything_back(site):
    (site.work / "typed").write_text(
        "Account - 'x':GrpTRES=gres/gpu:a100=2,cpu=4:MaxWall=1:30:00:Description='a: b'\n")
    assert "no node has any gres/gpu:a100" in change(site, "load typed").stderr
    assert show(site, "account x withassoc format=grptres,maxwall,descr") == [
        "cpu=4,gres/gpu:a100=2|01:30:00|a: b"]
    before = [show(site, what) for what in ("assoc", "qos", "user", "account")]
    site.run("sacctmgr", "dump")
    change(site, "delete account science,x")
    change(site, "delete qos high,low")
    change(site, "add account extra")
    change(site, "load berth.cfg clean")
    assert [show(site, what) for what in ("assoc", "qos", "user", "account")] == before
    (site.work / "bad").write_text("Account - 'y'\nAccount - 'z':GrpWall=5\n")
    assert "bad:2: GrpWall" in change(site, "load bad", status=1).stderr
    assert show(site, "account y") == [""]


def test_it_warns_of_what_the_configuration_leaves_idle(stopped):
    stopped.configure("ClusterName=c")
    warnings = change(stopped, "add qos q MaxJobs=1 Preempt=normal Priority=5").stderr
    for key in "AccountingStorageEnforce=limits", "PreemptType=preempt/qos", "PriorityWeightQOS":
        assert key in warnings
    stopped.configure("ClusterName=c\nAccountingStorageEnforce=safe")
    assert change(stopped, "modify qos q set MaxJobs=2").stderr == ""


@needs_root
def test_admin_levels(site):
    change(site, "add account mine", user="nobody", status=1)
    change(site, "add account theirs", user="daemon")
    change(site, "modify user nobody set adminlevel=admin", user="daemon", status=1)
    job = site.submit("-H", "--wrap=true", user="nobody")
    site.run("scancel", job, user="daemon")
    assert site.show(job, "%T") == "CANCELLED"
