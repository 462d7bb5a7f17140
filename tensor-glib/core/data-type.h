#pragma once

#include "core/types.h"

#include <tensor-glib/gtensor-data-type.h>

const gchar *gt_type_name (GtType type);
gboolean gt_look_up_type (const gchar *name, GtType *type);
GTensorDataType *gt_type_object (GtType type);

static inline GtType
gt_type_of (GTensorDataType *data_type)
{
  return (GtType) GTENSOR_DATA_TYPE_GET_CLASS (data_type)->value_type;
}
