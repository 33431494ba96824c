#include "relay/hex.h"

static const char digits[] = "0123456789abcdef";

char *hex_encode(const void *bytes, size_t length)
{
    struct buf text = {0};

    for (const unsigned char *byte = bytes; length--; byte++)
        buf_add(&text, (char[]){digits[*byte >> 4], digits[*byte & 15]}, 2);
    return buf_take(&text);
}

bool hex_decode(struct buf *bytes, const char *text)
{
    if (!text || text[strspn(text, digits)] || strlen(text) % 2)
        return false;
    for (; *text; text += 2)
        buf_add_char(bytes, (char)((strchr(digits, text[0]) - digits) << 4 |
                                   (strchr(digits, text[1]) - digits)));
    return true;
}
