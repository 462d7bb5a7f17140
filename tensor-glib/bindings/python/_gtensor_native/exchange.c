/* Capsules for DLPack and Arrow, and the address of a buffer. */

#include "io/exchange/arrow-abi.h"
#include "io/exchange/dlpack-abi.h"
#include "module.h"

/* A capsule only points to its name, so each is one of these. A consumer that takes over the contents
 * renames a DLPack capsule, and empties an Arrow one. */
static const struct
{
  const gchar *name;
  GDestroyNotify destroy;
} kinds[] = {
  { "dltensor_versioned", gt_dlpack_delete_versioned },
  { "dltensor", gt_dlpack_delete_legacy },
  { "used_dltensor_versioned", NULL },
  { "used_dltensor", NULL },
  { "arrow_schema", gt_arrow_schema_free },
  { "arrow_array", gt_arrow_array_free },
};

static const gchar *
find_lasting_name (const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (name, kinds[i].name))
      return kinds[i].name;
  PyErr_Format (PyExc_ValueError, "there is no kind of capsule called %s", name);
  return NULL;
}

static void
destroy_capsule (PyObject *capsule)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (kinds[i].destroy != NULL && PyCapsule_IsValid (capsule, kinds[i].name))
      kinds[i].destroy (PyCapsule_GetPointer (capsule, kinds[i].name));
}

static PyObject *
new_capsule (PyObject *module, PyObject *arguments)
{
  unsigned long long address;
  const gchar *name;

  if (!PyArg_ParseTuple (arguments, "Ks", &address, &name)
      || (name = find_lasting_name (name)) == NULL)
    return NULL;
  return PyCapsule_New ((gpointer) (guintptr) address, name, destroy_capsule);
}

static PyObject *
is_capsule_named (PyObject *module, PyObject *arguments)
{
  PyObject *capsule;
  const gchar *name;

  return PyArg_ParseTuple (arguments, "Os", &capsule, &name)
             ? PyBool_FromLong (PyCapsule_IsValid (capsule, name))
             : NULL;
}

static PyObject *
capsule_pointer (PyObject *module, PyObject *arguments)
{
  PyObject *capsule;
  const gchar *name;
  gpointer pointer;

  if (!PyArg_ParseTuple (arguments, "Os", &capsule, &name))
    return NULL;
  pointer = PyCapsule_GetPointer (capsule, name);
  return pointer != NULL ? PyLong_FromVoidPtr (pointer) : NULL;
}

static PyObject *
rename_capsule (PyObject *module, PyObject *arguments)
{
  PyObject *capsule;
  const gchar *name;

  if (!PyArg_ParseTuple (arguments, "Os", &capsule, &name)
      || (name = find_lasting_name (name)) == NULL || PyCapsule_SetName (capsule, name) != 0)
    return NULL;
  return Py_NewRef (Py_None);
}

static PyObject *
address_of (PyObject *module, PyObject *view)
{
  Py_buffer buffer;
  gpointer address;

  if (PyObject_GetBuffer (view, &buffer, PyBUF_STRIDES) < 0)
    return NULL;
  address = buffer.buf;
  PyBuffer_Release (&buffer);
  return PyLong_FromVoidPtr (address);
}

PyMethodDef gt_exchange_functions[] = {
  { "address_of", address_of, METH_O, NULL },
  { "capsule_pointer", capsule_pointer, METH_VARARGS, NULL },
  { "is_capsule_named", is_capsule_named, METH_VARARGS, NULL },
  { "new_capsule", new_capsule, METH_VARARGS, NULL },
  { "rename_capsule", rename_capsule, METH_VARARGS, NULL },
  { NULL },
};
