#pragma once

/* The kernels of convolution, pooling and resizing. */

#include "backends/cpu/matmul/kernels/matmul.h"

/* Packed rows, of which only a rectangle comes from an image. The steps there are in elements. */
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

/* The places are @n_runs runs of @n_places. A tap's inputs for the first start at its offset, and for
 * the next @run_pitch further on, in elements. A channel is a row of @channels, in which the runs follow on.
 * Both can be read up to a vector beyond their ends. @filters has a row for each channel. */
typedef struct
{
  const void *staged;
  const int32_t *offsets;
  GtGrid filters;
  GtGrid channels;
  /* Where a convolution puts its channels, with nothing beyond them. They may be @channels. */
  GtGrid results;
  int64_t n_taps;
  int64_t n_runs;
  int64_t run_pitch;
  int64_t n_places;
  int64_t n_channels;
  /* May be NULL. They are added to the results, or else the channels are, if it accumulates. */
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

struct GtWindowKernels
{
  /* @source is the first element of the rectangle. A vector of zeros follows the strip. */
  void (*stage) (void *target, const void *source, const GtStrip *strip, double padding);
  /* Computes the results. */
  void (*convolve) (const GtTaps *taps);
  /* Adds to the filters. */
  void (*weight_gradient) (const GtTaps *taps);
  /* Computes one channel, and for each place the first tap that has the maximum. */
  void (*maximum) (const GtTaps *taps, int32_t *winners);
  /* Makes a packed row of @to for each blend. The first row of @from has the number @origin. */
  void (*blend) (const GtGrid *to,
                 const GtGrid *from,
                 int64_t origin,
                 const GtBlend *blends,
                 int64_t n_blends,
                 int64_t n_columns);
};
