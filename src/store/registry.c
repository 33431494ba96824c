#include "store/registry.h"

#include "store/rows.h"

static int drop_token(struct store *store, const char *key, struct error *err)
{
    AUTO(query) query = query_new(store, "DELETE FROM token WHERE key = ?");

    query_text(&query, key);
    return query_run(&query, err);
}

int registry_write(struct store *store, const struct changes *changes, struct error *err)
{
    int result = 0;

    vec_each (member, &changes->registry.members)
        result = result ?: row_put(store, "member", &member_schema, member, err);
    vec_each (token, &changes->registry.tokens)
        result = result ?: row_put(store, "token", &token_schema, token, err);
    vec_each (key, &changes->dropped_tokens)
        result = result ?: drop_token(store, *key, err);
    return result;
}

int registry_load(struct store *store, struct registry *registry, struct error *err)
{
    AUTO(query) members = row_select(store, &member_schema, "member ORDER BY name");
    AUTO(query) tokens = row_select(store, &token_schema, "token ORDER BY made_ms");

    return row_read_all(&members, &member_schema, &registry->members, err)
               ?: row_read_all(&tokens, &token_schema, &registry->tokens, err);
}
