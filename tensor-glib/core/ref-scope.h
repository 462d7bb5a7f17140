#pragma once

/* How the results of a public function reach a GTensorRefScope, when the function's `error` is one.
 * GT_INVOKE does this for a declared operation. Any other function that takes a GError and gives a tensor,
 * or a list of them, ends with `return GT_GIVE (result);`. The library's own code must therefore never pass
 * its caller's `error` to a public function that gives tensors. */

#include <tensor-glib/gtensor-tensor.h>

typedef struct _GtRefScope GtRefScope;

/* Spares most programs a look at their thread's scopes on each call. */
extern gboolean gt_has_had_ref_scopes;

GtRefScope *gt_look_up_ref_scope (GError **error);

/* The open scope that @error is, or NULL if it is an ordinary location. */
static inline GtRefScope *
gt_ref_scope_at (GError **error)
{
  return G_UNLIKELY (g_atomic_int_get (&gt_has_had_ref_scopes)) ? gt_look_up_ref_scope (error)
                                                                : NULL;
}

/* These give back their last argument, which @scope then owns. Either may be NULL. */
GTensor *gt_give_tensor (GtRefScope *scope, GTensor *tensor);
GTensor **gt_give_list (GtRefScope *scope, GTensor **list);

#define GT_GIVE(result)                                                                            \
  _Generic((result), GTensor * *: gt_give_list, default: gt_give_tensor) (gt_ref_scope_at (error), result)
