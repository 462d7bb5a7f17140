#pragma once

#include "core/array.h"
#include "core/call.h"
#include "core/operations.h"
#include "core/scalar.h"

/* What a back end implements. Its callers have checked types and shapes. Arrays may be empty,
 * unaligned and of any strides. An output overlaps no input, except that of copy and map, which
 * may be the very same elements. A function that fails has written nothing to a user's tensor. */
typedef struct
{
  GtStorage *(*allocate) (GtCall *call, gint64 size, gboolean zeroed);

  /* Broadcasts @in to @out, and converts it as astype does. */
  gboolean (*copy) (GtCall *call, const GtArray *out, const GtArray *in);

  /* Broadcasts @inputs to @out, and converts them to the types of @signature. */
  gboolean (*map) (GtCall *call,
                   GtOp op,
                   const GtSignature *signature,
                   const GtArray *out,
                   const GtArray *inputs);

  /* Converts the elements to @type first. @out has the shape of @in, with length 1 along @axes. */
  gboolean (*reduce) (GtCall *call,
                      GtReduction reduction,
                      GtType type,
                      const GtArray *out,
                      const GtArray *in,
                      GtAxes axes);

  /* Sets element i of the 1-d @out to @start + i * @step, computed in their one type: i64, f64
   * or c128. */
  gboolean (*ramp) (GtCall *call,
                    const GtArray *out,
                    const GTensorScalar *start,
                    const GTensorScalar *step);
} GtBackend;
