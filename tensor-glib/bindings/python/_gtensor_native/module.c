/* Puts the module together. module.h says what it is for. */

#include "module.h"

#define MAX_SLOTS 64

GtHooks gt_hooks;

static PyObject *
set_hook (PyObject *module, PyObject *arguments)
{
  const gchar *wanted;
  PyObject *value;

  if (!PyArg_ParseTuple (arguments, "sO", &wanted, &value))
    return NULL;
#define SET_IF_WANTED(name)                                                                        \
  if (g_str_equal (wanted, #name))                                                                 \
    {                                                                                              \
      gt_hooks.name = Py_NewRef (value);                                                           \
      return Py_NewRef (Py_None);                                                                  \
    }
  GT_EACH_HOOK (SET_IF_WANTED)
  return PyErr_Format (PyExc_KeyError, "there is no hook called %s", wanted);
}

/* Calls the first of @pair, and if that raises, gives what the second makes of the exception. A `try`
 * won't do: Python raises a pending KeyboardInterrupt as it enters a function, before the function's
 * first statement. */
static PyObject *
call_catching (PyObject *pair, PyObject *arguments)
{
  PyObject *result = PyObject_CallObject (PyTuple_GetItem (pair, 0), arguments);
  g_autoptr (PyObject) exception = NULL;

  if (result != NULL)
    return result;
  exception = gt_take_exception ();
  return PyObject_CallFunctionObjArgs (PyTuple_GetItem (pair, 1), exception, NULL);
}

static PyObject *
catching (PyObject *module, PyObject *pair)
{
  static PyMethodDef definition = { "catching", call_catching, METH_VARARGS, NULL };
  PyObject *function, *handle;

  return PyArg_ParseTuple (pair, "OO", &function, &handle) ? PyCFunction_New (&definition, pair)
                                                           : NULL;
}

/* The class has no members, so it can be a base beside the class that PyGObject makes. */
static PyObject *
make_tensor_base (void)
{
  const PyType_Slot *lists[] = { gt_operator_slots, gt_attribute_slots };
  PyType_Slot slots[MAX_SLOTS] = { 0 };
  PyType_Spec spec = { "_gtensor_native.compiled.TensorBase", 0, 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots };
  gsize n_slots = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const PyType_Slot *each = lists[i]; each->slot != 0; each++)
      slots[n_slots++] = *each;
  g_assert (n_slots < MAX_SLOTS);
  return PyType_FromSpec (&spec);
}

PyMODINIT_FUNC PyInit_compiled (void);

PyMODINIT_FUNC
PyInit_compiled (void)
{
  static PyMethodDef functions[] = {
    { "as_subscript", gt_as_subscript, METH_VARARGS, NULL },
    { "catching", catching, METH_VARARGS, NULL },
    { "from_list", gt_from_list, METH_VARARGS, NULL },
    { "install_methods", gt_install_methods, METH_O, NULL },
    { "note_blocks_changed", gt_note_blocks_changed, METH_NOARGS, NULL },
    { "note_synchronized", gt_note_synchronized, METH_O, NULL },
    { "set_hook", set_hook, METH_VARARGS, NULL },
    { NULL },
  };
  static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "_gtensor_native.compiled",
                                    .m_size = -1, .m_methods = functions };
  g_autoptr (PyObject) module = gt_import_pygobject () ? PyModule_Create (&definition) : NULL;
  g_autoptr (PyObject) tensor_base = module != NULL ? make_tensor_base () : NULL;

  if (tensor_base == NULL || PyModule_AddObjectRef (module, "TensorBase", tensor_base) < 0
      || PyModule_AddFunctions (module, gt_exchange_functions) < 0)
    return NULL;
  return g_steal_pointer (&module);
}
