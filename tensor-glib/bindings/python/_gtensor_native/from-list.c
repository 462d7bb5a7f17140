/* A tensor from nested lists, tuples or ranges of numbers. The numbers are first gathered, which tells
 * their kind. They are then stored in the widest type of that kind, and the library converts that. */

#include "module.h"

#include <math.h>

/* Signals are handled after this many items. */
#define PIECE_LENGTH (1 << 16)

typedef struct
{
  gint64 shape[GTENSOR_MAX_DIMENSIONS];
  gsize n_dimensions;
  /* Owned references to bool, int, float and complex, in row-major order. */
  PyObject **numbers;
  gsize n_numbers;
  guint64 n_steps;
  /* The first category that covers them all, where SIGNED_INTEGER stands for any integer. */
  GTensorCategory category;
  /* What the integers include: one below 0, one from 2^63 on, and one that no 64 bits hold. */
  gboolean has_negative;
  gboolean has_large;
  gboolean has_huge;
  /* Whether a number was of another class, such as one of NumPy's scalars. */
  gboolean has_foreign;
} Gathered;

static void
clear_gathered (Gathered *self)
{
  for (gsize i = 0; i < self->n_numbers; i++)
    Py_DECREF (self->numbers[i]);
  g_free (self->numbers);
}

static gboolean
is_plain_number (PyObject *value)
{
  return PyFloat_CheckExact (value) || PyLong_CheckExact (value) || PyBool_Check (value)
         || PyComplex_CheckExact (value);
}

static gboolean
is_sequence (PyObject *value)
{
  return !is_plain_number (value)
         && (PyList_Check (value) || PyTuple_Check (value) || PyRange_Check (value));
}

static gboolean
take_step (Gathered *self)
{
  return ++self->n_steps % PIECE_LENGTH != 0 || PyErr_CheckSignals () == 0;
}

/* What is no number may be an array. The hook's exception tells the caller, who can convert that. */
static gboolean
check_number (PyObject *value)
{
  g_autoptr (PyObject) number =
      is_plain_number (value) ? Py_NewRef (value) : GT_CALL_HOOK (as_plain_number, value);

  return number != NULL;
}

/* Follows the first items down. */
static gboolean
find_shape (Gathered *self, PyObject *data)
{
  g_autoptr (PyObject) first = NULL;
  Py_ssize_t length;

  if (!is_sequence (data))
    return check_number (data);
  if (self->n_dimensions == GTENSOR_MAX_DIMENSIONS)
    {
      PyErr_Format (PyExc_ValueError,
                    "from_list: the lists contain themselves or are more than %d deep",
                    GTENSOR_MAX_DIMENSIONS);
      return FALSE;
    }
  length = self->shape[self->n_dimensions++] = PySequence_Size (data);
  if (length <= 0)
    return length == 0;
  first = PySequence_GetItem (data, 0);
  return first != NULL && find_shape (self, first);
}

static void
note_integer (Gathered *self, PyObject *number)
{
  int overflow;
  gint64 value = PyLong_AsLongLongAndOverflow (number, &overflow);

  self->has_negative |= overflow <= 0 && value < 0;
  self->has_large |= overflow > 0;
  if (overflow > 0)
    PyLong_AsUnsignedLongLong (number);
  if (overflow < 0 || (overflow > 0 && PyErr_Occurred ()))
    {
      self->has_huge = TRUE;
      PyErr_Clear ();
    }
}

static gboolean
gather_number (Gathered *self, PyObject *item)
{
  gboolean is_plain = is_plain_number (item);
  GTensorCategory category = GTENSOR_CATEGORY_BOOLEAN;
  PyObject *number;

  if (is_sequence (item))
    {
      PyErr_SetString (PyExc_ValueError,
                       "from_list: ragged lists: found a list where a number belongs");
      return FALSE;
    }
  number = is_plain ? Py_NewRef (item) : GT_CALL_HOOK (as_plain_number, item);
  if (number == NULL)
    return FALSE;
  self->numbers[self->n_numbers++] = number;
  self->has_foreign |= !is_plain;
  if (PyFloat_CheckExact (number))
    category = GTENSOR_CATEGORY_FLOATING_POINT;
  else if (PyComplex_CheckExact (number))
    category = GTENSOR_CATEGORY_COMPLEX;
  else if (PyLong_CheckExact (number))
    {
      category = GTENSOR_CATEGORY_SIGNED_INTEGER;
      note_integer (self, number);
    }
  self->category = MAX (self->category, category);
  return TRUE;
}

static gboolean
report_ragged (const Gathered *self, gsize axis, PyObject *row)
{
  g_autoptr (PyObject) found = NULL;

  if (is_sequence (row))
    found = PyLong_FromSsize_t (PySequence_Size (row));
  else if (check_number (row))
    found = PyType_GetName (Py_TYPE (row));
  if (found != NULL && !PyErr_Occurred ())
    PyErr_Format (PyExc_ValueError,
                  "from_list: ragged lists: axis %zu has length %lld, but found %S", axis,
                  (long long) self->shape[axis], found);
  return FALSE;
}

