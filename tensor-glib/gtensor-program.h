#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-expression.h>

G_BEGIN_DECLS

/**
 * GTensorBufferKind:
 * @GTENSOR_BUFFER_KIND_READ: the elements of a tensor, to load
 * @GTENSOR_BUFFER_KIND_READ_WRITE: the elements of a tensor, to load and store
 * @GTENSOR_BUFFER_KIND_UNIFORM: one number, the same for every invocation
 * @GTENSOR_BUFFER_KIND_WORKGROUP: memory that the invocations of one workgroup share
 *
 * What a buffer of a #GTensorProgram holds, and who may change it.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_BUFFER_KIND_READ,
  GTENSOR_BUFFER_KIND_READ_WRITE,
  GTENSOR_BUFFER_KIND_UNIFORM,
  GTENSOR_BUFFER_KIND_WORKGROUP,
} GTensorBufferKind;

/**
 * GTensorDialect:
 * @GTENSOR_DIALECT_OPENCL: OpenCL C 1.2
 * @GTENSOR_DIALECT_CUDA: CUDA C, as NVRTC compiles it
 *
 * A language that a #GTensorProgram can be translated to.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_DIALECT_OPENCL,
  GTENSOR_DIALECT_CUDA,
} GTensorDialect;

G_END_DECLS
