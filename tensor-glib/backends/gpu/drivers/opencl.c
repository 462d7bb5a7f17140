#include "backends/gpu/drivers/driver.h"
#include "backends/gpu/drivers/host-room.h"
#include "backends/gpu/drivers/opencl-abi.h"
#include "backends/gpu/emit/emit.h"
#include "runtime/library.h"

#include <string.h>
#include <unistd.h>

#define MAX_LISTED 64
#define NO_EVENTS 0, NULL, NULL
#define START_POLL_MICROSECONDS 200

/* OpenCL allows a kernel no more parameters, and only 128 where they may take only 1,024 bytes. */
#define MAX_PARAMETERS 255
#define LEAST_PARAMETERS_SIZE 1024

/* CLBlast takes seconds to compile its kernels, which only a large product repays. */
#define MIN_LIBRARY_TERMS 0x1p27

/* The address space that each step must find free under a cap. PoCL 3.1 on x86-64 takes 231 MiB to
 * load, 89 for each thread with its malloc() arena, 72 to open, and 128 to compile a first kernel. */
#define MIB ((guint64) 1 << 20)
#define LOADING_ROOM (384 * MIB)
#define THREAD_ROOM (100 * MIB)
#define OPENING_ROOM (160 * MIB)
#define COMPILING_ROOM (256 * MIB)
#define LAUNCHING_ROOM (128 * MIB)
#define CLBLAST_ROOM (512 * MIB)
/* More, to compile and to launch. A kernel of 300 calls to tanh takes 2 KiB for each byte. */
#define ROOM_PER_SOURCE_BYTE ((guint64) 4096)

typedef struct
{
  GT_OPENCL_FUNCTIONS (GT_FUNCTION_MEMBER)
  GT_CLBLAST_FUNCTIONS (GT_FUNCTION_MEMBER)
} Table;

typedef struct
{
  GtGpu gpu;
  gpointer platform;
  gpointer id;
  gpointer context;
  gpointer queue;
  const gchar *options;
  gboolean shares_host_memory;
} Gpu;

static Table cl;

static gboolean
is_lack_of_memory (gint32 status)
{
  return status == GT_CL_MEM_OBJECT_ALLOCATION_FAILURE || status == GT_CL_OUT_OF_RESOURCES
         || status == GT_CL_OUT_OF_HOST_MEMORY;
}

static gboolean
check (GtCall *call, const GtGpu *gpu, const gchar *action, gint32 status)
{
  if (status == GT_CL_SUCCESS)
    return TRUE;
  if (is_lack_of_memory (status))
    return gt_fail (call, NO_MEMORY, "%s can't %s: out of memory (OpenCL error %d)",
                    gpu->device->name, action, status);
  if (status == GT_CL_INVALID_WORK_GROUP_SIZE || status == GT_CL_INVALID_WORK_ITEM_SIZE)
    return gt_fail (call, LIMIT, "%s can't %s: the workgroup is too large for it",
                    gpu->device->name, action);
  return gt_fail (call, DEVICE, "%s can't %s: OpenCL error %d", gpu->device->name, action, status);
}

static gchar *
get_text (gpointer id, guint32 property)
{
  gsize size = 0;
  gchar *text;

  cl.clGetDeviceInfo (id, property, 0, NULL, &size);
  text = g_malloc0 (size + 1);
  cl.clGetDeviceInfo (id, property, size, text, NULL);
  return g_strstrip (text);
}

/* Of a property that is @size bytes wide. */
static gint64
get_number (gpointer id, guint32 property, gsize size)
{
  union
  {
    guint32 narrow;
    guint64 wide;
  } value = { .wide = 0 };

  cl.clGetDeviceInfo (id, property, size, &value, NULL);
  return size == sizeof value.narrow ? value.narrow : (gint64) MIN (value.wide, G_MAXINT64);
}

static gchar *
find_obstacle (gpointer id)
{
  g_autofree gchar *version = get_text (id, GT_CL_DEVICE_VERSION);

  if (strcmp (version, "OpenCL 1.2") < 0)
    return g_strdup_printf ("it needs OpenCL 1.2, and its driver has '%s'", version);
  if (!get_number (id, GT_CL_DEVICE_COMPILER_AVAILABLE, sizeof (guint32)))
    return g_strdup ("its driver has no compiler for OpenCL C");
  return NULL;
}