static gboolean
gather (Gathered *self, gsize axis, PyObject *data)
{
  if (axis == self->n_dimensions)
    return gather_number (self, data);
  if (!is_sequence (data) || PySequence_Size (data) != self->shape[axis])
    return !PyErr_Occurred () && report_ragged (self, axis, data);
  for (gint64 i = 0; i < self->shape[axis]; i++)
    {
      g_autoptr (PyObject) item = PySequence_GetItem (data, i);

      if (item == NULL || !gather (self, axis + 1, item) || !take_step (self))
        return FALSE;
    }
  return TRUE;
}

static gboolean
report_out_of_range (PyObject *integer, GTensorDataType *type)
{
  const gchar *name = gtensor_data_type_get_name (type);
  g_autoptr (PyObject) method = NULL;
  g_autoptr (PyObject) n_bits = NULL;

  PyErr_Clear ();
  method = PyUnicode_InternFromString ("bit_length");
  n_bits = method != NULL ? PyObject_CallMethodObjArgs (integer, method, NULL) : NULL;
  if (n_bits != NULL && PyLong_AsSsize_t (n_bits) > 128)
    PyErr_Format (PyExc_OverflowError, "from_list: an integer of %S bits is out of range for %s",
                  n_bits, name);
  else if (n_bits != NULL)
    PyErr_Format (PyExc_OverflowError, "from_list: %S is out of range for %s", integer, name);
  return FALSE;
}

/* Stores @number in 64 bits, if the integer type @wanted can hold it. A float is truncated. */
static gboolean
store_integer (
    PyObject *number, GTensorDataType *wanted, guint n_bits, gboolean is_signed, gint64 *place)
{
  g_autoptr (PyObject) integer = NULL;
  gboolean fits;

  if (PyFloat_CheckExact (number) && !isfinite (PyFloat_AsDouble (number)))
    {
      PyErr_Format (PyExc_OverflowError, "from_list: NaN and infinity are out of range for %s",
                    gtensor_data_type_get_name (wanted));
      return FALSE;
    }
  integer = PyNumber_Long (number);
  if (integer == NULL)
    return FALSE;
  if (is_signed)
    {
      *place = PyLong_AsLongLong (integer);
      fits = *place >> (n_bits - 1) == 0 || *place >> (n_bits - 1) == -1;
    }
  else
    {
      *place = (gint64) PyLong_AsUnsignedLongLong (integer);
      fits = (guint64) *place >> (n_bits - 1) <= 1;
    }
  return (fits && (*place != -1 || !PyErr_Occurred ())) || report_out_of_range (integer, wanted);
}

/* Integers are refused beyond a float type's range, unless floats beside them show that they are inexact. */
static gboolean
check_integers_fit (const Gathered *self, GTensorDataType *wanted)
{
  g_autoptr (GTensorScalar) limit = gtensor_data_type_get_max (wanted);
  gdouble most = gtensor_scalar_get_double (limit);

  for (gsize i = 0; i < self->n_numbers; i++)
    if (fabs (PyLong_AsDouble (self->numbers[i])) > most || PyErr_Occurred ())
      return report_out_of_range (self->numbers[i], wanted);
  return TRUE;
}

/* The type that holds the numbers until they are converted to @wanted, which may be NULL. */
static GTensorValueType
choose_wide_type (const Gathered *self, GTensorDataType *wanted)
{
  gboolean is_unsigned = self->has_large && !self->has_negative && !self->has_huge;

  if (self->category == GTENSOR_CATEGORY_COMPLEX)
    return GTENSOR_VALUE_TYPE_COMPLEX128;
  if (wanted != NULL && gtensor_data_type_is_bool (wanted))
    return GTENSOR_VALUE_TYPE_BOOLEAN;
  if (wanted != NULL && gtensor_data_type_get_category (wanted) < GTENSOR_CATEGORY_FLOATING_POINT)
    return gtensor_data_type_is_int (wanted) ? GTENSOR_VALUE_TYPE_INT64 : GTENSOR_VALUE_TYPE_UINT64;
  if (self->category == GTENSOR_CATEGORY_FLOATING_POINT || self->n_numbers == 0)
    return GTENSOR_VALUE_TYPE_FLOAT64;
  if (self->category == GTENSOR_CATEGORY_BOOLEAN)
    return GTENSOR_VALUE_TYPE_BOOLEAN;
  /* By way of f64, an integer would be rounded twice, so that is the last resort. */
  if (wanted != NULL && !is_unsigned && (self->has_large || self->has_huge))
    return GTENSOR_VALUE_TYPE_FLOAT64;
  return is_unsigned ? GTENSOR_VALUE_TYPE_UINT64 : GTENSOR_VALUE_TYPE_INT64;
}

