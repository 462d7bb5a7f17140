#pragma once

#include "core/tensor.h"

/* A label is a number below GT_MAX_RANK, so a GtAxes holds a set of them. */
typedef struct
{
  gint rank;
  guint8 labels[GT_MAX_RANK];
} GtLabels;

typedef struct
{
  GtLabels *inputs;
  GtLabels output;
  /* The letter of each label, or '.' for an axis of the ellipsis. */
  gchar letters[GT_MAX_RANK];
} GtEquation;

/* Fills in @equation, whose inputs the caller supplies, one for each of the usable @operands. */
gboolean gt_parse_equation (GtCall *call,
                            const gchar *text,
                            GTensor *const *operands,
                            gsize n_operands,
                            GtEquation *equation);
