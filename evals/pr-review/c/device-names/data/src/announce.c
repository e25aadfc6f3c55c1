#include "announce.h"

#include <string.h>

#define ID_BYTES 4

int parse_announce(const uint8_t *packet, size_t size, struct announce *out)
{
    if (size < ID_BYTES + 1)
        return -1;

    out->id = 0;
    for (size_t i = 0; i < ID_BYTES; i++)
        out->id = out->id << 8 | packet[i];

    size_t length = packet[ID_BYTES];
    if (length >= sizeof out->name)
        return -1;
    memcpy(out->name, packet + ID_BYTES + 1, length);
    out->name[length] = '\0';
    return 0;
}
