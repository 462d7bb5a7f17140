/* Python's operators on tensors. */

#include "module.h"

typedef GTensor *(*Binary) (GTensor *self, GTensor *other, GError **error);

typedef struct
{
  /* NULL if the value is for its own class to deal with. */
  GTensor *tensor;
  /* The same, if it had to be made. */
  GTensor *owned;
} Operand;

static void
clear_operand (Operand *self)
{
  g_clear_object (&self->owned);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Operand, clear_operand)

static gboolean
make_operand (PyObject *value, Operand *operand)
{
  PyObject *converted;

  if ((operand->tensor = gt_unwrap_tensor (value)) != NULL
      || (operand->tensor = operand->owned = gt_make_literal (value)) != NULL)
    return TRUE;
  converted = GT_CALL_HOOK (as_operator_operand, value);
  if (converted == Py_None)
    {
      Py_DECREF (converted);
      return TRUE;
    }
  operand->tensor = operand->owned = gt_take_tensor (converted);
  return operand->tensor != NULL;
}

PyObject *
gt_apply_unary (GtUnaryFunction function, PyObject *self, GtOrigin origin)
{
  GTensor *tensor = gt_require_tensor (self);
  GError *error = NULL;
  GTensor *result;

  if (tensor == NULL || !gt_begin_call ())
    return NULL;
  GT_UNLOCKED (result = function (tensor, &error));
  return gt_give_tensor (gt_note_origin (result, origin), error);
}

static PyObject *
apply_binary (Binary function, PyObject *left, PyObject *right)
{
  g_auto (Operand) first = { NULL, NULL };
  g_auto (Operand) second = { NULL, NULL };
  GError *error = NULL;
  GTensor *result;

  if (!gt_begin_call () || !make_operand (left, &first) || !make_operand (right, &second))
    return NULL;
  if (first.tensor == NULL || second.tensor == NULL)
    return Py_NewRef (Py_NotImplemented);
  GT_UNLOCKED (result = function (first.tensor, second.tensor, &error));
  return gt_give_tensor (gt_note_origin (result, GT_ORIGIN_COMPUTED), error);
}

static gboolean
is_parameter (GTensor *tensor)
{
  return gtensor_get_requires_grad (tensor) && gtensor_is_leaf (tensor);
}

static PyObject *
apply_in_place (const gchar *name, PyObject *self, PyObject *other)
{
  GTensor *tensor = gt_require_tensor (self);
  g_auto (Operand) operand = { NULL, NULL };
  g_autoptr (GTensor) copy = NULL;
  g_autoptr (GTensor) result = NULL;
  GError *error = NULL;
  GtOrigin origin;

  if (tensor == NULL)
    return NULL;
  origin = is_parameter (tensor) ? GT_ORIGIN_OTHER : gt_get_origin (tensor);
  /* Python then calls the plain operator. An element keeps its type instead, so that `counts[i] += 0.5`
   * is refused and not truncated. */
  if (origin == GT_ORIGIN_COMPUTED
      || (origin == GT_ORIGIN_ELEMENT && gtensor_get_requires_grad (tensor)))
    return Py_NewRef (Py_NotImplemented);
  if (!gt_begin_call () || !make_operand (other, &operand))
    return NULL;
  if (operand.tensor == NULL)
    return Py_NewRef (Py_NotImplemented);
  if (origin == GT_ORIGIN_ELEMENT)
    {
      GT_UNLOCKED (tensor = copy = gtensor_copy (tensor, GTENSOR_ORDER_ROW_MAJOR, &error));
      if (copy == NULL)
        return gt_raise (error);
      gt_note_origin (copy, GT_ORIGIN_ELEMENT);
    }
  GT_UNLOCKED (result =
                   gtensor_call (name, (GTensor *[]){ tensor, operand.tensor }, 2, tensor, &error));
  if (result == NULL)
    return gt_raise (error);
  return copy != NULL ? gt_wrap (copy) : Py_NewRef (self);
}

