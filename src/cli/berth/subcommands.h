/* The words that can follow `berth`. Each takes the arguments from its own word on. */
#pragma once

int berth_down_main(int argc, char **argv);
int berth_env_main(int argc, char **argv);
int berth_gpus_main(int argc, char **argv);
int berth_up_main(int argc, char **argv);
