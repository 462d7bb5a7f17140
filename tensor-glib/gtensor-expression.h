#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-scalar.h>
#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_EXPRESSION (gtensor_expression_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorExpression, gtensor_expression, GTENSOR, EXPRESSION, GObject)

GTENSOR_API
GTensorExpression *gtensor_expression_parse (const gchar *text, GError **error);

GTENSOR_API
gchar *gtensor_expression_to_string (GTensorExpression *self);

GTENSOR_API
gchar *gtensor_expression_to_graphviz (GTensorExpression *self);

GTENSOR_API
gboolean gtensor_expression_equal (GTensorExpression *self, GTensorExpression *other);

GTENSOR_API
guint gtensor_expression_get_n_nodes (GTensorExpression *self);

GTENSOR_API
gchar **gtensor_expression_get_input_names (GTensorExpression *self);

GTENSOR_API
guint gtensor_expression_get_n_outputs (GTensorExpression *self);

GTENSOR_API
gchar **gtensor_expression_get_output_names (GTensorExpression *self);

GTENSOR_API
GTensorExpression *
gtensor_expression_get_output (GTensorExpression *self, guint index, GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_input (const gchar *name, GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_literal (const GTensorScalar *value);

GTENSOR_API
GTensorExpression *gtensor_expression_call (const gchar *name,
                                            GTensorExpression *const *operands,
                                            gsize n_operands,
                                            GError **error);

GTENSOR_API
GTensorExpression *
gtensor_expression_astype (GTensorExpression *self, GTensorDataType *data_type, GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_reduce (GTensorExpression *self,
                                              const gchar *name,
                                              gboolean keep_dimensions,
                                              GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_reduce_axes (GTensorExpression *self,
                                                   const gchar *name,
                                                   const gint *axes,
                                                   gsize n_axes,
                                                   const gchar *const *axis_names,
                                                   gsize n_axis_names,
                                                   gboolean keep_dimensions,
                                                   GError **error);

GTENSOR_API
GTensorExpression *
gtensor_expression_with_correction (GTensorExpression *self, gdouble correction, GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_substitute (GTensorExpression *self,
                                                  const gchar *const *names,
                                                  gsize n_names,
                                                  GTensorExpression *const *values,
                                                  gsize n_values,
                                                  GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_group (GTensorExpression *const *outputs,
                                             gsize n_outputs,
                                             const gchar *const *names,
                                             gsize n_names,
                                             GError **error);

GTENSOR_API
GTensorExpression *gtensor_expression_argument (guint place);

GTENSOR_API
GTensorExpression *gtensor_expression_from_trace (GTensorExpression *const *outputs,
                                                  gsize n_outputs,
                                                  GTensorExpression *previous,
                                                  GError **error);

GTENSOR_API
GTensor **gtensor_expression_replay (GTensorExpression *self,
                                     GTensor *const *arguments,
                                     gsize n_arguments,
                                     gsize *n_outputs,
                                     GError **error);

G_END_DECLS
