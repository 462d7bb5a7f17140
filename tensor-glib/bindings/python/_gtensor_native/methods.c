/* The library's functions as Python's methods, in the place of those that PyGObject makes.
 *
 * Take `x.softmax("class")`. Arguments are matched to parameters, and defaults fill the rest. The axis
 * isn't yet what C takes, so a hook converts it, to 1. C is then called directly. A function that has files,
 * callbacks or several results goes through PyGObject instead, as does an argument that is still unfit,
 * for which PyGObject has the error message. */

#include "methods.h"

static gboolean
read_integer (PyObject *value, gboolean is_wide, gint64 *integer)
{
  int overflow;

  if (!PyLong_CheckExact (value))
    return FALSE;
  *integer = PyLong_AsLongLongAndOverflow (value, &overflow);
  return overflow == 0 && (is_wide || (*integer >= G_MININT && *integer <= G_MAXINT));
}

static gboolean
read_integers (PyObject *value, gboolean is_wide, GtPyArgument *argument)
{
  gboolean is_tuple = PyTuple_CheckExact (value);

  if (!is_tuple && !PyList_CheckExact (value))
    return FALSE;
  argument->length = Py_SIZE (value);
  if (argument->length > GTENSOR_MAX_DIMENSIONS)
    return FALSE;
  for (Py_ssize_t i = 0; i < Py_SIZE (value); i++)
    {
      gint64 integer;

      if (!read_integer (is_tuple ? PyTuple_GetItem (value, i) : PyList_GetItem (value, i), is_wide,
                         &integer))
        return FALSE;
      if (is_wide)
        argument->integers[i] = integer;
      else
        argument->axes[i] = (gint) integer;
    }
  return TRUE;
}

/* Whether @value needs no hook. If so, and a direct call is possible, this fills in @argument. */
static gboolean
read_argument (const GtPyParameter *parameter, PyObject *value, GtPyArgument *argument)
{
  argument->object = NULL;
  argument->length = 0;
  if (value == Py_None && parameter->is_nullable)
    return TRUE;
  switch (parameter->takes)
    {
    case GT_TAKES_TENSOR:
      return (argument->object = gt_unwrap_tensor (value)) != NULL;
    case GT_TAKES_DATA_TYPE:
      return (argument->object = gt_unwrap (value, GTENSOR_TYPE_DATA_TYPE)) != NULL;
    case GT_TAKES_DEVICE:
      return (argument->object = gt_unwrap (value, GTENSOR_TYPE_DEVICE)) != NULL;
    case GT_TAKES_AXIS:
    case GT_TAKES_INT:
    case GT_TAKES_CHOICE:
    case GT_TAKES_INT64:
      return read_integer (value, parameter->takes == GT_TAKES_INT64, &argument->integer);
    case GT_TAKES_AXES:
    case GT_TAKES_INTEGERS:
      return read_integers (value, parameter->takes == GT_TAKES_INTEGERS, argument);
    case GT_TAKES_NUMBER:
      if (PyFloat_CheckExact (value))
        argument->number = PyFloat_AsDouble (value);
      else if (read_integer (value, TRUE, &argument->integer))
        argument->number = (gdouble) argument->integer;
      else
        return FALSE;
      return TRUE;
    case GT_TAKES_FLAG:
      argument->integer = value == Py_True;
      return PyBool_Check (value);
    default:
      return parameter->takes == GT_TAKES_OTHER;
    }
}

/* An owned reference for each parameter of a function. */
typedef struct
{
  PyObject *items[GT_MAX_PARAMETERS];
} Values;

