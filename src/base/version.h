#pragma once

#define BERTH_VERSION "0.1.0"
/* The release of Slurm whose commands we are compatible with. Tools parse it. */
#define SLURM_VERSION "24.11.0"
