#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-data-type.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_NUMERIC_DATA_TYPE (gtensor_numeric_data_type_get_type ())
GTENSOR_API
G_DECLARE_DERIVABLE_TYPE (
    GTensorNumericDataType, gtensor_numeric_data_type, GTENSOR, NUMERIC_DATA_TYPE, GTensorDataType)

/**
 * GTensorNumericDataTypeClass:
 *
 * The class of every element type but bool.
 *
 * Since: 1.0
 */
struct _GTensorNumericDataTypeClass
{
  /*< private >*/
  GTensorDataTypeClass parent_class;
};

#define GTENSOR_TYPE_INTEGER_DATA_TYPE (gtensor_integer_data_type_get_type ())
GTENSOR_API
G_DECLARE_DERIVABLE_TYPE (GTensorIntegerDataType,
                          gtensor_integer_data_type,
                          GTENSOR,
                          INTEGER_DATA_TYPE,
                          GTensorNumericDataType)

/**
 * GTensorIntegerDataTypeClass:
 *
 * The class of the signed and unsigned integer types.
 *
 * Since: 1.0
 */
struct _GTensorIntegerDataTypeClass
{
  /*< private >*/
  GTensorNumericDataTypeClass parent_class;
};

#define GTENSOR_TYPE_FLOATING_POINT_DATA_TYPE (gtensor_floating_point_data_type_get_type ())
GTENSOR_API
G_DECLARE_DERIVABLE_TYPE (GTensorFloatingPointDataType,
                          gtensor_floating_point_data_type,
                          GTENSOR,
                          FLOATING_POINT_DATA_TYPE,
                          GTensorNumericDataType)

/**
 * GTensorFloatingPointDataTypeClass:
 *
 * The class of the real floating-point types.
 *
 * Since: 1.0
 */
struct _GTensorFloatingPointDataTypeClass
{
  /*< private >*/
  GTensorNumericDataTypeClass parent_class;
};

#define GTENSOR_TYPE_COMPLEX_DATA_TYPE (gtensor_complex_data_type_get_type ())
GTENSOR_API
G_DECLARE_DERIVABLE_TYPE (GTensorComplexDataType,
                          gtensor_complex_data_type,
                          GTENSOR,
                          COMPLEX_DATA_TYPE,
                          GTensorNumericDataType)

/**
 * GTensorComplexDataTypeClass:
 *
 * The class of the complex types.
 *
 * Since: 1.0
 */
struct _GTensorComplexDataTypeClass
{
  /*< private >*/
  GTensorNumericDataTypeClass parent_class;
};

#define GTENSOR_TYPE_BOOLEAN_DATA_TYPE (gtensor_boolean_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorBooleanDataType, gtensor_boolean_data_type, GTENSOR, BOOLEAN_DATA_TYPE, GTensorDataType)

#define GTENSOR_TYPE_INT8_DATA_TYPE (gtensor_int8_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorInt8DataType, gtensor_int8_data_type, GTENSOR, INT8_DATA_TYPE, GTensorIntegerDataType)

#define GTENSOR_TYPE_INT16_DATA_TYPE (gtensor_int16_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorInt16DataType, gtensor_int16_data_type, GTENSOR, INT16_DATA_TYPE, GTensorIntegerDataType)

#define GTENSOR_TYPE_INT32_DATA_TYPE (gtensor_int32_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorInt32DataType, gtensor_int32_data_type, GTENSOR, INT32_DATA_TYPE, GTensorIntegerDataType)

#define GTENSOR_TYPE_INT64_DATA_TYPE (gtensor_int64_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorInt64DataType, gtensor_int64_data_type, GTENSOR, INT64_DATA_TYPE, GTensorIntegerDataType)

#define GTENSOR_TYPE_UINT8_DATA_TYPE (gtensor_uint8_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorUInt8DataType, gtensor_uint8_data_type, GTENSOR, UINT8_DATA_TYPE, GTensorIntegerDataType)

#define GTENSOR_TYPE_UINT16_DATA_TYPE (gtensor_uint16_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorUInt16DataType,
                      gtensor_uint16_data_type,
                      GTENSOR,
                      UINT16_DATA_TYPE,
                      GTensorIntegerDataType)

#define GTENSOR_TYPE_UINT32_DATA_TYPE (gtensor_uint32_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorUInt32DataType,
                      gtensor_uint32_data_type,
                      GTENSOR,
                      UINT32_DATA_TYPE,
                      GTensorIntegerDataType)

#define GTENSOR_TYPE_UINT64_DATA_TYPE (gtensor_uint64_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorUInt64DataType,
                      gtensor_uint64_data_type,
                      GTENSOR,
                      UINT64_DATA_TYPE,
                      GTensorIntegerDataType)

#define GTENSOR_TYPE_FLOAT16_DATA_TYPE (gtensor_float16_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorFloat16DataType,
                      gtensor_float16_data_type,
                      GTENSOR,
                      FLOAT16_DATA_TYPE,
                      GTensorFloatingPointDataType)

