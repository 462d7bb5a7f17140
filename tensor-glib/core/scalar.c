/* GTensorScalar, and conversion of one value between types. core/decimal.c has its text form. */

#include "core/scalar.h"

#include "core/math/cast.h"

/**
 * SECTION:gtensor-scalar
 * @title: Scalars
 * @short_description: One value of any element type
 *
 * A scalar carries an element into or out of a tensor without loss, in any language. It is not
 * an operand: for that, see gtensor_literal_double().
 */

/**
 * GTensorScalar:
 *
 * An immutable value and its element type.
 *
 * Since: 1.0
 */
G_DEFINE_BOXED_TYPE (GTensorScalar, gtensor_scalar, gtensor_scalar_copy, gtensor_scalar_free)

#define TEMPLATE "core/scalar.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"

#define ACCESSORS(name) { load_##name, store_##name },
static const struct
{
  GTensorScalar (*load) (gconstpointer element);
  void (*store) (const GTensorScalar *self, gpointer element);
} accessors[] = { GT_EACH_TYPE (ACCESSORS) };

GTensorScalar
gt_scalar_load (GtType type, gconstpointer element)
{
  return accessors[type].load (element);
}

void
gt_scalar_store (const GTensorScalar *self, GtType type, gpointer element)
{
  accessors[type].store (self, element);
}

GTensorScalar
gt_scalar_cast (const GTensorScalar *self, GtType type)
{
  GtElement element;

  gt_scalar_store (self, type, &element);
  return gt_scalar_load (type, &element);
}

static gboolean
is_negative_integer (const GTensorScalar *self)
{
  return gt_type_is (self->type, GT_SIGNED) && self->value.int64 < 0;
}

static gboolean
integers_equal (const GTensorScalar *a, const GTensorScalar *b)
{
  return a->value.uint64 == b->value.uint64 && is_negative_integer (a) == is_negative_integer (b);
}

gboolean
gt_scalar_fits (const GTensorScalar *self, GtType type)
{
  GTensorScalar cast;

  if (!gt_type_is (self->type, GT_INTEGER) || !gt_type_is (type, GT_INTEGER | GT_HALF))
    return TRUE;
  cast = gt_scalar_cast (self, type);
  return gt_type_is (type, GT_HALF) ? isfinite (cast.value.real) : integers_equal (self, &cast);
}

/**
 * gtensor_scalar_from_boolean:
 * @value: a truth value
 *
 * Makes a scalar of type bool.
 *
 * Returns: (transfer full): the scalar
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_from_boolean (gboolean value)
{
  return gtensor_scalar_copy (&GT_BOOLEAN_VALUE (value));
}

/**
 * gtensor_scalar_from_int64:
 * @value: an integer
 *
 * Makes a scalar of type i64.
 *
 * Returns: (transfer full): the scalar
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_from_int64 (gint64 value)
{
  return gtensor_scalar_copy (&GT_INT64 (value));
}

/**
 * gtensor_scalar_from_uint64:
 * @value: an integer
 *
 * Makes a scalar of type ui64.
 *
 * Returns: (transfer full): the scalar
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_from_uint64 (guint64 value)
{
  return gtensor_scalar_copy (&GT_UINT64 (value));
}

/**
 * gtensor_scalar_from_double:
 * @value: a number
 *
 * Makes a scalar of type f64.
 *
 * Returns: (transfer full): the scalar
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_from_double (gdouble value)
{
  return gtensor_scalar_copy (&GT_DOUBLE (value));
}

/**
 * gtensor_scalar_from_complex:
 * @real: the real part
 * @imag: the imaginary part
 *
 * Makes a scalar of type c128.
 *
 * Returns: (transfer full): the scalar
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_from_complex (gdouble real, gdouble imag)
{
  return gtensor_scalar_copy (&GT_COMPLEX128 (real, imag));
}

/**
 * gtensor_scalar_copy:
 * @self: a #GTensorScalar
 *
 * Duplicates a scalar.
 *
 * Returns: (transfer full): the copy
 *
 * Since: 1.0
 */
GTensorScalar *
gtensor_scalar_copy (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_memdup2 (self, sizeof *self);
}

/**
 * gtensor_scalar_free: (skip)
 * @self: (nullable): a #GTensorScalar
 *
 * Frees a scalar.
 *
 * Since: 1.0
 */
void
gtensor_scalar_free (GTensorScalar *self)
{
  g_free (self);
}

/**
 * gtensor_scalar_get_data_type:
 * @self: a #GTensorScalar
 *
 * Gives the type of the value.
 *
 * Returns: (transfer none): the shared instance of the type
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_scalar_get_data_type (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return gt_type_object (self->type);
}

/**
 * gtensor_scalar_get_boolean:
 * @self: a #GTensorScalar
 *
 * Gives the value as a truth value.
 *
 * Returns: whether it isn't zero
 *
 * Since: 1.0
 */
gboolean
gtensor_scalar_get_boolean (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return gt_scalar_cast (self, GT_BOOL).value.boolean;
}

/**
 * gtensor_scalar_get_int64:
 * @self: a #GTensorScalar
 *
 * Gives the value as gtensor_astype() converts it to i64.
 *
 * Returns: the value
 *
 * Since: 1.0
 */
gint64
gtensor_scalar_get_int64 (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return gt_scalar_cast (self, GT_I64).value.int64;
}

/**
 * gtensor_scalar_get_uint64:
 * @self: a #GTensorScalar
 *
 * Gives the value as gtensor_astype() converts it to ui64.
 *
 * Returns: the value
 *
 * Since: 1.0
 */
guint64
gtensor_scalar_get_uint64 (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return gt_scalar_cast (self, GT_U64).value.uint64;
}

/**
 * gtensor_scalar_get_double:
 * @self: a #GTensorScalar
 *
 * Gives the value, or its real part, as the nearest double.
 *
 * Returns: the value
 *
 * Since: 1.0
 */
gdouble
gtensor_scalar_get_double (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return gt_scalar_cast (self, GT_F64).value.real;
}

/**
 * gtensor_scalar_get_imag:
 * @self: a #GTensorScalar
 *
 * Gives the imaginary part.
 *
 * Returns: the part, which is 0 unless the type is complex
 *
 * Since: 1.0
 */
gdouble
gtensor_scalar_get_imag (const GTensorScalar *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return cimag (gt_scalar_cast (self, GT_C128).value.complex128);
}

/**
 * gtensor_scalar_equal:
 * @self: a #GTensorScalar
 * @other: (nullable): the scalar to compare with
 *
 * Compares types and values. NaN equals nothing, and -0 equals 0.
 *
 * Returns: whether both are the same
 *
 * Since: 1.0
 */
gboolean
gtensor_scalar_equal (const GTensorScalar *self, const GTensorScalar *other)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (other == NULL || self->type != other->type)
    return FALSE;
  if (gt_type_is (self->type, GT_INTEGER))
    return integers_equal (self, other);
  return gt_scalar_cast (self, GT_C128).value.complex128
         == gt_scalar_cast (other, GT_C128).value.complex128;
}
