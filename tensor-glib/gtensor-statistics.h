#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *
gtensor_cumulative_sum (GTensor *self, gint axis, gboolean include_initial, GError **error);

GTENSOR_API
GTensor *
gtensor_cumulative_prod (GTensor *self, gint axis, gboolean include_initial, GError **error);

GTENSOR_API
GTensor *gtensor_cumulative_min (GTensor *self, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_cumulative_max (GTensor *self, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_diff (GTensor *self, gint axis, gint64 order, GError **error);

GTENSOR_API
GTensor *gtensor_isclose (GTensor *self,
                          GTensor *other,
                          gdouble relative,
                          gdouble absolute,
                          gboolean equal_nan,
                          GError **error);

GTENSOR_API
GTensor *gtensor_allclose (GTensor *self,
                           GTensor *other,
                           gdouble relative,
                           gdouble absolute,
                           gboolean equal_nan,
                           GError **error);

GTENSOR_API
GTensor *gtensor_quantiles (GTensor *self, const gdouble *qs, gsize n_qs, GError **error);

GTENSOR_API
GTensor *gtensor_quantiles_axes (GTensor *self,
                                 const gdouble *qs,
                                 gsize n_qs,
                                 const gint *axes,
                                 gsize n_axes,
                                 gboolean keep_dimensions,
                                 GError **error);

GTENSOR_API
GTensor *
gtensor_histogram (GTensor *self, gint64 n_bins, GTensor *weights, GTensor **edges, GError **error);

GTENSOR_API
GTensor *gtensor_histogram_range (GTensor *self,
                                  gint64 n_bins,
                                  gdouble low,
                                  gdouble high,
                                  GTensor *weights,
                                  GTensor **edges,
                                  GError **error);

GTENSOR_API
GTensor *
gtensor_histogram_with_edges (GTensor *self, GTensor *edges, GTensor *weights, GError **error);

GTENSOR_API
GTensor *gtensor_bincount (GTensor *self, GTensor *weights, gint64 min_length, GError **error);

GTENSOR_API
GTensor *gtensor_var (GTensor *self, gdouble correction, GError **error);

GTENSOR_API
GTensor *gtensor_var_axes (GTensor *self,
                           gdouble correction,
                           const gint *axes,
                           gsize n_axes,
                           gboolean keep_dimensions,
                           GError **error);

GTENSOR_API
GTensor *gtensor_std (GTensor *self, gdouble correction, GError **error);

GTENSOR_API
GTensor *gtensor_std_axes (GTensor *self,
                           gdouble correction,
                           const gint *axes,
                           gsize n_axes,
                           gboolean keep_dimensions,
                           GError **error);

GTENSOR_API
GTensor *gtensor_logsumexp (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_logsumexp_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_nanmean (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_nanmean_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_min_magnitude (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_min_magnitude_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_max_magnitude (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_max_magnitude_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_quantile (GTensor *self, gdouble q, GError **error);

GTENSOR_API
GTensor *gtensor_quantile_axes (GTensor *self,
                                gdouble q,
                                const gint *axes,
                                gsize n_axes,
                                gboolean keep_dimensions,
                                GError **error);

GTENSOR_API
GTensor *gtensor_median (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_median_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_average (GTensor *self, GTensor *weights, GError **error);

GTENSOR_API
GTensor *gtensor_average_axes (GTensor *self,
                               GTensor *weights,
                               const gint *axes,
                               gsize n_axes,
                               gboolean keep_dimensions,
                               GError **error);

GTENSOR_API
GTensor *gtensor_nanvar (GTensor *self, gdouble correction, GError **error);

GTENSOR_API
GTensor *gtensor_nanvar_axes (GTensor *self,
                              gdouble correction,
                              const gint *axes,
                              gsize n_axes,
                              gboolean keep_dimensions,
                              GError **error);

GTENSOR_API
GTensor *gtensor_nanstd (GTensor *self, gdouble correction, GError **error);

GTENSOR_API
GTensor *gtensor_nanstd_axes (GTensor *self,
                              gdouble correction,
                              const gint *axes,
                              gsize n_axes,
                              gboolean keep_dimensions,
                              GError **error);

GTENSOR_API
GTensor *gtensor_cov (GTensor *self,
                      gint axis,
                      gdouble correction,
                      GTensor *frequencies,
                      GTensor *weights,
                      GError **error);

GTENSOR_API
GTensor *gtensor_corrcoef (GTensor *self, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_nanmedian (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_nanmedian_axes (
    GTensor *self, const gint *axes, gsize n_axes, gboolean keep_dimensions, GError **error);

GTENSOR_API
GTensor *gtensor_digitize (GTensor *self, GTensor *edges, gboolean right, GError **error);

G_END_DECLS
