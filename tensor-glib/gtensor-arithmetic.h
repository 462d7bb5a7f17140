#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_add (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_subtract (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_multiply (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_divide (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_floor_divide (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_remainder (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_fma (GTensor *self, GTensor *factor, GTensor *addend, GError **error);

GTENSOR_API
GTensor *gtensor_negative (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_positive (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_abs (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_abs_diff (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_sign (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_reciprocal (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_square (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_real (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_imag (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_conj (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_minimum (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_maximum (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_fmin (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_fmax (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_floor (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_ceil (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_trunc (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_round (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_round_decimals (GTensor *self, gint64 decimals, GError **error);

GTENSOR_API
GTensor *
gtensor_nan_to_num (GTensor *self, GTensor *nan, GTensor *posinf, GTensor *neginf, GError **error);

GTENSOR_API
GTensor *gtensor_copysign (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_nextafter (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_clip (GTensor *self, GTensor *low, GTensor *high, GError **error);

G_END_DECLS
