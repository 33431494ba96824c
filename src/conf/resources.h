/* Generic resources as slurm.conf names them, in GresTypes= and Gres=. */
#pragma once

#include "conf/reader.h"

/* Into a struct strv that always has "gpu", and into a struct gres_specs. */
extern const struct value_type value_gres_types, value_gres_specs, value_gpu_clocks;
/* A resource's name or type, into a char *. */
extern const struct value_type value_gres_word;

/* The name as Berth spells it: those that it knows are in lower case. The caller frees it. */
char *resources_name(const char *written);
/* Adds the name to GresTypes, with a warning, if it is not there. */
void resources_declare(struct reader *reader, const char *name, struct origin at);
/* Whether a type, which may be NULL, is more likely a count in the wrong place. */
bool resources_type_is_count(const char *type);
/* Warns of the usual slips in a Gres= that has been read into `specs`. */
void resources_check_specs(struct reader *reader, const struct pair *pair,
                           const struct gres_specs *specs);
/* As the value of a Gres=. */
char *resources_format(const struct gres_specs *specs);
