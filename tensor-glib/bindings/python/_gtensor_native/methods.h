#pragma once

/* The table of the library's functions, which the build writes from the GIR. */

#include "module.h"

#define GT_MAX_PARAMETERS 16

/* What a parameter takes. _gtensor/arguments.py has the same names, in lower case. */
typedef enum
{
  GT_TAKES_TENSOR,
  GT_TAKES_DATA_TYPE,
  GT_TAKES_DEVICE,
  GT_TAKES_AXIS,
  GT_TAKES_AXES,
  GT_TAKES_INT,
  GT_TAKES_CHOICE,
  GT_TAKES_INT64,
  GT_TAKES_INTEGERS,
  GT_TAKES_NUMBER,
  GT_TAKES_FLAG,
  /* PyGObject converts these, but each is first checked or made from a simpler value. */
  GT_TAKES_NUMBERS,
  GT_TAKES_SCALAR,
  /* PyGObject is given it as it is. */
  GT_TAKES_OTHER,
} GtTakes;

typedef struct
{
  const gchar *name;
  GtTakes takes;
  /* The name of @takes, or of the enumeration of a choice. */
  const gchar *kind;
  gboolean is_nullable;
  /* A Python literal, or NULL if the argument is required; and its value, once that has been needed. */
  const gchar *default_text;
  PyObject *default_value;
} GtPyParameter;

/* An argument as C takes it. */
typedef struct
{
  gpointer object;
  gint64 integer;
  gdouble number;
  gsize length;
  union
  {
    gint axes[GTENSOR_MAX_DIMENSIONS];
    gint64 integers[GTENSOR_MAX_DIMENSIONS];
  };
} GtPyArgument;

typedef struct
{
  const gchar *class_name;
  PyMethodDef definition;
  gboolean is_method;
  /* With `self` first, in a method. */
  GtPyParameter *parameters;
  gsize n_parameters;
  /* Whether it has a callback, after which PyGObject takes any number of arguments. */
  gboolean is_variadic;
  /* That of its results, where they are 0-d. */
  GtOrigin origin;
  /* Calls C, if that gives one tensor and takes only the kinds up to GT_TAKES_FLAG; or else NULL. */
  GTensor *(*call) (const GtPyArgument *arguments, GError **error);
  /* PyGObject's function for the same. */
  PyObject *introspected;
} GtPyFunction;

extern GtPyFunction gt_functions[];
extern const gsize gt_n_functions;

/* What each function's definition calls, with the arguments of METH_FASTCALL | METH_KEYWORDS. */
PyObject *gt_call_function (GtPyFunction *function,
                            PyObject *self,
                            PyObject *const *arguments,
                            Py_ssize_t n_positional,
                            PyObject *keywords);
