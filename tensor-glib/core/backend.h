#pragma once

#include "core/array.h"
#include "runtime/call.h"
#include "core/operations.h"
#include "core/scalar.h"
#include "core/window.h"

/* The elements of @array, each displaced by the matching i64 in @offsets, in bytes. */
typedef struct
{
  GtArray array;
  GtArray offsets;
} GtIndirect;

/* Each is done on a batch of packed column-major matrices, and overwrites the first operand, a. */
typedef enum
{
  GT_FACTOR_LU,       /* the second operand gets det a, or its sign if a third gets log |det a| */
  GT_FACTOR_SOLVE,    /* the second operand, b, becomes the x of a x = b */
  GT_FACTOR_CHOLESKY, /* the lower triangle of a becomes its factor */
  GT_FACTOR_QR,       /* the upper triangle of a becomes R; the second operand gets Q */
  GT_FACTOR_EIGH,     /* the second operand gets the values, and any third the vectors */
  GT_FACTOR_EIG,      /* likewise, in a complex type */
  GT_FACTOR_SVD,      /* the second operand gets the values, and any others U and V^H */
} GtFactorization;

typedef struct _GtFormula GtFormula;
typedef struct _GtPlan GtPlan;
typedef struct _GtProgram GtProgram;
typedef struct _GtArgument GtArgument;

/* A formula made ready to run, on arrays of its types and shapes and of any strides. Any number of
 * threads may run one. If it @is_in_place, an output may be the very elements of an input; the
 * formula then has no reductions, and its outputs have one shape. */
struct _GtPlan
{
  gboolean (*run) (GtCall *call,
                   const GtPlan *self,
                   const GtArray *inputs,
                   const GtArray *outputs,
                   gboolean is_in_place);
  void (*free) (GtPlan *self);
};

/* What a back end implements. Its callers have checked types, shapes and devices. Arrays may be empty,
 * unaligned and of any strides. An output overlaps no input, except that of copy and map, which
 * may be the very same elements. A function that fails has written nothing, unless it was
 * cancelled, which gt_commit() rules out for a write to a user's tensor. */
