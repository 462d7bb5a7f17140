#pragma once

/* The tensors that an argument of the form FILE[:NAME] stands for. */

#include <tensor-glib/tensor-glib.h>

typedef struct
{
  gchar *path;
  GTensorReader *reader;
  /* The tensor that the argument names, or else all of the file's. */
  gchar **names;
  guint n_names;
} Input;

extern const GOptionEntry input_flags[];

Input *input_open (const gchar *argument, GError **error);
void input_free (Input *self);

/* Whether it was read from CSV or other text. */
gboolean input_is_text (Input *self);

GTensor *input_read (Input *self, const gchar *name, GError **error);

/* Fails if @path is the input's own file, and that has labels of rows which reading has left
 * out. */
gboolean input_check_replaceable (Input *self, const gchar *path, GError **error);

/* Reads the input's only tensor, and fails if it has several. */
GTensor *input_read_only (Input *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Input, input_free)
