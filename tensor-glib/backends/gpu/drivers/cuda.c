/* Work goes to the default stream of the device's primary context, which other libraries in the
 * process share. Each call makes that context current, and puts the thread's own back. */

#include "backends/gpu/drivers/cuda-abi.h"
#include "backends/gpu/drivers/driver.h"
#include "backends/gpu/emit/emit.h"
#include "runtime/library.h"

#include <string.h>

#define DEFAULT_STREAM NULL
#define MAX_PARAMETERS_SIZE 4096

/* The first architectures with which cuBLAS multiplies each half type. */
#define F16_ARCHITECTURE 53
#define BF16_ARCHITECTURE 80

typedef struct
{
  GT_CUDA_FUNCTIONS (GT_FUNCTION_MEMBER)
  GT_NVRTC_FUNCTIONS (GT_FUNCTION_MEMBER)
  GT_CUBLAS_FUNCTIONS (GT_FUNCTION_MEMBER)
} Table;

/* Each major version of CUDA's toolkit needs a driver of that version or a later one, and drops some
 * old GPUs. Several may be installed, so each GPU has its own choice of NVRTC and cuBLAS. */
typedef struct
{
  gint version;
  gint oldest_architecture;
  const gchar *nvrtc;
  const gchar *cublas;
} Toolkit;

static const Toolkit toolkits[] = {
  { 13, 75, "libnvrtc.so.13", "libcublas.so.13" },
  { 12, 50, "libnvrtc.so.12", "libcublas.so.12" },
  { 11, 35, "libnvrtc.so.11.2", "libcublas.so.11" },
};

typedef struct
{
  GtGpu gpu;
  gint id;
  /* The compute capability, such as 86. */
  gint architecture;
  /* What NVRTC compiles for. If that is an older one, it gives PTX for the driver to finish. */
  gint target;
  /* The toolkit that NVRTC comes from, and the functions of NVRTC and cuBLAS. */
  const Toolkit *toolkit;
  Table tools;
  GOnce cublas_once;
  gpointer context;
  gpointer blas;
} Gpu;

typedef struct
{
  gpointer module;
  gpointer function;
} Kernel;

/* The driver's functions, and its major version. */
static Table cu;
static gint driver_version;

static const gchar *
explain (gint status)
{
  const gchar *text = NULL;

  cu.cuGetErrorString (status, &text);
  return text != NULL ? text : "unknown error";
}

static gboolean
check (GtCall *call, const GtGpu *gpu, const gchar *action, gint status)
{
  if (status != 0)
    gt_report (call,
               status == GT_CUDA_ERROR_OUT_OF_MEMORY             ? GTENSOR_ERROR_NO_MEMORY
               : status == GT_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ? GTENSOR_ERROR_LIMIT
                                                                 : GTENSOR_ERROR_DEVICE,
               "%s can't %s: %s (CUDA error %d)", gpu->device->name, action, explain (status),
               status);
  return status == 0;
}

static gboolean
enter (GtCall *call, GtGpu *gpu)
{
  return check (call, gpu, "use its context", cu.cuCtxPushCurrent_v2 (((Gpu *) gpu)->context));
}

/* Passes on the @status of what was done in the context. */
static gint
leave (gint status)
{
  gpointer context;

  cu.cuCtxPopCurrent_v2 (&context);
  return status;
}

#define IN_CONTEXT(call, gpu, action, work)                                                        \
  (enter (call, gpu) && check (call, gpu, action, leave (work)))

static gboolean
suits (const Toolkit *toolkit, const Gpu *gpu)
{
  return toolkit->version <= driver_version && toolkit->oldest_architecture <= gpu->architecture;
}

