#include "samples.h"

#include <stdint.h>
#include <stdlib.h>

#define FIRST_CAPACITY 64

static int grow(struct samples *s)
{
    if (s->capacity > SIZE_MAX / 2 / sizeof *s->values)
        return -1;
    size_t capacity = s->capacity ? s->capacity * 2 : FIRST_CAPACITY;
    double *values = realloc(s->values, capacity * sizeof *values);
    if (!values)
        return -1;
    s->values = values;
    s->capacity = capacity;
    return 0;
}

int samples_add(struct samples *s, double value)
{
    if (s->count == s->capacity && grow(s) != 0)
        return -1;
    s->values[s->count++] = value;
    return 0;
}

void samples_clear(struct samples *s)
{
    free(s->values);
    *s = (struct samples){0};
}