static Gpu *
describe (gpointer platform, gpointer id, guint64 type)
{
  g_autofree gchar *extensions = get_text (id, GT_CL_DEVICE_EXTENSIONS);
  g_autofree gchar *name = get_text (id, GT_CL_DEVICE_NAME);
  gint64 abilities = get_number (id, GT_CL_DEVICE_SINGLE_FP_CONFIG, sizeof (guint64));
  Gpu *self = g_new0 (Gpu, 1);

  self->gpu = (GtGpu){
    .description = g_utf8_make_valid (name, -1),
    .obstacle = find_obstacle (id),
    .memory_size = get_number (id, GT_CL_DEVICE_GLOBAL_MEM_SIZE, sizeof (guint64)),
    .max_block_size = get_number (id, GT_CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof (guint64)),
    .max_parameters_size = get_number (id, GT_CL_DEVICE_MAX_PARAMETER_SIZE, sizeof (gsize)),
    .max_workgroup_size = get_number (id, GT_CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof (gsize)),
    .max_groups = { G_MAXINT32, G_MAXINT32, G_MAXINT32 },
    .has_f64 = strstr (extensions, "cl_khr_fp64") != NULL,
    .rounds_correctly = (abilities & GT_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
    .has_64_bit_atomics = strstr (extensions, "cl_khr_int64_base_atomics") != NULL
                          && strstr (extensions, "cl_khr_int64_extended_atomics") != NULL,
    .is_host = type == GT_CL_DEVICE_TYPE_CPU,
  };
  self->gpu.max_parameters =
      self->gpu.max_parameters_size > LEAST_PARAMETERS_SIZE ? MAX_PARAMETERS : 128;
  self->platform = platform;
  self->id = id;
  self->shares_host_memory =
      self->gpu.is_host || get_number (id, GT_CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof (guint32));
  self->options = self->gpu.rounds_correctly ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
  return self;
}

static void
list_of_type (GPtrArray *gpus, gpointer platform, guint64 type)
{
  gpointer ids[MAX_LISTED];
  guint32 n_ids = 0;

  if (cl.clGetDeviceIDs (platform, type, MAX_LISTED, ids, &n_ids) == GT_CL_SUCCESS)
    for (guint32 i = 0; i < MIN (n_ids, MAX_LISTED); i++)
      g_ptr_array_add (gpus, describe (platform, ids[i], type));
}

static gint
compare_usability (gconstpointer a, gconstpointer b)
{
  return ((*(GtGpu *const *) a)->obstacle != NULL) - ((*(GtGpu *const *) b)->obstacle != NULL);
}

/* PoCL starts its threads as soon as it is listed: one for each processor, whatever the affinity. */
static guint64
count_driver_threads (void)
{
  const gchar *setting = g_getenv ("POCL_MAX_PTHREAD_COUNT");
  guint64 n;

  return setting != NULL && g_ascii_string_to_unsigned (setting, 10, 1, G_MAXINT, &n, NULL)
             ? n
             : (guint64) sysconf (_SC_NPROCESSORS_ONLN);
}

static gboolean
list (GtCall *call, GPtrArray *gpus)
{
  static const GtImport imports[] = { GT_OPENCL_FUNCTIONS (GT_FUNCTION_IMPORT){ NULL, 0 } };
  static const guint64 types[] = { GT_CL_DEVICE_TYPE_GPU, GT_CL_DEVICE_TYPE_ACCELERATOR,
                                   GT_CL_DEVICE_TYPE_CPU };
  gpointer platforms[MAX_LISTED];
  guint32 n_platforms = 0;

  if (!gt_import_library (call, (const gchar *[]){ "libOpenCL.so.1", NULL }, imports, &cl)
      || !gt_check_host_room (call, LOADING_ROOM + count_driver_threads () * THREAD_ROOM, "OpenCL",
                              "load its drivers"))
    return FALSE;
  if (cl.clGetPlatformIDs (MAX_LISTED, platforms, &n_platforms) != GT_CL_SUCCESS
      || n_platforms == 0)
    return gt_fail (call, NOT_SUPPORTED, "no OpenCL driver is installed");

  for (gsize type = 0; type < G_N_ELEMENTS (types); type++)
    for (guint32 i = 0; i < MIN (n_platforms, MAX_LISTED); i++)
      list_of_type (gpus, platforms[i], types[type]);
  /* The sort is stable, and gives the first numbers to the devices that work. */
  g_ptr_array_sort (gpus, compare_usability);
  return TRUE;
}

static gboolean
open_gpu (GtCall *call, GtGpu *gpu)
{
  Gpu *self = (Gpu *) gpu;
  g_autofree gchar *version = get_text (self->id, GT_CL_DEVICE_VERSION);
  g_autofree gchar *driver_version = get_text (self->id, GT_CL_DRIVER_VERSION);
  const gintptr properties[] = { GT_CL_CONTEXT_PLATFORM, (gintptr) self->platform, 0 };
  gint32 status;

  if (!gt_check_host_room (call, OPENING_ROOM, gpu->device->name, "start"))
    return FALSE;

  self->context = cl.clCreateContext (properties, 1, &self->id, NULL, NULL, &status);
  if (!check (call, gpu, "make a context", status))
    return FALSE;

  self->queue = cl.clCreateCommandQueue (self->context, self->id, 0, &status);
  if (!check (call, gpu, "make a queue", status))
    {
      cl.clReleaseContext (self->context);
      return FALSE;
    }
  gpu->compiler = g_strjoin ("\n", gpu->description, version, driver_version, self->options, NULL);
  return TRUE;
}

static void
release (GtGpu *gpu, gpointer memory)
{
  cl.clReleaseMemObject (memory);
}

static gpointer
allocate (GtCall *call, GtGpu *gpu, gint64 size)
{
  Gpu *self = (Gpu *) gpu;
  /* PoCL then allocates at once and reports a failure, where later it would abort. */
  guint64 flags = GT_CL_MEM_READ_WRITE | (gpu->is_host ? GT_CL_MEM_ALLOC_HOST_PTR : 0);
  gint32 status;
  gpointer memory;

  if (self->shares_host_memory && !gt_host_has_room (size))
    return NULL;

  memory = cl.clCreateBuffer (self->context, flags, size, NULL, &status);

  /* A driver may put off finding room until the first use, when it would be too late to make any. */
  if (status == GT_CL_SUCCESS)
    status = cl.clEnqueueMigrateMemObjects (self->queue, 1, &memory,
                                            GT_CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, NO_EVENTS);
  if (status == GT_CL_SUCCESS)
    return memory;

  if (memory != NULL)
    release (gpu, memory);
  if (!is_lack_of_memory (status) && status != GT_CL_INVALID_BUFFER_SIZE)
    check (call, gpu, "allocate", status);
  return NULL;
}

static gboolean
write_memory (
    GtCall *call, GtGpu *gpu, gpointer memory, gint64 offset, gconstpointer data, gint64 size)
{
  return check (
      call, gpu, "copy from the host",
      cl.clEnqueueWriteBuffer (((Gpu *) gpu)->queue, memory, TRUE, offset, size, data, NO_EVENTS));
}

static gboolean
read_memory (GtCall *call, GtGpu *gpu, gpointer memory, gint64 offset, gpointer data, gint64 size)
{
  return check (
      call, gpu, "copy to the host",
      cl.clEnqueueReadBuffer (((Gpu *) gpu)->queue, memory, TRUE, offset, size, data, NO_EVENTS));
}

static gboolean
synchronize (GtCall *call, GtGpu *gpu)
{
  return check (call, gpu, "finish its work", cl.clFinish (((Gpu *) gpu)->queue));
}

static void
report_build_failure (GtCall *call, Gpu *self, gpointer program, gint32 status)
{
  g_autofree gchar *log = NULL;
  g_autofree gchar *valid = NULL;
  gsize size = 0;

  cl.clGetProgramBuildInfo (program, self->id, GT_CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  log = g_malloc0 (size + 1);
  cl.clGetProgramBuildInfo (program, self->id, GT_CL_PROGRAM_BUILD_LOG, size, log, NULL);
  valid = g_utf8_make_valid (g_strstrip (log), -1);
  gt_report (call, GTENSOR_ERROR_DEVICE, "%s can't compile a kernel: OpenCL error %d\n%s",
             self->gpu.device->name, status, valid);
}

static GBytes *
get_binary (gpointer program)
{
  g_autofree guchar *data = NULL;
  gsize size = 0;

  if (cl.clGetProgramInfo (program, GT_CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL)
      == GT_CL_SUCCESS)
    data = g_try_malloc (size);
  if (data == NULL
      || cl.clGetProgramInfo (program, GT_CL_PROGRAM_BINARIES, sizeof data, &data, NULL)
             != GT_CL_SUCCESS)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

/* Takes over @program, which the kernel keeps alive. */
static gpointer
build (GtCall *call, Gpu *self, gpointer program, GBytes **binary)
{
  gint32 status = cl.clBuildProgram (program, 1, &self->id, self->options, NULL, NULL);
  gpointer kernel = NULL;

  if (status == GT_CL_SUCCESS && binary != NULL)
    *binary = get_binary (program);
  if (status == GT_CL_SUCCESS)
    kernel = cl.clCreateKernel (program, GT_ENTRY_POINT, &status);
  if (kernel == NULL && is_lack_of_memory (status))
    check (call, &self->gpu, "compile a kernel", status);
  else if (kernel == NULL)
    report_build_failure (call, self, program, status);
  cl.clReleaseProgram (program);
  return kernel;
}

static gpointer
compile (GtCall *call, GtGpu *gpu, const gchar *source, GBytes **binary)
{
  Gpu *self = (Gpu *) gpu;
  gint32 status;
  gpointer program;

  if (!gt_check_host_room (call, COMPILING_ROOM + strlen (source) * ROOM_PER_SOURCE_BYTE,
                           gpu->device->name, "compile a kernel"))
    return NULL;

  program = cl.clCreateProgramWithSource (self->context, 1, &source, NULL, &status);
  return check (call, gpu, "compile a kernel", status) ? build (call, self, program, binary) : NULL;
}

static gpointer
load (GtCall *call, GtGpu *gpu, GBytes *binary)
{
  Gpu *self = (Gpu *) gpu;
  gsize size;
  const guchar *data = g_bytes_get_data (binary, &size);
  gint32 status;
  gpointer program;

  if (!gt_check_host_room (call, COMPILING_ROOM, gpu->device->name, "load a kernel"))
    return NULL;

  program = cl.clCreateProgramWithBinary (self->context, 1, &self->id, &size, &data, NULL, &status);
  return check (call, gpu, "load a kernel", status) ? build (call, self, program, NULL) : NULL;
}

static void
unload (GtGpu *gpu, gpointer kernel)
{
  cl.clReleaseKernel (kernel);
}

/* Some drivers finish compiling a kernel at its first launch, in a thread of theirs that would crash
 * if the process began to exit meanwhile. */
static void
wait_for_start (gpointer event)
{
  gint32 state;

  while (cl.clGetEventInfo (event, GT_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL)
             == GT_CL_SUCCESS
         && state >= GT_CL_SUBMITTED)
    g_usleep (START_POLL_MICROSECONDS);
}

/* A failure here isn't NO_MEMORY, since what is queued may yet run and must not be queued again. */
static gboolean
flush (GtCall *call, GtGpu *gpu)
{
  gint32 status = cl.clFlush (((Gpu *) gpu)->queue);

  return status == GT_CL_SUCCESS
         || gt_fail (call, DEVICE, "%s can't start its work: OpenCL error %d", gpu->device->name,
                     status);
}

static gboolean
launch (GtCall *call, GtGpu *gpu, gpointer kernel, const GtDispatch *dispatch)
{
  gpointer queue = ((Gpu *) gpu)->queue;
  gsize global[GT_GRID_RANK];
  gsize local[GT_GRID_RANK];
  gint32 status = GT_CL_SUCCESS;
  gpointer event = NULL;

  if (dispatch->is_first
      && !gt_check_host_room (call, LAUNCHING_ROOM + dispatch->source_size * ROOM_PER_SOURCE_BYTE,
                              gpu->device->name, "launch a kernel"))
    return FALSE;

  for (gint axis = 0; axis < GT_GRID_RANK; axis++)
    {
      local[axis] = dispatch->workgroup_size[axis];
      global[axis] = local[axis] * dispatch->n_groups[axis];
    }
  for (guint i = 0; i < dispatch->n_values && status == GT_CL_SUCCESS; i++)
    status = cl.clSetKernelArg (kernel, i, dispatch->sizes[i], dispatch->values[i]);
  if (status == GT_CL_SUCCESS)
    status = cl.clEnqueueNDRangeKernel (queue, kernel, GT_GRID_RANK, NULL, global, local, 0, NULL,
                                        dispatch->is_first ? &event : NULL);
  if (check (call, gpu, "launch a kernel", status) && flush (call, gpu) && event != NULL)
    wait_for_start (event);
  if (event != NULL)
    cl.clReleaseEvent (event);
  return !call->failed;
}

static gpointer
import_clblast (gpointer data)
{
  static const GtImport imports[] = { GT_CLBLAST_FUNCTIONS (GT_FUNCTION_IMPORT){ NULL, 0 } };

  return GINT_TO_POINTER (gt_import_library (
      GT_CALL ("", NULL), (const gchar *[]){ "libclblast.so.1", NULL }, imports, &cl));
}

static gboolean
can_multiply (GtGpu *gpu, GtType operand_type, gdouble n_terms)
{
  static GOnce once = G_ONCE_INIT;

  return gt_type_is (operand_type, GT_REAL) && n_terms >= MIN_LIBRARY_TERMS
         && gt_host_has_room (CLBLAST_ROOM) && g_once (&once, import_clblast, NULL) != NULL;
}

#define TURN(matrices)                                                                             \
  ((matrices).is_transposed ? GT_CLBLAST_TRANSPOSED : GT_CLBLAST_NOT_TRANSPOSED)
#define SIZES(p)                                                                                   \
  GT_CLBLAST_ROW_MAJOR, TURN ((p)->a), TURN ((p)->b), (p)->n_rows, (p)->n_columns, (p)->depth
#define ONE(matrices) (matrices).memory, (matrices).offset, (matrices).leading_stride
#define MANY(matrices) ONE (matrices), (matrices).batch_stride

/* CLBlast's kernels count elements in 32 bits. */
static gboolean
is_within_reach (const GtGpuProduct *p, const GtMatrices *matrices, gint64 n_rows, gint64 n_columns)
{
  return matrices->offset + (p->n_batches - 1) * matrices->batch_stride
             + (matrices->is_transposed ? n_columns : n_rows) * matrices->leading_stride
         <= G_MAXINT32;
}

/* For large matrices CLBlast makes padded copies. If it allocates those itself and fails, it aborts,
 * so it is always given a workspace. Its function for batches takes none, and serves only where the
 * matrices are too small to be copied. An offset always forces a large one to be, which tells. */
static gint64
measure_workspace (GtGpu *gpu, const GtGpuProduct *p)
{
  gboolean is_batch = p->n_batches > 1;
  gsize size = 0;
  gint status =
      (p->type == GT_F32 ? cl.CLBlastSGemmTempBufferSize : cl.CLBlastDGemmTempBufferSize) (
          SIZES (p), is_batch ? 1 : p->a.offset, p->a.leading_stride, p->b.offset,
          p->b.leading_stride, p->out.offset, p->out.leading_stride, &((Gpu *) gpu)->queue, &size);

  if (status != GT_CL_SUCCESS || size > (is_batch ? 0 : (gsize) G_MAXINT32 * gt_type_size (p->type))
      || !is_within_reach (p, &p->a, p->n_rows, p->depth)
      || !is_within_reach (p, &p->b, p->depth, p->n_columns)
      || !is_within_reach (p, &p->out, p->n_rows, p->n_columns)
      || !gt_host_has_room (size + CLBLAST_ROOM))
    return -1;
  return (gint64) size;
}

static gboolean
multiply (GtCall *call, GtGpu *gpu, const GtGpuProduct *p, gpointer workspace)
{
  gpointer *queue = &((Gpu *) gpu)->queue;
  gint status;

  if (p->n_batches == 1 && p->type == GT_F32)
    status = cl.CLBlastSgemmWithTempBuffer (SIZES (p), 1, ONE (p->a), ONE (p->b), 0, ONE (p->out),
                                            queue, NULL, workspace);
  else if (p->n_batches == 1)
    status = cl.CLBlastDgemmWithTempBuffer (SIZES (p), 1, ONE (p->a), ONE (p->b), 0, ONE (p->out),
                                            queue, NULL, workspace);
  else if (p->type == GT_F32)
    status = cl.CLBlastSgemmStridedBatched (SIZES (p), 1, MANY (p->a), MANY (p->b), 0,
                                            MANY (p->out), p->n_batches, queue, NULL);
  else
    status = cl.CLBlastDgemmStridedBatched (SIZES (p), 1, MANY (p->a), MANY (p->b), 0,
                                            MANY (p->out), p->n_batches, queue, NULL);
  return check (call, gpu, "multiply with CLBlast", status) && flush (call, gpu);
}

const GtDriver gt_opencl_driver = {
  .name = "opencl",
  .dialect = GTENSOR_DIALECT_OPENCL,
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