typedef struct
{
  /* Which of GT_N_BACKENDS it is. */
  gint index;

  GtStorage *(*allocate) (GtCall *call, GTensorDevice *device, gint64 size, gboolean zeroed);

  /* Gives the memory that is cached for future tensors back to the system. Only the CPU has it. */
  void (*trim) (void);

  /* Broadcasts @in to @out, and converts it as astype does. */
  gboolean (*copy) (GtCall *call, const GtArray *out, const GtArray *in);

  /* Broadcasts @inputs to @out, and converts them to the types of @signature. The result is
   * converted to the type of @out. */
  gboolean (*map) (GtCall *call,
                   GtOp op,
                   const GtSignature *signature,
                   const GtArray *out,
                   const GtArray *inputs);

  /* Converts the elements to @type first. @out has the shape of @in, with length 1 along @axes.
   * A variance or deviation subtracts @correction from the number of elements. */
  gboolean (*reduce) (GtCall *call,
                      GtReduction reduction,
                      GtType type,
                      const GtArray *out,
                      const GtArray *in,
                      GtAxes axes,
                      gdouble correction);

  /* The result points into @formula, which ir/typed-graph.h defines. */
  GtPlan *(*compile) (GtCall *call, const GtFormula *formula);

  /* Sets element i of the 1-d @out to @start + i * @step, computed in their one type: i64, f64
   * or c128. */
  gboolean (*ramp) (GtCall *call,
                    const GtArray *out,
                    const GTensorScalar *start,
                    const GTensorScalar *step);

  /* A running GT_REDUCE_SUM or GT_REDUCE_PROD along @axis. */
  gboolean (*scan) (
      GtCall *call, GtReduction reduction, const GtArray *out, const GtArray *in, gint axis);

  /* These three broadcast the offsets, and the values, to the shape of the indirect array. Elements
 * that meet are written, or added, in row-major order. Adding needs an aligned, non-half type. */
  gboolean (*gather) (GtCall *call, const GtArray *out, const GtIndirect *source);
  gboolean (*scatter) (GtCall *call, const GtIndirect *target, const GtArray *values);
  gboolean (*scatter_add) (GtCall *call, const GtIndirect *target, const GtArray *values);

  /* For each true element of @mask in row-major order, puts in the packed i64 vector @out the sum of
 * its indices times @weights. */
  gboolean (*locate) (GtCall *call, const GtArray *out, const GtArray *mask, const gint64 *weights);

  /* Sorts a real type stably along @axis, with NaN last, and gives as many ranks from @first on as
 * the outputs have room for. @positions may be NULL. */
  gboolean (*sort) (GtCall *call,
                    const GtArray *values,
                    const GtArray *positions,
                    const GtArray *in,
                    gint axis,
                    gboolean descending,
                    gint64 first);

  /* Counts the elements of the packed vector @sorted that come before each of @values, and with
 * @after_equals those equal to it. Both have one type, which is not a half. */
  gboolean (*search) (GtCall *call,
                      const GtArray *out,
                      const GtArray *sorted,
                      const GtArray *values,
                      gboolean after_equals);

  /* Multiplies matrices, broadcasting the axes before the last two. @out is row-major, not empty,
 * and of the type to compute in: f32, f64, ui32 or ui64. */
  gboolean (*matmul) (GtCall *call, const GtArray *out, const GtArray *a, const GtArray *b);

  /* Short cuts, which may be NULL, or decline by returning FALSE with nothing done. One that resamples
   * a pair of shapes also takes their transpose. Its arrays are as the images of a GtSliding. */
  gboolean (*slide) (GtCall *call, const GtSliding *job);
  gboolean (*resample) (GtCall *call,
                        const GtArray *out,
                        const GtArray *in,
                        const GtSampling *sampling);

  /* A short cut too, which adds to the packed i64 vector @out how many elements of the vector @in fall in
   * each bin. Those are the bins' numbers, or else real numbers to place between packed f64 @edges. */
  gboolean (*count) (GtCall *call, const GtArray *out, const GtArray *in, const GtArray *edges);

  /* Fills the row-major @out from Philox4x32-10: f32 or f64 in [0, 1), or ui64 below @bound, for
 * which 0 stands for 2^64. */
  gboolean (*random) (GtCall *call, const GtArray *out, guint64 key, guint64 stream, guint64 bound);

  /* The operands are [batch, rows, columns]. Where a matrix has no such factorization, this returns
 * FALSE without a report, and its place in the batch in @culprit. */
  gboolean (*factor) (GtCall *call,
                      GtFactorization factorization,
                      const GtArray *operands,
                      gint n_operands,
                      gint64 *culprit);

  /* The CPU has none of the rest. These two move bytes from the host and to it. */
  gboolean (*write) (
      GtCall *call, GtStorage *storage, gint64 offset, gconstpointer data, gint64 size);
  gboolean (*read) (GtCall *call, GtStorage *storage, gint64 offset, gpointer data, gint64 size);

  /* Queues a program of ir/program/program.h, with an argument for each buffer. */
  gboolean (*launch) (GtCall *call,
                      GTensorDevice *device,
                      GtProgram *program,
                      const GtArgument *arguments,
                      const gint64 *n_groups);

  /* Waits for all that is queued. */
  gboolean (*synchronize) (GtCall *call, GTensorDevice *device);

  /* Faster ways to what formulas of nn/ give, which a back end need not have. The first computes in
 * f32. The others take packed, aligned f32 that isn't empty, in rows as long as @weight or as the
   * last axis. */
  void (*gelu) (GtCall *call, const GtArray *out, const GtArray *in);
  void (*normalize) (GtCall *call,
                     const GtArray *out,
                     const GtArray *in,
                     const GtArray *weight,
                     const GtArray *bias,
                     gdouble epsilon);
  void (*softmax) (GtCall *call, const GtArray *out, const GtArray *in);
} GtBackend;

#define GT_N_BACKENDS 2
