#pragma once

/* The kernels of attention. They work in f32 or f64, and take numbers that belong to one
 * query, such as its greatest score, as doubles. ../problem.h explains panels, blocks and tiles. */

#include "backends/cpu/attention/kernels/table.h"

/* The keys in a block, and the most queries in a panel. Any vector's width divides both. */
#define GT_BLOCK_KEYS 64
#define GT_PANEL_QUERIES 64

/* A number for each query of a panel and each key of a block. If @is_transposed, a row of @grid
 * belongs to a key, and otherwise to a query. Rows are padded to whole vectors. */
typedef struct
{
  GtGrid grid;
  int64_t n_queries;
  int64_t n_keys;
  bool is_transposed;
} GtScoreTile;

/* Rows that will be read soon, of @size bytes each. A kernel prefetches them as it works. */
typedef struct
{
  const char *data;
  int64_t stride;
  int64_t n_rows;
  int64_t size;
} GtUpcoming;

/* c = a b, where a is m by k and has any strides. The rows of b and c are packed, and are used up to
 * the end of the vector that holds column n - 1. */
typedef struct
{
  GtGrid a;
  GtGrid b;
  GtGrid c;
  int64_t m;
  int64_t n;
  int64_t k;
  /* Whether the product is added to c. If there are @factors, one for each column, c is first
   * multiplied by those. */
  bool accumulates;
  const double *factors;
  GtUpcoming upcoming[2];
} GtTileProduct;

/* The softmax of each query of a panel, over the keys so far. A key's weight is
 * exp (score - top) / 2^headroom, and @totals has the sums of the weights. */
typedef struct
{
  double tops[GT_PANEL_QUERIES];
  double totals[GT_PANEL_QUERIES];
} GtRunningSoftmax;

/* How a number from one matrix changes the matching number of another. */
typedef enum
{
  GT_BLEND_COPY,
  GT_BLEND_ADD,
  GT_BLEND_MULTIPLY,
  GT_BLEND_HIDE, /* -inf replaces the other number, and anything else leaves it */
} GtTileBlend;

typedef enum
{
  GT_ROWS_STORE,
  GT_ROWS_PAD, /* stores, and fills the last vector of each row with zeros */
  GT_ROWS_ADD,
} GtRowsMode;

/* What a part of a mask does to the scores. */
typedef enum
{
  GT_MASK_HIDES_ALL = 1,
  GT_MASK_CHANGES_NONE = 2,
  GT_MASK_MIXED = 3,
} GtMaskEffect;

struct GtAttentionSteps
{
  /* The elements in a vector. */
  int64_t width;

  void (*multiply) (const GtTileProduct *product);
  /* Fills a tile that isn't transposed with the dot products of rows. All can be read to the end of
   * their last vector, and the queries have zeros there. */
  void (*dot_rows) (const GtScoreTile *tile,
                    const GtGrid *queries,
                    const GtGrid *keys,
                    int64_t n_features,
                    const GtUpcoming *upcoming);
  /* The dot product of each column of @a with the same column of @b, as multiply() would round it. */
  void (*dot_columns) (double *dots, const GtGrid *a, const GtGrid *b, int64_t n_rows, int64_t n);

  /* Turns scores into weights. The earlier weights of each query must then be multiplied by its
   * element of @factors, since its top may have risen. */
  void (*weigh) (const GtScoreTile *scores,
                 GtRunningSoftmax *softmax,
                 double *factors,
                 int headroom);
  /* Turns @scores into probabilities, and the gradients of those, in @slopes, into the gradients of
   * the scores. @means has each query's mean of the former gradients, weighted by probability. */
  void (*differentiate) (const GtScoreTile *scores,
                         const GtGrid *slopes,
                         const double *tops,
                         const double *inverse_totals,
                         const double *means,
                         int headroom);
  /* Sets each query's scores to -inf after its element of @last_keys, as far as the padding goes. */
  void (*hide_later) (const GtScoreTile *scores, const double *last_keys);

  /* Changes @n_rows of @to by the rows of @from, or if it @transposes, by the columns. This works on
   * whole vectors, and on whole squares of them to transpose. */
  void (*blend) (const GtGrid *to,
                 const GtGrid *from,
                 int64_t n_rows,
                 int64_t n,
                 GtTileBlend blend,
                 bool transposes);
  /* Moves packed rows, each times its element of @factors, or if that is NULL, times @factor. */
  void (*scale_rows) (const GtGrid *to,
                      const GtGrid *from,
                      int64_t n_rows,
                      int64_t n,
                      const double *factors,
                      double factor,
                      GtRowsMode mode);
  /* Whether all elements are so far from infinity that no dot product of such rows overflows. */
  bool (*is_moderate) (const GtGrid *rows, int64_t n_rows, int64_t n);

  GtMaskEffect (*survey_flags) (const GtGrid *flags, int64_t n_rows, int64_t n);
  GtMaskEffect (*survey_biases) (const GtGrid *biases, int64_t n_rows, int64_t n);
  /* Gives 0 for true, and -inf for false. */
  void (*flags_to_biases) (const GtGrid *biases, const GtGrid *flags, int64_t n_rows, int64_t n);
  /* Gives @factor where the upper 24 bits of a random word reach @threshold, and otherwise 0. */
  void (*words_to_factors) (
      void *factors, const uint32_t *words, int64_t n, int32_t threshold, double factor);
};
