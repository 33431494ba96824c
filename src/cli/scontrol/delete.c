/* `scontrol delete`, which removes reservations, and nodes that no file names. */
#include <strings.h>

#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "model/hostlist.h"

enum {
    SHORTEST_KEY = 3
};

/* It takes NodeName=NAMES, or the two as words of their own. */
int scontrol_delete(struct scontrol *scontrol, char *const *args)
{
    size_t length = strcspn(args[0], "=");
    const char *names = args[0][length] ? args[0] + length + 1 : args[1];
    AUTO(name_list) list = {0};
    AUTO(error) err = {0};

    if (word_abbreviates(args[0], length, "ReservationName", SHORTEST_KEY))
        return scontrol_delete_reservation(scontrol, names);
    if (length < SHORTEST_KEY || strncasecmp("NodeName", args[0], length) != 0)
        return say_error("'delete %.*s' is not supported by this version of Berth; only NodeName "
                         "and ReservationName are",
                         (int)length, args[0]);
    if (args[0][length] && args[1])
        return scontrol_fail("too many arguments for keyword:delete");
    if (hostlist_expand(&list.names, names ?: "", &err) < 0)
        return say_error("%s", err.text);
    if (!list.names.count)
        return scontrol_fail("delete_node: Invalid node name specified");
    if (client_call(&scontrol->client, MSG_DELETE_NODES, &list, MSG_OK, NULL, &err) < 0)
        return scontrol_fail("delete_node %s: %s", names, err.text);
    return 0;
}
