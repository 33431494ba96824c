/* The options that squeue and sinfo share, which say what goes around their tables. */
#pragma once

#include "base/error.h"
#include "cli/output/document.h"
#include "cli/setters.h"

struct display {
    bool no_header;
    bool long_form;
    bool json;
    int64_t interval_s; /* -i, or 0 to print once */
    char *clusters;     /* -M, or NULL */
};

/* Defines the setters of a request that has a `display`. */
#define DISPLAY_SETTERS(noun)                                                       \
    SETTER(noun, no_header, request->display.no_header = true)                      \
    SETTER(noun, long_form, request->display.long_form = true)                      \
    SETTER(noun, clusters, str_set(&request->display.clusters, value))              \
    CHECKED_SETTER(noun, json, document_choose(&request->display.json, value, err)) \
    CHECKED_SETTER(noun, interval, display_set_interval(&request->display, value, err))

int display_set_interval(struct display *display, const char *seconds, struct error *err);
/* Fails unless -M is absent or means the view's cluster. */
int display_check_cluster(const struct display *display, const struct view *view,
                          struct error *err);
/* The lines that -l, -i and -M put above the header. */
void display_print_heading(const struct display *display, const struct view *view);
/* With -i, waits until it is time for the next table. Otherwise false. */
bool display_again(const struct display *display);
void display_done(struct display *display);