static void
clear_values (Values *self)
{
  for (gsize i = 0; i < GT_MAX_PARAMETERS; i++)
    Py_XDECREF (self->items[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Values, clear_values)

static gboolean
place_keyword (const GtPyFunction *function, PyObject *name, PyObject *value, Values *values)
{
  for (gsize i = function->is_method; i < function->n_parameters; i++)
    if (PyUnicode_CompareWithASCIIString (name, function->parameters[i].name) == 0)
      {
        if (values->items[i] != NULL)
          PyErr_Format (PyExc_TypeError, "%s: %U is given twice", function->definition.ml_name,
                        name);
        else
          values->items[i] = Py_NewRef (value);
        return !PyErr_Occurred ();
      }
  PyErr_Format (PyExc_TypeError, "%s has no parameter %R. %s", function->definition.ml_name, name,
                strstr (function->definition.ml_doc, "Calls "));
  return FALSE;
}

static PyObject *
get_default (const GtPyFunction *function, GtPyParameter *parameter)
{
  g_autoptr (PyObject) ast = NULL;

  if (parameter->default_text == NULL)
    return PyErr_Format (PyExc_TypeError, "%s needs the argument '%s'. %s",
                         function->definition.ml_name, parameter->name,
                         strstr (function->definition.ml_doc, "Calls "));
  if (parameter->default_value == NULL && (ast = PyImport_ImportModule ("ast")) != NULL)
    parameter->default_value =
        PyObject_CallMethod (ast, "literal_eval", "s", parameter->default_text);
  return Py_XNewRef (parameter->default_value);
}

static gboolean
place_arguments (GtPyFunction *function,
                 PyObject *const *arguments,
                 Py_ssize_t n_positional,
                 PyObject *keywords,
                 Values *values)
{
  if ((gsize) n_positional + function->is_method > function->n_parameters)
    {
      PyErr_Format (PyExc_TypeError, "%s takes at most %zu arguments, not %zd. %s",
                    function->definition.ml_name, function->n_parameters - function->is_method,
                    n_positional, strstr (function->definition.ml_doc, "Calls "));
      return FALSE;
    }
  for (Py_ssize_t i = 0; i < n_positional; i++)
    values->items[function->is_method + i] = Py_NewRef (arguments[i]);
  for (Py_ssize_t i = 0; keywords != NULL && i < PyTuple_Size (keywords); i++)
    if (!place_keyword (function, PyTuple_GetItem (keywords, i), arguments[n_positional + i],
                        values))
      return FALSE;
  for (gsize i = 0; i < function->n_parameters; i++)
    if (values->items[i] == NULL
        && (values->items[i] = get_default (function, &function->parameters[i])) == NULL)
      return FALSE;
  return TRUE;
}

/* Calls PyGObject's function with @first, unless that is NULL, and then the other arguments. */
static PyObject *
call_introspected (const GtPyFunction *function,
                   PyObject *first,
                   PyObject *const *arguments,
                   Py_ssize_t n_positional,
                   PyObject *keywords)
{
  Py_ssize_t start = first != NULL;
  g_autoptr (PyObject) positional = PyTuple_New (start + n_positional);
  g_autoptr (PyObject) named = positional != NULL ? PyDict_New () : NULL;
  PyObject *result;

  if (named == NULL)
    return NULL;
  for (Py_ssize_t i = -start; i < n_positional; i++)
    PyTuple_SetItem (positional, start + i, Py_NewRef (i < 0 ? first : arguments[i]));
  for (Py_ssize_t i = 0; keywords != NULL && i < PyTuple_Size (keywords); i++)
    if (PyDict_SetItem (named, PyTuple_GetItem (keywords, i), arguments[n_positional + i]) < 0)
      return NULL;
  if (!gt_begin_call ())
    return NULL;
  result = PyObject_Call (function->introspected, positional, named);
  if (result == NULL)
    return gt_translate_exception ();
  gt_note_origins (result, function->origin);
  return gt_adopt (result);
}

PyObject *
gt_call_function (GtPyFunction *function,
                  PyObject *self,
                  PyObject *const *arguments,
                  Py_ssize_t n_positional,
                  PyObject *keywords)
{
  g_auto (Values) values = { { function->is_method ? Py_NewRef (self) : NULL } };
  GtPyArgument converted[GT_MAX_PARAMETERS];
  gboolean is_direct = function->call != NULL;
  GError *error = NULL;
  GTensor *result;

  if (function->is_variadic)
    return call_introspected (function, values.items[0], arguments, n_positional, keywords);
  if (!place_arguments (function, arguments, n_positional, keywords, &values))
    return NULL;
  for (gsize i = 0; i < function->n_parameters; i++)
    {
      const GtPyParameter *parameter = &function->parameters[i];
      PyObject *value;

      if (read_argument (parameter, values.items[i], &converted[i]))
        continue;
      value = PyObject_CallFunction (gt_hooks.as_argument, "sssOO", function->definition.ml_name,
                                     parameter->name, parameter->kind, values.items[i],
                                     values.items[0]);
      if (value == NULL)
        return NULL;
      Py_DECREF (values.items[i]);
      values.items[i] = value;
      is_direct &= read_argument (parameter, value, &converted[i]);
    }
  if (!is_direct)
    return call_introspected (function, NULL, values.items, (Py_ssize_t) function->n_parameters,
                              NULL);
  if (!gt_begin_call ())
    return NULL;
  GT_UNLOCKED (result = function->call (converted, &error));
  return gt_give_tensor (gt_note_origin (result, function->origin), error);
}

static gboolean
install (GtPyFunction *function, PyObject *namespace)
{
  const gchar *name = function->definition.ml_name;
  g_autoptr (PyObject) class = PyObject_GetAttrString (namespace, function->class_name);
  g_autoptr (PyObject) method = NULL;

  if (class == NULL || (function->introspected = PyObject_GetAttrString (class, name)) == NULL)
    return FALSE;
  method = function->is_method ? PyDescr_NewMethod ((PyTypeObject *) class, &function->definition)
                               : PyCFunction_New (&function->definition, class);
  return method != NULL && PyObject_SetAttrString (class, name, method) == 0;
}

PyObject *
gt_install_methods (PyObject *module, PyObject *namespace)
{
  for (gsize i = 0; i < gt_n_functions; i++)
    if (gt_functions[i].introspected == NULL && !install (&gt_functions[i], namespace))
      return NULL;
  return Py_NewRef (Py_None);
}
