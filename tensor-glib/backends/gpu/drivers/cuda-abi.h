#pragma once

/* As much of CUDA's driver, NVRTC and cuBLAS as is used, from version 11.2 on. Handles are opaque
 * pointers, and every function but those for messages gives 0 on success. */

#include <glib.h>

enum
{
  GT_CUDA_ERROR_OUT_OF_MEMORY = 2,
  GT_CUDA_ERROR_NO_DEVICE = 100,
  GT_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,

  GT_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
  GT_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
  GT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  GT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,

  GT_CUBLAS_STATUS_ALLOC_FAILED = 3,
  GT_CUBLAS_OP_N = 0,
  GT_CUBLAS_OP_T = 1,
  GT_CUBLAS_COMPUTE_32F = 68,
  GT_CUBLAS_COMPUTE_64F = 70,
  GT_CUBLAS_GEMM_DEFAULT = -1,
  GT_CUDA_R_32F = 0,
  GT_CUDA_R_64F = 1,
  GT_CUDA_R_16F = 2,
  GT_CUDA_R_16BF = 14,
};

/* Each row is a function's result, name and parameters. */
/* clang-format off */
#define GT_CUDA_FUNCTIONS(f) \
  f (gint, cuInit, (guint)) \
  f (gint, cuDriverGetVersion, (gint *)) \
  f (gint, cuGetErrorString, (gint, const gchar **)) \
  f (gint, cuDeviceGetCount, (gint *)) \
  f (gint, cuDeviceGet, (gint *, gint)) \
  f (gint, cuDeviceGetName, (gchar *, gint, gint)) \
  f (gint, cuDeviceGetAttribute, (gint *, gint, gint)) \
  f (gint, cuDeviceTotalMem_v2, (gsize *, gint)) \
  f (gint, cuDevicePrimaryCtxRetain, (gpointer *, gint)) \
  f (gint, cuCtxPushCurrent_v2, (gpointer)) \
  f (gint, cuCtxPopCurrent_v2, (gpointer *)) \
  f (gint, cuStreamSynchronize, (gpointer)) \
  f (gint, cuMemAlloc_v2, (guintptr *, gsize)) \
  f (gint, cuMemFree_v2, (guintptr)) \
  f (gint, cuMemcpyHtoD_v2, (guintptr, gconstpointer, gsize)) \
  f (gint, cuMemcpyDtoH_v2, (gpointer, guintptr, gsize)) \
  f (gint, cuModuleLoadData, (gpointer *, gconstpointer)) \
  f (gint, cuModuleGetFunction, (gpointer *, gpointer, const gchar *)) \
  f (gint, cuModuleUnload, (gpointer)) \
  f (gint, cuLaunchKernel, (gpointer, guint, guint, guint, guint, guint, guint, guint, gpointer, gpointer *, gpointer *))

#define GT_NVRTC_FUNCTIONS(f) \
  f (gint, nvrtcVersion, (gint *, gint *)) \
  f (const gchar *, nvrtcGetErrorString, (gint)) \
  f (gint, nvrtcGetNumSupportedArchs, (gint *)) \
  f (gint, nvrtcGetSupportedArchs, (gint *)) \
  f (gint, nvrtcCreateProgram, (gpointer *, const gchar *, const gchar *, gint, const gchar *const *, const gchar *const *)) \
  f (gint, nvrtcCompileProgram, (gpointer, gint, const gchar *const *)) \
  f (gint, nvrtcGetProgramLogSize, (gpointer, gsize *)) \
  f (gint, nvrtcGetProgramLog, (gpointer, gchar *)) \
  f (gint, nvrtcGetCUBINSize, (gpointer, gsize *)) \
  f (gint, nvrtcGetCUBIN, (gpointer, gchar *)) \
  f (gint, nvrtcGetPTXSize, (gpointer, gsize *)) \
  f (gint, nvrtcGetPTX, (gpointer, gchar *)) \
  f (gint, nvrtcDestroyProgram, (gpointer *))

#define GT_CUBLAS_FUNCTIONS(f) \
  f (gint, cublasCreate_v2, (gpointer *)) \
  f (gint, cublasGemmEx, (gpointer, gint, gint, gint, gint, gint, \
     gconstpointer, gconstpointer, gint, gint, gconstpointer, gint, gint, \
     gconstpointer, gpointer, gint, gint, gint, gint)) \
  f (gint, cublasGemmStridedBatchedEx, (gpointer, gint, gint, gint, gint, gint, \
     gconstpointer, gconstpointer, gint, gint, long long, gconstpointer, gint, gint, long long, \
     gconstpointer, gpointer, gint, gint, long long, gint, gint, gint))
/* clang-format on */
