/* The words that can follow `berth`. Each takes the arguments from its own word on. */
#pragma once

int berth_anchor_main(int argc, char **argv);
int berth_backup_main(int argc, char **argv);
int berth_doctor_main(int argc, char **argv);
int berth_down_main(int argc, char **argv);
int berth_env_main(int argc, char **argv);
int berth_gpus_main(int argc, char **argv);
int berth_join_main(int argc, char **argv);
int berth_restore_main(int argc, char **argv);
int berth_token_main(int argc, char **argv);
int berth_top_main(int argc, char **argv);
int berth_up_main(int argc, char **argv);
int berth_web_main(int argc, char **argv);
int berth_why_main(int argc, char **argv);
