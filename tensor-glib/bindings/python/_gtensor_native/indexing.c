/* Reading and writing with brackets. */

#include "module.h"

/* Making a subscript would take as long as a small read, so one is kept between calls. */
static GTensorSubscript *spare_subscript;

/* A subscript that a call has borrowed. */
typedef GTensorSubscript Borrowed;

static Borrowed *
borrow_subscript (void)
{
  return spare_subscript != NULL ? g_steal_pointer (&spare_subscript) : gtensor_subscript_new ();
}

static void
return_subscript (Borrowed *subscript)
{
  gtensor_subscript_clear (subscript);
  g_clear_object (&spare_subscript);
  spare_subscript = subscript;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Borrowed, return_subscript)

static gboolean
add_index (GTensorSubscript *subscript, PyObject *item)
{
  int overflow;
  gint64 index = PyLong_AsLongLongAndOverflow (item, &overflow);

  if (overflow != 0)
    PyErr_SetString (PyExc_IndexError, "an index that doesn't fit in 64 bits is out of range");
  else
    gtensor_subscript_add_index (subscript, index);
  return overflow == 0;
}

static gboolean
add_slice (GTensorSubscript *subscript, PyObject *item)
{
  Py_ssize_t start, stop, step;

  /* It clamps the bounds, and makes those that are left out lie beyond every axis. */
  if (PySlice_Unpack (item, &start, &stop, &step) < 0)
    {
      /* The library has its own error for a step of 0. */
      if (!PyErr_ExceptionMatches (PyExc_ValueError))
        return FALSE;
      PyErr_Clear ();
      start = stop = step = 0;
    }
  gtensor_subscript_add_slice (subscript, start, stop, step);
  return TRUE;
}

static gboolean
add_tensor (GTensorSubscript *subscript, GTensor *indices)
{
  GTensorDataType *type = gtensor_get_value_data_type (indices);

  if (gtensor_data_type_get_category (type) >= GTENSOR_CATEGORY_FLOATING_POINT)
    {
      PyErr_Format (PyExc_IndexError, "an array of indices holds integers or booleans, not %s",
                    gtensor_data_type_get_name (type));
      return FALSE;
    }
  gtensor_subscript_add_tensor (subscript, indices);
  return TRUE;
}

/* For an item that is an int or a tensor. */
static gboolean
add_indices (GTensorSubscript *subscript, PyObject *item)
{
  GTensor *indices;

  if (PyLong_CheckExact (item))
    return add_index (subscript, item);
  indices = gt_require_tensor (item);
  return indices != NULL && add_tensor (subscript, indices);
}

static gboolean
add_item (GTensorSubscript *subscript, PyObject *item, PyObject *base)
{
  g_autoptr (PyObject) converted = NULL;

  if (item == Py_None || item == Py_Ellipsis)
    {
      (item == Py_None ? gtensor_subscript_add_new_axis
                       : gtensor_subscript_add_ellipsis) (subscript);
      return TRUE;
    }
  if (PySlice_Check (item))
    return add_slice (subscript, item);
  if (PyLong_CheckExact (item) || gt_unwrap_tensor (item) != NULL)
    return add_indices (subscript, item);
  converted = GT_CALL_HOOK (as_index, item, base);
  return converted != NULL && add_indices (subscript, converted);
}

/* Adds what stands between the brackets after @base. */
static gboolean
add_key (GTensorSubscript *subscript, PyObject *key, PyObject *base, gboolean *has_ellipsis)
{
  gboolean is_tuple = PyTuple_Check (key);
  Py_ssize_t n_items = is_tuple ? PyTuple_Size (key) : 1;

  *has_ellipsis = FALSE;
  for (Py_ssize_t i = 0; i < n_items; i++)
    {
      PyObject *item = is_tuple ? PyTuple_GetItem (key, i) : key;

      *has_ellipsis |= item == Py_Ellipsis;
      if (!add_item (subscript, item, base))
        return FALSE;
    }
  return TRUE;
}

PyObject *
gt_get_item (PyObject *self, PyObject *key)
{
  GTensor *tensor = gt_require_tensor (self);
  g_autoptr (Borrowed) subscript = borrow_subscript ();
  GError *error = NULL;
  gboolean has_ellipsis;
  GTensor *part;

  if (tensor == NULL || !gt_begin_call () || !add_key (subscript, key, self, &has_ellipsis))
    return NULL;
  GT_UNLOCKED (part = gtensor_read_at (tensor, subscript, &error));
  return gt_give_tensor (gt_note_origin (part, has_ellipsis ? GT_ORIGIN_OTHER : GT_ORIGIN_ELEMENT),
                         error);
}

PyObject *
gt_get_item_at (PyObject *self, Py_ssize_t index)
{
  g_autoptr (PyObject) key = PyLong_FromSsize_t (index);

  return key != NULL ? gt_get_item (self, key) : NULL;
}

static GTensor *
make_source (PyObject *value, PyObject *target)
{
  GTensor *tensor = gt_unwrap_tensor (value);

  tensor = tensor != NULL ? g_object_ref (tensor) : gt_make_literal (value);
  return tensor != NULL ? tensor : gt_take_tensor (GT_CALL_HOOK (as_source, value, target));
}

int
gt_set_item (PyObject *self, PyObject *key, PyObject *value)
{
  GTensor *tensor = gt_require_tensor (self);
  g_autoptr (Borrowed) subscript = borrow_subscript ();
  g_autoptr (GTensor) source = NULL;
  GError *error = NULL;
  gboolean has_ellipsis, is_written;

  if (value == NULL)
    {
      PyErr_SetString (PyExc_TypeError, "a tensor's elements can't be deleted");
      return -1;
    }
  if (tensor == NULL || !gt_begin_call () || !add_key (subscript, key, self, &has_ellipsis))
    return -1;
  source = make_source (value, self);
  if (source == NULL)
    return -1;
  GT_UNLOCKED (is_written = gtensor_write_at (tensor, subscript, source, &error));
  if (!is_written)
    gt_raise (error);
  return is_written ? 0 : -1;
}

PyObject *
gt_as_subscript (PyObject *module, PyObject *arguments)
{
  g_autoptr (GTensorSubscript) subscript = gtensor_subscript_new ();
  PyObject *key, *base;
  gboolean has_ellipsis;

  if (!PyArg_ParseTuple (arguments, "OO", &key, &base)
      || !add_key (subscript, key, base, &has_ellipsis))
    return NULL;
  return gt_wrap (subscript);
}
