/* What is fuzzed. A target takes any bytes, and aborts if the library breaks a promise about them. */

#pragma once

#include <tensor-glib/tensor-glib.h>

typedef struct
{
  const gchar *name;
  /* Returns whether the library accepted the input. */
  gboolean (*run) (GBytes *input);
  /* The library's writer for this format adds to the corpus, unless it is GTENSOR_FORMAT_AUTO. */
  GTensorFormat format;
} Target;

/* The last has no name. */
extern const Target targets[];

gboolean fuzz_npy (GBytes *input);
gboolean fuzz_npz (GBytes *input);
gboolean fuzz_safetensors (GBytes *input);
gboolean fuzz_idx (GBytes *input);
gboolean fuzz_arrow (GBytes *input);
gboolean fuzz_csv (GBytes *input);
gboolean fuzz_image (GBytes *input);
gboolean fuzz_expression (GBytes *input);
gboolean fuzz_program (GBytes *input);
gboolean fuzz_einsum (GBytes *input);
gboolean fuzz_layout (GBytes *input);

/* Reads a file in every way, and saves and loads it again. @options has its format. */
gboolean fuzz_file (GBytes *input, GTensorFileOptions *options);
gboolean fuzz_format (GBytes *input, GTensorFormat format);
