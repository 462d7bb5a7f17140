#pragma once

/* One value with its type, and how to load, store and convert it. */

#include "core/data-type.h"
#include "runtime/call.h"

#include <complex.h>
#include <math.h>
#include <tensor-glib/gtensor-scalar.h>

/* Room for one element of any type. */
typedef union
{
  guint8 boolean;
  gint64 int64;
  guint64 uint64;
  gdouble real;
  double _Complex complex128;
} GtElement;

/* @value is one that @type can hold, stored as an element of gt_type_widest (@type). */
struct _GTensorScalar
{
  GtType type;
  GtElement value;
};

#define GT_BOOLEAN_VALUE(x) ((GTensorScalar){ GT_BOOL, { .boolean = (x) != 0 } })
#define GT_INT64(x) ((GTensorScalar){ GT_I64, { .int64 = (x) } })
#define GT_UINT64(x) ((GTensorScalar){ GT_U64, { .uint64 = (x) } })
#define GT_DOUBLE(x) ((GTensorScalar){ GT_F64, { .real = (x) } })
#define GT_COMPLEX128(re, im)                                                                      \
  ((GTensorScalar){ GT_C128, { .complex128 = __builtin_complex ((gdouble) (re), (gdouble) (im)) } })

/* @element need not be aligned. Storing converts as astype does. */
GTensorScalar gt_scalar_load (GtType type, gconstpointer element);
void gt_scalar_store (const GTensorScalar *self, GtType type, gpointer element);
GTensorScalar gt_scalar_cast (const GTensorScalar *self, GtType type);

/* Only an integer can fail to fit: floats round, as they do in any cast. */
gboolean gt_scalar_fits (const GTensorScalar *self, GtType type);
gboolean gt_check_scalar_fits (GtCall *call, const GTensorScalar *self, GtType type);
