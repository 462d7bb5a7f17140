#pragma once

/* Matrix products, c = a b. matmul.c plans one, and matmul-methods.c has the ways to compute a
 * block of c.
 *
 * Large products follow Goto and van de Geijn. A block of b is packed into panels, which are a few
 * SIMD vectors wide and stay in the L2 cache. A micro-panel of a, which is GT_PANEL_HEIGHT rows and
 * stays in L1, then crosses those panels. The kernel keeps the tile of c where the two meet in
 * registers.
 *
 * For example, in f32 with AVX2 a block of b is at most 256 x 256, a panel is 16 columns of that,
 * and a tile of c is 6 x 16, in twelve registers. Products with a vector have other methods, and
 * those of small matrices are taken a series at a time (series.c).
 *
 * The method, and so the order in which an element's terms are added, depends on the operands
 * alone. How c is cut into blocks may depend on the number of threads. */

#include "backends/cpu/loop/stage.h"
#include "backends/cpu/matmul/kernels/matmul.h"

/* The largest block of b that is packed: its rows, and the bytes in each. */
#define GT_BLOCK_DEPTH ((gint64) 256)
#define GT_BLOCK_ROW_SIZE ((gint64) 1024)
/* The rows of a that are packed at once. */
#define GT_BLOCK_HEIGHT ((gint64) 8 * GT_PANEL_HEIGHT)
/* The most that a matrix-vector kernel takes of a row, and the most vectors. */
#define GT_VECTOR_RUN ((gint64) 4096)
#define GT_MAX_VECTORS 32

/* The order in which a block of a meets the panels of b. */
typedef enum
{
  GT_BY_PANELS,       /* a has few rows, which all take each panel of b while that is in L1 */
  GT_BY_BLOCKS,       /* all of b stays in L1, so the whole block of a crosses it at once */
  GT_BY_MICRO_PANELS, /* one stays in L1 while it crosses b, and the next is prefetched */
} GtPanelOrder;

typedef struct GtMatmul GtMatmul;
typedef void (*GtMatmulMethod) (const GtMatmul *self, const GtProduct *block);
typedef void (*GtSeriesMethod) (const GtMatmul *self,
                                const GtProduct *first,
                                const GtSeries *series);

struct GtMatmul
{
  const GtMultiplier *kernels;
  GtMatmulMethod method;
  /* The bytes in an element, as the kernels see it. */
  gint64 size;
  GtStage a;
  GtStage b;
  GtProduct whole;
  /* How many terms are summed in registers at a time, and whether b is then read where it lies. */
  gint64 depth;
  gboolean reads_b_in_place;
  GtPanelOrder order;
  /* Whether to see if the operands' values can be multiplied two terms at a time. */
  gboolean may_pair;
  /* 0, or a number that identifies this round of tasks (cut_into_rounds). Within a round, a thread
   * keeps the block of b that it packed from one task to the next. */
  guint64 round;
};

/* Takes b a block at a time, of a size for the L2 cache. */
void gt_multiply_panels (const GtMatmul *self, const GtProduct *block);

/* A matrix whose rows lie packed, times a few vectors. c may have any strides. */
void gt_multiply_dots (const GtMatmul *self, const GtProduct *block);
/* A vector, times a matrix whose rows lie packed. */
void gt_multiply_rows (const GtMatmul *self, const GtProduct *block);

/* Small matrices: a has at most GT_BLOCK_HEIGHT rows and GT_BLOCK_DEPTH columns, and a row of b fits
 * two vectors. */
void gt_multiply_small (const GtMatmul *self, const GtProduct *first, const GtSeries *series);
/* Inner products, with SIMD vectors along each, or across the series. */
void gt_multiply_inner (const GtMatmul *self, const GtProduct *first, const GtSeries *series);
void gt_multiply_across (const GtMatmul *self, const GtProduct *first, const GtSeries *series);

/* Like gt_stage_for(), but a signed integer needs no cast to the unsigned one of its size. */
GtStage gt_matmul_stage_for (const GtArray *array, GtType type);

/* The parts of a thread's scratch memory. */
typedef enum
{
  GT_AREA_B,
  GT_AREA_A,
  GT_AREA_PAIRS,
  GT_AREA_SUMS = GT_AREA_PAIRS,
  GT_AREA_PAIRS_OF_A,
  GT_AREA_SPARE
} GtArea;

gchar *gt_matmul_area (GtArea area);

/* Copies a block of an operand to rows that start @pitch bytes apart, in the type to compute in. A row
 * has at most GT_VECTOR_RUN elements. */
GtGrid gt_matmul_pack (
    const GtStage *operand, gchar *to, gint64 pitch, GtGrid block, gint64 n_rows, gint64 n_columns);

/* Gives the block as packed rows: where it lies if possible, or else in @area. */
GtGrid gt_matmul_as_rows (
    const GtStage *operand, GtArea area, GtGrid block, gint64 n_rows, gint64 n_columns);

/* c -= a b, in the calling thread, for matrices of @type with packed and aligned rows. */
void gt_cpu_subtract_product (GtType type, const GtProduct *product);
