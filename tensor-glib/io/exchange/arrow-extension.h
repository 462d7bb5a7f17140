#pragma once

/* The JSON that describes an item of the extension type arrow.fixed_shape_tensor. */

#include "core/types.h"
#include "runtime/call.h"

/* The shape and names are in the order of memory. The permutation gives the place in that order of
 * each of the item's own axes. */
typedef struct
{
  gint rank;
  gint64 shape[GT_MAX_RANK];
  gint64 permutation[GT_MAX_RANK];
  /* NULL or empty where there is none. */
  const gchar *names[GT_MAX_RANK];
} GtArrowItem;

gboolean gt_arrow_item_to_json (GtCall *call, const GtArrowItem *self, GString *out);

/* The item must have @n_elements. Its names are kept in @texts. */
gboolean gt_arrow_item_from_json (
    GtCall *call, GtArrowItem *self, const gchar *text, gint64 n_elements, GStringChunk *texts);
