#pragma once

/* As much of OpenCL 1.2 and of CLBlast as the driver uses. Every object is an opaque pointer. */

#include <glib.h>

enum
{
  GT_CL_SUCCESS = 0,
  GT_CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
  GT_CL_OUT_OF_RESOURCES = -5,
  GT_CL_OUT_OF_HOST_MEMORY = -6,
  GT_CL_INVALID_WORK_GROUP_SIZE = -54,
  GT_CL_INVALID_WORK_ITEM_SIZE = -55,
  GT_CL_INVALID_BUFFER_SIZE = -61,

  GT_CL_DEVICE_TYPE_CPU = 1 << 1,
  GT_CL_DEVICE_TYPE_GPU = 1 << 2,
  GT_CL_DEVICE_TYPE_ACCELERATOR = 1 << 3,

  GT_CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
  GT_CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
  GT_CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017,
  GT_CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
  GT_CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
  GT_CL_DEVICE_COMPILER_AVAILABLE = 0x1028,
  GT_CL_DEVICE_NAME = 0x102B,
  GT_CL_DRIVER_VERSION = 0x102D,
  GT_CL_DEVICE_VERSION = 0x102F,
  GT_CL_DEVICE_EXTENSIONS = 0x1030,
  GT_CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
  GT_CL_CONTEXT_PLATFORM = 0x1084,
  GT_CL_PROGRAM_BINARY_SIZES = 0x1165,
  GT_CL_PROGRAM_BINARIES = 0x1166,
  GT_CL_PROGRAM_BUILD_LOG = 0x1183,
  GT_CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3,

  GT_CL_SUBMITTED = 2,
  GT_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
  GT_CL_MEM_READ_WRITE = 1 << 0,
  GT_CL_MEM_ALLOC_HOST_PTR = 1 << 4,
  GT_CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED = 1 << 1,

  GT_CLBLAST_ROW_MAJOR = 101,
  GT_CLBLAST_NOT_TRANSPOSED = 111,
  GT_CLBLAST_TRANSPOSED = 112,
};

/* Each row is a function's result, name and parameters. */
/* clang-format off */
#define GT_OPENCL_FUNCTIONS(f) \
  f (gint32, clGetPlatformIDs, (guint32, gpointer *, guint32 *)) \
  f (gint32, clGetDeviceIDs, (gpointer, guint64, guint32, gpointer *, guint32 *)) \
  f (gint32, clGetDeviceInfo, (gpointer, guint32, gsize, gpointer, gsize *)) \
  f (gpointer, clCreateContext, (const gintptr *, guint32, const gpointer *, gpointer, gpointer, gint32 *)) \
  f (gint32, clReleaseContext, (gpointer)) \
  f (gpointer, clCreateCommandQueue, (gpointer, gpointer, guint64, gint32 *)) \
  f (gpointer, clCreateBuffer, (gpointer, guint64, gsize, gpointer, gint32 *)) \
  f (gint32, clReleaseMemObject, (gpointer)) \
  f (gint32, clEnqueueMigrateMemObjects, (gpointer, guint32, const gpointer *, guint64, GT_CL_EVENTS)) \
  f (gint32, clEnqueueWriteBuffer, (gpointer, gpointer, guint32, gsize, gsize, gconstpointer, GT_CL_EVENTS)) \
  f (gint32, clEnqueueReadBuffer, (gpointer, gpointer, guint32, gsize, gsize, gpointer, GT_CL_EVENTS)) \
  f (gint32, clGetEventInfo, (gpointer, guint32, gsize, gpointer, gsize *)) \
  f (gint32, clReleaseEvent, (gpointer)) \
  f (gint32, clFlush, (gpointer)) \
  f (gint32, clFinish, (gpointer)) \
  f (gpointer, clCreateProgramWithSource, (gpointer, guint32, const gchar **, const gsize *, gint32 *)) \
  f (gpointer, clCreateProgramWithBinary, (gpointer, guint32, const gpointer *, const gsize *, const guchar **, gint32 *, gint32 *)) \
  f (gint32, clBuildProgram, (gpointer, guint32, const gpointer *, const gchar *, gpointer, gpointer)) \
  f (gint32, clGetProgramBuildInfo, (gpointer, gpointer, guint32, gsize, gpointer, gsize *)) \
  f (gint32, clGetProgramInfo, (gpointer, guint32, gsize, gpointer, gsize *)) \
  f (gint32, clReleaseProgram, (gpointer)) \
  f (gpointer, clCreateKernel, (gpointer, const gchar *, gint32 *)) \
  f (gint32, clReleaseKernel, (gpointer)) \
  f (gint32, clSetKernelArg, (gpointer, guint32, gsize, gconstpointer)) \
  f (gint32, clEnqueueNDRangeKernel, (gpointer, gpointer, guint32, const gsize *, const gsize *, const gsize *, GT_CL_EVENTS))

/* The events to wait for, and the one to make. */
#define GT_CL_EVENTS guint32, const gpointer *, gpointer *

#define GT_CLBLAST_FUNCTIONS(f) \
  f (gint, CLBlastSGemmTempBufferSize, GT_CLBLAST_MEASURE) \
  f (gint, CLBlastDGemmTempBufferSize, GT_CLBLAST_MEASURE) \
  f (gint, CLBlastSgemmWithTempBuffer, GT_CLBLAST_GEMM (gfloat)) \
  f (gint, CLBlastDgemmWithTempBuffer, GT_CLBLAST_GEMM (gdouble)) \
  f (gint, CLBlastSgemmStridedBatched, GT_CLBLAST_BATCHED_GEMM (gfloat)) \
  f (gint, CLBlastDgemmStridedBatched, GT_CLBLAST_BATCHED_GEMM (gdouble))

#define GT_CLBLAST_MEASURE \
  (gint, gint, gint, gsize, gsize, gsize, gsize, gsize, gsize, gsize, gsize, gsize, gpointer *, gsize *)
#define GT_CLBLAST_GEMM(real) \
  (gint, gint, gint, gsize, gsize, gsize, real, gpointer, gsize, gsize, gpointer, gsize, gsize, \
   real, gpointer, gsize, gsize, gpointer *, gpointer *, gpointer)
#define GT_CLBLAST_BATCHED_GEMM(real) \
  (gint, gint, gint, gsize, gsize, gsize, real, gpointer, gsize, gsize, gsize, gpointer, gsize, gsize, gsize, \
   real, gpointer, gsize, gsize, gsize, gsize, gpointer *, gpointer *)
/* clang-format on */
