#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

/* Other languages manage references themselves, so they aren't shown any of this. */
#ifndef __GI_SCANNER__

typedef GError *GTensorRefScope;

GTENSOR_API
GTensorRefScope *gtensor_ref_scope_new (GError **error);

GTENSOR_API
void gtensor_ref_scope_free (GTensorRefScope *self);

GTENSOR_API
GTensor *gtensor_ref_scope_keep (GTensorRefScope *self, GTensor *tensor);

GTENSOR_API
gpointer gtensor_ref_scope_take (GTensorRefScope *self, gpointer object);

GTENSOR_API
GTensor *gtensor_double (gdouble value, GError **error);

GTENSOR_API
GTensor *gtensor_int64 (gint64 value, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GTensorRefScope, gtensor_ref_scope_free)

#endif

G_END_DECLS
