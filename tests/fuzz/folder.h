/* A temporary folder, which is all that the configuration's Include lines can reach. */
#pragma once

/* Makes or replaces a file in it. With no text, removes that. */
void folder_write(const char *name, const char *text);
/* Of its slurm.conf. */
const char *folder_conf_path(void);
