#pragma once

/* What differs between OpenCL and CUDA. A GPU has one queue, which runs its work in order. */

#include "core/device.h"
#include "ir/program/program.h"

typedef struct _GtDriver GtDriver;

/* A driver's own struct starts with this. It lives until the process ends. */
struct _GtGpu
{
  const GtDriver *driver;
  GTensorDevice *device;

  /* What the driver finds out when it lists the GPU. */
  gchar *description;
  /* Why it can't be used, or NULL. Such a GPU has a name and a description, but is never listed. */
  gchar *obstacle;
  gint64 memory_size;
  gint64 max_block_size;
  /* Of a kernel's entry point, in number and in bytes. */
  gint64 max_parameters;
  gint64 max_parameters_size;
  gint64 max_workgroup_size;
  gint64 max_groups[GT_GRID_RANK];
  gboolean has_f64;
  /* Whether f32 division and square roots are correctly rounded. */
  gboolean rounds_correctly;
  gboolean has_64_bit_atomics;
  /* Whether it is the host's processor. Its driver may then compile at any launch, as PoCL does for
   * each new class of grid, in a thread that needs the room that was checked to be still there. */
  gboolean is_host;

  /* Once it is open, all that a compiled kernel depends on besides its source. */
  gchar *compiler;

  /* These are waiting.c's: what its thread takes requests from, or NULL if there is no thread; how
   * many kernels and products have been queued; and how many of those are known to be done. */
  GAsyncQueue *requests;
  gint n_queued;
  gint n_finished;

  /* Guards the rest, and is held for the driver's open, allocate, release, launch and multiply. */
  GMutex lock;
  /* For each size, a GQueue of the blocks that no tensor uses. */
  GHashTable *idle_blocks;
  GtGpu *next_open;
  gint64 idle_size;
  gint64 held_size;
};

/* One operand of a product. Offsets and strides count elements. */
typedef struct
{
  gpointer memory;
  gint64 offset;
  gint64 batch_stride;
  /* Between rows, or between columns if it is transposed. The other stride is 1. */
  gint64 leading_stride;
  gboolean is_transposed;
} GtMatrices;

/* Each length and leading stride fits 31 bits, and @out isn't transposed. */
typedef struct
{
  GtType operand_type;
  GtType type;
  gint64 n_batches;
  gint64 n_rows;
  gint64 n_columns;
  gint64 depth;
  GtMatrices a;
  GtMatrices b;
  GtMatrices out;
} GtGpuProduct;

/* The parameters of a kernel's entry point, and its grid. */
typedef struct
{
  guint n_values;
  gpointer *values;
  const gsize *sizes;
  const gint64 *n_groups;
  const gint64 *workgroup_size;
  /* Whether the kernel has never run, or may be compiled again under a cap on memory. The queue was
   * then empty a moment ago. */
  gboolean is_first;
  /* The length of its source, which compiling it takes memory by. */
  gsize source_size;
} GtDispatch;

struct _GtDriver
{
  /* What the names of its devices start with. */
  const gchar *name;
  GTensorDialect dialect;

  /* Loads the driver and adds its GPUs to @gpus. Called again only after NO_MEMORY. */
  gboolean (*list) (GtCall *call, GPtrArray *gpus);
  /* Makes the context and sets the compiler. The rest are called only once this has succeeded. */
  gboolean (*open) (GtCall *call, GtGpu *gpu);

  /* NULL without a report if there is no room. */
  gpointer (*allocate) (GtCall *call, GtGpu *gpu, gint64 size);
  /* The queue may still be using what this and unload are given. */
  void (*release) (GtGpu *gpu, gpointer memory);

  /* Both are done with the host's memory when they return. */
  gboolean (*write) (
      GtCall *call, GtGpu *gpu, gpointer memory, gint64 offset, gconstpointer data, gint64 size);
  gboolean (*read) (
      GtCall *call, GtGpu *gpu, gpointer memory, gint64 offset, gpointer data, gint64 size);
  gboolean (*synchronize) (GtCall *call, GtGpu *gpu);

  /* Gives a kernel. Unless @binary is NULL, it may get what load makes the same kernel of. */
  gpointer (*compile) (GtCall *call, GtGpu *gpu, const gchar *source, GBytes **binary);
  gpointer (*load) (GtCall *call, GtGpu *gpu, GBytes *binary);
  void (*unload) (GtGpu *gpu, gpointer kernel);
  /* If this fails with NO_MEMORY, nothing was queued. */
  gboolean (*launch) (GtCall *call, GtGpu *gpu, gpointer kernel, const GtDispatch *dispatch);

  /* Whether a library is installed that multiplies such operands, and is worth calling for
   * @n_terms products of elements. */
  gboolean (*can_multiply) (GtGpu *gpu, GtType operand_type, gdouble n_terms);
  /* The bytes that multiply needs beside the operands, or -1 if the library can't take them. */
  gint64 (*measure_workspace) (GtGpu *gpu, const GtGpuProduct *product);
  gboolean (*multiply) (GtCall *call, GtGpu *gpu, const GtGpuProduct *product, gpointer workspace);
};

extern const GtDriver gt_opencl_driver;
extern const GtDriver gt_cuda_driver;
