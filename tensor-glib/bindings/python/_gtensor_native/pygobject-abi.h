#pragma once

/* The start of two structs of PyGObject's public binary interface, which is the same in every release of
 * version 3. Declaring them here lets the module be built where PyGObject's header isn't installed, as it
 * isn't while pip builds a wheel. */

#include <Python.h>
#include <glib-object.h>

/* The Python object that stands for a GObject, and holds a reference to it. */
typedef struct
{
  PyObject base;
  GObject *object;
  PyObject *attributes;
  PyObject *weak_references;
} GtWrapper;

/* What the capsule gi._gobject._PyGObject_API points to. */
typedef struct
{
  gpointer register_class;
  /* Links a new wrapper to the object that it has been given. */
  void (*register_wrapper) (PyObject *wrapper);
  PyTypeObject *(*lookup_class) (GType type);
  /* Gives a new reference to the object's wrapper, which is made if there is none. */
  PyObject *(*wrap) (GObject *object);
} GtPyGObjectFunctions;
