#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-version.h>

G_BEGIN_DECLS

GTENSOR_API
guint16 gtensor_bfloat16_from_float (gfloat value);

GTENSOR_API
guint16 gtensor_bfloat16_from_double (gdouble value);

GTENSOR_API
gfloat gtensor_bfloat16_to_float (guint16 bits);

GTENSOR_API
gdouble gtensor_bfloat16_to_double (guint16 bits);

GTENSOR_API
guint16 gtensor_float16_from_float (gfloat value);

GTENSOR_API
guint16 gtensor_float16_from_double (gdouble value);

GTENSOR_API
gfloat gtensor_float16_to_float (guint16 bits);

GTENSOR_API
gdouble gtensor_float16_to_double (guint16 bits);

G_END_DECLS
