#pragma once

/* A file that libtiff has open. It reaches the bytes through functions of ours, and its messages go
 * to a call and never to the standard error. */

#include "io/formats/image/codecs.h"

#include <tiffio.h>

/* The first member of the struct that the read and write functions are given. */
typedef struct
{
  GtCall *call;
  TIFF *tiff;
  gint64 position;
  gint64 size;
  /* libtiff's first complaint since this was last emptied. It also complains of what it goes on to
   * ignore, such as a tag with a bad value, so the caller decides whether the call fails. */
  GtText complaint;
  gboolean is_out_of_memory;
} GtTiffHandle;

/* @mode is as for TIFFOpen(). libtiff allocates no block of more than @max_allocation bytes. */
gboolean gt_tiff_open (GtTiffHandle *self,
                       const gchar *mode,
                       TIFFReadWriteProc read,
                       TIFFReadWriteProc write,
                       gint64 max_allocation);

void gt_tiff_close (GtTiffHandle *self);

/* Fails the call with the complaint. Returns FALSE. */
gboolean gt_tiff_fail (GtTiffHandle *self);
