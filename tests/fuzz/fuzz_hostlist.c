/* Lists with ranges: of hosts, CPUs and an array's tasks. */
#include "cli/node_list.h"
#include "fuzz.h"
#include "model/hostlist.h"
#include "model/request.h"

enum {
    FOLDED_MAX = 2000 /* more would only take longer */
};

static void check_folding(const struct strv *names)
{
    AUTO_FREE char *folded = hostlist_compress(names);
    AUTO(strv) again = {0};

    assert(hostlist_expand(&again, folded, NULL) == 0);
    assert_same_strings(names, &again);
}

static void check_hosts(const char *input)
{
    AUTO(strv) names = {0};
    AUTO(error) err = {0};

    if (hostlist_expand(&names, input, &err) < 0) {
        assert(err.text && !names.count);
    } else if (names.count <= FOLDED_MAX) {
        check_folding(&names);
        hostlist_sort(&names);
        check_folding(&names);
        node_list_parse(&names, input, NULL);
    }
}

static void check_cpus(const char *input)
{
    AUTO(bitmap) cpus = {0}, again = {0};

    if (!bitmap_parse(&cpus, input))
        return;

    AUTO_FREE char *text = bitmap_format(&cpus);
    assert(bitmap_parse(&again, text) && bitmap_count(&again) == bitmap_count(&cpus));
    bitmap_remove_all(&again, &cpus);
    assert(!bitmap_count(&again));
}

static void check_tasks(const char *input)
{
    AUTO(job_ref) ref = {0}, again = {0};

    if (!job_ref_parse(&ref, input))
        return;
    assert(spans_are_valid(&ref.tasks));
    if (spans_count(&ref.tasks) > FOLDED_MAX)
        return;

    AUTO_FREE char *text = job_ref_format(&ref);
    assert(job_ref_parse(&again, text));
    assert_same_records(&job_ref_schema, &ref, &again);
}

static void run(const char *input, size_t length)
{
    check_hosts(input);
    check_cpus(input);
    check_tasks(input);
}

const struct fuzzer hostlist_fuzzer = {"hostlist", run, "[ ] , - : * _[ [08-11] [9-10,010] 000"};
