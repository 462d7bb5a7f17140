/* Only gtk-doc reads this file: it documents the type macros. */

/**
 * GTENSOR_TYPE_DATA_TYPE:
 *
 * The #GType of #GTensorDataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_NUMERIC_DATA_TYPE:
 *
 * The #GType of #GTensorNumericDataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_INTEGER_DATA_TYPE:
 *
 * The #GType of #GTensorIntegerDataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_FLOATING_POINT_DATA_TYPE:
 *
 * The #GType of #GTensorFloatingPointDataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_COMPLEX_DATA_TYPE:
 *
 * The #GType of #GTensorComplexDataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_BOOLEAN_DATA_TYPE:
 *
 * The #GType of #GTensorBooleanDataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_INT8_DATA_TYPE:
 *
 * The #GType of #GTensorInt8DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_INT16_DATA_TYPE:
 *
 * The #GType of #GTensorInt16DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_INT32_DATA_TYPE:
 *
 * The #GType of #GTensorInt32DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_INT64_DATA_TYPE:
 *
 * The #GType of #GTensorInt64DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_UINT8_DATA_TYPE:
 *
 * The #GType of #GTensorUInt8DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_UINT16_DATA_TYPE:
 *
 * The #GType of #GTensorUInt16DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_UINT32_DATA_TYPE:
 *
 * The #GType of #GTensorUInt32DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_UINT64_DATA_TYPE:
 *
 * The #GType of #GTensorUInt64DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_FLOAT16_DATA_TYPE:
 *
 * The #GType of #GTensorFloat16DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_BFLOAT16_DATA_TYPE:
 *
 * The #GType of #GTensorBFloat16DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_FLOAT32_DATA_TYPE:
 *
 * The #GType of #GTensorFloat32DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_FLOAT64_DATA_TYPE:
 *
 * The #GType of #GTensorFloat64DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_COMPLEX64_DATA_TYPE:
 *
 * The #GType of #GTensorComplex64DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_COMPLEX128_DATA_TYPE:
 *
 * The #GType of #GTensorComplex128DataType.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_DEVICE:
 *
 * The #GType of #GTensorDevice.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_ITERATOR:
 *
 * The #GType of #GTensorIterator.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_OPERATION:
 *
 * The #GType of #GTensorOperation.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_SCOPE:
 *
 * The #GType of #GTensorScope.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_TENSOR:
 *
 * The #GType of #GTensor.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_SUBSCRIPT:
 *
 * The #GType of #GTensorSubscript.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_GENERATOR:
 *
 * The #GType of #GTensorGenerator.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_BUNDLE:
 *
 * The #GType of #GTensorBundle.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_FILE_OPTIONS:
 *
 * The #GType of #GTensorFileOptions.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_EXPRESSION:
 *
 * The #GType of #GTensorExpression.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_READER:
 *
 * The #GType of #GTensorReader.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_WRITER:
 *
 * The #GType of #GTensorWriter.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_OPTIMIZER:
 *
 * The #GType of #GTensorOptimizer.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_PROGRAM:
 *
 * The #GType of #GTensorProgram.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_PROGRAM_BUILDER:
 *
 * The #GType of #GTensorProgramBuilder.
 *
 * Since: 1.0
 */

/**
 * GTENSOR_TYPE_GRADIENT_CONTEXT:
 *
 * The #GType of #GTensorGradientContext.
 *
 * Since: 1.0
 */
