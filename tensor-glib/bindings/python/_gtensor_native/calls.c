/* What comes before and after each call of the library: the task's scopes and gradient mode, exceptions,
 * and the owners of backward rules. */

#include "module.h"

/* Counts the `with` blocks that have begun or ended, on any thread. */
static guint64 n_changes = 1;

/* The last task's state that needs no further look, and @n_changes at that time. Making a state counts as a
 * change, so no other can have taken the address. */
static _Thread_local struct
{
  gconstpointer state;
  guint64 n_changes;
} synchronized;

PyObject *
gt_note_blocks_changed (PyObject *module, PyObject *unused)
{
  n_changes++;
  return Py_NewRef (Py_None);
}

PyObject *
gt_note_synchronized (PyObject *module, PyObject *state)
{
  synchronized.state = state;
  synchronized.n_changes = n_changes;
  return Py_NewRef (Py_None);
}

gboolean
gt_begin_call (void)
{
  PyObject *state = PyObject_CallNoArgs (gt_hooks.get_state);

  if (state != NULL && (state != synchronized.state || n_changes != synchronized.n_changes))
    {
      Py_DECREF (state);
      state = PyObject_CallNoArgs (gt_hooks.synchronize);
    }
  Py_XDECREF (state);
  return state != NULL;
}

PyObject *
gt_take_exception (void)
{
  g_autoptr (PyObject) type = NULL;
  g_autoptr (PyObject) traceback = NULL;
  PyObject *exception;

  PyErr_Fetch (&type, &exception, &traceback);
  PyErr_NormalizeException (&type, &exception, &traceback);
  if (traceback != NULL)
    PyException_SetTraceback (exception, traceback);
  return exception;
}

/* Takes over @glib_error, which may be NULL. */
static PyObject *
raise_translated (PyObject *glib_error)
{
  g_autoptr (PyObject) original = glib_error;
  g_autoptr (PyObject) exception = original != NULL ? GT_CALL_HOOK (translated, original) : NULL;

  if (exception != NULL)
    PyErr_SetObject ((PyObject *) Py_TYPE (exception), exception);
  return NULL;
}

PyObject *
gt_raise (GError *error)
{
  g_autoptr (GError) owned = error;

  if (error == NULL)
    return PyErr_Format (PyExc_SystemError, "a call of tensor-glib failed, and gave no reason");
  return raise_translated (PyObject_CallFunction (gt_hooks.glib_error, "ssi", error->message,
                                                  g_quark_to_string (error->domain), error->code));
}

PyObject *
gt_translate_exception (void)
{
  return PyErr_ExceptionMatches (gt_hooks.glib_error) ? raise_translated (gt_take_exception ())
                                                      : NULL;
}

PyObject *
gt_adopt (PyObject *result)
{
  g_autoptr (PyObject) owned = NULL;

  if (result == NULL || PySet_Size (gt_hooks.live_rules) == 0)
    return result;
  owned = result;
  return GT_CALL_HOOK (adopt, owned);
}

PyObject *
gt_give_tensor (GTensor *result, GError *error)
{
  return result != NULL ? gt_adopt (gt_take_result (result)) : gt_raise (error);
}
