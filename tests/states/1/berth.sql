PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE job (  id INTEGER PRIMARY KEY, uid INTEGER, gid INTEGER, gid_is_hearsay INTEGER,  spec_kind TEXT, spec_name TEXT, spec_partition TEXT, spec_comment TEXT, spec_account TEXT,  spec_qos TEXT, spec_wckey TEXT, spec_reservation TEXT, spec_demand TEXT,  spec_time_limit_min INTEGER, spec_time_min INTEGER, spec_deadline_ms INTEGER,  spec_begin_ms INTEGER, spec_nice INTEGER,  spec_priority INTEGER, spec_dependency TEXT, spec_kill_if_unmet INTEGER,  spec_keep_if_unmet INTEGER, spec_array_limit INTEGER, spec_warning TEXT, spec_mail TEXT,  spec_no_requeue INTEGER, spec_requeue INTEGER, spec_no_kill INTEGER, spec_command TEXT,  spec_work_dir TEXT, spec_submit_dir TEXT, spec_submit_host TEXT, spec_submit_line TEXT,  spec_stdin_pattern TEXT, spec_stdout_pattern TEXT, spec_stderr_pattern TEXT,  spec_append INTEGER, spec_srun TEXT, spec_token TEXT,  array_id INTEGER, array_waiting TEXT, array_task INTEGER, array_count INTEGER,  array_min INTEGER, array_max INTEGER, array_step INTEGER, array_worst_exit TEXT,  array_failures INTEGER, array_least_code INTEGER,  dependencies_unmet TEXT, dependencies_any INTEGER,  state TEXT, outcome TEXT, reason TEXT, priority INTEGER, attempt INTEGER,  node_failures INTEGER, short_runs INTEGER, steps_made INTEGER, needs_epilog INTEGER,  cancelled_by INTEGER, submit_ms INTEGER, eligible_ms INTEGER, start_ms INTEGER,  end_ms INTEGER, suspend_ms INTEGER, paused_ms INTEGER, mailed_percent INTEGER,  least_nodes INTEGER, mem_uncounted INTEGER,  preempt_ms INTEGER, preempt_requeues INTEGER, billing INTEGER, limit_code TEXT,  forecast_start_ms INTEGER, forecast_nodes TEXT, forecast_partition TEXT,  forecast_cpus INTEGER, forecast_job_id INTEGER,  partition TEXT, grants TEXT, exit_code INTEGER, exit_signal INTEGER,  worst_step_exit_code INTEGER, worst_step_exit_signal INTEGER, failure TEXT);
INSERT INTO job VALUES(1,0,0,0,'batch','finished','main',NULL,NULL,NULL,NULL,NULL,'{"gpus":"1"}',0,0,0,0,0,0,NULL,0,0,0,NULL,NULL,0,0,0,NULL,'/var/tmp','/var/tmp','node1','sbatch -o /dev/null -W -J finished --gpus=1 --wrap exit 3',NULL,'/dev/null',NULL,0,NULL,'e510fb1c51b895319e08bda12da450c1',0,NULL,0,0,0,0,0,NULL,0,0,NULL,0,'FAILED','FAILED','NonZeroExitCode',100000,0,0,0,0,0,0,1798226080152,1798226080152,1798226080152,1798226080213,0,0,0,1,0,0,0,1,NULL,0,NULL,NULL,0,0,'main','[{"node":"node1","tasks":1,"cpus":"0","gpus":[{"uuid":"SIMULATED-0","file":"/var/tmp/cluster/dev/gpu0","type":"simulated"}]}]',3,0,0,0,NULL);
INSERT INTO job VALUES(2,0,0,0,'srun','interactive','main',NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,0,0,NULL,0,0,0,NULL,NULL,0,0,0,'true','/var/tmp','/var/tmp','node1','srun -J interactive true',NULL,NULL,NULL,0,'{"socket":"@berth-srun-55859848669bc0606786370eaf0ccdbf"}','db92f148cb02adb6ca73a64c9d05706b',0,NULL,0,0,0,0,0,NULL,0,0,NULL,0,'COMPLETED','COMPLETED','None',100000,0,0,0,1,0,0,1798226080237,1798226080237,1798226080237,1798226080280,0,0,0,1,0,0,0,1,NULL,0,NULL,NULL,0,0,'main','[{"node":"node1","tasks":1,"cpus":"0"}]',0,0,0,0,NULL);
INSERT INTO job VALUES(3,0,0,0,'batch','held','main',NULL,NULL,NULL,NULL,NULL,'{"gres":"gpu:simulated:1"}',5,0,0,0,0,0,NULL,0,0,0,NULL,NULL,0,0,0,NULL,'/var/tmp','/var/tmp','node1','sbatch -o /dev/null -H -J held --gres=gpu:simulated:1 -t 5 --wrap echo $KEPT >$SLURM_CONF.ran',NULL,'/dev/null',NULL,0,NULL,'c2e622c4dad0ef17363f1ab332d42ab7',0,NULL,0,0,0,0,0,NULL,0,0,NULL,0,'PENDING','PENDING','JobHeldUser',100000,0,0,0,0,0,0,1798226080310,0,0,0,0,0,0,1,0,0,0,0,NULL,0,NULL,NULL,0,0,NULL,NULL,0,0,0,0,NULL);
INSERT INTO job VALUES(4,0,0,0,'batch','unreported','main',NULL,NULL,NULL,NULL,NULL,'{"gpus":"1"}',0,0,0,0,0,0,NULL,0,0,0,NULL,NULL,0,0,0,NULL,'/var/tmp','/var/tmp','node1','sbatch -o /dev/null -J unreported --gpus=1 --wrap touch up; until [ -e go ]; do sleep 0.05; done; exit 42',NULL,'/dev/null',NULL,0,NULL,'6ff5d695a169e6145b3ecda0077ac4e1',0,NULL,0,0,0,0,0,NULL,0,0,NULL,0,'RUNNING','PENDING','None',100000,0,0,0,0,1,0,1798226080351,1798226080351,1798226080351,0,0,0,0,1,0,0,0,1,NULL,0,NULL,NULL,0,0,'main','[{"node":"node1","tasks":1,"cpus":"0","gpus":[{"uuid":"SIMULATED-0","file":"/var/tmp/cluster/dev/gpu0","type":"simulated"}]}]',0,0,0,0,NULL);
INSERT INTO job VALUES(5,0,0,0,'batch','sweep','main',NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,0,0,0,'afterok:3',0,0,1,NULL,NULL,0,0,0,NULL,'/var/tmp','/var/tmp','node1','sbatch -o /dev/null -J sweep -t 1 --array=1-3%1 --dependency=afterok:3 --wrap true',NULL,'/dev/null',NULL,0,NULL,'ff1747a20bae56439906777bfadade40',5,'[{"first":1,"last":1,"step":1},{"first":3,"last":3,"step":1}]',1,3,1,3,1,NULL,1,0,'[{"kind":"afterok","job_id":3}]',0,'PENDING','PENDING','Dependency',100000,0,0,0,0,0,0,1798226080926,0,0,0,0,0,0,1,0,0,0,0,NULL,0,NULL,NULL,0,0,NULL,NULL,0,0,0,0,NULL);
INSERT INTO job VALUES(6,0,0,0,'batch','sweep','main',NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,0,0,0,'afterok:3',0,0,1,NULL,NULL,0,0,0,NULL,'/var/tmp','/var/tmp','node1','sbatch -o /dev/null -J sweep -t 1 --array=1-3%1 --dependency=afterok:3 --wrap true',NULL,'/dev/null',NULL,0,NULL,'ff1747a20bae56439906777bfadade40',5,NULL,2,3,1,3,1,NULL,0,0,'[{"kind":"afterok","job_id":3}]',0,'CANCELLED','CANCELLED','None',100000,0,0,0,0,0,0,1798226080926,0,0,1798226080952,0,0,0,1,0,0,0,0,NULL,0,NULL,NULL,0,0,NULL,NULL,0,0,0,0,NULL);
CREATE TABLE attempt(
  id INT,
  uid INT,
  gid INT,
  gid_is_hearsay INT,
  spec_kind TEXT,
  spec_name TEXT,
  spec_partition TEXT,
  spec_comment TEXT,
  spec_account TEXT,
  spec_qos TEXT,
  spec_wckey TEXT,
  spec_reservation TEXT,
  spec_demand TEXT,
  spec_time_limit_min INT,
  spec_time_min INT,
  spec_deadline_ms INT,
  spec_begin_ms INT,
  spec_nice INT,
  spec_priority INT,
  spec_dependency TEXT,
  spec_kill_if_unmet INT,
  spec_keep_if_unmet INT,
  spec_array_limit INT,
  spec_warning TEXT,
  spec_mail TEXT,
  spec_no_requeue INT,
  spec_requeue INT,
  spec_no_kill INT,
  spec_command TEXT,
  spec_work_dir TEXT,
  spec_submit_dir TEXT,
  spec_submit_host TEXT,
  spec_submit_line TEXT,
  spec_stdin_pattern TEXT,
  spec_stdout_pattern TEXT,
  spec_stderr_pattern TEXT,
  spec_append INT,
  spec_srun TEXT,
  spec_token TEXT,
  array_id INT,
  array_waiting TEXT,
  array_task INT,
  array_count INT,
  array_min INT,
  array_max INT,
  array_step INT,
  array_worst_exit TEXT,
  array_failures INT,
  array_least_code INT,
  dependencies_unmet TEXT,
  dependencies_any INT,
  state TEXT,
  outcome TEXT,
  reason TEXT,
  priority INT,
  attempt INT,
  node_failures INT,
  short_runs INT,
  steps_made INT,
  needs_epilog INT,
  cancelled_by INT,
  submit_ms INT,
  eligible_ms INT,
  start_ms INT,
  end_ms INT,
  suspend_ms INT,
  paused_ms INT,
  mailed_percent INT,
  least_nodes INT,
  mem_uncounted INT,
  preempt_ms INT,
  preempt_requeues INT,
  billing INT,
  limit_code TEXT,
  forecast_start_ms INT,
  forecast_nodes TEXT,
  forecast_partition TEXT,
  forecast_cpus INT,
  forecast_job_id INT,
  "partition" TEXT,
  grants TEXT,
  exit_code INT,
  exit_signal INT,
  worst_step_exit_code INT,
  worst_step_exit_signal INT,
  failure TEXT
);
CREATE TABLE ledger (  uid INTEGER, account TEXT, qos TEXT, partition_qos TEXT, used TEXT, used_ms INTEGER,  PRIMARY KEY (uid, account, qos, partition_qos)) WITHOUT ROWID;
INSERT INTO ledger VALUES(0,'','normal','','[{"name":"cpu","count":105},{"name":"node","count":105},{"name":"gres/gpu","count":62},{"name":"gres/gpu:simulated","count":62},{"name":"billing","count":105},{"name":"share","count":61105}]',1798226080351);
CREATE TABLE document (name TEXT PRIMARY KEY, json TEXT);
INSERT INTO document VALUES('book','{"version":2,"associations":[{"account":"root","shares":1,"qos":["normal"]},{"account":"lab","parent":"root","shares":1,"limits":[{"tres":"gres/gpu","value":1}]}],"qos":[{"name":"normal","usage_percent":100},{"name":"short","limits":[{"kind":"MaxWall","value":10}],"usage_percent":100}]}');
INSERT INTO document VALUES('reservations','{"all":[{"name":"far","start_ms":4102444800000,"end_ms":4102448400000,"nodes":["node1"],"node_count":1,"users":["root"],"uids":[0],"maintenance":true,"ignore_jobs":true}]}');
CREATE TABLE step (  key_job_id INTEGER, key_attempt INTEGER, key_id INTEGER, spec_name TEXT, spec_demand TEXT,  spec_time_limit_min INTEGER, spec_exact INTEGER, spec_overlap INTEGER, spec_srun TEXT,  state TEXT, grants TEXT, live_on TEXT, start_ms INTEGER,  end_state TEXT, end_at_ms INTEGER, end_exit TEXT, end_failure TEXT, end_drains INTEGER,  end_usage TEXT,  PRIMARY KEY (key_job_id, key_attempt, key_id)) WITHOUT ROWID;
INSERT INTO step VALUES(1,0,-1,'batch',NULL,0,0,1,NULL,'FAILED','[{"node":"node1","tasks":1,"cpus":"0","gpus":[{"uuid":"SIMULATED-0","file":"/var/tmp/cluster/dev/gpu0","type":"simulated"}]}]','',1798226080152,'FAILED',1798226080213,'{"code":3}',NULL,0,'{"system_cpu_ms":1,"tasks":1,"measures":[{"total":1,"most":{"value":1},"least":{"value":1}},{"total":1612,"most":{"value":1612},"least":{"value":1612}},{},{},{"total":4066,"most":{"value":4066},"least":{"value":4066}},{"total":1,"most":{"value":1},"least":{"value":1}},{},{},{}]}');
INSERT INTO step VALUES(2,0,0,'interactive',NULL,0,0,0,'{"socket":"@berth-srun-55859848669bc0606786370eaf0ccdbf"}','COMPLETED','[{"node":"node1","tasks":1,"cpus":"0"}]','',1798226080237,'COMPLETED',1798226080280,NULL,NULL,0,'{"user_cpu_ms":1,"tasks":1,"measures":[{"total":1,"most":{"value":1},"least":{"value":1}},{"total":1516,"most":{"value":1516},"least":{"value":1516}},{},{},{"total":3980,"most":{"value":3980},"least":{"value":3980}},{"total":1,"most":{"value":1},"least":{"value":1}},{},{},{}]}');
INSERT INTO step VALUES(4,0,-1,'batch',NULL,0,0,1,NULL,'RUNNING','[{"node":"node1","tasks":1,"cpus":"0","gpus":[{"uuid":"SIMULATED-0","file":"/var/tmp/cluster/dev/gpu0","type":"simulated"}]}]','0',1798226080351,'PENDING',0,NULL,NULL,0,NULL);
CREATE TABLE live_job (  job_id INTEGER PRIMARY KEY, script INTEGER, env INTEGER,  args BLOB, umask INTEGER, limits TEXT, propagate TEXT, login TEXT);
INSERT INTO live_job VALUES(1,1,2,NULL,18,'-1,-1,-1,8388608,0,-1,96345,20000,8388608,-1,-1,96345,819200,0,0,-1',NULL,NULL);
INSERT INTO live_job VALUES(2,0,0,NULL,0,NULL,NULL,NULL);
INSERT INTO live_job VALUES(3,3,2,NULL,18,'-1,-1,-1,8388608,0,-1,96345,20000,8388608,-1,-1,96345,819200,0,0,-1',NULL,NULL);
INSERT INTO live_job VALUES(4,4,2,NULL,18,'-1,-1,-1,8388608,0,-1,96345,20000,8388608,-1,-1,96345,819200,0,0,-1',NULL,NULL);
INSERT INTO live_job VALUES(5,5,2,NULL,18,'-1,-1,-1,8388608,0,-1,96345,20000,8388608,-1,-1,96345,819200,0,0,-1',NULL,NULL);
INSERT INTO live_job VALUES(6,0,0,NULL,0,NULL,NULL,NULL);
CREATE TABLE content (id INTEGER PRIMARY KEY, hash INTEGER, bytes BLOB);
INSERT INTO content VALUES(1,-9203992480394976530,X'23212f62696e2f73680a23204d61646520627920736261746368202d2d777261702e0a0a6578697420330a');
INSERT INTO content VALUES(2,-7271731522586693446,X'534c55524d5f434f4e463d2f7661722f746d702f636c75737465722f736c75726d2e636f6e66004b4550543d7661726961626c6500504154483d2f7661722f746d702f62696e3a2f7573722f62696e3a2f62696e00534c55524d5f5052494f5f50524f434553533d3000');
INSERT INTO content VALUES(3,4454633193621482483,X'23212f62696e2f73680a23204d61646520627920736261746368202d2d777261702e0a0a6563686f20244b455054203e24534c55524d5f434f4e462e72616e0a');
INSERT INTO content VALUES(4,5659159719246554578,X'23212f62696e2f73680a23204d61646520627920736261746368202d2d777261702e0a0a746f7563682075703b20756e74696c205b202d6520676f205d3b20646f20736c65657020302e30353b20646f6e653b20657869742034320a');
INSERT INTO content VALUES(5,-2876674034397023831,X'23212f62696e2f73680a23204d61646520627920736261746368202d2d777261702e0a0a747275650a');
CREATE TABLE node (  node_name TEXT PRIMARY KEY, node_host TEXT, node_address TEXT,  node_spool_id TEXT, node_boot_id TEXT,  node_version TEXT, node_arch TEXT, node_os TEXT, node_boot_ms INTEGER,  node_agent_start_ms INTEGER, node_generation INTEGER,  node_inventory TEXT, node_surveying INTEGER, node_no_gpus TEXT, node_tmp_mib INTEGER,  node_own_features BLOB, node_own_weight INTEGER, node_confinement TEXT,  verdict_drained INTEGER, verdict_down INTEGER, verdict_reason TEXT,  verdict_reason_ms INTEGER, verdict_reason_uid INTEGER, verdict_self_imposed INTEGER,  verdict_drained_gpus TEXT, arrears TEXT);
INSERT INTO node VALUES('node1','node1',NULL,'3d9ae19b753ee9200119e6feb159e965','44c128a3-1c52-4ff3-9d16-22cecd5aa51c','0.1.0','x86_64','Linux',1798197677934,1798226079934,1798226079873,'{"cpus":2,"sockets":1,"cpus_per_core":1,"mem_mib":24102,"gpus":[{"uuid":"SIMULATED-0","model":"simulated","type":"simulated","vendor":"simulated","file":"/var/tmp/cluster/dev/gpu0","major":60,"mem_mib":16384,"variables":"0"},{"uuid":"SIMULATED-1","model":"simulated","type":"simulated","vendor":"simulated","file":"/var/tmp/cluster/dev/gpu1","major":60,"minor":1,"mem_mib":16384,"variables":"0"}]}',0,replace('cannot load libnvidia-ml.so.1: cannot open shared object file: No such file or directory\nIt comes with NVIDIA''s driver. If this machine has an NVIDIA GPU, install the driver,\nor add the folder that holds libnvidia-ml.so.1 to LD_LIBRARY_PATH.','\n',char(10)),258019,NULL,0,'{"no_fence":"no v2 cgroup is mounted","no_cpus":"no v2 cgroup is mounted","no_memory":"no v2 cgroup is mounted"}',0,0,NULL,0,0,0,'[{"gpu":{"uuid":"SIMULATED-1","file":"/var/tmp/cluster/dev/gpu1","type":"simulated"},"reason":"noisy fan"}]',NULL);
CREATE TABLE member (  name TEXT PRIMARY KEY, former_name TEXT, key TEXT UNIQUE, role TEXT,  joined_ms INTEGER, revoked_ms INTEGER);
CREATE TABLE token (  key TEXT PRIMARY KEY, role TEXT, names TEXT, made_ms INTEGER, expires_ms INTEGER,  max_uses INTEGER, uses INTEGER, ended_ms INTEGER);
CREATE INDEX job_by_end ON job (  (id >> 13), (CASE end_ms WHEN 0 THEN 9223372036854775807 ELSE end_ms END), submit_ms);
CREATE INDEX job_by_user ON job (  uid, (id >> 13), (CASE end_ms WHEN 0 THEN 9223372036854775807 ELSE end_ms END), submit_ms);
CREATE INDEX job_by_array ON job (array_id) WHERE array_id > 0;
CREATE UNIQUE INDEX attempt_by_job ON attempt (id, attempt);
CREATE INDEX content_by_hash ON content (hash);
CREATE INDEX live_job_by_script ON live_job (script);
CREATE INDEX live_job_by_env ON live_job (env);
COMMIT;
PRAGMA application_id = 1112691784;
PRAGMA user_version = 1;
