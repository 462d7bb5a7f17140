/* The one part of Python's capsule protocols that can't be written in Python: a capsule is often
 * destroyed while an exception is being raised, and a ctypes callback would lose that exception. */

#include "io/arrow-abi.h"
#include "io/dlpack-abi.h"

#include <tensor-glib/gtensor-arrow.h>
#include <tensor-glib/gtensor-dlpack.h>

/* From Python's stable ABI. They are weak, so the library neither links nor needs Python. */
extern int PyCapsule_IsValid (gpointer capsule, const char *name) __attribute__ ((weak));
extern gpointer PyCapsule_GetPointer (gpointer capsule, const char *name) __attribute__ ((weak));

/* A consumer that takes over the contents renames a DLPack capsule, and empties an Arrow one. */
static void
destroy_capsule (gpointer capsule)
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

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (PyCapsule_IsValid (capsule, kinds[i].name))
      kinds[i].destroy (PyCapsule_GetPointer (capsule, kinds[i].name));
}

static gpointer
get_destructor (void)
{
  return PyCapsule_IsValid != NULL && PyCapsule_GetPointer != NULL ? destroy_capsule : NULL;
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
  return get_destructor ();
}

/**
 * gtensor_get_arrow_capsule_destructor:
 *
 * Gives the destructor for a Python capsule named `arrow_schema` or `arrow_array`, to pass to
 * `PyCapsule_New`. It releases a struct that no consumer has taken, and frees it with g_free().
 *
 * Returns: (transfer none) (nullable): the function, or %NULL if the process had no Python
 *   interpreter when it loaded this library
 *
 * Since: 1.0
 */
gpointer
gtensor_get_arrow_capsule_destructor (void)
{
  return get_destructor ();
}
