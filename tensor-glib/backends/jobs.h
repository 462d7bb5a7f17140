#pragma once

/* The jobs that back ends run, by name, with the parameters of each. core/backend.h has the three that
 * expressions are made of: "copy", "map" and "reduce". */

#include "backends/arranging.h"
#include "backends/indices.h"
#include "backends/update.h"
#include "backends/window.h"
#include "ir/program/program.h"
#include "ir/typed-graph.h"

/* Primitives, which every back end runs. */

/* "graph" runs a typed graph, on arrays of its types and shapes. If it @is_in_place, an output may be
 * the very elements of an input; the graph then has no reductions, and its outputs have one shape. */
typedef struct
{
  GtTypedGraph *typed;
  gboolean is_in_place;
} GtGraphParameters;

/* "ramp" sets element i of its 1-d output to @start + i * @step, computed in their one type: i64,
 * f64 or c128. */
typedef struct
{
  GTensorScalar start;
  GTensorScalar step;
} GtRampParameters;

/* "scan" is a running GT_REDUCE_SUM, GT_REDUCE_PROD, GT_REDUCE_MIN or GT_REDUCE_MAX along @axis. */
typedef struct
{
  GtReduction reduction;
  gint axis;
} GtScanParameters;

/* "gather" reads each element of its first input from as many bytes further on as the matching i64 of
 * its second input says. "scatter" and "scatter_add" displace the elements of their output by their
 * second input in the same way, and write or add their first input there. Inputs are broadcast to the
 * shape of the displaced array. Elements that meet are written, or added, in row-major order. Adding
 * needs an aligned type that isn't a half. On the CPU they may take indices in place of offsets
 * (backends/indices.h). */

/* "locate" takes a gint64 weight for each axis of its input, a mask. For each true element in
 * row-major order, it puts the sum of the element's indices times the weights in its output, a packed
 * i64 vector. */

/* "sort" sorts a real type stably along @axis, with NaN last. Its outputs are the values and,
 * optionally, their positions. It gives as many ranks from @first on as those have room for. On the
 * CPU the values are optional too. */
typedef struct
{
  gint axis;
  gboolean descending;
  gint64 first;
} GtSortParameters;

/* "search" counts the elements of its first input, a packed and sorted vector, that come before each
 * element of its second. Its parameter is a gboolean: whether equal elements count too. Both inputs
 * have one type, which is not a half. */

/* "matmul" multiplies matrices, broadcasting the axes before the last two. Its output is row-major,
 * not empty, and of the type to compute in: f32, f64, ui32 or ui64. */

/* "random" fills its row-major output from Philox4x32-10: f32 or f64 in [0, 1), or ui64 below @bound,
 * for which 0 stands for 2^64. */
typedef struct
{
  guint64 key;
  guint64 stream;
  guint64 bound;
} GtRandomParameters;

/* Each is done on a batch of packed column-major matrices, and overwrites the first operand, a. */
typedef enum
{
  GT_FACTOR_LU,       /* the second operand gets det a, or its sign if a third gets log |det a| */
  GT_FACTOR_SOLVE,    /* the second operand, b, becomes the x of a x = b */
  GT_FACTOR_CHOLESKY, /* a becomes its lower triangular factor */
  GT_FACTOR_QR,       /* the upper triangle of a becomes R; the second operand gets Q */
  GT_FACTOR_EIGH,     /* the second operand gets the values, and any third the vectors */
  GT_FACTOR_EIG,      /* likewise, in a complex type */
  GT_FACTOR_SVD,      /* the second operand gets the values, and any others U and V^H */
} GtFactorization;

/* "factor" works in place on its @n_operands outputs, each [batch, rows, columns]. Where a matrix has
 * no such factorization, it declines, and sets @culprit to that matrix's place in the batch. */
typedef struct
{
  GtFactorization factorization;
  gint n_operands;
  gint64 *culprit;
} GtFactorParameters;

/* "program" queues a kernel program, with an argument for each buffer. The CPU lacks it, since
 * programs are interpreted there. */
typedef struct
{
  GTensorDevice *device;
  GtProgram *program;
  const GtLaunchArgument *arguments;
  const gint64 *n_groups;
} GtProgramParameters;

/* Jobs that a back end may decline, beside the declared operations. */

/* backends/arranging.h and backends/indices.h describe more of them. */

/* "norm" is a form of "reduce" for real floats. Its GT_REDUCE_SUM adds the absolute values. Its
 * GT_REDUCE_ROOT_MEAN_SQUARE is only as accurate as their arithmetic type. */

/* "cross" takes cross products along the last axis of its two inputs, which are broadcast. Its output
 * is row-major, not empty, and of an integer or real type. */

/* "round_by_power" rounds its first input, of real floats, exactly to a multiple of its second, or if it
 * @has_fraction, of 1 over that. It computes in @type, and leaves an element as it is if the multiple would
 * be as great as its third input. Those two inputs are 0-d. */
typedef struct
{
  GtType type;
  gboolean has_fraction;
} GtRoundParameters;

/* "replace_specials" copies its first input, of real floats, with its second in place of NaN. Its third
 * replaces infinity, and the negative of that replaces minus infinity. Those two inputs are 0-d. */

/* "window" takes a GtWindowParameters, which holds its arrays. */

/* "resample" takes a GtSampling. Its input and its output are images, both f32 or both f64 and not
 * empty. The output is packed, and either row-major or with its channels innermost. A back end that
 * takes a pair of shapes also takes their transpose, at least with a row-major output. */

/* "count" sets its output, a packed i64 vector, to how many elements of its first input, a vector, fall
 * in each bin. Those elements are the bins' numbers, or if there is a second input, real numbers to
 * place between those edges, which are f32 or f64. */

/* "attention" takes queries, keys, values and an optional mask, which broadcast as they do for the
 * declared operation, and computes in @type: f32 or f64. Its outputs are row-major: the results, and
 * optionally their statistics, which are two f64 for each query. With @dropout, it keeps the weights
 * for which the job "random" would give at least that, in an f32 array of the shape of the scores.
 *
 * "attention_gradient" is taken wherever that job was. Its inputs are the same four, the results in
 * @type, their statistics and their gradient. Its outputs are the gradients of the first four, each
 * optional, row-major and of @type. Those of the queries, keys and values have the results' leading
 * axes, except that heads which share both keys and values share their gradients too. That of the mask
 * broadcasts to the scores, and is added to. */
typedef struct
{
  GtType type;
  gdouble scale;
  gboolean is_causal;
  gdouble dropout;
  GtRandomParameters random;
} GtAttentionParameters;

/* "update" takes a GtUpdateParameters, and a gradient. Its outputs, which it reads too, are a parameter
 * of the same shape and then the slots that the optimiser keeps for that. */

/* "moments" takes a GtAxes. Its two outputs, of f64, get the mean and the standard deviation of its
 * input along those axes, which they keep with length 1. */

/* A job whose name is a layer's with "_backward" gives that layer's gradients, and takes its declared
 * arguments, though not the tensors among them. Its outputs are the gradients of the first tensor
 * parameters, of which only the first is sure to be present. Of its inputs, those that its definition
 * in nn/ says it reads are present, and the result's gradient. The CPU may decline any job of a layer
 * after it has written to the outputs, which are new. */
enum
{
  GT_BACKWARD_GRADIENT,
  GT_BACKWARD_RESULT,
  /* The tensor parameters are from here on. */
  GT_BACKWARD_OPERANDS,
};
