/* The one part of Python's DLPack protocol that can't be written in Python: a capsule is often
 * destroyed while an exception is being raised, and a ctypes callback would lose that exception. */

#include "io/dlpack-abi.h"

#include <tensor-glib/gtensor-dlpack.h>

/* From Python's stable ABI. They are weak, so the library neither links nor needs Python. */
extern int PyCapsule_IsValid (gpointer capsule, const char *name) __attribute__ ((weak));
extern gpointer PyCapsule_GetPointer (gpointer capsule, const char *name) __attribute__ ((weak));

/* A consumer renames the capsule when it takes over the contents. */
static void
destroy_capsule (gpointer capsule)
{
  if (PyCapsule_IsValid (capsule, "dltensor_versioned"))
    gt_dlpack_delete_versioned (PyCapsule_GetPointer (capsule, "dltensor_versioned"));
  else if (PyCapsule_IsValid (capsule, "dltensor"))
    gt_dlpack_delete_legacy (PyCapsule_GetPointer (capsule, "dltensor"));
}

/**
 * gtensor_get_dlpack_capsule_destructor:
 *
 * Gives the destructor for a Python capsule named `dltensor` or `dltensor_versioned`, to pass to
 * `PyCapsule_New`. It calls the deleter of a DLPack tensor that no consumer has taken.
 *
 * Returns: (transfer none) (nullable): the function, or %NULL if the process had no Python
 *   interpreter when it loaded this library
 *
 * Since: 1.0
 */
gpointer
gtensor_get_dlpack_capsule_destructor (void)
{
  return PyCapsule_IsValid != NULL && PyCapsule_GetPointer != NULL ? destroy_capsule : NULL;
}