/* The latest architecture that NVRTC knows and the device runs, or 0. */
static gint
choose_target (const Gpu *self)
{
  g_autofree gint *known = NULL;
  gint n_known = 0;
  gint target = 0;

  if (self->tools.nvrtcGetNumSupportedArchs (&n_known) != 0)
    return 0;
  known = g_new0 (gint, n_known);
  if (self->tools.nvrtcGetSupportedArchs (known) != 0)
    return 0;
  for (gint i = 0; i < n_known; i++)
    if (known[i] <= self->architecture)
      target = MAX (target, known[i]);
  return target;
}

/* Takes the latest NVRTC that can compile for the GPU. Gives NULL, or else why there is none. */
static gchar *
choose_compiler (Gpu *self)
{
  static const GtImport imports[] = { GT_NVRTC_FUNCTIONS (GT_FUNCTION_IMPORT){ NULL, 0 } };
  g_autoptr (GString) reasons = g_string_new (NULL);

  g_string_printf (reasons,
                   "it needs an NVRTC for compute capability %d.%d and a driver of CUDA %d",
                   self->architecture / 10, self->architecture % 10, driver_version);
  for (gsize i = 0; i < G_N_ELEMENTS (toolkits); i++)
    {
      g_autoptr (GError) error = NULL;

      self->toolkit = &toolkits[i];
      if (!suits (self->toolkit, self))
        continue;
      if (!gt_import_library (GT_CALL ("", &error), (const gchar *[]){ self->toolkit->nvrtc, NULL },
                              imports, &self->tools))
        g_string_append_printf (reasons, "; %s", error->message + strlen (": "));
      else if ((self->target = choose_target (self)) == 0)
        g_string_append_printf (reasons, "; %s doesn't compile for it", self->toolkit->nvrtc);
      else
        return NULL;
    }
  return g_strdup (reasons->str);
}

/* Does nothing once @status is a failure. */
static gint
get_attribute (gint id, gint attribute, gint *status)
{
  gint value = 0;

  if (*status == 0)
    *status = cu.cuDeviceGetAttribute (&value, attribute, id);
  return value;
}

static Gpu *
describe (gint ordinal)
{
  Gpu *self = g_new0 (Gpu, 1);
  gchar name[256] = "";
  gsize size = 0;
  gint id = 0;
  gint status = cu.cuDeviceGet (&id, ordinal);

  if (status == 0)
    status = cu.cuDeviceGetName (name, sizeof name - 1, id);
  if (status == 0)
    status = cu.cuDeviceTotalMem_v2 (&size, id);
  self->gpu = (GtGpu){
    .description = g_utf8_make_valid (name, -1),
    .memory_size = (gint64) size,
    .max_block_size = (gint64) size,
    /* Only their bytes are limited. */
    .max_parameters = MAX_PARAMETERS_SIZE,
    .max_parameters_size = MAX_PARAMETERS_SIZE,
    .max_workgroup_size = get_attribute (id, GT_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &status),
    .has_f64 = TRUE,
    .rounds_correctly = TRUE,
    .has_64_bit_atomics = TRUE,
  };
  for (gint axis = 0; axis < GT_GRID_RANK; axis++)
    self->gpu.max_groups[axis] =
        get_attribute (id, GT_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis, &status);
  self->id = id;
  self->architecture =
      10 * get_attribute (id, GT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &status);
  self->architecture +=
      get_attribute (id, GT_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &status);
  self->gpu.obstacle = status == 0
                           ? choose_compiler (self)
                           : g_strdup_printf ("its driver can't describe it: %s (CUDA error %d)",
                                              explain (status), status);
  return self;
}

/* Stands for whatever GPUs a driver that doesn't start may have. */
static GtGpu *
describe_failure (gint status)
{
  GtGpu *gpu = g_new0 (GtGpu, 1);

  gpu->description = g_strdup ("NVIDIA's driver");
  gpu->obstacle = g_strdup_printf ("CUDA doesn't start: %s (error %d)", explain (status), status);
  return gpu;
}

