/* The files of web/page, which embed.cmake builds into the program. */
#pragma once

#include <stddef.h>

struct page_file {
    const char *name;
    const unsigned char *bytes;
    size_t length;
};

/* Up to one with no name. */
extern const struct page_file page_files[];
