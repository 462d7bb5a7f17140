#pragma once

/* What the factorizations share: a batch of matrices, in the form that the job "factor" takes.
 *
 * That job works as LAPACK does, in place on packed column-major matrices. So an operation copies its
 * input, factors the copy, and then presents what the job left there. Cholesky's is in outline:
 *
 *   gt_batch_init (&batch, call, self, TRUE);
 *   factor = gt_batch_copy (&batch, self);
 *   gt_batch_factor (&batch, GT_FACTOR_CHOLESKY, (GTensor *[]){ factor, NULL });
 *   result = gt_batch_present (&batch, factor, batch.row_name, batch.column_name); */

#include "backends/jobs.h"
#include "core/declaration.h"

typedef struct
{
  GtCall *call;
  GTensor *input;
  /* The right-hand sides of a system of equations, or NULL. */
  GTensor *sides;
  /* The axes before the matrices. */
  GtLayout layout;
  gint64 n_rows;
  gint64 n_columns;
  const gchar *row_name;
  const gchar *column_name;
  /* The type to compute in, and the type of the results. */
  GtType type;
  GtType result_type;
} GtBatch;

/* If this fails, the functions below can still be called, and do nothing. */
gboolean gt_batch_init (GtBatch *self, GtCall *call, GTensor *input, gboolean needs_square);

/* Broadcasts the batch and promotes its type to take in right-hand @sides. Gives a copy of those as
 * matrices, for gt_batch_factor(). */
GTensor *gt_batch_add_sides (GtBatch *self, GTensor *sides);

/* Undoes the broadcasting of the matrices, so that each is factored once. Gives the axes along which
 * they were repeated. */
GtAxes gt_batch_drop_repeats (GtBatch *self);

/* Unnamed operands for gt_batch_factor(). A negative length leaves that axis out. */
GTensor *gt_batch_allocate (const GtBatch *self, GtType type, gint64 n_rows, gint64 n_columns);
GTensor *gt_batch_copy (const GtBatch *self, GTensor *matrices);
GTensor *gt_batch_identity (const GtBatch *self, gint64 n_rows, gint64 n_columns);

/* For orthonormal columns that a factorization gives. Where the batch's matrices are empty no job runs,
 * so these are then the identity. */
GTensor *gt_batch_allocate_basis (const GtBatch *self, gint64 n_rows, gint64 n_columns);

/* Runs the job on @operands, which end with NULL, and names any matrix that has no such
 * factorization in an error. It does nothing to empty matrices. */
void gt_batch_factor (const GtBatch *self, GtFactorization factorization, GTensor *const *operands);

/* The singular values, and if asked U and V^H, as gt_batch_factor() leaves them. */
GTensor *gt_batch_svd (const GtBatch *self, gboolean is_full, GTensor **u, GTensor **vh);

/* Gives a result its precision, row-major order, and names for the batch and up to two more axes. A
 * result that came from gt_batch_factor() is recorded as having no rule, so that a backward pass
 * refuses it, unless a declaration or gt_batch_record() then gives it one. */
GTensor *gt_batch_present (const GtBatch *self,
                           GTensor *result,
                           const gchar *row_name,
                           const gchar *column_name);

/* The same for the solutions of a system, which are vectors if its right-hand side was one. */
GTensor *gt_batch_present_solution (const GtBatch *self, GTensor *solution);

/* For a @rule that a declaration can't give, as it holds only for some arguments or results. The rule
 * finds the matrices and then @results among its saved tensors, as it would with a declaration. */
void
gt_batch_record (const GtBatch *self, const GtRule *rule, GTensor *const *results, gsize n_results);

/* The conjugate transposes. */
GTensor *gt_adjoint (GtCall *call, GTensor *self);
