#ifndef SAMPLES_H
#define SAMPLES_H

#include <stddef.h>

/* Start from {0}, and change it only through these functions. */
struct samples {
    double *values;
    size_t count;
};

/* Returns 0, or -1 with the samples unchanged if memory ran out. */
int samples_add(struct samples *s, double value);
void samples_clear(struct samples *s);

#endif
