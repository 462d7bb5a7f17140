#pragma once

/* The loop planner, which every strided walk on the CPU goes through. It broadcasts the operands,
 * orders and merges their axes, and cuts the result into numbered two-dimensional tiles. Tiles
 * depend on shapes and strides alone, never on the number of threads.
 *
 * For example, take out = a + b, where out and a are packed [10, 20, 300] and b is [300]. The first
 * two axes merge, since every operand steps evenly across both, which leaves 200 rows of 300
 * columns. Cut for 16384 elements, that is four tiles of up to 54 rows, in which b has a row stride
 * of 0. */

#include "backends/cpu/kernels/kernels.h"
#include "core/array.h"

#define GT_MAX_OPERANDS (GT_MAX_ARITY + 1)

typedef struct
{
  gint64 length;
  gint64 strides[GT_MAX_OPERANDS];
  /* The innermost of the operands' axes that were merged into it. */
  gint source;
  /* How much of the axis a tile spans, and how many tiles that makes. */
  gint64 step;
  gint64 n_steps;
} GtLoopAxis;

typedef struct
{
  gint n_operands;
  gchar *data[GT_MAX_OPERANDS];
  gint64 size;
  /* From the outermost to the innermost; always two or more. */
  gint rank;
  GtLoopAxis axes[GT_MAX_RANK];
  gint row_axis;
  gint column_axis;
  gint64 n_tiles;
} GtLoop;

typedef struct
{
  gint64 n_rows;
  gint64 n_columns;
  GtGrid operands[GT_MAX_OPERANDS];
} GtTile;

typedef enum
{
  GT_WALK_MEMORY,    /* in the order that the first operand lies in memory */
  GT_WALK_ROW_MAJOR, /* in logical order */
} GtWalk;

/* Plans a walk over @axes of the first operand's shape, to which the others are broadcast. The
 * innermost axis becomes the tiles' columns and the next their rows. There may be more than
 * GT_MAX_OPERANDS, but tiles hold only that many. */
void
gt_loop_init (GtLoop *self, const GtArray *operands, gint n_operands, GtAxes axes, GtWalk walk);

/* Where the columns are too few to fill a vector, takes a longer axis for them. */
void gt_loop_prefer_long_columns (GtLoop *self);

/* Chooses the rows. TRUE if they are the fast axis of an operand that is slow along the columns,
 * which calls for tiles that are both high and wide. */
gboolean gt_loop_choose_rows (GtLoop *self);

/* Sets the largest tile, and with it n_tiles. */
void gt_loop_cut (GtLoop *self, gint64 n_rows, gint64 n_columns);

/* Sets tiles of about @length elements, as wide as they can be. */
static inline void
gt_loop_cut_wide (GtLoop *self, gint64 length)
{
  gt_loop_cut (self, length / MAX (self->axes[self->column_axis].length, 1), length);
}

/* A transposed tile reads runs of this many bytes, and writes runs of this many elements. Smaller
 * tiles waste the prefetcher and the TLB; this one still fits the L2 cache. */
#define GT_TRANSPOSED_HEIGHT 512
#define GT_TRANSPOSED_WIDTH 256

/* Sets such tiles, or wider ones of about @length elements where there are few rows. */
void gt_loop_cut_transposed (GtLoop *self, gint64 length, gint64 item_size);

void gt_loop_get_tile (const GtLoop *self, gint64 index, GtTile *tile);

/* Steps through consecutive tiles. Start with zeros. */
typedef struct
{
  GtTile tile;
  /* How many more tiles of the same size follow along @axis. */
  gint64 n_alike;
  const GtLoopAxis *axis;
} GtTileCursor;

/* Moves to tile @index, which follows the cursor's last. Most steps need no division, which counts
 * where tiles are small. */
static inline void
gt_loop_advance (const GtLoop *self, gint64 index, GtTileCursor *cursor)
{
  const GtLoopAxis *axis = cursor->axis;

  if (cursor->n_alike-- > 0)
    {
      for (gint i = 0; i < self->n_operands; i++)
        cursor->tile.operands[i].data += axis->step * axis->strides[i];
      return;
    }
  gt_loop_get_tile (self, index, &cursor->tile);
  for (axis = &self->axes[self->rank - 1]; axis > self->axes && axis->n_steps == 1;)
    axis--;
  cursor->axis = axis;
  cursor->n_alike = axis->length / axis->step - index % axis->n_steps - 1;
}

/* The grid of any operand in a tile. It must have the first one's shape. */
GtGrid gt_loop_locate (const GtLoop *self, gint64 index, const GtArray *operand);

static inline const GtLoopAxis *
gt_loop_rows (const GtLoop *self)
{
  return &self->axes[self->row_axis];
}

static inline const GtLoopAxis *
gt_loop_columns (const GtLoop *self)
{
  return &self->axes[self->column_axis];
}

static inline gint64
gt_loop_tile_length (const GtLoop *self)
{
  return gt_loop_rows (self)->step * gt_loop_columns (self)->step;
}

/* Fewer elements than this along an axis don't repay a call to a kernel. */
#define GT_SHORT_AXIS 16
