#pragma once

/* The kernels of convolution, pooling and resizing. */

#include "backends/cpu/conv/kernels/table.h"
#include "backends/cpu/matmul/kernels/matmul.h"

/* A strip (conv/strips.c) is packed rows, of which the rectangle from @top, @left to @bottom,
 * @right comes from an image, and the rest is padding. The steps are those in the image, in
 * elements. */
typedef struct
{
  int64_t n_rows;
  int64_t n_columns;
  int64_t top;
  int64_t bottom;
  int64_t left;
  int64_t right;
  int64_t row_step;
  int64_t step;
} GtStrip;

/* The most channels that can have several runs. */
#define GT_FEW_CHANNELS 3

/* The work on one tile. Its output positions are @n_runs runs of @n_positions. A tap's inputs for
 * the first run start at its offset in @staged, and those for each next run @run_pitch elements
 * further on.
 *
 * @channels and @weights have a row for each output channel. In a row of @channels the runs follow
 * one another. @staged and @channels can be read up to a vector beyond their ends. */
typedef struct
{
  const void *staged;
  const int32_t *offsets;
  GtGrid weights;
  GtGrid channels;
  /* Where a convolution puts its channels, with nothing beyond them. They may be @channels. */
  GtGrid results;
  int64_t n_taps;
  int64_t n_runs;
  int64_t run_pitch;
  int64_t n_positions;
  int64_t n_channels;
  /* If it @accumulates, @channels are added to the results. Otherwise @biases are, unless NULL. */
  const void *biases;
  bool accumulates;
} GtTaps;

/* A row that is a weighted sum of @n_rows others in succession, which may be none. */
typedef struct
{
  const double *weights;
  int64_t first;
  int64_t n_rows;
} GtBlend;

#define GT_MAX_PERMUTED 4
#define GT_LISTED_BLENDS_SIZE 448

struct GtWindowKernels
{
  /* @source is the first element of the rectangle. A vector of zeros follows the strip. */
  void (*stage) (void *target, const void *source, const GtStrip *strip, double padding);
  /* Computes the results. */
  void (*convolve) (const GtTaps *taps);
  /* Adds to the weights. */
  void (*weight_gradient) (const GtTaps *taps);
  /* Computes one channel, and for each position the first tap that has the maximum. */
  void (*maximum) (const GtTaps *taps, int32_t *winners);
  /* Makes a packed row of @to for each blend. The first row of @from has the number @origin. */
  void (*blend) (const GtGrid *to,
                 const GtGrid *from,
                 int64_t origin,
                 const GtBlend *blends,
                 int64_t n_blends,
                 int64_t n_columns);
  /* These two may be NULL. The first lists blends in vectors of @width, with GT_LISTED_BLENDS_SIZE
   * aligned bytes of @table for each vector. No blend has more than GT_MAX_PERMUTED weights, or starts
   * two vectors after the first in its own. */
  void (*list_blends) (void *table, const GtBlend *blends, int64_t n_blends);
  /* Makes an element for each listed blend, in each of @n_rows that have @n_columns in @from. */
  void (*blend_across) (const GtGrid *to,
                        const GtGrid *from,
                        const void *table,
                        int64_t n_blends,
                        int64_t n_rows,
                        int64_t n_columns);
  int64_t width;
};
