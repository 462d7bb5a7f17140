#pragma once

/* A matrix product as it is planned (matmul.c), and the ways to compute a block of it
 * (matmul-methods.c). The way, and so the order in which an element's terms are added, depends on
 * the operands alone. How the result is cut into blocks may depend on the number of threads. */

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

typedef enum
{
  GT_BY_PANELS,  /* a has few rows, which all take each panel of b while that is in L1 */
  GT_BY_BANDS,   /* all of b stays in L1 */
  GT_BY_SLIVERS, /* a sliver of a stays in L1 while it crosses b, and the next is prefetched */
} GtPanelOrder;

typedef struct GtMatmul GtMatmul;
typedef void (*GtMatmulMethod) (const GtMatmul *self, const GtProduct *block);

struct GtMatmul
{
  const GtMultiplier *kernels;
  GtMatmulMethod method;
  gint64 size;
  GtStage a;
  GtStage b;
  GtProduct whole;
  /* How many terms are summed in registers at a time, and whether b is then read where it lies. */
  gint64 depth;
  gboolean reads_b_in_place;
  GtPanelOrder order;
  /* Unless 0, a number that no other round of tasks has. A thread then keeps what it packed of b
   * from one task to the next. */
  guint64 round;
};

/* Takes b a block at a time, of a size for the L2 cache. */
void gt_multiply_panels (const GtMatmul *self, const GtProduct *block);

/* A matrix whose rows lie packed, times a few vectors. c may have any strides. */
void gt_multiply_dots (const GtMatmul *self, const GtProduct *block);
/* A vector, times a matrix whose rows lie packed. */
void gt_multiply_rows (const GtMatmul *self, const GtProduct *block);
void gt_multiply_tiny (const GtMatmul *self, const GtProduct *block);

/* c -= a b, in the calling thread, for matrices of @type with packed and aligned rows. */
void gt_cpu_subtract_product (GtType type, const GtProduct *product);
