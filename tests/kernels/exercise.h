#pragma once

/* Runs the kernels of one instruction set on seeded operands, with no GLib, so that it needs nothing
 * but a cross compiler and an emulator. One build writes its results and another compares its own. */

#include "backends/cpu/kernels/isa.h"
#include "backends/cpu/kernels/table.h"

#include <string.h>

#define COUNT(array) ((int) (sizeof (array) / sizeof *(array)))

typedef enum
{
  /* Small whole numbers, whose sums are exact in any order. */
  WHOLE,
  FINITE,
  /* Also the ends of the type, ties, infinities and NaN. */
  AWKWARD
} Values;

extern GtKernels kernels;

/* These buffers last until the next begin (). A blank one has room after it that check () reads. */
void *draw (GtType type, int64_t n, Values values);
void *blank (GtType type, int64_t n);

/* Names what the next checks are about. */
void begin (const char *kernel, GtType type, int64_t n);

/* Each build must give these @n elements within @ulp of the other's. */
void check (const void *data, GtType type, int64_t n, double ulp);
/* The same for all of a blank buffer, past whose end nothing may have been written. */
void check_blank (const void *data, GtType type, int64_t n, double ulp);

static inline GtGrid
rows_of (void *data, GtType type, int64_t n_columns)
{
  return (GtGrid){ data, n_columns * gt_type_size (type), gt_type_size (type) };
}

void exercise_attention (int64_t n);
void exercise_elementwise (int64_t n);
void exercise_along_axes (int64_t n);
void exercise_products (int64_t n);
