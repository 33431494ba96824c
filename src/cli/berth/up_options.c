#include "cli/berth/up_options.h"

#include <errno.h>

#include "base/str.h"
#include "os/file.h"
#include "os/identity.h"
#include "proto/codec.h"

// clang-format off
SCHEMA(up_options,
    FIELD(up_options, conf),
    FIELD(up_options, listen),
    FIELD(up_options, node),
    FIELD(up_options, simulate_gpus));
// clang-format on

static char *path_in(const struct layout *layout)
{
    return str_format("%s/options.json", layout->state_dir);
}

int up_options_load(const struct layout *layout, struct up_options *options, struct error *err)
{
    AUTO_FREE char *path = path_in(layout);
    AUTO(error) problem = {0};
    AUTO_FREE char *text = file_read(path, &problem);

    if (text ? codec_from_text(&up_options_schema, text, options, &problem) == 0
             : problem.code == ENOENT)
        return 0;
    return error_set(err, problem.code, "%s: %s\nRemove it, and give `berth up` its options again.",
                     path, problem.text);
}

int up_options_save(const struct layout *layout, const struct up_options *options,
                    struct error *err)
{
    AUTO_FREE char *path = path_in(layout);
    AUTO_FREE char *text = codec_to_text(&up_options_schema, options);
    IN_GUISE_OF(layout->owner);

    return file_replace(path, text, 0600, true, err);
}
