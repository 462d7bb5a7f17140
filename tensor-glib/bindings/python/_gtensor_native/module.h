#pragma once

/* The compiled part of the Python layer, _gtensor_native.compiled. It uses only the library's public API
 * and Python's stable ABI, so one build serves Python 3.11 and every later version. That rules out
 * Py_RETURN_NONE and its kin, which in some versions' headers add no reference.
 *
 * It handles what small calls are made of: tensors, plain numbers, slices and lists. For anything else,
 * such as another library's array, it calls a *hook*, which is a function of the package _gtensor. */

#define PY_SSIZE_T_CLEAN
#include "pygobject-abi.h"

#include <tensor-glib/tensor-glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

/* compiled.pyi says what each is. */
#define GT_EACH_HOOK(f)                                                                            \
  f (adopt) f (as_argument) f (as_index) f (as_operator_operand) f (as_plain_number) f (as_source) \
      f (compare_with_other) f (get_state) f (get_trace) f (glib_error) f (live_rules)             \
          f (synchronize) f (translated)

#define GT_DECLARE_HOOK(name) PyObject *name;

typedef struct
{
  GT_EACH_HOOK (GT_DECLARE_HOOK)
} GtHooks;

extern GtHooks gt_hooks;

#define GT_CALL_HOOK(name, ...) PyObject_CallFunctionObjArgs (gt_hooks.name, __VA_ARGS__, NULL)

/* Runs @statement, which may call the library, without the global interpreter lock. */
#define GT_UNLOCKED(statement)                                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    PyThreadState *gt_thread = PyEval_SaveThread ();                                               \
    statement;                                                                                     \
    PyEval_RestoreThread (gt_thread);                                                              \
  }                                                                                                \
  G_STMT_END

/* A function that fails below gives FALSE or NULL, with Python's exception set. */

/* objects.c */

gboolean gt_import_pygobject (void);

/* The GObject of @type that @value stands for, or else NULL, with no exception. */
gpointer gt_unwrap (PyObject *value, GType type);
GTensor *gt_unwrap_tensor (PyObject *value);

/* Like gt_unwrap_tensor(), but for a value that has to be a tensor. */
GTensor *gt_require_tensor (PyObject *value);

/* The wrapper of @object, which stays the caller's. */
PyObject *gt_wrap (gpointer object);

/* The wrapper of @result, which it takes over. */
PyObject *gt_take_result (GTensor *result);

/* The finaliser of a tensor's wrapper. */
void gt_finalize_wrapper (PyObject *self);

/* A literal for a bool, a float or an int of 64 bits, or else NULL, with no exception. */
GTensor *gt_make_literal (PyObject *value);

/* A new reference to the tensor that @result stands for. It takes over @result, which may be NULL. */
GTensor *gt_take_tensor (PyObject *result);

/* calls.c */

/* Comes before any call that makes or writes to a tensor. See _gtensor/tasks.py. */
gboolean gt_begin_call (void);

/* Raises the exception for @error, which it frees. */
PyObject *gt_raise (GError *error);

/* Gives the exception that is being raised, with its traceback, and stops raising it. */
PyObject *gt_take_exception (void);

/* Replaces the GLib.Error that PyGObject is raising, if that is what it is. */
PyObject *gt_translate_exception (void);

/* What Python gets from a call that gave @result, or NULL and @error. It takes over both. */
PyObject *gt_give_tensor (GTensor *result, GError *error);

/* Takes over @result, which may be NULL, and gives it back. See _gtensor/rules.py. */
PyObject *gt_adopt (PyObject *result);

PyObject *gt_note_synchronized (PyObject *module, PyObject *state);
PyObject *gt_note_blocks_changed (PyObject *module, PyObject *unused);

/* numbers.c */

typedef enum
{
  GT_ORIGIN_OTHER,
  GT_ORIGIN_ELEMENT,
  GT_ORIGIN_COMPUTED,
} GtOrigin;

/* Where a 0-d tensor came from. */
GtOrigin gt_get_origin (GTensor *tensor);

/* These pass over what is no 0-d tensor. The first gives @tensor, which may be NULL, and the second takes
 * a function's result, which may be a list or a tuple. */
GTensor *gt_note_origin (GTensor *tensor, GtOrigin origin);
void gt_note_origins (PyObject *result, GtOrigin origin);

/* indexing.c */

PyObject *gt_get_item (PyObject *self, PyObject *key);
PyObject *gt_get_item_at (PyObject *self, Py_ssize_t index);
int gt_set_item (PyObject *self, PyObject *key, PyObject *value);
PyObject *gt_as_subscript (PyObject *module, PyObject *arguments);

/* from-list.c and to-list.c */

PyObject *gt_from_list (PyObject *module, PyObject *arguments);
PyObject *gt_to_list (PyObject *self, PyObject *unused);
PyObject *gt_to_number (PyObject *self, PyObject *unused);

/* operators.c */

typedef GTensor *(*GtUnaryFunction) (GTensor *self, GError **error);

PyObject *gt_apply_unary (GtUnaryFunction function, PyObject *self, GtOrigin origin);

/* The slots of the class TensorBase, in operators.c and attributes.c. Each list ends with zeros. */

extern const PyType_Slot gt_operator_slots[];
extern const PyType_Slot gt_attribute_slots[];

/* methods.c */

PyObject *gt_install_methods (PyObject *module, PyObject *namespace);

/* exchange.c */

extern PyMethodDef gt_exchange_functions[];
