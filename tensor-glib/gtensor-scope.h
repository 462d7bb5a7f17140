#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_SCOPE (gtensor_scope_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorScope, gtensor_scope, GTENSOR, SCOPE, GObject)

GTENSOR_API
GTensorScope *gtensor_scope_new (void);

GTENSOR_API
GTensor *gtensor_scope_keep (GTensorScope *self, GTensor *tensor);

GTENSOR_API
void gtensor_scope_suspend (GTensorScope *self);

GTENSOR_API
void gtensor_scope_resume (GTensorScope *self);

GTENSOR_API
void gtensor_scope_close (GTensorScope *self);

G_END_DECLS
