#pragma once

/* What each reduction computes, as the text of a program. Its state is a few fields.
 *
 * The host can't see that a kernel overflowed without waiting for it, so nothing is retried as on the
 * CPU. A float sum keeps a second total of scaled-down elements, for use if the first isn't finite, and
 * a float product keeps its exponent in an integer. */

#include "backends/gpu/launch.h"

#define GT_MAX_FIELDS 5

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
  /* Lines that define names for the `single` texts and for the `result`, or NULL. */
  const gchar *before_single;
  const gchar *before_result;
} GtFold;

/* For elements of @type. If they are f64 that was @widened from another type, no sum of them or of
 * their squares can leave its range. */
GtFold gt_fold_for (GtReduction reduction, GtType type, gboolean is_widened);

/* These append lines that define t_0, t_1... as the state of `element`, and that define `outcome` as
 * the result of s_0, s_1... */
void gt_fold_write_single (const GtFold *self, GString *body, const gchar *indent);
void gt_fold_write_outcome (const GtFold *self, GString *body, const gchar *indent);

/* Adds the arguments empty_0, empty_1... */
void gt_fold_add_to_launch (const GtFold *self, GtLaunch *launch);