static gboolean
list (GtCall *call, GPtrArray *gpus)
{
  static const GtImport imports[] = { GT_CUDA_FUNCTIONS (GT_FUNCTION_IMPORT){ NULL, 0 } };
  gint n_devices = 0;
  gint version = 0;
  gint status;

  if (!gt_import_library (call, (const gchar *[]){ "libcuda.so.1", NULL }, imports, &cu))
    return FALSE;

  status = cu.cuInit (0);
  if (status == 0)
    status = cu.cuDriverGetVersion (&version);
  if (status == 0)
    status = cu.cuDeviceGetCount (&n_devices);
  if (status != 0 && status != GT_CUDA_ERROR_NO_DEVICE)
    g_ptr_array_add (gpus, describe_failure (status));

  driver_version = version / 1000;
  for (gint i = 0; i < n_devices && status == 0; i++)
    g_ptr_array_add (gpus, describe (i));
  return TRUE;
}

static gboolean
open_gpu (GtCall *call, GtGpu *gpu)
{
  Gpu *self = (Gpu *) gpu;
  gint major = 0;
  gint minor = 0;

  if (self->tools.nvrtcVersion (&major, &minor) != 0)
    return gt_fail (call, DEVICE, "%s doesn't tell its version", self->toolkit->nvrtc);
  if (!check (call, gpu, "make a context", cu.cuDevicePrimaryCtxRetain (&self->context, self->id)))
    return FALSE;

  gpu->compiler = g_strdup_printf ("NVRTC %d.%d for %d", major, minor, self->architecture);
  return TRUE;
}

static gpointer
allocate (GtCall *call, GtGpu *gpu, gint64 size)
{
  guintptr address = 0;
  gint status;

  if (!enter (call, gpu))
    return NULL;
  status = leave (cu.cuMemAlloc_v2 (&address, size));
  return status != GT_CUDA_ERROR_OUT_OF_MEMORY && check (call, gpu, "allocate", status)
             ? GSIZE_TO_POINTER (address)
             : NULL;
}

static gboolean
synchronize (GtCall *call, GtGpu *gpu)
{
  return IN_CONTEXT (call, gpu, "finish its work", cu.cuStreamSynchronize (DEFAULT_STREAM));
}

static void
release (GtGpu *gpu, gpointer memory)
{
  GtCall *call = GT_CALL ("", NULL);

  if (synchronize (call, gpu) && enter (call, gpu))
    leave (cu.cuMemFree_v2 ((guintptr) memory));
}

static gboolean
write_memory (
    GtCall *call, GtGpu *gpu, gpointer memory, gint64 offset, gconstpointer data, gint64 size)
{
  return IN_CONTEXT (call, gpu, "copy from the host",
                     cu.cuMemcpyHtoD_v2 ((guintptr) memory + offset, data, size));
}

static gboolean
read_memory (GtCall *call, GtGpu *gpu, gpointer memory, gint64 offset, gpointer data, gint64 size)
{
  return IN_CONTEXT (call, gpu, "copy to the host",
                     cu.cuMemcpyDtoH_v2 (data, (guintptr) memory + offset, size));
}

static gint
load_in_context (Kernel *kernel, GBytes *binary)
{
  gint status = cu.cuModuleLoadData (&kernel->module, g_bytes_get_data (binary, NULL));

  if (status != 0)
    return status;
  status = cu.cuModuleGetFunction (&kernel->function, kernel->module, GT_ENTRY_POINT);
  if (status != 0)
    cu.cuModuleUnload (kernel->module);
  return status;
}

static gpointer
load (GtCall *call, GtGpu *gpu, GBytes *binary)
{
  Kernel kernel;

  return IN_CONTEXT (call, gpu, "load a kernel", load_in_context (&kernel, binary))
             ? g_memdup2 (&kernel, sizeof kernel)
             : NULL;
}

static void
unload (GtGpu *gpu, gpointer kernel)
{
  GtCall *call = GT_CALL ("", NULL);

  if (synchronize (call, gpu) && enter (call, gpu))
    leave (cu.cuModuleUnload (((Kernel *) kernel)->module));
  g_free (kernel);
}

