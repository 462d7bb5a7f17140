#pragma once

/* The kernels of convolution and pooling in the blocked layout, which conv/blocked.h describes. A block
 * is a list of SIMD vectors, each with one pixel of several channels. */

#include "backends/cpu/conv/kernels/table.h"

/* Some channels of an array, as the rows of @grid, whose columns are pixels. Pixel i belongs to vector
 * number places[i] of a block, or to number i if @places is NULL. */
typedef struct
{
  GtGrid grid;
  int64_t n_channels;
  int64_t n_pixels;
  const int32_t *places;
} GtPlanes;

typedef void (*GtPlaneCopier) (char *block, const GtPlanes *planes);

/* Memory that is about to be copied to or from blocks, as rows of runs. A kernel prefetches @quota lines
 * of it with each few sums, so that the arithmetic hides the wait. */
typedef struct
{
  GtGrid runs;
  int64_t n_rows;
  int64_t n_columns;
  int64_t run_size;
  int64_t quota;
  /* How far the first row has been prefetched. */
  int64_t column;
  int64_t offset;
} GtFootprint;

/* Sum number i has a term for each j, which is factor j times what lies at
 * staged[origins[i] + offsets[j]]. Both tables count in elements. */
typedef struct
{
  const void *staged;
  const int32_t *origins;
  int64_t n_origins;
  const int32_t *offsets;
  int64_t n_offsets;
  /* A row of these is a block, and there are @n_blocks. All kernels but `multiply` may write
   * GT_SPARE_SUMS more sums. */
  GtGrid factors;
  GtGrid sums;
  int64_t n_blocks;
  /* If it @accumulates, the sums are added to. Otherwise they get @biases, a vector for each block. */
  bool accumulates;
  const void *biases;
  /* Two of them, which only `multiply` uses. */
  GtFootprint *upcoming;
} GtStencil;

#define GT_SPARE_SUMS ((int64_t) 8)

/* For max pooling's gradient. All count bytes in a plane of the images. */
typedef struct
{
  /* For each window: where it starts, and its first pixel that isn't padding. */
  const int32_t *corners;
  const int32_t *firsts;
  /* For each tap: how far it is from the start. */
  const int32_t *distances;
  /* Gets the offsets of the maxima, as blocks of i64. There are two of those for a block of f32. */
  GtGrid offsets;
} GtWinners;

/* Along one axis, window i has the elements from @start + i * @stride on, @size of them, but only
 * those from @begin up to @end count. */
typedef struct
{
  int64_t n_windows;
  int64_t start;
  int64_t stride;
  int64_t size;
  int64_t begin;
  int64_t end;
} GtCounts;

#define GT_PLANES_AT_ONCE 4
#define GT_MAX_PLANAR_SIZE 8

/* Some windows in each of a few planes whose rows are packed. */
typedef struct
{
  /* The columns of these grids are the planes. The sources are whole ones, of @height by @width. */
  GtGrid sources;
  GtGrid results;
  int64_t n_planes;
  int64_t height;
  int64_t width;
  GtCounts windows[2];
  /* For an average, the weight of each tap. For a maximum, 0. */
  double share;
  /* For pooling, the bytes from these sources to those of the next tile. */
  int64_t prefetch_distance;
  /* For a convolution, a row of taps for each plane, and a bias for each unless that is NULL. */
  GtGrid weights;
  const void *biases;
} GtPlanarTile;

struct GtBlockedKernels
{
  /* The lanes of a vector, and the blocks that `multiply` takes at once. */
  int64_t width;
  int64_t panel_blocks;

  /* These two copy from planes to a block, and back. Spare lanes get 0 or a copy of a channel. */
  GtPlaneCopier interleave;
  GtPlaneCopier separate;
  /* Sets a rectangle of vectors, whose rows start @pitch vectors apart. */
  void (*fill) (char *block, int64_t pitch, int64_t n_rows, int64_t n_columns, double value);

  /* Each staged element is one number, which multiplies all the lanes of the factors. */
  void (*multiply) (const GtStencil *stencil);
  /* The other three take one block, and read a vector at each staged element. */
  void (*multiply_lanes) (const GtStencil *stencil);
  /* The same with the two tables exchanged, for a few long sums. It always accumulates. */
  void (*correlate_lanes) (const GtStencil *stencil);
  /* Takes maxima in place of sums, and has no factors. @winners may be NULL. */
  void (*maximum) (const GtStencil *stencil, const GtWinners *winners);
  /* Divides each vector of a rectangle by @scale times the number of elements in its window. */
  void (*divide) (char *block, int64_t pitch, const GtCounts counts[2], double scale);

  /* Takes up to GT_PLANES_AT_ONCE, and windows up to GT_MAX_PLANAR_SIZE wide and 1 or 2 apart. */
  void (*pool_planes) (const GtPlanarTile *tile);
  /* Takes windows of 3 x 3 with a stride of 1. */
  void (*convolve_planes) (const GtPlanarTile *tile);

  /* These two may be NULL. `pair` joins @n vectors of @high with those of @low, as two bf16 in each
   * lane, and gives whether all the values allowed that (matmul/kernels/bf16-pairs.h). */
  bool (*pair) (char *pairs, const char *high, const char *low, int64_t n);
  void (*multiply_pairs) (const GtStencil *stencil);
};
