/* A tensor's elements as Python's numbers, alone or in nested lists. */

#include "module.h"

#include <string.h>

/* Signals are handled after this many items. */
#define PIECE_LENGTH (1 << 16)

typedef struct
{
  GTensorValueType type;
  gsize n_dimensions;
  const gint64 *shape;
  const gint64 *strides;
  guint64 n_items;
} Reader;

/* An element need not be aligned. */
#define LOAD(type, address) (*(type *) memcpy (&(type){ 0 }, address, sizeof (type)))

static PyObject *
read_number (GTensorValueType type, const gchar *address)
{
  switch (type)
    {
    case GTENSOR_VALUE_TYPE_BOOLEAN:
      return PyBool_FromLong (*address);
    case GTENSOR_VALUE_TYPE_INT8:
      return PyLong_FromLong (LOAD (gint8, address));
    case GTENSOR_VALUE_TYPE_INT16:
      return PyLong_FromLong (LOAD (gint16, address));
    case GTENSOR_VALUE_TYPE_INT32:
      return PyLong_FromLong (LOAD (gint32, address));
    case GTENSOR_VALUE_TYPE_INT64:
      return PyLong_FromLongLong (LOAD (gint64, address));
    case GTENSOR_VALUE_TYPE_UINT8:
      return PyLong_FromLong (LOAD (guint8, address));
    case GTENSOR_VALUE_TYPE_UINT16:
      return PyLong_FromLong (LOAD (guint16, address));
    case GTENSOR_VALUE_TYPE_UINT32:
      return PyLong_FromUnsignedLong (LOAD (guint32, address));
    case GTENSOR_VALUE_TYPE_UINT64:
      return PyLong_FromUnsignedLongLong (LOAD (guint64, address));
    case GTENSOR_VALUE_TYPE_FLOAT32:
      return PyFloat_FromDouble (LOAD (gfloat, address));
    case GTENSOR_VALUE_TYPE_FLOAT64:
      return PyFloat_FromDouble (LOAD (gdouble, address));
    case GTENSOR_VALUE_TYPE_COMPLEX64:
      return PyComplex_FromDoubles (LOAD (gfloat, address), LOAD (gfloat, address + 4));
    case GTENSOR_VALUE_TYPE_COMPLEX128:
      return PyComplex_FromDoubles (LOAD (gdouble, address), LOAD (gdouble, address + 8));
    default:
      g_assert_not_reached ();
    }
}

static PyObject *
read_lists (Reader *self, gsize axis, const gchar *address)
{
  g_autoptr (PyObject) list = NULL;

  if (axis == self->n_dimensions)
    return read_number (self->type, address);
  list = PyList_New (self->shape[axis]);
  if (list == NULL)
    return NULL;
  /* A signal's handler could find the list through the collector, before it has all its items. */
  PyObject_GC_UnTrack (list);
  for (gint64 i = 0; i < self->shape[axis]; i++)
    {
      PyObject *item = read_lists (self, axis + 1, address + i * self->strides[axis]);

      if (item == NULL || PyList_SetItem (list, i, item) < 0
          || (++self->n_items % PIECE_LENGTH == 0 && PyErr_CheckSignals () < 0))
        return NULL;
    }
  PyObject_GC_Track (list);
  return g_steal_pointer (&list);
}

/* Marks the function that `fuse` is tracing, if any, as valid for one call only. */
static gboolean
note_value_read (void)
{
  g_autoptr (PyObject) trace = PyObject_CallNoArgs (gt_hooks.get_trace);

  return trace == Py_None
         || (trace != NULL && PyObject_SetAttrString (trace, "reads_values", Py_True) == 0);
}

/* Whether read_number() can take the tensor's elements where they lie. */
static gboolean
is_readable (GTensor *tensor)
{
  GTensorValueType type = gtensor_get_value_type (tensor);

  return gtensor_get_address (tensor) != 0 && type != GTENSOR_VALUE_TYPE_FLOAT16
         && type != GTENSOR_VALUE_TYPE_BFLOAT16;
}

