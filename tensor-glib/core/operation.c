/* Turns the rows of core/operations.def into a table, which GTensorOperation shows to users. */

#include "core/operation.h"

#include "core/data-type.h"

#include <string.h>
#include <tensor-glib/gtensor-operation.h>

/**
 * SECTION:gtensor-operation
 * @title: GTensorOperation
 * @short_description: The table of elementwise operations
 *
 * Lists and describes the elementwise operations, which gtensor_call() runs by name.
 */

/**
 * GTensorOperation:
 *
 * The description of one elementwise operation.
 *
 * Since: 1.0
 */
struct _GTensorOperation
{
  GObject parent_instance;
  GtOp op;
};

G_DEFINE_FINAL_TYPE (GTensorOperation, gtensor_operation, G_TYPE_OBJECT)

#define KINDS(boolean, integer, real, complex)                                                     \
  ((boolean) *GT_BOOLEAN | (integer) *GT_INTEGER | (real) *GT_FLOAT | (complex) *GT_COMPLEX)

const GtOpInfo gt_operations[GT_N_OPS] = {
#define GT_OPERATION(name, arity, domain, result, ...)                                             \
  { #name, arity, GT_DOMAIN_##domain (KINDS), GT_RESULT_##result, __VA_ARGS__ },
#include "core/operations.def"
#undef GT_OPERATION
};

/* The standard's names for the comparisons; in C, gtensor_equal() compares whole tensors. */
static const gchar *const aliases[GT_N_OPS] = {
  [GT_OP_eq] = "equal",      [GT_OP_ne] = "not_equal", [GT_OP_lt] = "less",
  [GT_OP_le] = "less_equal", [GT_OP_gt] = "greater",   [GT_OP_ge] = "greater_equal",
};

static void
gtensor_operation_class_init (GTensorOperationClass *klass)
{
}

static void
gtensor_operation_init (GTensorOperation *self)
{
}

GtOp
gt_operation_get_op (GTensorOperation *self)
{
  return self->op;
}

gboolean
gt_look_up_operation (const gchar *name, GtOp *op)
{
  for (*op = 0; *op < GT_N_OPS; (*op)++)
    if (strcmp (name, gt_operations[*op].name) == 0 || g_strcmp0 (name, aliases[*op]) == 0)
      return TRUE;
  return FALSE;
}

/**
 * gtensor_operation_list_names:
 *
 * Lists the elementwise operations.
 *
 * Returns: (transfer full) (array zero-terminated=1): their names
 *
 * Since: 1.0
 */
gchar **
gtensor_operation_list_names (void)
{
  gchar **names = g_new0 (gchar *, GT_N_OPS + 1);

  for (GtOp op = 0; op < GT_N_OPS; op++)
    names[op] = g_strdup (gt_operations[op].name);
  return names;
}

/**
 * gtensor_operation_from_name:
 * @name: a name from gtensor_operation_list_names(), or the array API standard's name for a
 *   comparison, such as `less_equal`
 * @error: return location for a #GError, or %NULL
 *
 * Looks up an operation.
 *
 * Returns: (transfer none): the shared instance, or %NULL on error
 *
 * Since: 1.0
 */
GTensorOperation *
gtensor_operation_from_name (const gchar *name, GError **error)
{
  GT_REQUIRE (name != NULL, NULL);

  static GTensorOperation *shared[GT_N_OPS];
  GtOp op;

  if (!gt_look_up_operation (name, &op))
    return gt_fail_null (GT_CALL ("from_name", error), INVALID_ARGUMENT, "unknown operation '%s'",
                         name);
  if (g_once_init_enter (&shared[op]))
    {
      GTensorOperation *self = g_object_new (GTENSOR_TYPE_OPERATION, NULL);

      self->op = op;
      g_once_init_leave (&shared[op], self);
    }
  return shared[op];
}

/**
 * gtensor_operation_get_name:
 * @self: a #GTensorOperation
 *
 * Gives the canonical name, which is also that of the operation's function.
 *
 * Returns: the name
 *
 * Since: 1.0
 */
const gchar *
gtensor_operation_get_name (GTensorOperation *self)
{
  g_return_val_if_fail (GTENSOR_IS_OPERATION (self), NULL);

  return gt_operations[self->op].name;
}

/**
 * gtensor_operation_get_arity:
 * @self: a #GTensorOperation
 *
 * Gives the number of operands.
 *
 * Returns: 1, 2 or 3
 *
 * Since: 1.0
 */
guint
gtensor_operation_get_arity (GTensorOperation *self)
{
  g_return_val_if_fail (GTENSOR_IS_OPERATION (self), 0);

  return gt_operations[self->op].arity;
}

/**
 * gtensor_operation_computes_in:
 * @self: a #GTensorOperation
 * @data_type: the element type
 *
 * Tells whether the operation computes in a type. It may take others by converting them, as `sqrt`
 * does with integers.
 *
 * Returns: whether it is defined for @data_type
 *
 * Since: 1.0
 */
gboolean
gtensor_operation_computes_in (GTensorOperation *self, GTensorDataType *data_type)
{
  g_return_val_if_fail (GTENSOR_IS_OPERATION (self), FALSE);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), FALSE);

  return gt_type_is (gt_type_of (data_type), gt_operations[self->op].kinds);
}

/**
 * gtensor_operation_get_error_bound:
 * @self: a #GTensorOperation
 * @data_type: the type that the operation computes in
 *
 * Gives the largest error on the CPU, in units in the last place: 0 is exact and 0.5 correctly
 * rounded.
 *
 * Returns: the bound, or NaN for complex types, which have no stated one
 *
 * Since: 1.0
 */
gdouble
gtensor_operation_get_error_bound (GTensorOperation *self, GTensorDataType *data_type)
{
  g_return_val_if_fail (GTENSOR_IS_OPERATION (self), 0);
  g_return_val_if_fail (GTENSOR_IS_DATA_TYPE (data_type), 0);

  const GtOpInfo *info = &gt_operations[self->op];

  switch (gt_type_of (data_type))
    {
    case GT_F16:
    case GT_BF16:
      /* The f32 result is rounded once more, and an f32 ULP is at most 2^-13 of one of these. */
      return info->f32_bound > 0 ? 0.5 + info->f32_bound * 0x1p-13 : 0;
    case GT_F32:
      return info->f32_bound;
    case GT_F64:
      return info->f64_bound;
    case GT_C64:
    case GT_C128:
      return __builtin_nan ("");
    default:
      return 0;
    }
}
