/* Matrix products, windows and factorizations. */

#include "backends/cpu/conv/kernels/blocked.h"
#include "backends/cpu/conv/kernels/window.h"
#include "backends/cpu/linalg/kernels/factor.h"
#include "exercise.h"

#define DEPTH 37
#define N_TAPS 9
/* The most elements that a kernel reads past a row, or that a panel has in one. */
#define ROOM 64

static GtProduct
draw_product (const char *kernel, GtType type, int64_t m, int64_t n, int64_t k)
{
  GtProduct product = { .m = m, .n = n, .k = k, .accumulates = m % 2 == k % 2 };

  begin (kernel, type, n);
  product.a = rows_of (draw (type, m * k, WHOLE), type, k);
  product.b = rows_of (draw (type, k * n, WHOLE), type, n);
  product.c = rows_of (draw (type, m * n, WHOLE), type, n);
  return product;
}

static void
multiply (GtProductKernel kernel, GtType type, const GtProduct *product)
{
  if (kernel != NULL)
    kernel (product);
  check_blank (product->c.data, type, product->m * product->n, 0.25);
}

/* Panels differ in width between the sets, so they are put together into a whole product. */
static void
exercise_panels (const GtMultiplier *multiplier, GtType type, int64_t m, int64_t n)
{
  const int64_t width = multiplier->panel_width;
  const GtProduct whole = draw_product ("panel", type, m, n, DEPTH);
  char *panels = blank (type, DEPTH * (n + ROOM));

  multiplier->spread (panels, DEPTH, &whole.b, DEPTH, n);
  for (int64_t first = 0; first < n; first += width)
    {
      GtProduct part = whole;

      part.b = rows_of (panels + first * DEPTH * gt_type_size (type), type, width);
      part.c = gt_grid_at (&whole.c, 0, first);
      part.n = n - first < width ? n - first : width;
      part.negates = m == 2;
      multiplier->panel (&part, &(GtSeries){ .length = 1 });
    }
  multiply (NULL, type, &whole);
}

static void
exercise_multiplier (const GtMultiplier *multiplier, GtType type, int64_t n)
{
  GtProduct product;

  for (int64_t m = 1; m <= GT_PANEL_HEIGHT + 1 && n < 100; m++)
    exercise_panels (multiplier, type, m, n);

  product = draw_product ("dots", type, GT_DOT_HEIGHT + 3, 1, n);
  product.b.column_stride = n * gt_type_size (type);
  multiply (multiplier->dots, type, &product);
  product = draw_product ("combine_rows", type, 1, n, 11);
  multiply (multiplier->combine_rows, type, &product);
  product = draw_product ("small", type, n % 13 + 1, n % 4 + 1, 3);
  multiplier->small (&product, &(GtSeries){ .length = 1 });
  multiply (NULL, type, &product);
  product = draw_product ("inner", type, 1, 1, n);
  multiplier->inner (&product, &(GtSeries){ .length = 1 });
  multiply (NULL, type, &product);
  product = draw_product ("inner_across", type, 1, n, 7);
  product.a = product.b;
  multiplier->inner_across (&product, &(GtSeries){ .length = n });
  multiply (NULL, type, &product);
}

static void
exercise_window (const GtWindowKernels *window, GtType type, int64_t n, int64_t n_channels)
{
  static const int32_t offsets[N_TAPS] = { 0, 1, 2, 5, 6, 7, 10, 11, 12 };
  const GtStrip strip = { 1, n + 12, 0, 1, 2, n + 9, 0, n_channels % 3 + 1 };
  GtTaps taps = {
    .offsets = offsets, .n_taps = N_TAPS, .n_runs = 1, .n_positions = n, .n_channels = n_channels
  };
  void *staged;
  int32_t *winners;

  begin ("window", type, n);
  taps.staged = staged = blank (type, n + 12 + ROOM);
  window->stage (staged, draw (type, 3 * (n + 12), WHOLE), &strip, 2);
  check (staged, type, n + 12, 0);

  taps.weights = rows_of (draw (type, n_channels * N_TAPS, WHOLE), type, N_TAPS);
  taps.biases = draw (type, n_channels, WHOLE);
  taps.channels = taps.results = rows_of (blank (type, n_channels * n), type, n);
  window->convolve (&taps);
  check_blank (taps.results.data, type, n_channels * n, 0.25);
  window->weight_gradient (&taps);
  check_blank (taps.weights.data, type, n_channels * N_TAPS, 0.25);

  taps.channels.data = blank (type, n + ROOM);
  winners = blank (GT_I32, n + ROOM);
  window->maximum (&taps, winners);
  check (taps.channels.data, type, n, 0);
  check (winners, GT_I32, n, 0);
}

