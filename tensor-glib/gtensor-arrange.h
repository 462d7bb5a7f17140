#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

/**
 * GTensorPadMode:
 * @GTENSOR_PAD_MODE_CONSTANT: one value: `0 0 | a b c | 0 0`
 * @GTENSOR_PAD_MODE_EDGE: the nearest element: `a a | a b c | c c`
 * @GTENSOR_PAD_MODE_REFLECT: mirrored about the end elements: `c b | a b c | b a`
 * @GTENSOR_PAD_MODE_SYMMETRIC: mirrored about the ends: `b a | a b c | c b`
 * @GTENSOR_PAD_MODE_WRAP: from the other end: `b c | a b c | a b`
 *
 * What gtensor_pad() fills a border with.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_PAD_MODE_CONSTANT,
  GTENSOR_PAD_MODE_EDGE,
  GTENSOR_PAD_MODE_REFLECT,
  GTENSOR_PAD_MODE_SYMMETRIC,
  GTENSOR_PAD_MODE_WRAP,
} GTensorPadMode;

/**
 * GTensorGridIndexing:
 * @GTENSOR_GRID_INDEXING_XY: as for a picture: the first vector runs along the second axis, and the
 *   second along the first
 * @GTENSOR_GRID_INDEXING_IJ: as for a matrix: each vector runs along the axis of its own number
 *
 * How gtensor_meshgrid() orders its axes.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_GRID_INDEXING_XY,
  GTENSOR_GRID_INDEXING_IJ,
} GTensorGridIndexing;

GTENSOR_API
void gtensor_list_free (GTensor **tensors);

#ifndef __GI_SCANNER__
/**
 * GTensorList:
 *
 * An array of tensors that a function such as gtensor_split() returned. Declared as
 * `g_auto (GTensorList)`, it is freed with gtensor_list_free().
 *
 * Since: 1.0
 */
typedef GTensor **GTensorList;

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (GTensorList, gtensor_list_free, NULL)
#endif

GTENSOR_API
GTensor *gtensor_concat (GTensor *const *tensors, gsize n_tensors, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_stack (GTensor *const *tensors, gsize n_tensors, gint axis, GError **error);

GTENSOR_API
GTensor **gtensor_unstack (GTensor *self, gint axis, gsize *n_tensors, GError **error);

GTENSOR_API
GTensor **gtensor_split (GTensor *self,
                         const gint64 *indices,
                         gsize n_indices,
                         gint axis,
                         gsize *n_tensors,
                         GError **error);

GTENSOR_API
GTensor **
gtensor_split_evenly (GTensor *self, gint64 n_parts, gint axis, gsize *n_tensors, GError **error);

GTENSOR_API
GTensor **
gtensor_broadcast_arrays (GTensor *const *tensors, gsize n_tensors, gsize *n_views, GError **error);

GTENSOR_API
gint64 *gtensor_broadcast_shapes (const gint64 *first,
                                  gsize n_first,
                                  const gint64 *second,
                                  gsize n_second,
                                  gsize *n_dimensions,
                                  GError **error);

GTENSOR_API
GTensor **gtensor_meshgrid (GTensor *const *vectors,
                            gsize n_vectors,
                            GTensorGridIndexing indexing,
                            gsize *n_grids,
                            GError **error);

GTENSOR_API
GTensor *gtensor_tile (GTensor *self, const gint64 *counts, gsize n_counts, GError **error);

GTENSOR_API
GTensor *gtensor_repeat (GTensor *self, GTensor *counts, gint axis, GError **error);

GTENSOR_API
GTensor *gtensor_roll (GTensor *self, gint64 shift, GError **error);

GTENSOR_API
GTensor *gtensor_roll_axes (GTensor *self,
                            const gint64 *shifts,
                            gsize n_shifts,
                            const gint *axes,
                            gsize n_axes,
                            GError **error);

GTENSOR_API
GTensor *gtensor_pad (GTensor *self,
                      const gint64 *widths,
                      gsize n_widths,
                      GTensorPadMode mode,
                      const GTensorScalar *value,
                      GError **error);

GTENSOR_API
GTensor *gtensor_tril (GTensor *self, gint64 offset, GError **error);

GTENSOR_API
GTensor *gtensor_triu (GTensor *self, gint64 offset, GError **error);

GTENSOR_API
GTensor *gtensor_diag (GTensor *self, gint64 offset, GError **error);

G_END_DECLS
