/* The commands of the one client program. Each takes main()'s arguments and returns its status. */
#pragma once

int berth_main(int argc, char **argv);
int sacct_main(int argc, char **argv);
int sacctmgr_main(int argc, char **argv);
int salloc_main(int argc, char **argv);
int sbatch_main(int argc, char **argv);
int scancel_main(int argc, char **argv);
int scontrol_main(int argc, char **argv);
int sdiag_main(int argc, char **argv);
int seff_main(int argc, char **argv);
int sinfo_main(int argc, char **argv);
int slurmctld_main(int argc, char **argv);
int slurmd_main(int argc, char **argv);
int sprio_main(int argc, char **argv);
int squeue_main(int argc, char **argv);
int sreport_main(int argc, char **argv);
int srun_main(int argc, char **argv);
int sshare_main(int argc, char **argv);
int sstat_main(int argc, char **argv);