/* Something that NVRTC has made, with a zero after it. NULL if there is none. */
static GBytes *
fetch (gpointer program, gint (*get_size) (gpointer, gsize *), gint (*get) (gpointer, gchar *))
{
  g_autofree gchar *data = NULL;
  gsize size = 0;

  if (program == NULL || get_size (program, &size) != 0 || size == 0)
    return NULL;
  data = g_malloc0 (size + 1);
  return get (program, data) == 0 ? g_bytes_new_take (g_steal_pointer (&data), size + 1) : NULL;
}

static gpointer
compile (GtCall *call, GtGpu *gpu, const gchar *source, GBytes **binary)
{
  Gpu *self = (Gpu *) gpu;
  const Table *tools = &self->tools;
  gboolean is_native = self->target == self->architecture;
  g_autofree gchar *option =
      g_strdup_printf ("--gpu-architecture=%s_%d", is_native ? "sm" : "compute", self->target);
  g_autoptr (GBytes) code = NULL;
  gpointer program = NULL;
  gint status = tools->nvrtcCreateProgram (&program, source, "kernel.cu", 0, NULL, NULL);

  if (status == 0)
    status = tools->nvrtcCompileProgram (program, 1, (const gchar *[]){ option });
  if (status == 0)
    code = is_native ? fetch (program, tools->nvrtcGetCUBINSize, tools->nvrtcGetCUBIN)
                     : fetch (program, tools->nvrtcGetPTXSize, tools->nvrtcGetPTX);
  if (code == NULL)
    {
      g_autoptr (GBytes) log =
          fetch (program, tools->nvrtcGetProgramLogSize, tools->nvrtcGetProgramLog);

      gt_report (call, GTENSOR_ERROR_DEVICE, "%s can't compile a kernel: %s\n%s", gpu->device->name,
                 tools->nvrtcGetErrorString (status),
                 log != NULL ? (const gchar *) g_bytes_get_data (log, NULL) : "");
    }
  if (program != NULL)
    tools->nvrtcDestroyProgram (&program);
  if (code != NULL && binary != NULL)
    *binary = g_bytes_ref (code);
  return code != NULL ? load (call, gpu, code) : NULL;
}

static gboolean
launch (GtCall *call, GtGpu *gpu, gpointer kernel, const GtDispatch *dispatch)
{
  const gint64 *grid = dispatch->n_groups;
  const gint64 *block = dispatch->workgroup_size;

  return IN_CONTEXT (call, gpu, "launch a kernel",
                     cu.cuLaunchKernel (((Kernel *) kernel)->function, grid[0], grid[1], grid[2],
                                        block[0], block[1], block[2], 0, DEFAULT_STREAM,
                                        dispatch->values, NULL));
}

static gboolean
import_cublas_from (Gpu *self, const Toolkit *toolkit)
{
  static const GtImport imports[] = { GT_CUBLAS_FUNCTIONS (GT_FUNCTION_IMPORT){ NULL, 0 } };

  return suits (toolkit, self)
         && gt_import_library (GT_CALL ("", NULL), (const gchar *[]){ toolkit->cublas, NULL },
                               imports, &self->tools);
}

/* That of NVRTC's toolkit, or else the latest that runs on the GPU. */
static gpointer
import_cublas (gpointer data)
{
  Gpu *self = data;
  gboolean is_found = import_cublas_from (self, self->toolkit);

  for (gsize i = 0; i < G_N_ELEMENTS (toolkits) && !is_found; i++)
    is_found = import_cublas_from (self, &toolkits[i]);
  return GINT_TO_POINTER (is_found);
}

