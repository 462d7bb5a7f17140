#pragma once

/* LAPACK and the GPU vendors' libraries, which are loaded on first use and never unloaded. */

#include "runtime/call.h"

/* A function, and the place of its pointer in a struct. A list of them ends with zeros. */
typedef struct
{
  const gchar *name;
  gsize offset;
} GtImport;

/* Fills @table from the first of @file_names that loads and has all of @imports. */
gboolean gt_import_library (GtCall *call,
                            const gchar *const *file_names,
                            const GtImport *imports,
                            gpointer table);

/* For lists of functions: a member of a struct, and its GtImport if that struct is named Table. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration. */
#define GT_FUNCTION_MEMBER(result, name, parameters) result (*name) parameters;
#define GT_FUNCTION_IMPORT(result, name, parameters) { #name, offsetof (Table, name) },
