/* The commands of the one client program. Each takes main()'s arguments and returns its status. */
#pragma once

int berth_main(int argc, char **argv);
int sacct_main(int argc, char **argv);
int sbatch_main(int argc, char **argv);
int scancel_main(int argc, char **argv);
int scontrol_main(int argc, char **argv);
int sinfo_main(int argc, char **argv);
int slurmd_main(int argc, char **argv);
int squeue_main(int argc, char **argv);
int srun_main(int argc, char **argv);
