/* The steps of attention on one tile. */

#include "backends/cpu/attention/kernels/attention.h"
#include "exercise.h"

/* The rows and the columns of every matrix here, so that all can be read in whole vectors. */
#define SIDE ((int64_t) GT_BLOCK_KEYS)
#define HEADROOM 6

static GtGrid
draw_square (GtType type, Values values)
{
  return rows_of (draw (type, SIDE * SIDE, values), type, SIDE);
}

static void
check_rows (const GtGrid *grid, GtType type, int64_t n_rows, int64_t n, double ulp)
{
  for (int64_t row = 0; row < n_rows; row++)
    check (gt_grid_at (grid, row, 0).data, type, n, ulp);
}

static void
exercise_tile_products (const GtAttentionSteps *steps, GtType type, int64_t n)
{
  GtGrid a = draw_square (type, WHOLE);
  GtGrid b = draw_square (type, WHOLE);
  GtGrid c = draw_square (type, WHOLE);
  GtGrid padded = draw_square (type, WHOLE);

  steps->multiply (&(GtTileProduct){ gt_grid_transposed (a), b, c, n, n, n, true,
                                     .factors = draw (GT_F64, SIDE, WHOLE) });
  check_rows (&c, type, n, n, 1);
  steps->scale_rows (&padded, &a, 2, n, NULL, 3, GT_ROWS_PAD);
  steps->dot_rows (&(GtScoreTile){ c, 2, n, false }, &padded, &b, n, &(GtUpcoming){ 0 });
  check_rows (&c, type, 2, n, 1);
}

static void
exercise_weights (const GtAttentionSteps *steps, GtType type, int64_t n, bool is_transposed)
{
  GtScoreTile tile = { draw_square (type, WHOLE), n, n, is_transposed };
  GtGrid biases = draw_square (type, AWKWARD);
  GtRunningSoftmax softmax = { { 0 }, { 0 } };
  double last_keys[GT_PANEL_QUERIES];
  double factors[GT_PANEL_QUERIES];

  for (int64_t query = 0; query < GT_PANEL_QUERIES; query++)
    last_keys[query] = (double) (query % n);
  steps->blend (&tile.grid, &biases, n, n, GT_BLEND_ADD, is_transposed);
  steps->hide_later (&tile, last_keys);
  check_rows (&tile.grid, type, n, n, 1);
  steps->weigh (&tile, &softmax, factors, HEADROOM);
  check_rows (&tile.grid, type, n, n, 4);
  check (softmax.tops, GT_F64, n, 1);
}

void
exercise_attention (int64_t n)
{
  for (GtType type = GT_F32; type <= GT_F64 && n <= SIDE; type++)
    {
      const GtAttentionSteps *steps =
          type == GT_F32 ? kernels.attention.f32 : kernels.attention.f64;

      begin ("attention", type, n);
      exercise_tile_products (steps, type, n);
      exercise_weights (steps, type, n, false);
      exercise_weights (steps, type, n, true);
    }
}