static gboolean
can_multiply (GtGpu *gpu, GtType operand_type, gdouble n_terms)
{
  Gpu *self = (Gpu *) gpu;
  gint needed = operand_type == GT_BF16  ? BF16_ARCHITECTURE
                : operand_type == GT_F16 ? F16_ARCHITECTURE
                                         : 0;

  return gt_type_is (operand_type, GT_FLOAT) && self->architecture >= needed
         && g_once (&self->cublas_once, import_cublas, self) != NULL;
}

static const gint data_types[GT_N_TYPES] = {
  [GT_F16] = GT_CUDA_R_16F,
  [GT_BF16] = GT_CUDA_R_16BF,
  [GT_F32] = GT_CUDA_R_32F,
  [GT_F64] = GT_CUDA_R_64F,
};

#define TURN(matrices) ((matrices).is_transposed ? GT_CUBLAS_OP_T : GT_CUBLAS_OP_N)
#define SIZES(p)                                                                                   \
  TURN ((p)->b), TURN ((p)->a), (gint) (p)->n_columns, (gint) (p)->n_rows, (gint) (p)->depth
#define ONE(matrices, type)                                                                        \
  (gchar *) (matrices).memory + (matrices).offset *gt_type_size (type), data_types[type],          \
      (gint) (matrices).leading_stride
#define MANY(matrices, type) ONE (matrices, type), (matrices).batch_stride

/* cuBLAS is column-major, so it sees every matrix transposed, and computes out' = b' a'. */
static gint
multiply_in_context (Gpu *self, const GtGpuProduct *p)
{
  static const gfloat floats[] = { 0, 1 };
  static const gdouble doubles[] = { 0, 1 };
  gconstpointer zero = p->type == GT_F64 ? (gconstpointer) &doubles[0] : &floats[0];
  gconstpointer one = p->type == GT_F64 ? (gconstpointer) &doubles[1] : &floats[1];
  gint precision = p->type == GT_F64 ? GT_CUBLAS_COMPUTE_64F : GT_CUBLAS_COMPUTE_32F;
  gpointer blas = self->blas;
  gint status = blas == NULL ? self->tools.cublasCreate_v2 (&blas) : 0;

  if (status != 0)
    return status;
  self->blas = blas;
  if (p->n_batches == 1)
    return self->tools.cublasGemmEx (blas, SIZES (p), one, ONE (p->b, p->operand_type),
                                     ONE (p->a, p->operand_type), zero, ONE (p->out, p->type),
                                     precision, GT_CUBLAS_GEMM_DEFAULT);
  return self->tools.cublasGemmStridedBatchedEx (
      blas, SIZES (p), one, MANY (p->b, p->operand_type), MANY (p->a, p->operand_type), zero,
      MANY (p->out, p->type), (gint) p->n_batches, precision, GT_CUBLAS_GEMM_DEFAULT);
}

/* cuBLAS keeps a workspace of its own. */
static gint64
measure_workspace (GtGpu *gpu, const GtGpuProduct *product)
{
  return 0;
}

static gboolean
multiply (GtCall *call, GtGpu *gpu, const GtGpuProduct *product, gpointer workspace)
{
  gint status;

  if (!enter (call, gpu))
    return FALSE;
  status = leave (multiply_in_context ((Gpu *) gpu, product));
  if (status == GT_CUBLAS_STATUS_ALLOC_FAILED)
    return gt_fail (call, NO_MEMORY, "%s can't multiply with cuBLAS: out of memory",
                    gpu->device->name);
  return status == 0
         || gt_fail (call, DEVICE, "%s can't multiply: cuBLAS error %d", gpu->device->name, status);
}

const GtDriver gt_cuda_driver = {
  .name = "cuda",
  .dialect = GTENSOR_DIALECT_CUDA,
  .list = list,
  .open = open_gpu,
  .allocate = allocate,
  .release = release,
  .write = write_memory,
  .read = read_memory,
  .synchronize = synchronize,
  .compile = compile,
  .load = load,
  .unload = unload,
  .launch = launch,
  .can_multiply = can_multiply,
  .measure_workspace = measure_workspace,
  .multiply = multiply,
};
