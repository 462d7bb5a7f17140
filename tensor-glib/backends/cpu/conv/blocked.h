#pragma once

/* Convolution and pooling with SIMD vectors across channels. backends/window.h explains windows and taps.
 *
 * The job's result is cut into tiles of some rows and columns. The pixels that a tile reads, its
 * sources, are staged in scratch memory with their padding, in the blocked layout: a block has as many
 * channels as a vector has lanes, and one vector for each pixel. The sums are made in that layout too,
 * and then copied out. So only the copying depends on the operands' strides, and nothing in the
 * arithmetic depends on the width of the images, or on strides, padding and dilation. Those are all
 * in two tables: the origin of each position's window, and the offset of each tap.
 *
 * For example, take a 3 x 3 window with a padding of 1, on a tile of 4 x 14. The staged block is
 * 6 x 16 vectors. The position in row r and column c has the origin 16 r + c, and the taps have the
 * offsets 0, 1, 2, 16, 17, 18, 32, 33 and 34.
 *
 * In a transposed job, which gives the images' gradient, the sources are the output's gradient. With a
 * stride of 2, the even pixels of a row are reached by some taps and the odd ones by the others. Each
 * such class of pixels is a phase, with its own taps and sums.
 *
 * blocked.c has the tiles and the copying, blocked-dense.c the convolutions that mix channels, and
 * blocked-lanes.c the work in which each channel keeps to itself. planar.c is a short cut for some of
 * the latter. Tiles and the order of each sum depend on shapes alone. */

#include "backends/cpu/conv/kernels/blocked.h"
#include "backends/window.h"
#include "core/storage.h"
#include "runtime/call.h"

#define GT_MAX_PHASES 64
#define GT_MAX_BLOCKED_TAPS 256

/* Scratch memory has two areas of this size, and then the rest. */
#define GT_BLOCKED_AREA ((gint64) 384 * 1024)

typedef struct
{
  GtWindowAxis window;
  gint64 n_results;
  gint64 n_sources;
  gint64 n_phases;
  /* How far apart the windows of one phase start, and how far a tap lies from that start at most. */
  gint64 step;
  gint64 reach;
  /* A tile's length, how many tiles there are, and how many sources are staged for one. */
  gint64 piece;
  gint64 n_pieces;
  gint64 extent;
} GtTiledAxis;

/* Rows and columns of an image, each by axis. */
typedef struct
{
  gint64 image;
  gint64 starts[2];
  gint64 lengths[2];
} GtRectangle;

typedef struct
{
  const GtWindowParameters *parameters;
  const GtBlockedKernels *kernels;
  /* The bytes in an element, and in a vector. */
  gint64 size;
  gint64 vector_size;
  /* The job's images and output, the other way round if it is transposed. */
  const GtArray *sources;
  const GtArray *results;
  GtTiledAxis axes[2];
  gint64 n_tiles;
  /* The bytes from one block to the next: of staged sources, and of sums. */
  gint64 staged_pitch;
  gint64 sum_pitch;

  /* Taps are numbered phase by phase. Phase p has those from first_taps[p] up to first_taps[p + 1], and
   * its sums start at vector p * phase_pitch. */
  gint64 n_phases;
  gint64 n_taps;
  gint64 phase_pitch;
  gint32 first_taps[GT_MAX_PHASES + 1];
  /* For each tap of the weight, in row-major order: that number. */
  gint32 tap_numbers[GT_MAX_BLOCKED_TAPS];
  /* For each tap by number: its offset, in elements. */
  gint32 offsets[GT_MAX_BLOCKED_TAPS];

  /* The origins of a tile's positions, and of those of the last tile of a row, which may be narrower. */
  gint32 *origins;
  gint32 *last_origins;
  /* The number of each source's vector, and each result's, or NULL if they are in order. */
  gint32 *source_places;
  gint32 *result_places;
  GtStorage *tables;
} GtTiling;

/* Cuts the result into tiles of at most about @n_positions. FALSE if the window is too large. */
gboolean gt_tiling_plan (GtTiling *self, const GtWindowParameters *parameters, gint64 n_positions);

/* Makes the tables, which gt_tiling_clear() frees. FALSE if the call has failed. */
gboolean gt_tiling_list (GtCall *call, GtTiling *self);
void gt_tiling_clear (GtTiling *self);

/* Tiles are numbered through one image after another. */
GtRectangle gt_tiling_get_tile (const GtTiling *self, gint64 index);

/* The sums in one phase of @tile, which include some that no result takes if it is narrow. */
static inline gint64
gt_tiling_count_sums (const GtTiling *self, const GtRectangle *tile)
{
  return gt_divide_up (tile->lengths[0], self->axes[0].n_phases)
         * gt_divide_up (self->axes[1].piece, self->axes[1].n_phases);
}

/* Stages the sources of @tile in @n_channels from @first on, as blocks from @staged on. Gives the region
 * that lay within the image, and in @corner, unless that is NULL, the vector of its first pixel. */
GtRectangle gt_tiling_stage (const GtTiling *self,
                             const GtRectangle *tile,
                             gint64 first,
                             gint64 n_channels,
                             gchar *staged,
                             gchar **corner);

/* Copies blocks of @sums to @tile of some channels of @array, which has the results' shape. */
void gt_tiling_store (const GtTiling *self,
                      const GtArray *array,
                      const GtRectangle *tile,
                      gint64 first,
                      gint64 n_channels,
                      gchar *sums);

/* The reverse, for the weight's gradient. The pixels follow one another even in a narrow tile. */
void gt_tiling_load_results (
    const GtTiling *self, const GtRectangle *tile, gint64 first, gint64 n_channels, gchar *blocks);

/* The memory of some channels in @region of @array, to be prefetched in @n_turns. */
GtFootprint gt_find_footprint (const GtArray *array,
                               const GtRectangle *region,
                               gint64 first,
                               gint64 n_channels,
                               gint64 n_turns);

/* The sources of @tile that lie within the image. */
GtRectangle gt_tiling_find_sources (const GtTiling *self, const GtRectangle *tile);

/* Each of these takes a job that its gt_*_accept() has, and FALSE means that the call has failed. The
 * arrays that it reads are aligned. */
gboolean gt_blocked_dense_accept (const GtWindowParameters *parameters);
gboolean gt_blocked_dense_run (GtCall *call, const GtWindowParameters *parameters);
gboolean gt_blocked_lanes_accept (const GtWindowParameters *parameters);
gboolean gt_blocked_lanes_run (GtCall *call, const GtWindowParameters *parameters);

/* Whether each sum of a convolution is made in one step, from 0, and then gets its bias. */
gboolean gt_blocked_dense_sums_at_once (const GtWindowParameters *parameters);

/* For a job that gt_blocked_lanes_accept() has, with operands whose rows may be packed. */
gboolean gt_planar_accept (const GtWindowParameters *parameters);
gboolean gt_planar_run (GtCall *call, const GtWindowParameters *parameters);
