#ifndef ANNOUNCE_H
#define ANNOUNCE_H

#include <stddef.h>
#include <stdint.h>

/* The protocol's limit. */
#define MAX_NAME_BYTES 63

struct announce {
    uint32_t id;
    char name[MAX_NAME_BYTES + 1];
};

/* Parses one datagram. Returns 0, or -1 if it is malformed. */
int parse_announce(const uint8_t *packet, size_t size, struct announce *out);

#endif
