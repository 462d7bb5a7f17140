#pragma once

/* One page of a TIFF file: the image of the directory that libtiff has read last. */

#include "io/formats/tiff/handle.h"

/* How a page's stored samples become channels. */
typedef enum
{
  GT_TIFF_AS_STORED,
  /* The first sample is looked up in a table of greys or a palette. Others are scaled to match. */
  GT_TIFF_LOOKED_UP,
  /* All are scaled to 8 bits. */
  GT_TIFF_SCALED,
  /* libtiff converts them to RGB, from CMYK, YCbCr or Lab. */
  GT_TIFF_CONVERTED,
} GtTiffMapping;

typedef struct
{
  /* The shape of the decoded page, before it is turned upright. */
  GtImageShape shape;
  guint16 orientation;
  guint16 photometric;
  guint16 n_bits;
  guint16 n_samples;
  GtTiffMapping mapping;
} GtTiffPage;

/* Fails if the page is of a kind that can't be read. A grey page that @is_alone becomes RGB. */
gboolean gt_tiff_describe_page (GtTiffHandle *handle,
                                gboolean wants_indices,
                                gboolean is_alone,
                                GtTiffPage *page);

/* Tiles are decoded whole, and may reach far past their image. Fails if @n_pages with tiles like
 * those of @page are too much for the file. */
gboolean gt_tiff_check_tiles (GtTiffHandle *handle, const GtTiffPage *page, gint64 n_pages);

/* Fills @pixels, which are packed and have the shape of @page. */
gboolean gt_tiff_read_page (GtTiffHandle *handle, const GtTiffPage *page, guint8 *pixels);
