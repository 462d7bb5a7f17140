/* The two parts of the Python layer that can't be written in Python, since Python code would lose an
 * exception there. */

#include "io/exchange/arrow-abi.h"
#include "io/exchange/dlpack-abi.h"

#include <tensor-glib/gtensor-version.h>

/* From Python's stable ABI. They are weak, so the library neither links nor needs Python. */
extern int PyCapsule_IsValid (gpointer capsule, const char *name) __attribute__ ((weak));
extern gpointer PyCapsule_GetPointer (gpointer capsule, const char *name) __attribute__ ((weak));
extern gpointer PyTuple_GetItem (gpointer tuple, gssize index) __attribute__ ((weak));
extern gpointer PyObject_CallObject (gpointer function, gpointer arguments) __attribute__ ((weak));
extern gpointer PyObject_CallFunctionObjArgs (gpointer function, ...) __attribute__ ((weak));
extern void PyErr_Fetch (gpointer *type, gpointer *value, gpointer *traceback)
    __attribute__ ((weak));
extern void PyErr_NormalizeException (gpointer *type, gpointer *value, gpointer *traceback)
    __attribute__ ((weak));
extern int PyException_SetTraceback (gpointer exception, gpointer traceback) __attribute__ ((weak));
extern void Py_DecRef (gpointer object) __attribute__ ((weak));

/* Exported for the Python layer, which is installed with the library. They are no part of the API. */
GTENSOR_API void gtensor_private_destroy_capsule (gpointer capsule);
GTENSOR_API gpointer gtensor_private_call_catching (gpointer pair, gpointer arguments);

/* A capsule is often destroyed while an exception is being raised, which a ctypes callback would
 * clear. A consumer that takes over the contents renames a DLPack capsule, and
 * empties an Arrow one. */
void
gtensor_private_destroy_capsule (gpointer capsule)
{
  static const struct
  {
    const gchar *name;
    GDestroyNotify destroy;
  } kinds[] = {
    { "dltensor_versioned", gt_dlpack_delete_versioned },
    { "dltensor", gt_dlpack_delete_legacy },
    { "arrow_schema", gt_arrow_schema_free },
    { "arrow_array", gt_arrow_array_free },
  };

  if (PyCapsule_IsValid == NULL || PyCapsule_GetPointer == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (PyCapsule_IsValid (capsule, kinds[i].name))
      kinds[i].destroy (PyCapsule_GetPointer (capsule, kinds[i].name));
}

/* A Python method that calls the first of @pair, and if that raises, gives what the second makes of
 * the exception. A `try` won't do: Python raises a pending KeyboardInterrupt as it enters a function,
 * before the function's first statement. */
gpointer
gtensor_private_call_catching (gpointer pair, gpointer arguments)
{
  gpointer result = PyObject_CallObject (PyTuple_GetItem (pair, 0), arguments);
  gpointer type, exception, traceback;

  if (result != NULL)
    return result;
  PyErr_Fetch (&type, &exception, &traceback);
  PyErr_NormalizeException (&type, &exception, &traceback);
  if (traceback != NULL)
    PyException_SetTraceback (exception, traceback);
  result = PyObject_CallFunctionObjArgs (PyTuple_GetItem (pair, 1), exception, NULL);
  Py_DecRef (type);
  Py_DecRef (exception);
  Py_DecRef (traceback);
  return result;
}
