#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_pow (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_sqrt (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_rsqrt (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_cbrt (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_hypot (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_exp (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_exp2 (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_expm1 (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_log (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_log2 (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_log10 (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_log1p (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_logaddexp (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_sigmoid (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_erf (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_erfc (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_sin (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_cos (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_tan (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_asin (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_acos (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_atan (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_atan2 (GTensor *self, GTensor *other, GError **error);

GTENSOR_API
GTensor *gtensor_sinh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_cosh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_tanh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_asinh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_acosh (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_atanh (GTensor *self, GError **error);

G_END_DECLS
