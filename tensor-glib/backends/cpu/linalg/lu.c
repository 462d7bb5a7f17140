/* Blocked LU factorization with partial pivoting, and solving with its factors.
 *
 * Columns are eliminated a block at a time. A task brings one later block up to date, and the first
 * task goes on to eliminate its own block (look-ahead), so that the other threads needn't wait for
 * that. Within a block the method is recursive: halving the block, or a triangle, again and again
 * leaves nearly all the arithmetic to matrix products. */

#include "backends/cpu/linalg/lu.h"

#include "backends/cpu/matmul/matmul.h"
#include "runtime/pool.h"

typedef struct
{
  const GtFactorizer *kernels;
  GtType type;
  gint64 size;
  GtColumns a;
  GtColumns sides;
  /* Until the end, each counts from the first row of its block. */
  gint32 *pivots;
  gint64 block;
  /* The first column of the block that was eliminated last. */
  gint64 corner;
} Elimination;

static GtColumns
part (const Elimination *self,
      GtColumns whole,
      gint64 row,
      gint64 n_rows,
      gint64 column,
      gint64 n_columns)
{
  return (GtColumns){ (gchar *) whole.data + (column * whole.pitch + row) * self->size,
                      MIN (n_rows, whole.n_rows - row), MIN (n_columns, whole.n_columns - column),
                      whole.pitch };
}

#define REST G_MAXINT64

static GtColumns
rows (const Elimination *self, GtColumns whole, gint64 first, gint64 n)
{
  return part (self, whole, first, n, 0, REST);
}

static GtGrid
transposed (const Elimination *self, GtColumns matrix)
{
  return (GtGrid){ matrix.data, matrix.pitch * self->size, self->size };
}

static void
subtract_product (const Elimination *self, GtColumns c, GtColumns a, GtColumns b)
{
  gt_cpu_subtract_product (self->type, &(GtProduct){ .a = transposed (self, b),
                                                     .b = transposed (self, a),
                                                     .c = transposed (self, c),
                                                     .m = c.n_columns,
                                                     .n = c.n_rows,
                                                     .k = a.n_columns });
}

static gint64
halve (gint64 length)
{
  return (length / 2 + GT_LEAF_SIDE - 1) / GT_LEAF_SIDE * GT_LEAF_SIDE;
}

/* NOLINTBEGIN(misc-no-recursion): each halves its matrix */

static void
substitute_forwards (const Elimination *self, GtColumns lu, GtColumns x)
{
  gint64 half = halve (x.n_rows);

  if (x.n_rows <= GT_LEAF_SIDE)
    {
      self->kernels->substitute_forwards (&lu, &x);
      return;
    }
  substitute_forwards (self, lu, rows (self, x, 0, half));
  subtract_product (self, rows (self, x, half, REST), part (self, lu, half, REST, 0, half), x);
  substitute_forwards (self, part (self, lu, half, REST, half, REST), rows (self, x, half, REST));
}

static void
substitute_backwards (const Elimination *self, GtColumns lu, GtColumns x)
{
  gint64 half = halve (x.n_rows);

  if (x.n_rows <= GT_LEAF_SIDE)
    {
      self->kernels->substitute_backwards (&lu, &x);
      return;
    }
  substitute_backwards (self, part (self, lu, half, REST, half, REST), rows (self, x, half, REST));
  subtract_product (self, rows (self, x, 0, half), part (self, lu, 0, half, half, x.n_rows - half),
                    rows (self, x, half, REST));
  substitute_backwards (self, lu, rows (self, x, 0, half));
}

/* Applies to the columns @later the row swaps and subtractions with which @done were eliminated. */
static void
catch_up (const Elimination *self, GtColumns done, const gint32 *pivots, GtColumns later)
{
  gint64 n = done.n_columns;

  self->kernels->swap_rows (&later, pivots, 0, n);
  substitute_forwards (self, done, rows (self, later, 0, n));
  subtract_product (self, rows (self, later, n, REST), rows (self, done, n, REST), later);
}

