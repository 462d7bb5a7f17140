#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <gio/gio.h>
#include <tensor-glib/gtensor-expression.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_evaluate (const gchar *text,
                           const gchar *const *names,
                           gsize n_names,
                           GTensor *const *tensors,
                           gsize n_tensors,
                           GCancellable *cancellable,
                           GError **error);

#ifndef __GI_SCANNER__

/**
 * GTENSOR_WITH_DOUBLE:
 * @name: the name of an input
 * @value: its value, of any arithmetic type
 *
 * Passes a plain number to gtensor_evaluate_with(), as a float literal.
 *
 * Since: 1.1
 */
#define GTENSOR_WITH_DOUBLE(name, value) "=double", (name), (gdouble) (value)

/**
 * GTENSOR_WITH_INT64:
 * @name: the name of an input
 * @value: its value, of any integer type
 *
 * Passes a plain number to gtensor_evaluate_with(), as an integer literal.
 *
 * Since: 1.1
 */
#define GTENSOR_WITH_INT64(name, value) "=int64", (name), (gint64) (value)

GTENSOR_API
GTensor *gtensor_evaluate_with (const gchar *text, GError **error, ...) G_GNUC_NULL_TERMINATED;

#endif

GTENSOR_API
GTensor **gtensor_evaluate_all (const gchar *text,
                                const gchar *const *names,
                                gsize n_names,
                                GTensor *const *tensors,
                                gsize n_tensors,
                                gsize *n_outputs,
                                GCancellable *cancellable,
                                GError **error);

GTENSOR_API
void gtensor_evaluate_async (const gchar *text,
                             const gchar *const *names,
                             gsize n_names,
                             GTensor *const *tensors,
                             gsize n_tensors,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);

GTENSOR_API
GTensor *gtensor_evaluate_finish (GAsyncResult *result, GError **error);

GTENSOR_API
void gtensor_evaluate_all_async (const gchar *text,
                                 const gchar *const *names,
                                 gsize n_names,
                                 GTensor *const *tensors,
                                 gsize n_tensors,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);

GTENSOR_API
GTensor **gtensor_evaluate_all_finish (GAsyncResult *result, gsize *n_outputs, GError **error);

GTENSOR_API
GTensor *gtensor_expression_evaluate (GTensorExpression *self,
                                      const gchar *const *names,
                                      gsize n_names,
                                      GTensor *const *tensors,
                                      gsize n_tensors,
                                      GCancellable *cancellable,
                                      GError **error);

GTENSOR_API
GTensor **gtensor_expression_evaluate_all (GTensorExpression *self,
                                           const gchar *const *names,
                                           gsize n_names,
                                           GTensor *const *tensors,
                                           gsize n_tensors,
                                           gsize *n_outputs,
                                           GCancellable *cancellable,
                                           GError **error);

GTENSOR_API
void gtensor_expression_evaluate_async (GTensorExpression *self,
                                        const gchar *const *names,
                                        gsize n_names,
                                        GTensor *const *tensors,
                                        gsize n_tensors,
                                        GCancellable *cancellable,
                                        GAsyncReadyCallback callback,
                                        gpointer user_data);

GTENSOR_API
GTensor *
gtensor_expression_evaluate_finish (GTensorExpression *self, GAsyncResult *result, GError **error);

GTENSOR_API
void gtensor_expression_evaluate_all_async (GTensorExpression *self,
                                            const gchar *const *names,
                                            gsize n_names,
                                            GTensor *const *tensors,
                                            gsize n_tensors,
                                            GCancellable *cancellable,
                                            GAsyncReadyCallback callback,
                                            gpointer user_data);

GTENSOR_API
GTensor **gtensor_expression_evaluate_all_finish (GTensorExpression *self,
                                                  GAsyncResult *result,
                                                  gsize *n_outputs,
                                                  GError **error);

GTENSOR_API
GTensor **gtensor_expression_interpret (GTensorExpression *self,
                                        const gchar *const *names,
                                        gsize n_names,
                                        GTensor *const *tensors,
                                        gsize n_tensors,
                                        gsize *n_outputs,
                                        GError **error);

GTENSOR_API
GTensor **gtensor_expression_check (GTensorExpression *self,
                                    const gchar *const *names,
                                    gsize n_names,
                                    GTensor *const *tensors,
                                    gsize n_tensors,
                                    gsize *n_outputs,
                                    GError **error);

GTENSOR_API
gchar *gtensor_expression_explain (GTensorExpression *self,
                                   const gchar *const *names,
                                   gsize n_names,
                                   GTensor *const *tensors,
                                   gsize n_tensors,
                                   GError **error);

G_END_DECLS