static GTensor *
make_readable (GTensor *tensor, GError **error)
{
  g_autoptr (GTensor) plain = gtensor_detach (tensor, error);
  g_autoptr (GTensor) fetched =
      plain != NULL ? gtensor_to_device (plain, gtensor_device_get_cpu (), error) : NULL;

  if (fetched == NULL || is_readable (fetched))
    return g_steal_pointer (&fetched);
  return gtensor_astype (fetched, gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_FLOAT32),
                         error);
}

PyObject *
gt_to_list (PyObject *self, PyObject *unused)
{
  GTensor *tensor = gt_require_tensor (self);
  g_autoptr (GTensor) copy = NULL;
  /* A signal's handler, a finaliser or another thread may release the tensor meanwhile. */
  G_GNUC_UNUSED g_autoptr (GBytes) memory = NULL;
  GError *error = NULL;
  Reader reader = { 0 };

  if (tensor == NULL || !note_value_read ())
    return NULL;
  if (gtensor_get_n_dimensions (tensor) == 0)
    return gt_to_number (self, NULL);
  /* A broadcast may have more elements than fit in memory, and this fails at once for those. */
  if (gtensor_get_size (tensor) > PIECE_LENGTH)
    {
      g_autoptr (GTensor) trial =
          gtensor_empty (gtensor_data_type_from_value_type (GTENSOR_VALUE_TYPE_FLOAT64),
                         (gint64[]){ gtensor_get_size (tensor) }, 1, &error);

      if (trial == NULL)
        return gt_raise (error);
    }
  if (!is_readable (tensor))
    {
      GT_UNLOCKED (tensor = copy = make_readable (tensor, &error));
      if (copy == NULL)
        return gt_raise (error);
    }
  memory = gtensor_get_buffer (tensor);
  reader.type = gtensor_get_value_type (tensor);
  reader.shape = gtensor_get_shape (tensor, &reader.n_dimensions);
  reader.strides = gtensor_get_strides (tensor, &reader.n_dimensions);
  return read_lists (&reader, 0, (const gchar *) (guintptr) gtensor_get_address (tensor));
}

PyObject *
gt_to_number (PyObject *self, PyObject *unused)
{
  GTensor *tensor = gt_require_tensor (self);
  g_autoptr (GTensorScalar) scalar = NULL;
  GError *error = NULL;

  if (tensor == NULL || !note_value_read ())
    return NULL;
  /* A literal may be an integer of more than 64 bits, which the library refuses to give. */
  if (is_readable (tensor) && gtensor_get_size (tensor) == 1 && !gtensor_is_literal (tensor))
    return read_number (gtensor_get_value_type (tensor),
                        (const gchar *) (guintptr) gtensor_get_address (tensor));
  GT_UNLOCKED (scalar = gtensor_to_scalar (tensor, &error));
  if (scalar == NULL)
    return gt_raise (error);
  switch (gtensor_data_type_get_category (gtensor_scalar_get_data_type (scalar)))
    {
    case GTENSOR_CATEGORY_BOOLEAN:
      return PyBool_FromLong (gtensor_scalar_get_boolean (scalar));
    case GTENSOR_CATEGORY_SIGNED_INTEGER:
      return PyLong_FromLongLong (gtensor_scalar_get_int64 (scalar));
    case GTENSOR_CATEGORY_UNSIGNED_INTEGER:
      return PyLong_FromUnsignedLongLong (gtensor_scalar_get_uint64 (scalar));
    case GTENSOR_CATEGORY_FLOATING_POINT:
      return PyFloat_FromDouble (gtensor_scalar_get_double (scalar));
    default:
      return PyComplex_FromDoubles (gtensor_scalar_get_double (scalar),
                                    gtensor_scalar_get_imag (scalar));
    }
}
