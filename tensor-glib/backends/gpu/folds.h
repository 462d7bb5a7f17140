#pragma once

/* What each reduction computes, as the text of a program. Its state is one to three fields. */

#include "core/operations.h"
#include "core/scalar.h"

#define GT_MAX_FIELDS 3

typedef struct
{
  gint n_fields;
  GtType types[GT_MAX_FIELDS];
  /* The state of no elements. */
  GTensorScalar empty[GT_MAX_FIELDS];
  /* The state of one `element`, at `position` among those whose first is `origin`. */
  const gchar *single[GT_MAX_FIELDS];
  /* One line that merges the state t_0, t_1... into s_0, s_1... */
  const gchar *merge;
  /* The result, from s_0, s_1... and the number of elements as a `divisor` of the first type. */
  const gchar *result;
  gboolean needs_position;
  gboolean needs_origin;
} GtFold;

/* For elements of @type. */
GtFold gt_fold_for (GtReduction reduction, GtType type);
