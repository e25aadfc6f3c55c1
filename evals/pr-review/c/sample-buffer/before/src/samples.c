#include "samples.h"

#include <stdint.h>
#include <stdlib.h>

int samples_add(struct samples *s, double value)
{
    if (s->count >= SIZE_MAX / sizeof *s->values)
        return -1;
    double *values = realloc(s->values, (s->count + 1) * sizeof *values);
    if (!values)
        return -1;
    s->values = values;
    s->values[s->count++] = value;
    return 0;
}

void samples_clear(struct samples *s)
{
    free(s->values);
    *s = (struct samples){0};
}
