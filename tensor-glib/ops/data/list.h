#pragma once

/* NULL-terminated arrays of tensors, for operations that return several. */

#include "core/tensor.h"

#include <tensor-glib/gtensor-arrange.h>

GTensor **gt_list_new (GtCall *call, gint64 n_tensors);

/* Hands over @list and its length, or frees it if the call has failed. */
GTensor **gt_list_finish (GtCall *call, GTensor **list, gsize *n_tensors);

/* Gives @list, which may be NULL, with its length in the optional @n_tensors. A public function passes
 * the result of a GT_DECLARE_LIST through this. */
GTensor **gt_list_count (GTensor **list, gsize *n_tensors);

/* Hands over an optional result, unless the call has failed. */
static inline void
gt_give (GtCall *call, GTensor **out, GTensor *result)
{
  if (out != NULL)
    *out = call->failed ? NULL : g_object_ref (result);
}
