#pragma once

/* What the factorizations share: a batch of matrices, as the back end wants them. */

#include "backends/jobs.h"
#include "core/rules.h"

typedef struct
{
  GtCall *call;
  GTensor *input;
  /* The right-hand sides, if there are any. */
  GTensor *sides;
  /* The axes before the matrices. */
  GtLayout layout;
  gint64 n_rows;
  gint64 n_columns;
  const gchar *row_name;
  const gchar *column_name;
  /* The type to compute in, and that of the results. */
  GtType type;
  GtType result_type;
} GtBatch;

/* @self can be used even if this fails, as far as calls that then do nothing go. */
gboolean gt_batch_init (GtBatch *self, GtCall *call, GTensor *input, gboolean needs_square);

/* Unnamed operands for gt_batch_factor(). A negative length leaves that axis out. */
GTensor *gt_batch_allocate (const GtBatch *self, GtType type, gint64 n_rows, gint64 n_columns);
GTensor *gt_batch_copy (const GtBatch *self, GTensor *matrices);
GTensor *gt_batch_identity (const GtBatch *self, gint64 n_rows, gint64 n_columns);

/* Does nothing to matrices that are empty. */
void gt_batch_factor (const GtBatch *self,
                      GtFactorization factorization,
                      GTensor *const *operands,
                      gint n_operands);

/* Gives a result its precision, row-major order, and names for the batch and up to two more axes. */
GTensor *gt_batch_present (const GtBatch *self,
                           GTensor *result,
                           const gchar *row_name,
                           const gchar *column_name);

/* The same, recorded as having no gradient rule until gt_batch_record() gives it one. */
GTensor *gt_batch_finish (const GtBatch *self,
                          GTensor *result,
                          const gchar *row_name,
                          const gchar *column_name);

GtRecord *
gt_batch_record (const GtBatch *self, const GtRule *rule, GTensor *const *results, gsize n_results);

/* Singular values, and if asked U and V^H, as gt_batch_factor() leaves them. */
GTensor *gt_batch_svd (const GtBatch *self, gboolean is_full, GTensor **u, GTensor **vh);

/* The conjugate transposes. */
GTensor *gt_adjoint (GtCall *call, GTensor *self);
