/* The class of each element type, and the one instance of each that the library shares. */

#include "core/data-type.h"
#include "runtime/call.h"

#include <tensor-glib/gtensor-data-types.h>

/**
 * SECTION:gtensor-data-types
 * @title: Data type classes
 * @short_description: One class for each element type
 *
 * The classes let bindings test for a type, or a family of types, as they test for any class.
 * All behaviour is in #GTensorDataType. An instance made here equals the shared one.
 */

#define DEFINE_FAMILY(Name, name, PARENT)                                                          \
  G_DEFINE_ABSTRACT_TYPE (GTensor##Name##DataType, gtensor_##name##_data_type,                     \
                          GTENSOR_TYPE_##PARENT)                                                   \
  static void gtensor_##name##_data_type_init (GTensor##Name##DataType *self) {}                   \
  static void gtensor_##name##_data_type_class_init (GTensor##Name##DataTypeClass *klass) {}

/* A final class, and its constructor. */
#define DEFINE_MEMBER(Name, name, NAME, Family, PARENT)                                            \
  struct _GTensor##Name##DataType                                                                  \
  {                                                                                                \
    GTensor##Family##DataType parent_instance;                                                     \
  };                                                                                               \
  G_DEFINE_FINAL_TYPE (GTensor##Name##DataType, gtensor_##name##_data_type, GTENSOR_TYPE_##PARENT) \
  static void gtensor_##name##_data_type_class_init (GTensor##Name##DataTypeClass *klass) {}       \
  static void gtensor_##name##_data_type_init (GTensor##Name##DataType *self)                      \
  {                                                                                                \
    gt_data_type_set_up (GTENSOR_DATA_TYPE (self), GTENSOR_VALUE_TYPE_##NAME);                     \
  }                                                                                                \
  GTensor##Name##DataType *gtensor_##name##_data_type_new (void)                                   \
  {                                                                                                \
    return g_object_new (gtensor_##name##_data_type_get_type (), NULL);                            \
  }

/**
 * GTensorNumericDataType:
 *
 * The parent of every element type but bool.
 *
 * Since: 1.0
 */
DEFINE_FAMILY (Numeric, numeric, DATA_TYPE)

/**
 * GTensorIntegerDataType:
 *
 * The parent of the signed and unsigned integer types.
 *
 * Since: 1.0
 */
DEFINE_FAMILY (Integer, integer, NUMERIC_DATA_TYPE)

/**
 * GTensorFloatingPointDataType:
 *
 * The parent of the real floating-point types.
 *
 * Since: 1.0
 */
DEFINE_FAMILY (FloatingPoint, floating_point, NUMERIC_DATA_TYPE)

/**
 * GTensorComplexDataType:
 *
 * The parent of the complex types.
 *
 * Since: 1.0
 */
DEFINE_FAMILY (Complex, complex, NUMERIC_DATA_TYPE)

/**
 * GTensorBooleanDataType:
 *
 * bool: truth values, one byte each.
 *
 * Since: 1.0
 */

/**
 * gtensor_boolean_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_BOOL.
 *
 * Returns: (transfer full): the type bool
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Boolean, boolean, BOOLEAN, , DATA_TYPE)

/**
 * GTensorInt8DataType:
 *
 * i8: signed 8-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_int8_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_I8.
 *
 * Returns: (transfer full): the type i8
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Int8, int8, INT8, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorInt16DataType:
 *
 * i16: signed 16-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_int16_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_I16.
 *
 * Returns: (transfer full): the type i16
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Int16, int16, INT16, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorInt32DataType:
 *
 * i32: signed 32-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_int32_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_I32.
 *
 * Returns: (transfer full): the type i32
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Int32, int32, INT32, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorInt64DataType:
 *
 * i64: signed 64-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_int64_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_I64.
 *
 * Returns: (transfer full): the type i64
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Int64, int64, INT64, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorUInt8DataType:
 *
 * ui8: unsigned 8-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_uint8_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_UI8.
 *
 * Returns: (transfer full): the type ui8
 *
 * Since: 1.0
 */
DEFINE_MEMBER (UInt8, uint8, UINT8, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorUInt16DataType:
 *
 * ui16: unsigned 16-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_uint16_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_UI16.
 *
 * Returns: (transfer full): the type ui16
 *
 * Since: 1.0
 */
DEFINE_MEMBER (UInt16, uint16, UINT16, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorUInt32DataType:
 *
 * ui32: unsigned 32-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_uint32_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_UI32.
 *
 * Returns: (transfer full): the type ui32
 *
 * Since: 1.0
 */
DEFINE_MEMBER (UInt32, uint32, UINT32, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorUInt64DataType:
 *
 * ui64: unsigned 64-bit integers.
 *
 * Since: 1.0
 */

/**
 * gtensor_uint64_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_UI64.
 *
 * Returns: (transfer full): the type ui64
 *
 * Since: 1.0
 */
DEFINE_MEMBER (UInt64, uint64, UINT64, Integer, INTEGER_DATA_TYPE)

/**
 * GTensorFloat16DataType:
 *
 * f16: IEEE 754 binary16 numbers.
 *
 * Since: 1.0
 */

/**
 * gtensor_float16_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_F16.
 *
 * Returns: (transfer full): the type f16
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Float16, float16, FLOAT16, FloatingPoint, FLOATING_POINT_DATA_TYPE)

/**
 * GTensorBFloat16DataType:
 *
 * bf16: 16-bit floats with the range of f32.
 *
 * Since: 1.0
 */

/**
 * gtensor_bfloat16_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_BF16.
 *
 * Returns: (transfer full): the type bf16
 *
 * Since: 1.0
 */
DEFINE_MEMBER (BFloat16, bfloat16, BFLOAT16, FloatingPoint, FLOATING_POINT_DATA_TYPE)

/**
 * GTensorFloat32DataType:
 *
 * f32: IEEE 754 binary32 numbers.
 *
 * Since: 1.0
 */

/**
 * gtensor_float32_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_F32.
 *
 * Returns: (transfer full): the type f32
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Float32, float32, FLOAT32, FloatingPoint, FLOATING_POINT_DATA_TYPE)

/**
 * GTensorFloat64DataType:
 *
 * f64: IEEE 754 binary64 numbers.
 *
 * Since: 1.0
 */

/**
 * gtensor_float64_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_F64.
 *
 * Returns: (transfer full): the type f64
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Float64, float64, FLOAT64, FloatingPoint, FLOATING_POINT_DATA_TYPE)

/**
 * GTensorComplex64DataType:
 *
 * c64: complex numbers of two f32.
 *
 * Since: 1.0
 */

/**
 * gtensor_complex64_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_C64.
 *
 * Returns: (transfer full): the type c64
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Complex64, complex64, COMPLEX64, Complex, COMPLEX_DATA_TYPE)

/**
 * GTensorComplex128DataType:
 *
 * c128: complex numbers of two f64.
 *
 * Since: 1.0
 */

/**
 * gtensor_complex128_data_type_new:
 *
 * Makes an instance equal to %GTENSOR_C128.
 *
 * Returns: (transfer full): the type c128
 *
 * Since: 1.0
 */
DEFINE_MEMBER (Complex128, complex128, COMPLEX128, Complex, COMPLEX_DATA_TYPE)

static GType (*const classes[GT_N_TYPES]) (void) = {
  [GT_BOOL] = gtensor_boolean_data_type_get_type,
  [GT_I8] = gtensor_int8_data_type_get_type,
  [GT_I16] = gtensor_int16_data_type_get_type,
  [GT_I32] = gtensor_int32_data_type_get_type,
  [GT_I64] = gtensor_int64_data_type_get_type,
  [GT_U8] = gtensor_uint8_data_type_get_type,
  [GT_U16] = gtensor_uint16_data_type_get_type,
  [GT_U32] = gtensor_uint32_data_type_get_type,
  [GT_U64] = gtensor_uint64_data_type_get_type,
  [GT_F16] = gtensor_float16_data_type_get_type,
  [GT_BF16] = gtensor_bfloat16_data_type_get_type,
  [GT_F32] = gtensor_float32_data_type_get_type,
  [GT_F64] = gtensor_float64_data_type_get_type,
  [GT_C64] = gtensor_complex64_data_type_get_type,
  [GT_C128] = gtensor_complex128_data_type_get_type,
};

GTensorDataType *
gt_type_object (GtType type)
{
  static GTensorDataType *shared[GT_N_TYPES];

  if (g_once_init_enter (&shared[type]))
    g_once_init_leave (&shared[type], g_object_new (classes[type](), NULL));
  return shared[type];
}

/**
 * gtensor_data_type_from_name:
 * @name: a short name that counts bits (`f32`, `ui8`, `u8`, `c64`), a long one (`float32`), or
 *   `bool`, `i1` or `pred`
 * @error: return location for a #GError, or %NULL
 *
 * Looks up an element type.
 *
 * Returns: (transfer none): the shared instance, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_data_type_from_name (const gchar *name, GError **error)
{
  GT_REQUIRE (name != NULL, NULL);

  g_autoptr (GString) known = NULL;
  GtType found;

  if (gt_look_up_type (name, &found))
    return gt_type_object (found);

  known = g_string_new (NULL);
  for (GtType type = 0; type < GT_N_TYPES; type++)
    g_string_append_printf (known, " %s", gt_type_name (type));
  return gt_fail_null (GT_CALL ("from_name", error), TYPE, "unknown data type '%s' (known:%s)",
                       name, known->str);
}

/**
 * gtensor_data_type_from_value_type:
 * @value_type: an element type as a number
 *
 * Gives the element type that a #GTensorValueType stands for.
 *
 * Returns: (transfer none): the shared instance
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_data_type_from_value_type (GTensorValueType value_type)
{
  g_return_val_if_fail ((guint) value_type < GT_N_TYPES, NULL);

  return gt_type_object ((GtType) value_type);
}
