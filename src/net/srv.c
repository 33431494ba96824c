#include "net/srv.h"

#include <resolv.h>

#include "base/str.h"
#include "os/address.h"

/* Where a record's data has each of its fields. */
enum {
    AT_PRIORITY = 0,
    AT_PORT = 4,
    AT_TARGET = 6,
};

char *srv_look_up(const char *service, int64_t *port)
{
    AUTO_FREE unsigned char *answer = mem_zeroed(NS_MAXMSG);
    int length = res_search(service, ns_c_in, ns_t_srv, answer, NS_MAXMSG);
    unsigned best = UINT16_MAX + 1;
    char *host = NULL;
    ns_msg message;
    ns_rr record;

    if (length < 0 || ns_initparse(answer, MIN(length, NS_MAXMSG), &message) < 0)
        return NULL;
    for (int i = 0; ns_parserr(&message, ns_s_an, i, &record) == 0; i++) {
        const unsigned char *data = record.rdata;
        char target[NS_MAXDNAME];

        if (record.type != ns_t_srv || record.rdlength <= AT_TARGET ||
            ns_get16(data + AT_PRIORITY) >= best || !ns_get16(data + AT_PORT) ||
            dn_expand(ns_msg_base(message), ns_msg_end(message), data + AT_TARGET, target,
                      sizeof target) < 0 ||
            !address_is_host(target))
            continue;
        best = ns_get16(data + AT_PRIORITY);
        *port = ns_get16(data + AT_PORT);
        str_set(&host, target);
    }
    return host;
}