/* Takes a vector's worth of channels through a window of three taps, in each way. */
static void
exercise_blocked (const GtBlockedKernels *blocked, GtType type, int64_t n)
{
  const int32_t width = (int32_t) blocked->width;
  const int32_t offsets[] = { 0, width, 2 * width };
  void (*const sums[]) (const GtStencil *) = { blocked->multiply, blocked->multiply_lanes, NULL };
  GtFootprint upcoming[2] = { 0 };
  GtStencil stencil = {
    .n_origins = n, .offsets = offsets, .n_offsets = 3, .n_blocks = 1, .upcoming = upcoming
  };
  int32_t *origins;
  char *staged;

  begin ("blocked", type, n);
  stencil.origins = origins = blank (GT_I32, n);
  for (int32_t i = 0; i < n; i++)
    origins[i] = i * width;
  stencil.staged = staged = blank (type, (n + 2) * width);
  stencil.factors.data = draw (type, (int64_t) 3 * width, WHOLE);
  stencil.sums.data = blank (type, (n + GT_SPARE_SUMS) * width);
  blocked->interleave (staged,
                       &(GtPlanes){ rows_of (draw (type, (n + 2) * width, WHOLE), type, n + 2),
                                    width, n + 2, NULL });
  for (int i = 0; i < COUNT (sums); i++)
    {
      GtPlanes results = { rows_of (blank (type, n * width), type, n), width, n, NULL };

      if (sums[i] != NULL)
        sums[i](&stencil);
      else
        blocked->maximum (&stencil, NULL);
      blocked->separate (stencil.sums.data, &results);
      check_blank (results.grid.data, type, n * width, 0.25);
    }
}

static void
exercise_planes (const GtBlockedKernels *blocked, GtType type, int64_t n)
{
  const int64_t size = gt_type_size (type);
  GtPlanarTile tile = { .n_planes = 1, .height = 2, .width = n };

  begin ("planes", type, n);
  tile.sources = (GtGrid){ draw (type, 2 * n, WHOLE), n * size, 0 };
  tile.weights = rows_of (draw (type, 9, WHOLE), type, 9);
  for (int way = 0; way < 5; way++)
    {
      const int64_t stride = way % 2 + 1;
      const int64_t n_windows = (n - 1) / stride + 1;

      tile.windows[0] = (GtCounts){ 1, -1, stride, 3, 0, 2 };
      tile.windows[1] = (GtCounts){ n_windows, -1, stride, 3, 0, n };
      tile.share = way < 2 ? 0.0625 : 0;
      tile.results = (GtGrid){ blank (type, n_windows), n_windows * size, 0 };
      (way < 4 ? blocked->pool_planes : blocked->convolve_planes) (&tile);
      check_blank (tile.results.data, type, n_windows, 0.25);
    }
}

static void
exercise_blend (const GtWindowKernels *window, GtType type, int64_t n)
{
  static const double weights[] = { 0.25, 0.5, -1 };
  static const GtBlend blends[] = { { weights, 5, 3 }, { weights, 7, 1 } };
  GtGrid to, from;

  begin ("blend", type, n);
  from = rows_of (draw (type, 3 * n, WHOLE), type, n);
  to = rows_of (blank (type, 2 * n), type, n);
  window->blend (&to, &from, 5, blends, 2, n);
  check_blank (to.data, type, 2 * n, 0.25);
}

/* With these small whole numbers, substitution is exact. */
static void
exercise_factorizer (const GtFactorizer *factorizer, GtType type, int64_t n)
{
  GtColumns triangle = { NULL, GT_LEAF_SIDE, GT_LEAF_SIDE, GT_LEAF_SIDE };
  GtColumns sides = { NULL, GT_LEAF_SIDE, n, GT_LEAF_SIDE };
  GtColumns tall = { NULL, n, 3, n };
  const void *vectors[5];
  void *sums;

  begin ("factor", type, n);
  triangle.data = draw (type, (int64_t) GT_LEAF_SIDE * GT_LEAF_SIDE, WHOLE);
  sides.data = draw (type, GT_LEAF_SIDE * n, WHOLE);
  factorizer->substitute_forwards (&triangle, &sides);
  check_blank (sides.data, type, GT_LEAF_SIDE * n, 0.25);

  tall.data = draw (type, 3 * n, WHOLE);
  for (int i = 0; i < COUNT (vectors); i++)
    vectors[i] = draw (type, n + 3, WHOLE);
  sums = blank (type, 3);
  factorizer->update_and_weigh (&tall, vectors, vectors + 2, vectors[4], sums);
  check_blank (tall.data, type, 3 * n, 0.25);
  check_blank (sums, type, 3, 0.25);

  tall.data = draw (type, 3 * n, WHOLE);
  factorizer->reflect (
      &(GtReflections){ { vectors[0], vectors[1], vectors[2], vectors[3] }, { 0, 1, 0, 0 } },
      &tall);
  check_blank (tall.data, type, 3 * n, 0.25);
}

void
exercise_products (int64_t n)
{
  for (GtType type = 0; type < GT_N_TYPES; type++)
    {
      if (kernels.matmul.multipliers[type] != NULL)
        exercise_multiplier (kernels.matmul.multipliers[type], type, n);
      for (int64_t n_channels = 1; n_channels < 8 && kernels.conv.windows[type] != NULL;
           n_channels += 2)
        exercise_window (kernels.conv.windows[type], type, n, n_channels);
      if (kernels.conv.windows[type] != NULL)
        {
          exercise_blend (kernels.conv.windows[type], type, n);
          exercise_blocked (kernels.conv.blocked[type], type, n);
          exercise_planes (kernels.conv.blocked[type], type, n);
        }
      if (kernels.linalg.factorizers[type] != NULL)
        exercise_factorizer (kernels.linalg.factorizers[type], type, n);
    }
}