static gboolean
store (Gathered *self, GTensor *wide, GTensorDataType *wanted)
{
  GTensorValueType type = gtensor_get_value_type (wide);
  gpointer memory = (gpointer) (guintptr) gtensor_get_address (wide);
  GTensorDataType *limiting =
      gtensor_data_type_get_category (wanted) < GTENSOR_CATEGORY_FLOATING_POINT
          ? wanted
          : gtensor_get_value_data_type (wide);
  guint n_bits = gtensor_data_type_get_bit_width (limiting);
  gdouble *reals = memory;

  for (gsize i = 0; i < self->n_numbers; i++)
    {
      PyObject *number = self->numbers[i];

      if (type == GTENSOR_VALUE_TYPE_BOOLEAN)
        ((guint8 *) memory)[i] = PyObject_IsTrue (number);
      else if (type == GTENSOR_VALUE_TYPE_FLOAT64)
        reals[i] = PyFloat_AsDouble (number);
      else if (type == GTENSOR_VALUE_TYPE_COMPLEX128)
        {
          reals[2 * i] = PyComplex_RealAsDouble (number);
          reals[2 * i + 1] = PyComplex_ImagAsDouble (number);
        }
      else if (!store_integer (number, limiting, n_bits, type == GTENSOR_VALUE_TYPE_INT64,
                               (gint64 *) memory + i))
        return FALSE;
      if ((self->has_huge && PyErr_Occurred ()) || !take_step (self))
        return FALSE;
    }
  return TRUE;
}

static GTensor *
allocate (const Gathered *self, GTensorValueType type)
{
  GError *error = NULL;
  GTensor *tensor = gtensor_empty (gtensor_data_type_from_value_type (type), self->shape,
                                   self->n_dimensions, &error);

  if (tensor == NULL)
    gt_raise (error);
  return tensor;
}

static gboolean
gather_all (Gathered *self, PyObject *data)
{
  gdouble size = 1;

  if (!find_shape (self, data))
    return FALSE;
  for (gsize axis = 0; axis < self->n_dimensions; axis++)
    size *= (gdouble) self->shape[axis];
  /* Lists that repeat one row can describe more elements than fit in memory. This then fails at once. */
  if (!(size <= PIECE_LENGTH))
    {
      g_autoptr (GTensor) trial = allocate (self, GTENSOR_VALUE_TYPE_FLOAT64);

      if (trial == NULL)
        return FALSE;
      size = (gdouble) gtensor_get_size (trial);
    }
  self->numbers = g_try_new (PyObject *, (gsize) size + 1);
  if (self->numbers == NULL)
    PyErr_NoMemory ();
  return self->numbers != NULL && gather (self, 0, data);
}

static PyObject *
make_tensor (Gathered *self, GTensorDataType *given)
{
  GTensorValueType wide_type = choose_wide_type (self, given);
  GTensorDataType *wanted = given != NULL ? given : gtensor_data_type_from_value_type (wide_type);
  g_autoptr (GTensor) wide = NULL;
  G_GNUC_UNUSED g_autoptr (GBytes) memory = NULL;
  GError *error = NULL;
  GTensor *result;

  if (self->category == GTENSOR_CATEGORY_COMPLEX && !gtensor_data_type_is_complex (wanted))
    return PyErr_Format (PyExc_TypeError, "from_list: %s can't hold a complex number",
                         gtensor_data_type_get_name (wanted));
  if (self->category == GTENSOR_CATEGORY_SIGNED_INTEGER
      && gtensor_data_type_get_category (wanted) >= GTENSOR_CATEGORY_FLOATING_POINT
      && !check_integers_fit (self, wanted))
    return NULL;
  if (!gt_begin_call () || (wide = allocate (self, wide_type)) == NULL)
    return NULL;
  /* A signal's handler may close the scope that the tensor was made in. */
  memory = gtensor_get_buffer (wide);
  if (!store (self, wide, wanted))
    return NULL;
  if (gtensor_data_type_get_value_type (wanted) == wide_type)
    return gt_take_result (g_steal_pointer (&wide));
  GT_UNLOCKED (result = gtensor_astype (wide, wanted, &error));
  return gt_give_tensor (result, error);
}

PyObject *
gt_from_list (PyObject *module, PyObject *arguments)
{
  Gathered gathered = { 0 };
  PyObject *data, *type;
  PyObject *tensor;
  GTensorDataType *wanted;

  if (!PyArg_UnpackTuple (arguments, "from_list", 2, 2, &data, &type))
    return NULL;
  wanted = gt_unwrap (type, GTENSOR_TYPE_DATA_TYPE);
  if (wanted == NULL && type != Py_None)
    return PyErr_Format (PyExc_TypeError, "from_list: expected a GTensor.DataType, but found %R",
                         type);
  tensor = gather_all (&gathered, data) ? make_tensor (&gathered, wanted) : NULL;
  clear_gathered (&gathered);
  return Py_BuildValue ("NO", tensor, gathered.has_foreign ? Py_True : Py_False);
}
