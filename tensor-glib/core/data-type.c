/* The names of the element types, and the base class that answers questions about one. */

#include "core/data-type.h"

/**
 * SECTION:gtensor-data-type
 * @title: GTensorDataType
 * @short_description: The type of a tensor's elements
 *
 * There are 15 element types, each with one shared instance that lives as long as the process.
 * C code reaches them through macros such as %GTENSOR_F32, and any code through
 * gtensor_data_type_from_name().
 */

/**
 * GTensorDataType:
 *
 * An element type.
 *
 * Since: 1.0
 */
typedef struct
{
  GtType type;
} GTensorDataTypePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GTensorDataType, gtensor_data_type, G_TYPE_OBJECT)

G_STATIC_ASSERT ((gint) GT_C128 == (gint) GTENSOR_VALUE_TYPE_COMPLEX128);

/* The canonical name comes first. */
static const gchar *const names[GT_N_TYPES][5] = {
  [GT_BOOL] = { "bool", "boolean", "i1", "pred" },
  [GT_I8] = { "i8", "int8" },
  [GT_I16] = { "i16", "int16" },
  [GT_I32] = { "i32", "int32" },
  [GT_I64] = { "i64", "int64" },
  [GT_U8] = { "ui8", "uint8", "u8" },
  [GT_U16] = { "ui16", "uint16", "u16" },
  [GT_U32] = { "ui32", "uint32", "u32" },
  [GT_U64] = { "ui64", "uint64", "u64" },
  [GT_F16] = { "f16", "float16" },
  [GT_BF16] = { "bf16", "bfloat16" },
  [GT_F32] = { "f32", "float32" },
  [GT_F64] = { "f64", "float64" },
  [GT_C64] = { "c64", "complex64" },
  [GT_C128] = { "c128", "complex128" },
};

enum
{
  PROP_NAME = 1,
  PROP_BIT_WIDTH,
  PROP_ITEM_SIZE,
  N_PROPERTIES
};

static void
gtensor_data_type_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GTensorDataType *self = GTENSOR_DATA_TYPE (object);

  switch (id)
    {
    case PROP_NAME:
      g_value_set_string (value, gtensor_data_type_get_name (self));
      break;
    case PROP_BIT_WIDTH:
      g_value_set_uint (value, gtensor_data_type_get_bit_width (self));
      break;
    case PROP_ITEM_SIZE:
      g_value_set_ulong (value, gtensor_data_type_get_item_size (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
gtensor_data_type_class_init (GTensorDataTypeClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamSpec *specs[N_PROPERTIES] = { NULL };

  /**
   * GTensorDataType:name:
   *
   * The canonical name, such as `f32`.
   *
   * Since: 1.0
   */
  specs[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, flags);

  /**
   * GTensorDataType:bit-width:
   *
   * The bits of information in an element.
   *
   * Since: 1.0
   */
  specs[PROP_BIT_WIDTH] = g_param_spec_uint ("bit-width", NULL, NULL, 1, 128, 1, flags);

  /**
   * GTensorDataType:item-size:
   *
   * The bytes that an element occupies.
   *
   * Since: 1.0
   */
  specs[PROP_ITEM_SIZE] = g_param_spec_ulong ("item-size", NULL, NULL, 1, 16, 1, flags);

  G_OBJECT_CLASS (klass)->get_property = gtensor_data_type_get_property;
  g_object_class_install_properties (G_OBJECT_CLASS (klass), N_PROPERTIES, specs);
}

static void
gtensor_data_type_init (GTensorDataType *self)
{
}

void
gt_data_type_set_up (GTensorDataType *self, GTensorValueType value_type)
{
  GTensorDataTypePrivate *priv = gtensor_data_type_get_instance_private (self);

  priv->type = (GtType) value_type;
}

GtType
gt_type_of (GTensorDataType *data_type)
{
  const GTensorDataTypePrivate *priv = gtensor_data_type_get_instance_private (data_type);

  return priv->type;
}

gboolean
gt_look_up_type (const gchar *name, GtType *type)
{
  for (*type = 0; *type < GT_N_TYPES; (*type)++)
    if (g_strv_contains (names[*type], name))
      return TRUE;
  return FALSE;
}

const gchar *
gt_type_name (GtType type)
{
  return names[type][0];
}

/**
 * gtensor_data_type_get_value_type:
 * @self: a #GTensorDataType
 *
 * Gives the type as a number.
 *
 * Returns: the matching #GTensorValueType
 *
 * Since: 1.0
 */
GTensorValueType
gtensor_data_type_get_value_type (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), 0);

  return (GTensorValueType) gt_type_of (self);
}

/**
 * gtensor_data_type_get_name:
 * @self: a #GTensorDataType
 *
 * Gives the canonical name, which counts bits: `bool`, `i8`, `ui8`, `bf16`, `f32`, `c64`.
 *
 * Returns: the name
 *
 * Since: 1.0
 */
const gchar *
gtensor_data_type_get_name (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), NULL);

  return gt_type_name (gt_type_of (self));
}

