/* This calls dlopen() itself. g_module_open() looks in the working folder first, and there even
 * follows a libtool archive to whatever library that names. */

#include "runtime/library.h"

#include <dlfcn.h>

static gboolean
import (const gchar *file_name, const GtImport *imports, gpointer table)
{
  gpointer library = dlopen (file_name, RTLD_LAZY | RTLD_LOCAL);

  if (library == NULL)
    return FALSE;
  for (; imports->name != NULL; imports++)
    {
      gpointer function = dlsym (library, imports->name);

      if (function == NULL)
        return FALSE;
      G_STRUCT_MEMBER (gpointer, table, imports->offset) = function;
    }
  return TRUE;
}

gboolean
gt_import_library (GtCall *call,
                   const gchar *const *file_names,
                   const GtImport *imports,
                   gpointer table)
{
  g_autofree gchar *first_reason = NULL;

  for (const gchar *const *name = file_names; *name != NULL; name++)
    {
      if (import (*name, imports, table))
        return TRUE;
      if (first_reason == NULL)
        first_reason = g_strdup (dlerror ());
    }
  return gt_fail (call, NOT_SUPPORTED, "can't load %s (%s)", file_names[0], first_reason);
}
