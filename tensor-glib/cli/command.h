#pragma once

/* What each command of the program provides to main.c. */

#include <tensor-glib/tensor-glib.h>

typedef enum
{
  STATUS_SUCCESS = 0,
  STATUS_FAILURE = 1,
  STATUS_USAGE = 2,

  /* As for diff(1) and cmp(1). */
  STATUS_DIFFERENT = 1,
  STATUS_TROUBLE = 2,
} Status;

typedef struct
{
  const gchar *name;
  const gchar *usage;
  const gchar *summary;
  /* For the end of --help. */
  const gchar *details;
  gint min_arguments;
  gint max_arguments;
  /* May be NULL. */
  const GOptionEntry *options;
  /* Whether it takes the options of input.h and output.h. */
  gboolean reads;
  gboolean writes;

  /* @arguments ends with NULL. An error of the domain G_OPTION_ERROR is one of usage, whatever the
   * status. */
  Status (*run) (gchar **arguments, GError **error);
} Command;

extern const Command convert_command;
extern const Command devices_command;
extern const Command diff_command;
extern const Command eval_command;
extern const Command info_command;
extern const Command show_command;

/* These set @error and give FALSE. After a mistake of usage, the program suggests --help. */
#define fail(error, ...) (g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, __VA_ARGS__), FALSE)
#define fail_usage(error, ...)                                                                     \
  (g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)
