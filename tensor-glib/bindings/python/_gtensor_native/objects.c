/* Between the library's objects and the Python objects that stand for them. */

#include "module.h"

static const GtPyGObjectFunctions *pygobject;
static PyTypeObject *object_class;
/* The override's class, once an instance has been seen. Comparing with it is the quickest test. */
static PyTypeObject *tensor_class;

gboolean
gt_import_pygobject (void)
{
  g_autoptr (PyObject) module = PyImport_ImportModule ("gi._gobject");
  g_autoptr (PyObject) capsule =
      module != NULL ? PyObject_GetAttrString (module, "_PyGObject_API") : NULL;

  pygobject = capsule != NULL ? PyCapsule_GetPointer (capsule, "gobject._PyGObject_API") : NULL;
  object_class = pygobject != NULL ? pygobject->lookup_class (G_TYPE_OBJECT) : NULL;
  return object_class != NULL;
}

gpointer
gt_unwrap (PyObject *value, GType type)
{
  GObject *object = PyObject_TypeCheck (value, object_class) ? ((GtWrapper *) value)->object : NULL;

  return G_TYPE_CHECK_INSTANCE_TYPE (object, type) ? object : NULL;
}

GTensor *
gt_unwrap_tensor (PyObject *value)
{
  GTensor *tensor;

  if (Py_IS_TYPE (value, tensor_class))
    return (GTensor *) ((GtWrapper *) value)->object;
  if (PyFloat_CheckExact (value) || PyLong_CheckExact (value))
    return NULL;
  tensor = gt_unwrap (value, GTENSOR_TYPE_TENSOR);
  if (tensor != NULL && tensor_class == NULL)
    tensor_class =
        (PyTypeObject *) Py_NewRef ((PyObject *) pygobject->lookup_class (GTENSOR_TYPE_TENSOR));
  return tensor;
}

GTensor *
gt_require_tensor (PyObject *value)
{
  GTensor *tensor = gt_unwrap_tensor (value);

  if (tensor == NULL)
    PyErr_Format (PyExc_TypeError, "expected an initialised tensor, but found %R", Py_TYPE (value));
  return tensor;
}

PyObject *
gt_wrap (gpointer object)
{
  return pygobject->wrap (object);
}

PyObject *
gt_take_result (GTensor *result)
{
  g_autoptr (GTensor) owned = result;
  PyObject *wrapper;

  /* With one reference it has no wrapper yet, which spares PyGObject's search for that and for its class. */
  if (tensor_class == NULL || g_atomic_int_get (&((GObject *) result)->ref_count) != 1)
    return gt_wrap (result);
  wrapper = PyType_GenericAlloc (tensor_class, 0);
  if (wrapper == NULL)
    return NULL;
  ((GtWrapper *) wrapper)->object = (GObject *) g_steal_pointer (&owned);
  pygobject->register_wrapper (wrapper);
  return wrapper;
}

static gboolean
is_quick_to_free (GTensor *tensor)
{
  return gtensor_get_size (tensor) <= 4096 && gtensor_get_address (tensor) != 0
         && !gtensor_get_requires_grad (tensor);
}

/* PyGObject prepares for the object to outlive its wrapper, and gives up the interpreter's lock, which
 * together take a quarter of a small call. A small tensor that nothing else refers to needs neither, so this
 * frees it, and leaves PyGObject an empty wrapper. The collector holds a second reference when it calls a
 * finaliser, since others in the same cycle may still use the tensor. */
void
gt_finalize_wrapper (PyObject *self)
{
  GtWrapper *wrapper = (GtWrapper *) self;
  GTensor *tensor = (GTensor *) wrapper->object;

  if (Py_IS_TYPE (self, tensor_class) && Py_REFCNT (self) == 1 && wrapper->weak_references == NULL
      && tensor != NULL && g_atomic_int_get (&wrapper->object->ref_count) == 1
      && is_quick_to_free (tensor))
    g_clear_object (&wrapper->object);
}

GTensor *
gt_make_literal (PyObject *value)
{
  int overflow;
  gint64 integer;

  if (PyFloat_CheckExact (value))
    return gtensor_literal_double (PyFloat_AsDouble (value));
  if (PyBool_Check (value))
    return gtensor_literal_boolean (value == Py_True);
  if (!PyLong_CheckExact (value))
    return NULL;
  integer = PyLong_AsLongLongAndOverflow (value, &overflow);
  return overflow == 0 ? gtensor_literal_int64 (integer) : NULL;
}

GTensor *
gt_take_tensor (PyObject *result)
{
  g_autoptr (PyObject) owned = result;
  GTensor *tensor = result != NULL ? gt_require_tensor (result) : NULL;

  return tensor != NULL ? g_object_ref (tensor) : NULL;
}
