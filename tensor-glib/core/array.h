#pragma once

/* A strided array without an owner, and questions about its layout in memory. */

#include "core/storage.h"
#include "core/types.h"

/* Typed, strided memory: all that a back end knows of a tensor. It owns nothing. */
typedef struct
{
  GtStorage *storage;
  gint64 offset;
  GtType type;
  gint rank;
  const gint64 *shape;
  const gint64 *strides;
} GtArray;

/* A set of axes, one bit each. */
typedef guint64 GtAxes;

#define GT_AXIS(axis) ((GtAxes) 1 << (axis))
#define GT_EVERY_AXIS G_MAXUINT64
#define GT_FIRST_AXES(n) ((guint) (n) >= GT_MAX_RANK ? GT_EVERY_AXIS : GT_AXIS (n) - 1)

/* The address of element 0. For arrays on the CPU only. */
static inline gchar *
gt_array_data (const GtArray *self)
{
  return self->storage->data + self->offset;
}

/* That address as a number. On another device, it counts from the start of the storage. */
static inline guintptr
gt_array_address (const GtArray *self)
{
  return (guintptr) self->storage->data + self->offset;
}

/* Whether the addresses of @a and @b can be compared. */
static inline gboolean
gt_arrays_share_addresses (const GtArray *a, const GtArray *b)
{
  return a->storage == b->storage || (a->storage->device == NULL && b->storage->device == NULL);
}

static inline gint64
gt_product (const gint64 *lengths, gint n_lengths)
{
  gint64 product = 1;

  for (gint i = 0; i < n_lengths; i++)
    product *= lengths[i];
  return product;
}

static inline gint64
gt_array_size (const GtArray *self)
{
  return gt_product (self->shape, self->rank);
}

/* The stride of @self along @axis, once it is broadcast to @rank axes. An axis of length 0 or 1 may have
 * any stride at all, so this gives 0 for it. */
static inline gint64
gt_array_broadcast_stride (const GtArray *self, gint rank, gint axis)
{
  gint own = axis - (rank - self->rank);

  return own < 0 || self->shape[own] <= 1 ? 0 : self->strides[own];
}

/* The bytes that an array reaches: @size of them, of which @before lie below element 0. */
typedef struct
{
  gint64 before;
  gint64 size;
} GtSpan;

/* FALSE if the span doesn't fit in 63 bits, which is never so for the array of a tensor. */
gboolean gt_array_get_span (const GtArray *self, GtSpan *span);

gboolean gt_array_has_shape (const GtArray *self, const gint64 *shape, gint rank);
gboolean gt_array_is_row_major (const GtArray *self);
gboolean gt_array_is_column_major (const GtArray *self);
gboolean gt_array_is_aligned (const GtArray *self);

/* These two err on the side of TRUE. */
gboolean gt_array_overlaps_itself (const GtArray *self);
gboolean gt_arrays_overlap (const GtArray *a, const GtArray *b);

/* Orders axes from the largest stride to the smallest, by magnitude. Ties keep their order. */
void gt_sort_axes (const gint64 *strides, gint rank, gint *order);
