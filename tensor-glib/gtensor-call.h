#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-operation.h>
#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

GTENSOR_API
GTensor *gtensor_call (
    const gchar *name, GTensor *const *inputs, gsize n_inputs, GTensor *output, GError **error);

GTENSOR_API
GTensor *gtensor_operation_call_with_number (GTensorOperation *self,
                                             GTensor *tensor,
                                             gdouble number,
                                             GError **error);

GTENSOR_API
GTensorDataType *gtensor_result_type (GTensor *const *tensors, gsize n_tensors, GError **error);

G_END_DECLS
