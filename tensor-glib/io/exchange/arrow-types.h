#pragma once

/* The keys, extension names and type formats of Arrow, which both export and import use. */

#include "core/types.h"

#define GT_ARROW_EXTENSION_NAME "ARROW:extension:name"
#define GT_ARROW_EXTENSION_METADATA "ARROW:extension:metadata"
#define GT_ARROW_BOOL8 "arrow.bool8"
#define GT_ARROW_FIXED_SHAPE_TENSOR "arrow.fixed_shape_tensor"
#define GT_ARROW_LIST_PREFIX "+w:"

/* Arrow has no name for the axis that an array runs along. The field's own name won't do: two
 * columns of one table would then refuse to be added. */
#define GT_ARROW_FIRST_AXIS_NAME "tensor-glib:first_dimension_name"

/* NULL for a type that Arrow lacks. */
static inline const char *
gt_arrow_type_format (GtType type)
{
  static const char *const formats[GT_N_TYPES] = {
    [GT_BOOL] = "b", [GT_I8] = "c",  [GT_I16] = "s", [GT_I32] = "i", [GT_I64] = "l", [GT_U8] = "C",
    [GT_U16] = "S",  [GT_U32] = "I", [GT_U64] = "L", [GT_F16] = "e", [GT_F32] = "f", [GT_F64] = "g",
  };

  return formats[type];
}
