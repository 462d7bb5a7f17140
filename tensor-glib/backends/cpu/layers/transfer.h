#pragma once

/* Moves a rectangle of any array to a buffer of the type that a layer computes in, or back. */

#include "backends/cpu/kernels/kernels.h"
#include "core/array.h"

typedef struct
{
  const GtArray *array;
  /* The rectangle of that array. */
  GtGrid grid;
  gint64 n_rows;
  gint64 n_columns;

  GtType type;
  gchar *buffer;
  /* Bytes from one of the buffer's rows to the next. */
  gint64 pitch;
  /* Room for the rectangle in its stored type, where it is both gathered and converted. */
  gchar *spare;
} GtLayerTransfer;

void gt_transfer_in (const GtLayerTransfer *self);
void gt_transfer_out (const GtLayerTransfer *self);
