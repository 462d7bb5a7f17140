#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

/**
 * GTENSOR_VARIANT_TYPE_STRING:
 *
 * The type of a tensor as a #GVariant, which is also its D-Bus signature. It will never change.
 *
 * Since: 1.0
 */
#define GTENSOR_VARIANT_TYPE_STRING "(saxasay)"

GTENSOR_API
GVariant *gtensor_to_variant (GTensor *self, GError **error);

GTENSOR_API
GTensor *gtensor_from_variant (GVariant *variant, GError **error);

G_END_DECLS
