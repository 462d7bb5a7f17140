#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
gboolean gtensor_equal (GTensor *self, GTensor *other);

GTENSOR_API
GTensor *gtensor_eq (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_ne (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_lt (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_le (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_gt (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_ge (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_isnan (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_isinf (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_isfinite (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_signbit (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_logical_and (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_logical_or (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_logical_xor (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_logical_not (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_where (GTensor *self, GTensor *if_true, GTensor *if_false, GError **error);

GTENSOR_API
GTensor *gtensor_bitwise_and (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_bitwise_or (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_bitwise_xor (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_bitwise_invert (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_bitwise_left_shift (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_bitwise_right_shift (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_popcount (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_count_leading_zeros (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_count_trailing_zeros (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_bit_reverse (GTensor *self, GError **error);

G_END_DECLS