#define DEFINE_UNARY(name)                                                                         \
  static PyObject *operator_##name (PyObject *self)                                                \
  {                                                                                                \
    return gt_apply_unary (gtensor_##name, self, GT_ORIGIN_COMPUTED);                              \
  }

#define DEFINE_BINARY(name)                                                                        \
  static PyObject *operator_##name (PyObject *left, PyObject *right)                               \
  {                                                                                                \
    return apply_binary (gtensor_##name, left, right);                                             \
  }

#define DEFINE_ARITHMETIC(name)                                                                    \
  DEFINE_BINARY (name)                                                                             \
  static PyObject *update_##name (PyObject *self, PyObject *other)                                 \
  {                                                                                                \
    return apply_in_place (#name, self, other);                                                    \
  }

DEFINE_UNARY (negative)
DEFINE_UNARY (positive)
DEFINE_UNARY (abs)
DEFINE_UNARY (bitwise_invert)
DEFINE_BINARY (matmul)
DEFINE_ARITHMETIC (add)
DEFINE_ARITHMETIC (subtract)
DEFINE_ARITHMETIC (multiply)
DEFINE_ARITHMETIC (divide)
DEFINE_ARITHMETIC (floor_divide)
DEFINE_ARITHMETIC (remainder)
DEFINE_ARITHMETIC (pow)
DEFINE_ARITHMETIC (bitwise_and)
DEFINE_ARITHMETIC (bitwise_or)
DEFINE_ARITHMETIC (bitwise_xor)
DEFINE_ARITHMETIC (bitwise_left_shift)
DEFINE_ARITHMETIC (bitwise_right_shift)

/* Whether this is `[0.0] * n`, where NumPy would repeat the list, since its `n` would be a number. */
static gboolean
may_mean_repeating (PyObject *items, PyObject *count)
{
  GTensor *tensor = PyList_Check (items) || PyTuple_Check (items) ? gt_unwrap_tensor (count) : NULL;
  GTensorDataType *type = tensor != NULL ? gtensor_get_value_data_type (tensor) : NULL;

  return type != NULL && gt_get_origin (tensor) != GT_ORIGIN_OTHER
         && (gtensor_data_type_is_int (type) || gtensor_data_type_is_uint (type));
}

static PyObject *
operator_times (PyObject *left, PyObject *right)
{
  if (may_mean_repeating (left, right) || may_mean_repeating (right, left))
    return PyErr_Format (PyExc_TypeError,
                         "a list times a 0-d integer tensor could mean two things: "
                         "write int(n) to repeat the list, or asarray(list) to multiply");
  return operator_multiply (left, right);
}

static PyObject *
operator_power (PyObject *left, PyObject *right, PyObject *modulus)
{
  return modulus == Py_None ? operator_pow (left, right) : Py_NewRef (Py_NotImplemented);
}

static PyObject *
update_power (PyObject *self, PyObject *other, PyObject *modulus)
{
  return update_pow (self, other);
}

static PyObject *
compare (PyObject *self, PyObject *other, int comparison)
{
  static const Binary functions[] = {
    [Py_LT] = gtensor_lt, [Py_LE] = gtensor_le, [Py_EQ] = gtensor_eq,
    [Py_NE] = gtensor_ne, [Py_GT] = gtensor_gt, [Py_GE] = gtensor_ge,
  };
  PyObject *result = apply_binary (functions[comparison], self, other);

  if (result != Py_NotImplemented || (comparison != Py_EQ && comparison != Py_NE))
    return result;
  Py_DECREF (result);
  return PyObject_CallFunction (gt_hooks.compare_with_other, "OOs", self, other,
                                comparison == Py_EQ ? "__eq__" : "__ne__");
}

const PyType_Slot gt_operator_slots[] = {
  { Py_nb_negative, operator_negative },
  { Py_nb_positive, operator_positive },
  { Py_nb_absolute, operator_abs },
  { Py_nb_invert, operator_bitwise_invert },
  { Py_nb_matrix_multiply, operator_matmul },
  { Py_nb_add, operator_add },
  { Py_nb_inplace_add, update_add },
  { Py_nb_subtract, operator_subtract },
  { Py_nb_inplace_subtract, update_subtract },
  { Py_nb_multiply, operator_times },
  { Py_nb_inplace_multiply, update_multiply },
  { Py_nb_true_divide, operator_divide },
  { Py_nb_inplace_true_divide, update_divide },
  { Py_nb_floor_divide, operator_floor_divide },
  { Py_nb_inplace_floor_divide, update_floor_divide },
  { Py_nb_remainder, operator_remainder },
  { Py_nb_inplace_remainder, update_remainder },
  { Py_nb_power, operator_power },
  { Py_nb_inplace_power, update_power },
  { Py_nb_and, operator_bitwise_and },
  { Py_nb_inplace_and, update_bitwise_and },
  { Py_nb_or, operator_bitwise_or },
  { Py_nb_inplace_or, update_bitwise_or },
  { Py_nb_xor, operator_bitwise_xor },
  { Py_nb_inplace_xor, update_bitwise_xor },
  { Py_nb_lshift, operator_bitwise_left_shift },
  { Py_nb_inplace_lshift, update_bitwise_left_shift },
  { Py_nb_rshift, operator_bitwise_right_shift },
  { Py_nb_inplace_rshift, update_bitwise_right_shift },
  { Py_tp_richcompare, compare },
  { Py_mp_subscript, gt_get_item },
  { Py_sq_item, gt_get_item_at },
  { Py_mp_ass_subscript, gt_set_item },
  { 0, NULL },
};