#define GTENSOR_TYPE_BFLOAT16_DATA_TYPE (gtensor_bfloat16_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorBFloat16DataType,
                      gtensor_bfloat16_data_type,
                      GTENSOR,
                      BFLOAT16_DATA_TYPE,
                      GTensorFloatingPointDataType)

#define GTENSOR_TYPE_FLOAT32_DATA_TYPE (gtensor_float32_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorFloat32DataType,
                      gtensor_float32_data_type,
                      GTENSOR,
                      FLOAT32_DATA_TYPE,
                      GTensorFloatingPointDataType)

#define GTENSOR_TYPE_FLOAT64_DATA_TYPE (gtensor_float64_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorFloat64DataType,
                      gtensor_float64_data_type,
                      GTENSOR,
                      FLOAT64_DATA_TYPE,
                      GTensorFloatingPointDataType)

#define GTENSOR_TYPE_COMPLEX64_DATA_TYPE (gtensor_complex64_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorComplex64DataType,
                      gtensor_complex64_data_type,
                      GTENSOR,
                      COMPLEX64_DATA_TYPE,
                      GTensorComplexDataType)

#define GTENSOR_TYPE_COMPLEX128_DATA_TYPE (gtensor_complex128_data_type_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorComplex128DataType,
                      gtensor_complex128_data_type,
                      GTENSOR,
                      COMPLEX128_DATA_TYPE,
                      GTensorComplexDataType)

/**
 * GTENSOR_BOOL:
 *
 * The shared #GTensorBooleanDataType.
 *
 * Since: 1.0
 */
#define GTENSOR_BOOL (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_BOOLEAN))

/**
 * GTENSOR_I8:
 *
 * The shared #GTensorInt8DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_I8 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_INT8))

/**
 * GTENSOR_I16:
 *
 * The shared #GTensorInt16DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_I16 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_INT16))

/**
 * GTENSOR_I32:
 *
 * The shared #GTensorInt32DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_I32 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_INT32))

/**
 * GTENSOR_I64:
 *
 * The shared #GTensorInt64DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_I64 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_INT64))

/**
 * GTENSOR_UI8:
 *
 * The shared #GTensorUInt8DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_UI8 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_UINT8))

/**
 * GTENSOR_UI16:
 *
 * The shared #GTensorUInt16DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_UI16 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_UINT16))

/**
 * GTENSOR_UI32:
 *
 * The shared #GTensorUInt32DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_UI32 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_UINT32))

/**
 * GTENSOR_UI64:
 *
 * The shared #GTensorUInt64DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_UI64 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_UINT64))

/**
 * GTENSOR_F16:
 *
 * The shared #GTensorFloat16DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_F16 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_FLOAT16))

/**
 * GTENSOR_BF16:
 *
 * The shared #GTensorBFloat16DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_BF16 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_BFLOAT16))

/**
 * GTENSOR_F32:
 *
 * The shared #GTensorFloat32DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_F32 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_FLOAT32))

/**
 * GTENSOR_F64:
 *
 * The shared #GTensorFloat64DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_F64 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_FLOAT64))

/**
 * GTENSOR_C64:
 *
 * The shared #GTensorComplex64DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_C64 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_COMPLEX64))

/**
 * GTENSOR_C128:
 *
 * The shared #GTensorComplex128DataType.
 *
 * Since: 1.0
 */
#define GTENSOR_C128 (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_COMPLEX128))

GTENSOR_API
GTensorBooleanDataType *gtensor_boolean_data_type_new (void);

GTENSOR_API
GTensorInt8DataType *gtensor_int8_data_type_new (void);

GTENSOR_API
GTensorInt16DataType *gtensor_int16_data_type_new (void);

GTENSOR_API
GTensorInt32DataType *gtensor_int32_data_type_new (void);

GTENSOR_API
GTensorInt64DataType *gtensor_int64_data_type_new (void);

GTENSOR_API
GTensorUInt8DataType *gtensor_uint8_data_type_new (void);

GTENSOR_API
GTensorUInt16DataType *gtensor_uint16_data_type_new (void);

GTENSOR_API
GTensorUInt32DataType *gtensor_uint32_data_type_new (void);

GTENSOR_API
GTensorUInt64DataType *gtensor_uint64_data_type_new (void);

GTENSOR_API
GTensorFloat16DataType *gtensor_float16_data_type_new (void);

GTENSOR_API
GTensorBFloat16DataType *gtensor_bfloat16_data_type_new (void);

GTENSOR_API
GTensorFloat32DataType *gtensor_float32_data_type_new (void);

GTENSOR_API
GTensorFloat64DataType *gtensor_float64_data_type_new (void);

GTENSOR_API
GTensorComplex64DataType *gtensor_complex64_data_type_new (void);

GTENSOR_API
GTensorComplex128DataType *gtensor_complex128_data_type_new (void);

G_END_DECLS