static void
eliminate (const Elimination *self, GtColumns a, gint32 *pivots)
{
  gint64 half = halve (a.n_columns);
  GtColumns left = part (self, a, 0, REST, 0, half);

  if (a.n_columns <= GT_LEAF_SIDE)
    {
      self->kernels->eliminate (&a, pivots);
      return;
    }
  eliminate (self, left, pivots);
  catch_up (self, left, pivots, part (self, a, 0, REST, half, REST));
  eliminate (self, part (self, a, half, REST, half, REST), pivots + half);
  for (gint64 j = half; j < a.n_columns; j++)
    pivots[j] += (gint32) half;
  self->kernels->swap_rows (&left, pivots, half, a.n_columns);
}

/* NOLINTEND(misc-no-recursion) */

static void
update_blocks (gint64 begin, gint64 end, gpointer data)
{
  const Elimination *self = data;
  GtColumns rest = part (self, self->a, self->corner, REST, self->corner, REST);

  for (gint64 i = begin; i < end; i++)
    {
      GtColumns later = part (self, rest, 0, REST, (i + 1) * self->block, self->block);

      catch_up (self, part (self, rest, 0, REST, 0, self->block), self->pivots + self->corner,
                later);
      if (i == 0)
        eliminate (self, rows (self, later, self->block, REST),
                   self->pivots + self->corner + self->block);
    }
}

/* Gives the finished blocks the swaps that came after them. */
static void
swap_in_blocks (gint64 begin, gint64 end, gpointer data)
{
  const Elimination *self = data;

  for (gint64 left = begin * self->block; left < end * self->block; left += self->block)
    {
      GtColumns block = part (self, self->a, 0, REST, left, self->block);

      self->kernels->swap_rows (&block, self->pivots, left + self->block, block.n_rows);
    }
}

static void
solve_blocks (gint64 begin, gint64 end, gpointer data)
{
  const Elimination *self = data;

  for (gint64 i = begin; i < end; i++)
    {
      GtColumns x = part (self, self->sides, 0, REST, i * self->block, self->block);

      self->kernels->swap_rows (&x, self->pivots, 0, x.n_rows);
      substitute_forwards (self, self->a, x);
      substitute_backwards (self, self->a, x);
    }
}

/* Wide blocks make products efficient, and narrow ones keep the threads busy. */
static Elimination
start (GtType type, const GtColumns *a, const gint32 *pivots)
{
  return (Elimination){ .kernels = gt_cpu_kernels ()->linalg.factorizers[type],
                        .type = type,
                        .size = gt_type_size (type),
                        .a = *a,
                        .pivots = (gint32 *) pivots,
                        .block = GT_BLOCK_HEIGHT / 2 * CLAMP (a->n_rows / 384 + 1, 1, 8) };
}

gboolean
gt_cpu_lu (GtType type, const GtColumns *a, gint32 *pivots)
{
  Elimination self = start (type, a, pivots);
  gint64 n_later = (a->n_columns - 1) / self.block;

  eliminate (&self, part (&self, *a, 0, REST, 0, self.block), pivots);
  for (gint64 i = 0; i < n_later; i++, self.corner += self.block)
    if (!gt_parallel_for (NULL, n_later - i, 1, update_blocks, &self))
      return FALSE;
  for (gint64 j = 0; j < a->n_columns; j++)
    pivots[j] += (gint32) (j - j % self.block);
  return gt_parallel_for (NULL, n_later, gt_grain (self.block * a->n_rows * self.size),
                          swap_in_blocks, &self);
}

gboolean
gt_cpu_lu_solve (GtType type, const GtColumns *lu, const gint32 *pivots, const GtColumns *sides)
{
  Elimination self = start (type, lu, pivots);

  self.sides = *sides;
  return gt_parallel_for (NULL, (sides->n_columns + self.block - 1) / self.block,
                          gt_grain (self.block * lu->n_rows * lu->n_rows / 4), solve_blocks, &self);
}
