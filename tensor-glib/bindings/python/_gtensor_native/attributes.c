/* A tensor's type, shape and length, and its value as one of Python's numbers. */

#include "module.h"

static PyObject *
make_tuple (const gint64 *values, gsize n_values)
{
  g_autoptr (PyObject) tuple = PyTuple_New ((Py_ssize_t) n_values);

  for (gsize i = 0; tuple != NULL && i < n_values; i++)
    {
      PyObject *item = PyLong_FromLongLong (values[i]);

      if (item == NULL || PyTuple_SetItem (tuple, (Py_ssize_t) i, item) < 0)
        return NULL;
    }
  return g_steal_pointer (&tuple);
}

typedef const gint64 *(*ListGetter) (GTensor *self, gsize *n_values);

static PyObject *
get_list (PyObject *self, void *getter)
{
  GTensor *tensor = gt_require_tensor (self);
  gsize n_values = 0;
  const gint64 *values = tensor != NULL ? ((ListGetter) getter) (tensor, &n_values) : NULL;

  return tensor != NULL ? make_tuple (values, n_values) : NULL;
}

static PyObject *
get_ndim (PyObject *self, void *unused)
{
  GTensor *tensor = gt_require_tensor (self);

  return tensor != NULL ? PyLong_FromLong (gtensor_get_n_dimensions (tensor)) : NULL;
}

static PyObject *
get_size (PyObject *self, void *unused)
{
  GTensor *tensor = gt_require_tensor (self);

  return tensor != NULL ? PyLong_FromLongLong (gtensor_get_size (tensor)) : NULL;
}

static PyObject *
is_on_cpu (PyObject *self, void *unused)
{
  GTensor *tensor = gt_require_tensor (self);

  return tensor != NULL ? PyBool_FromLong (gtensor_get_device (tensor) == gtensor_device_get_cpu ())
                        : NULL;
}

static PyObject *
get_transpose (PyObject *self, void *function)
{
  return gt_apply_unary (function, self, GT_ORIGIN_OTHER);
}

static PyObject *
get_dtype (PyObject *self, void *unused)
{
  static PyObject *wrappers[GTENSOR_VALUE_TYPE_COMPLEX128 + 1];
  GTensor *tensor = gt_require_tensor (self);
  GTensorValueType type;

  if (tensor == NULL)
    return NULL;
  type = gtensor_get_value_type (tensor);
  g_assert (type < G_N_ELEMENTS (wrappers));
  if (wrappers[type] == NULL)
    wrappers[type] = gt_wrap (gtensor_get_value_data_type (tensor));
  return Py_XNewRef (wrappers[type]);
}

static Py_ssize_t
get_length (PyObject *self)
{
  GTensor *tensor = gt_require_tensor (self);
  gsize n_dimensions = 0;
  const gint64 *shape = tensor != NULL ? gtensor_get_shape (tensor, &n_dimensions) : NULL;

  if (tensor != NULL && n_dimensions == 0)
    PyErr_SetString (PyExc_TypeError, "a 0-d tensor has no length");
  return n_dimensions > 0 ? shape[0] : -1;
}

/* Gives @convert of a 0-d tensor's element. */
static PyObject *
convert_number (PyObject *self, unaryfunc convert)
{
  GTensor *tensor = gt_require_tensor (self);
  g_autoptr (PyObject) number = NULL;
  g_autoptr (PyObject) shape = NULL;

  if (tensor == NULL)
    return NULL;
  if (gtensor_get_n_dimensions (tensor) == 0)
    {
      number = gt_to_number (self, NULL);
      return number != NULL ? convert (number) : NULL;
    }
  shape = get_list (self, gtensor_get_shape);
  if (shape != NULL)
    PyErr_Format (PyExc_TypeError, "only a 0-d tensor is a number, not one of shape %R", shape);
  return NULL;
}

static PyObject *
to_float (PyObject *self)
{
  return convert_number (self, PyNumber_Float);
}

static PyObject *
to_int (PyObject *self)
{
  return convert_number (self, PyNumber_Long);
}

static PyObject *
to_plain_number (PyObject *self, PyObject *unused)
{
  return convert_number (self, Py_NewRef);
}

static PyObject *
to_index (PyObject *self)
{
  GTensor *tensor = gt_require_tensor (self);
  GTensorDataType *type = tensor != NULL ? gtensor_get_value_data_type (tensor) : NULL;

  if (type == NULL)
    return NULL;
  if (!gtensor_data_type_is_int (type) && !gtensor_data_type_is_uint (type))
    return PyErr_Format (PyExc_TypeError, "only an integer tensor is an index, not one of %s",
                         gtensor_data_type_get_name (type));
  return to_int (self);
}

static int
to_bool (PyObject *self)
{
  GTensor *tensor = gt_require_tensor (self);
  g_autoptr (PyObject) number = NULL;

  if (tensor != NULL && gtensor_get_size (tensor) != 1)
    PyErr_Format (PyExc_ValueError, "a tensor of %lld elements has no truth value: use any or all",
                  (long long) gtensor_get_size (tensor));
  else if (tensor != NULL)
    number = gt_to_number (self, NULL);
  return number != NULL ? PyObject_IsTrue (number) : -1;
}

static PyGetSetDef attributes[] = {
  { "_is_on_cpu", is_on_cpu, NULL, NULL, NULL },
  { "T", get_transpose, NULL, "A view with the axes reversed.", gtensor_transpose },
  { "mT", get_transpose, NULL, "A view with the last two axes swapped.", gtensor_matrix_transpose },
  { "dtype", get_dtype, NULL, "The type of the elements.", NULL },
  { "ndim", get_ndim, NULL, "The number of axes.", NULL },
  { "shape", get_list, NULL, "The length of each axis.", gtensor_get_shape },
  { "size", get_size, NULL, "The number of elements.", NULL },
  { "strides", get_list, NULL, "The step along each axis, in bytes.", gtensor_get_strides },
  { NULL },
};

static PyMethodDef methods[] = {
  { "_item", gt_to_number, METH_NOARGS, NULL },
  { "_number", to_plain_number, METH_NOARGS, NULL },
  { "tolist", gt_to_list, METH_NOARGS,
    "tolist($self, /)\n--\n\n"
    "Gives nested lists of bool, int, float or complex; for a 0-d tensor, the number." },
  { NULL },
};

const PyType_Slot gt_attribute_slots[] = {
  { Py_tp_finalize, gt_finalize_wrapper },
  { Py_sq_length, get_length },
  { Py_tp_getset, attributes },
  { Py_tp_methods, methods },
  { Py_mp_length, get_length },
  { Py_nb_bool, to_bool },
  { Py_nb_float, to_float },
  { Py_nb_int, to_int },
  { Py_nb_index, to_index },
  { 0, NULL },
};
