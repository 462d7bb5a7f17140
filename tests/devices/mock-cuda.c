/* Stands in for CUDA's driver, NVRTC and cuBLAS. Memory is the host's, products are computed, and
 * kernels do nothing unless a test runs them. It refuses what NVIDIA's documentation forbids, and
 * any copy or product that reaches outside a block. Tests set the variables. */

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum
{
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  INVALID_IMAGE = 200,
  INVALID_CONTEXT = 201,
  NOT_FOUND = 500,
  BLAS_NOT_INITIALIZED = 1,
  BLAS_ALLOC_FAILED = 3,
  BLAS_INVALID_VALUE = 7,
  NVRTC_COMPILATION = 6,
};

#define N_DEVICES 2
#define MEMORY_SIZE ((int64_t) 1 << 30)
#define HEADER_SIZE 256

int64_t room = MEMORY_SIZE;
/* What loading a module, launching and cuBLAS each need to find free. */
int64_t room_for_driver;
int init_status;
int driver_version = 13;
/* A copy of this library stands for the NVRTC and the cuBLAS of one version. */
int toolkit_version = 13;
/* The second device is newer than any compiler. */
int architectures[N_DEVICES] = { 90, 990 };
/* While this is set, the queue doesn't empty. */
atomic_int is_busy;
void (*run_kernel) (const char *source, unsigned n_groups, unsigned group_size, void **parameters);
int launch_status;
int fails_to_compile;
int reads_zeros;
/* For a copy that stands for cuBLAS alone, and so knows no context and no block. */
int only_counts_products;
atomic_int n_allocations;
atomic_int n_blocks;
atomic_int n_compiled;
atomic_int n_launches;
atomic_int n_products;
atomic_int n_pushed;
char last_option[64];

typedef struct Header
{
  void *context;
  size_t size;
  struct Header *next;
} Header;

typedef struct
{
  void *context;
  char *source;
} Module;

static Header *blocks;
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static int is_initialised;
static char contexts[N_DEVICES];
static _Thread_local void *current;

#define NEED(condition, status)                                                                    \
  if (!(condition))                                                                                \
  return status

/* Whether the bytes all lie in one block of the current context. */
static int
is_allocated (const void *start, int64_t size)
{
  int is_found = 0;

  pthread_mutex_lock (&blocks_lock);
  for (const Header *block = blocks; block != NULL && !is_found; block = block->next)
    {
      uintptr_t offset = (uintptr_t) start - ((uintptr_t) block + HEADER_SIZE);

      is_found = block->context == current && offset <= block->size
                 && (size_t) size <= block->size - offset;
    }
  pthread_mutex_unlock (&blocks_lock);
  return is_found;
}

static int
has_room_for_driver (void)
{
  return room_for_driver == 0 || room_for_driver <= room;
}

