#pragma once

/* Writing tensors to a file, or to standard output for "-". */

#include <tensor-glib/tensor-glib.h>

extern const GOptionEntry output_flags[];

/* The library's options for the output, as the flags ask. */
GTensorFileOptions *output_make_options (GError **error);

GTensorWriter *output_open (const gchar *path, GTensorFileOptions *options, GError **error);

/* Writes and commits a whole file. @names ends with NULL. */
gboolean output_save (const gchar *path,
                      GTensorFileOptions *options,
                      const gchar *const *names,
                      GTensor *const *tensors,
                      GError **error);
