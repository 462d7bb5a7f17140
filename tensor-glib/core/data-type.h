#pragma once

/* Converts between a GtType, its name, and the GTensorDataType object that users see. */

#include "core/types.h"

#include <tensor-glib/gtensor-data-type.h>

const gchar *gt_type_name (GtType type);
gboolean gt_look_up_type (const gchar *name, GtType *type);
GTensorDataType *gt_type_object (GtType type);

GtType gt_type_of (GTensorDataType *data_type);

/* For the constructor of each class. */
void gt_data_type_set_up (GTensorDataType *self, GTensorValueType value_type);
