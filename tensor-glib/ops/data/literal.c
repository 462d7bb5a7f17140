/* Literals: 0-d tensors that stand for plain numbers, and adapt their type to the other operands. */

#include "ops/data/literal.h"

#include <tensor-glib/gtensor-create.h>
#include <tensor-glib/gtensor-ref-scope.h>

/* The memory of a literal, with what the type rules need to know beyond its value. A literal that a
 * kernel computed has ordinary storage instead. */
typedef struct
{
  GtStorage storage;
  GtElement element;
  gboolean may_be_integer;
  GtBig *big;
} LiteralStorage;

static void
free_literal (GtStorage *storage)
{
  g_free (((LiteralStorage *) storage)->big);
  g_free (storage);
}

static GTensor *
make_literal (GTensorScalar value, const GtBig *big, gboolean may_be_integer)
{
  LiteralStorage *memory = g_new (LiteralStorage, 1);
  g_autoptr (GtStorage) storage = &memory->storage;
  GtLayout layout;
  GTensor *self;

  *memory = (LiteralStorage){ { .data = (gchar *) &memory->element, .free = free_literal },
                              value.value,
                              may_be_integer,
                              big != NULL ? g_memdup2 (big, sizeof *big) : NULL };
  gt_storage_init (storage);
  gt_layout_init (&layout, 0);
  self = gt_tensor_new (gtensor_device_get_cpu (), storage, gt_type_widest (value.type), &layout);
  gt_tensor_make_literal (self);
  return self;
}

GTensor *
gt_literal (GTensorScalar value)
{
  return make_literal (value, NULL, FALSE);
}

GTensor *
gt_literal_exact (const GtExact *value)
{
  return make_literal (value->scalar, value->is_big ? &value->big : NULL, FALSE);
}

GtOperand
gt_describe_literal (const GTensor *self)
{
  const LiteralStorage *memory = (const LiteralStorage *) self->array.storage;
  GtOperand operand = { .is_literal = TRUE, .scalar = gt_literal_value (self) };

  if (self->array.storage->free == free_literal)
    {
      operand.big = memory->big;
      operand.may_be_integer = memory->may_be_integer;
    }
  return operand;
}

/**
 * gtensor_literal_boolean:
 * @value: a truth value
 *
 * Makes a literal that takes the type of any tensor, and is bool on its own.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_boolean (gboolean value)
{
  return gt_literal (GT_BOOLEAN_VALUE (value));
}

/**
 * gtensor_literal_int64:
 * @value: an integer
 *
 * Makes a literal that takes the type of any numeric tensor, and is i64 otherwise.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_int64 (gint64 value)
{
  return gt_literal (GT_INT64 (value));
}

/**
 * gtensor_literal_uint64:
 * @value: an integer
 *
 * Like gtensor_literal_int64(), for integers that may be too large for it.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_uint64 (guint64 value)
{
  return gt_literal (GT_UINT64 (value));
}

/**
 * gtensor_literal_double:
 * @value: a number
 *
 * Makes a literal that takes the type of a float or complex tensor. Beside integers of up to 16
 * bits it makes the operation f32, and otherwise f64.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_double (gdouble value)
{
  return gt_literal (GT_DOUBLE (value));
}

/**
 * gtensor_literal_number:
 * @value: a number
 *
 * Makes a literal for a language that has one type of number, as JavaScript does. It is a float, like
 * that of gtensor_literal_double(), so the type of a result never depends on its value. But if it is
 * whole and under 2^53, a bitwise operation or a shift takes it as an integer.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.1
 */
GTensor *
gtensor_literal_number (gdouble value)
{
  return make_literal (GT_DOUBLE (value), NULL, TRUE);
}

/**
 * gtensor_literal_complex:
 * @real: the real part
 * @imag: the imaginary part
 *
 * Makes a complex literal, which takes its precision from the tensor beside it as
 * gtensor_literal_double() does.
 *
 * Returns: (transfer full): the literal
 *
 * Since: 1.0
 */
GTensor *
gtensor_literal_complex (gdouble real, gdouble imag)
{
  return gt_literal (GT_COMPLEX128 (real, imag));
}

/**
 * gtensor_double: (skip)
 * @value: the number
 * @error: a #GTensorRefScope, a return location for a #GError, or %NULL
 *
 * Does what gtensor_literal_double() does, as a step of a formula: a scope owns the result.
 *
 * Returns: (transfer full): the literal, or %NULL if @error is set already
 *
 * Since: 1.1
 */
GTensor *
gtensor_double (gdouble value, GError **error)
{
  return GT_GIVE (gt_is_error_set (error) ? NULL : gtensor_literal_double (value));
}

/**
 * gtensor_int64: (skip)
 * @value: the number
 * @error: a #GTensorRefScope, a return location for a #GError, or %NULL
 *
 * Does what gtensor_literal_int64() does, as a step of a formula: a scope owns the result.
 *
 * Returns: (transfer full): the literal, or %NULL if @error is set already
 *
 * Since: 1.1
 */
GTensor *
gtensor_int64 (gint64 value, GError **error)
{
  return GT_GIVE (gt_is_error_set (error) ? NULL : gtensor_literal_int64 (value));
}
