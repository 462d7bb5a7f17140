#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_sum (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_sum_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_prod (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_prod_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_mean (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_mean_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_min (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_min_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_max (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_max_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_argmin (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_argmin_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_argmax (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_argmax_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_nansum (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_nansum_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_nanmin (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_nanmin_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_nanmax (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_nanmax_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_all (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_all_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_any (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_any_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_count_nonzero (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_count_nonzero_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

G_END_DECLS
