#pragma once

/* Runs an elementwise kernel along one row whose inputs have gaps, or whose output goes past the
 * caches. Doing so a few cache lines at a time keeps every stream moving while others are worked
 * on, which whole blocks of a stage don't. */

#include "backends/cpu/loop/stage.h"

typedef struct
{
  const gchar *data;
  gint64 stride;
  /* Packs elements into the buffer. NULL if the kernel can read them where they lie. */
  GtPack pack;
  gchar *buffer;
} GtFeed;

typedef struct
{
  GtKernel kernel;
  gint arity;
  /* If so, the caller ends with a fence. */
  gboolean streams;
  void (*stream) (void *to, const void *from, int64_t size);
  gint64 output_size;
  gint64 length;
} GtPieces;

/* @capacity is how many elements a feed's buffer holds, and a multiple of 64. */
GtPieces
gt_pieces_for (GtKernel kernel, gint arity, gint64 output_size, gint64 capacity, gboolean streams);

/* @output is packed and aligned. */
void
gt_pieces_run (const GtPieces *self, gchar *output, const GtFeed *feeds, guint repeated, gint64 n);