static void
wait_for_queue (void)
{
  while (is_busy)
    nanosleep (&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

int
cuInit (unsigned flags)
{
  is_initialised = flags == 0;
  return init_status;
}

/* The real NVRTC looks for a cache in the driver. */
int
cuGetExportTable (const void **table, const void *id)
{
  *table = NULL;
  return NOT_FOUND;
}

int
cuDriverGetVersion (int *version)
{
  *version = 1000 * driver_version;
  return 0;
}

int
cuGetErrorString (int status, const char **text)
{
  *text = status == OUT_OF_MEMORY ? "out of memory" : "mock failure";
  return 0;
}

int
cuDeviceGetCount (int *count)
{
  NEED (is_initialised, NOT_INITIALIZED);
  *count = N_DEVICES;
  return 0;
}

int
cuDeviceGet (int *device, int ordinal)
{
  *device = ordinal;
  return 0;
}

int
cuDeviceGetName (char *name, int length, int device)
{
  return snprintf (name, length, "Mock %d", device) < 0;
}

int
cuDeviceTotalMem_v2 (size_t *size, int device)
{
  *size = MEMORY_SIZE;
  return 0;
}

int
cuDeviceGetAttribute (int *value, int attribute, int device)
{
  const int values[] = { [1] = 1024,
                         [5] = INT32_MAX,
                         [6] = 65535,
                         [7] = 65535,
                         [75] = architectures[device] / 10,
                         [76] = architectures[device] % 10 };

  *value = values[attribute];
  return 0;
}

int
cuDevicePrimaryCtxRetain (void **context, int device)
{
  *context = &contexts[device];
  return 0;
}

int
cuCtxPushCurrent_v2 (void *context)
{
  NEED (context != NULL && current == NULL, INVALID_CONTEXT);
  current = context;
  n_pushed++;
  return 0;
}

int
cuCtxPopCurrent_v2 (void **context)
{
  *context = current;
  current = NULL;
  n_pushed--;
  return 0;
}

int
cuStreamSynchronize (void *stream)
{
  wait_for_queue ();
  return current != NULL ? 0 : INVALID_CONTEXT;
}

int
cuMemAlloc_v2 (char **address, size_t size)
{
  Header *header;

  NEED (current != NULL, INVALID_CONTEXT);
  NEED (size > 0, INVALID_VALUE);
  NEED ((int64_t) size <= room, OUT_OF_MEMORY);
  header = calloc (1, HEADER_SIZE + size);
  pthread_mutex_lock (&blocks_lock);
  *header = (Header){ current, size, blocks };
  blocks = header;
  pthread_mutex_unlock (&blocks_lock);
  *address = (char *) header + HEADER_SIZE;
  room -= (int64_t) size;
  n_allocations++;
  n_blocks++;
  return 0;
}

int
cuMemFree_v2 (char *address)
{
  Header *header = (Header *) (address - HEADER_SIZE);
  Header **link = &blocks;

  NEED (current == header->context, INVALID_CONTEXT);
  pthread_mutex_lock (&blocks_lock);
  while (*link != header)
    link = &(*link)->next;
  *link = header->next;
  pthread_mutex_unlock (&blocks_lock);
  room += (int64_t) header->size;
  n_blocks--;
  free (header);
  return 0;
}

int
cuMemcpyHtoD_v2 (void *target, const void *source, size_t size)
{
  NEED (current != NULL, INVALID_CONTEXT);
  NEED (is_allocated (target, size), INVALID_VALUE);
  wait_for_queue ();
  memcpy (target, source, size);
  return 0;
}

int
cuMemcpyDtoH_v2 (void *target, const void *source, size_t size)
{
  NEED (current != NULL, INVALID_CONTEXT);
  NEED (is_allocated (source, size), INVALID_VALUE);
  wait_for_queue ();
  if (reads_zeros)
    memset (target, 0, size);
  else
    memcpy (target, source, size);
  return 0;
}

int
cuModuleLoadData (Module **module, const char *image)
{
  NEED (current != NULL, INVALID_CONTEXT);
  NEED (strncmp (image, "\177ELF", 4) == 0 || strstr (image, "gt_main") != NULL, INVALID_IMAGE);
  NEED (has_room_for_driver (), OUT_OF_MEMORY);
  *module = malloc (sizeof (Module));
  **module = (Module){ current, strdup (image) };
  return 0;
}

int
cuModuleGetFunction (void **function, void *module, const char *name)
{
  *function = module;
  return strcmp (name, "gt_main") == 0 ? 0 : NOT_FOUND;
}

int
cuModuleUnload (Module *module)
{
  NEED (current == module->context, INVALID_CONTEXT);
  free (module->source);
  free (module);
  return 0;
}

int
cuLaunchKernel (const Module *function,
                unsigned grid_x,
                unsigned grid_y,
                unsigned grid_z,
                unsigned x,
                unsigned y,
                unsigned z,
                unsigned shared_size,
                void *stream,
                void **parameters,
                void **extra)
{
  NEED (current == function->context, INVALID_CONTEXT);
  NEED (grid_x > 0 && grid_y > 0 && grid_z > 0 && grid_y <= 65535 && grid_z <= 65535,
        INVALID_VALUE);
  NEED (x * y * z > 0 && x * y * z <= 1024 && parameters != NULL && extra == NULL, INVALID_VALUE);
  NEED (has_room_for_driver (), OUT_OF_MEMORY);
  n_launches++;
  if (run_kernel != NULL)
    run_kernel (function->source, grid_x, x, parameters);
  return launch_status;
}

int
nvrtcVersion (int *major, int *minor)
{
  *major = toolkit_version;
  *minor = 0;
  return 0;
}

const char *
nvrtcGetErrorString (int status)
{
  return "NVRTC_ERROR_COMPILATION";
}

int
nvrtcGetNumSupportedArchs (int *count)
{
  *count = 3;
  return 0;
}

int
nvrtcGetSupportedArchs (int *known)
{
  memcpy (known, toolkit_version == 13 ? (int[]){ 75, 90, 120 } : (int[]){ 61, 70, 90 },
          3 * sizeof *known);
  return 0;
}

/* A program, its log and its binary are all its source. */
int
nvrtcCreateProgram (char **program,
                    const char *source,
                    const char *name,
                    int n_headers,
                    const char *const *headers,
                    const char *const *header_names)
{
  *program = strdup (source);
  return 0;
}

int
nvrtcCompileProgram (char *program, int n_options, const char *const *options)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int length;

  n_compiled++;
  pthread_mutex_lock (&lock);
  length = snprintf (last_option, sizeof last_option, "%s", options[n_options - 1]);
  pthread_mutex_unlock (&lock);
  return length < 0 || fails_to_compile ? NVRTC_COMPILATION : 0;
}

int
nvrtcDestroyProgram (char **program)
{
  free (*program);
  return 0;
}

#define GIVE_SOURCE(what)                                                                          \
  int nvrtcGet##what##Size (const char *program, size_t *size)                                     \
  {                                                                                                \
    *size = strlen (program) + 1;                                                                  \
    return 0;                                                                                      \
  }                                                                                                \
  int nvrtcGet##what (const char *program, char *text)                                             \
  {                                                                                                \
    memcpy (text, program, strlen (program) + 1);                                                  \
    return 0;                                                                                      \
  }

GIVE_SOURCE (ProgramLog)
GIVE_SOURCE (CUBIN)
GIVE_SOURCE (PTX)

int
cublasCreate_v2 (void **handle)
{
  NEED (has_room_for_driver (), BLAS_NOT_INITIALIZED);
  *handle = current;
  return current == NULL && !only_counts_products;
}

/* Of f32, f64, f16 and bf16, by the numbers of cudaDataType. */
static double
load (const void *elements, int type, int64_t index)
{
  union
  {
    uint32_t bits;
    float value;
  } wide;

  if (type <= 1)
    return type == 0 ? ((const float *) elements)[index] : ((const double *) elements)[index];
  if (type == 2)
    {
      int bits = ((const uint16_t *) elements)[index], exponent = bits >> 10 & 31;
      double size = exponent == 0    ? (bits & 1023) * 0x1p-24
                    : exponent == 31 ? (bits & 1023 ? NAN : INFINITY)
                                     : (1024 + (bits & 1023)) * 0x1p-25 * (1 << exponent);

      return bits >> 15 ? -size : size;
    }
  wide.bits = (uint32_t) ((const uint16_t *) elements)[index] << 16;
  return wide.value;
}

/* Of column-major matrices. */
static int
are_allocated (
    const void *first, int type, int n_rows, int n_columns, int leading, long long stride, int n)
{
  int64_t size = type == 0 ? 4 : type == 1 ? 8 : 2;

  return stride >= 0 && (uintptr_t) first % size == 0
         && is_allocated (first,
                          ((n - 1) * stride + (int64_t) (n_columns - 1) * leading + n_rows) * size);
}

int
cublasGemmStridedBatchedEx (void *handle,
                            int turns_a,
                            int turns_b,
                            int m,
                            int n,
                            int k,
                            const void *alpha,
                            const void *a,
                            int a_type,
                            int lda,
                            long long a_stride,
                            const void *b,
                            int b_type,
                            int ldb,
                            long long b_stride,
                            const void *beta,
                            void *c,
                            int c_type,
                            int ldc,
                            long long c_stride,
                            int n_batches,
                            int precision,
                            int algorithm)
{
  if (only_counts_products)
    {
      n_products++;
      return 0;
    }
  NEED (handle == current && lda >= (turns_a ? k : m) && ldb >= (turns_b ? n : k) && ldc >= m,
        BLAS_INVALID_VALUE);
  NEED (a_type == b_type && c_type == (a_type == 1) && precision == (c_type == 1 ? 70 : 68)
            && load (beta, c_type, 0) == 0,
        BLAS_INVALID_VALUE);
  NEED (are_allocated (a, a_type, turns_a ? k : m, turns_a ? m : k, lda, a_stride, n_batches)
            && are_allocated (b, b_type, turns_b ? n : k, turns_b ? k : n, ldb, b_stride, n_batches)
            && are_allocated (c, c_type, m, n, ldc, c_stride, n_batches)
            && (n_batches == 1 || c_stride >= (int64_t) ldc * n),
        BLAS_INVALID_VALUE);
  NEED (has_room_for_driver (), BLAS_ALLOC_FAILED);
  n_products++;
  for (int64_t place = 0; place < (int64_t) n_batches * m * n && !reads_zeros; place++)
    {
      int64_t i = place % m, j = place / m % n, batch = place / m / n;
      double sum = 0;

      for (int64_t l = 0; l < k; l++)
        sum += load (a, a_type, batch * a_stride + (turns_a ? l + i * lda : i + l * lda))
               * load (b, b_type, batch * b_stride + (turns_b ? j + l * ldb : l + j * ldb));
      sum *= load (alpha, c_type, 0);
      if (c_type == 1)
        ((double *) c)[batch * c_stride + i + j * ldc] = sum;
      else
        ((float *) c)[batch * c_stride + i + j * ldc] = (float) sum;
    }
  return 0;
}

int
cublasGemmEx (void *handle,
              int turns_a,
              int turns_b,
              int m,
              int n,
              int k,
              const void *alpha,
              const void *a,
              int a_type,
              int lda,
              const void *b,
              int b_type,
              int ldb,
              const void *beta,
              void *c,
              int c_type,
              int ldc,
              int precision,
              int algorithm)
{
  return cublasGemmStridedBatchedEx (handle, turns_a, turns_b, m, n, k, alpha, a, a_type, lda, 0, b,
                                     b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, precision,
                                     algorithm);
}
