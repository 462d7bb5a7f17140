#pragma once

/* What a kind of device implements: memory, and one entry for all computing.
 *
 * Work reaches a back end as a job: the name of an operation, with the arrays that it writes and
 * reads. The back end runs its kernel of that name, or declines. Every back end has a kernel for each
 * primitive operation, which this file and backends/jobs.h describe. It may decline any other
 * operation, whose definition then runs in its place.
 *
 * For example, gtensor_gelu() offers the job "gelu". The CPU has a kernel for it. A GPU
 * declines, and is then given GELU's formula in a "graph" job. */

#include "core/array.h"
#include "core/operations.h"
#include "core/scalar.h"
#include "runtime/call.h"

/* Whoever makes a job has checked types, shapes and devices. Unless the operation says otherwise,
 * arrays may be empty, unaligned and of any strides, and no output overlaps an input. */
typedef struct
{
  const gchar *name;
  /* An optional array that is absent has no storage. */
  const GtArray *outputs;
  const GtArray *inputs;
  /* For a primitive, its own struct. For a declared operation, its GtArgument array. */
  gconstpointer parameters;
} GtJob;

/* Gives TRUE once the job is done. Gives FALSE if the call has failed, or to decline the job. Either
 * way it has written nothing, unless it was cancelled, which gt_commit() rules out for a write to a
 * user's tensor. Only a layer, whose outputs are new, may write to them and then decline. */
typedef gboolean GtJobFunc (GtCall *call, const GtJob *job);

typedef struct
{
  GtJobFunc *run;
  GtStorage *(*allocate) (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed);

  /* The CPU has none of the rest. These two move bytes from the host and to it. */
  gboolean (*write) (
      GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size);
  gboolean (*read) (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size);

  /* Waits for all that is queued. */
  gboolean (*synchronize) (GtCall *call, GTensorDevice *device);
} GtBackend;

/* A row of a back end's table of kernels. */
typedef struct
{
  const gchar *name;
  GtJobFunc *run;
} GtNamedKernel;

/* Runs the kernel for @job from @kernels, which end with a row of NULL, or declines if there is none. */
gboolean gt_run_from_table (GtCall *call, const GtNamedKernel *kernels, const GtJob *job);

/* Runs a job that has no definition to fall back on, so that to decline it is an error. */
gboolean gt_run_primitive (GtCall *call, const GtBackend *backend, const GtJob *job);

#define GT_ARRAYS(...) ((const GtArray[]){ __VA_ARGS__ })
#define GT_NO_ARRAY ((GtArray){ .storage = NULL })

/* "copy" broadcasts its input to its output, and converts it as astype does. The two may be the very
 * same elements. */
static inline gboolean
gt_run_copy (GtCall *call, const GtBackend *backend, const GtArray *out, const GtArray *in)
{
  return gt_run_primitive (call, backend, &(GtJob){ "copy", out, in, NULL });
}

/* "map" applies an elementwise operation. It broadcasts its inputs to its output, converts them to the
 * types of @signature, and converts the result to the output's type. The output may be the very
 * elements of an input. */
typedef struct
{
  GtOp op;
  const GtSignature *signature;
} GtMapParameters;

static inline gboolean
gt_run_map (GtCall *call,
            const GtBackend *backend,
            GtMapParameters mapping,
            const GtArray *out,
            const GtArray *inputs)
{
  return gt_run_primitive (call, backend, &(GtJob){ "map", out, inputs, &mapping });
}

/* "reduce" converts its input to @type first. The output has the input's shape, with length 1 along
 * @axes. A variance or deviation subtracts @correction from the number of elements. */
typedef struct
{
  GtReduction reduction;
  GtType type;
  GtAxes axes;
  gdouble correction;
} GtReduceParameters;