/**
 * gtensor_data_type_get_bit_width:
 * @self: a #GTensorDataType
 *
 * Gives the bits of information in an element: 1 for bool, although it occupies a byte.
 *
 * Returns: the width in bits
 *
 * Since: 1.0
 */
guint
gtensor_data_type_get_bit_width (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), 0);

  return gt_type_of (self) == GT_BOOL ? 1 : 8 * gt_type_size (gt_type_of (self));
}

/**
 * gtensor_data_type_get_item_size:
 * @self: a #GTensorDataType
 *
 * Gives the room that an element takes in memory.
 *
 * Returns: the size in bytes
 *
 * Since: 1.0
 */
gsize
gtensor_data_type_get_item_size (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), 0);

  return gt_type_size (gt_type_of (self));
}

/**
 * gtensor_data_type_get_category:
 * @self: a #GTensorDataType
 *
 * Gives the kind of number that the type holds.
 *
 * Returns: the category
 *
 * Since: 1.0
 */
GTensorCategory
gtensor_data_type_get_category (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), 0);

  switch (gt_type_kind (gt_type_of (self)))
    {
    case GT_BOOLEAN:
      return GTENSOR_CATEGORY_BOOLEAN;
    case GT_SIGNED:
      return GTENSOR_CATEGORY_SIGNED_INTEGER;
    case GT_UNSIGNED:
      return GTENSOR_CATEGORY_UNSIGNED_INTEGER;
    case GT_COMPLEX:
      return GTENSOR_CATEGORY_COMPLEX;
    default:
      return GTENSOR_CATEGORY_FLOATING_POINT;
    }
}

/**
 * gtensor_data_type_is_bool:
 * @self: a #GTensorDataType
 *
 * Tells whether the type holds truth values.
 *
 * Returns: %TRUE for bool
 *
 * Since: 1.0
 */
gboolean
gtensor_data_type_is_bool (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), FALSE);

  return gt_type_is (gt_type_of (self), GT_BOOLEAN);
}

/**
 * gtensor_data_type_is_int:
 * @self: a #GTensorDataType
 *
 * Tells whether the type holds signed integers.
 *
 * Returns: %TRUE for i8, i16, i32 and i64
 *
 * Since: 1.0
 */
gboolean
gtensor_data_type_is_int (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), FALSE);

  return gt_type_is (gt_type_of (self), GT_SIGNED);
}

/**
 * gtensor_data_type_is_uint:
 * @self: a #GTensorDataType
 *
 * Tells whether the type holds unsigned integers.
 *
 * Returns: %TRUE for ui8, ui16, ui32 and ui64
 *
 * Since: 1.0
 */
gboolean
gtensor_data_type_is_uint (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), FALSE);

  return gt_type_is (gt_type_of (self), GT_UNSIGNED);
}

/**
 * gtensor_data_type_is_float:
 * @self: a #GTensorDataType
 *
 * Tells whether the type holds real floating-point numbers.
 *
 * Returns: %TRUE for f16, bf16, f32 and f64
 *
 * Since: 1.0
 */
gboolean
gtensor_data_type_is_float (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), FALSE);

  return gt_type_is (gt_type_of (self), GT_FLOAT);
}

/**
 * gtensor_data_type_is_complex:
 * @self: a #GTensorDataType
 *
 * Tells whether the type holds complex numbers.
 *
 * Returns: %TRUE for c64 and c128
 *
 * Since: 1.0
 */
gboolean
gtensor_data_type_is_complex (GTensorDataType *self)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), FALSE);

  return gt_type_is (gt_type_of (self), GT_COMPLEX);
}

/**
 * gtensor_data_type_equal:
 * @self: a #GTensorDataType
 * @other: (nullable): the type to compare with
 *
 * Compares by meaning: an instance made directly equals the shared one.
 *
 * Returns: whether both are the same element type
 *
 * Since: 1.0
 */
gboolean
gtensor_data_type_equal (GTensorDataType *self, GTensorDataType *other)
{
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (self), FALSE);
  g_return_val_if_fail (other == NULL || GTENSOR_IS_DATA_TYPE (other), FALSE);

  return other != NULL && gt_type_of (self) == gt_type_of (other);
}
