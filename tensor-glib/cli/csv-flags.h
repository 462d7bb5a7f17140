#pragma once

/* The library's options for CSV and text, as flags. */

#include <tensor-glib/tensor-glib.h>

extern const GOptionEntry csv_input_flags[];
extern const GOptionEntry csv_output_flags[];

gboolean apply_csv_input_flags (GTensorFileOptions *options, GError **error);
gboolean csv_flags_choose_columns (void);
void apply_csv_output_flags (GTensorFileOptions *options);
