#include "announce.h"

#define ID_BYTES 4

int parse_announce(const uint8_t *packet, size_t size, struct announce *out)
{
    if (size < ID_BYTES)
        return -1;

    out->id = 0;
    for (size_t i = 0; i < ID_BYTES; i++)
        out->id = out->id << 8 | packet[i];
    return 0;
}
