#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_GRADIENT_CONTEXT (gtensor_gradient_context_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorGradientContext, gtensor_gradient_context, GTENSOR, GRADIENT_CONTEXT, GObject)

/**
 * GTensorGradientFunc:
 * @context: what the rule is given, and where it puts its results; valid until it returns
 * @user_data: (closure): what gtensor_with_gradient_rule() was given
 *
 * A backward rule. It runs on the thread of the backward pass, and sets the gradient of each input
 * that needs one, or else fails. Made of ordinary operations, it can be differentiated in turn.
 *
 * Since: 1.0
 */
typedef void (*GTensorGradientFunc) (GTensorGradientContext *context, gpointer user_data);

GTENSOR_API
GTensor *gtensor_with_gradient_rule (GTensor *self,
                                     GTensor *const *inputs,
                                     gsize n_inputs,
                                     GTensor *const *saved,
                                     gsize n_saved,
                                     GTensorGradientFunc rule,
                                     gpointer user_data,
                                     GDestroyNotify destroy,
                                     GError **error);

GTENSOR_API
GObject *gtensor_take_rule_token (GObject *owner);

GTENSOR_API
GTensor *gtensor_gradient_context_get_output_gradient (GTensorGradientContext *self);

GTENSOR_API
guint gtensor_gradient_context_get_n_saved (GTensorGradientContext *self);

GTENSOR_API
GTensor *gtensor_gradient_context_get_saved (GTensorGradientContext *self, guint index);

GTENSOR_API
gboolean gtensor_gradient_context_needs_gradient (GTensorGradientContext *self, guint input);

GTENSOR_API
void gtensor_gradient_context_set_input_gradient (GTensorGradientContext *self,
                                                  guint input,
                                                  GTensor *gradient);

GTENSOR_API
void gtensor_gradient_context_fail (GTensorGradientContext *self, const gchar *message);

G_END_DECLS
