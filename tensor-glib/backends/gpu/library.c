#include "backends/gpu/library.h"

#include <gmodule.h>

static gboolean
import (const gchar *file_name, const GtImport *imports, gpointer table)
{
  GModule *module = g_module_open (file_name, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (module == NULL)
    return FALSE;

  g_module_make_resident (module);
  for (; imports->name != NULL; imports++)
    if (!g_module_symbol (module, imports->name, G_STRUCT_MEMBER_P (table, imports->offset)))
      return FALSE;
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
        first_reason = g_strdup (g_module_error ());
    }
  return gt_fail (call, NOT_SUPPORTED, "can't load %s (%s)", file_names[0], first_reason);
}
