#pragma once

/* The binary interface of Arrow's C data interface. This header is never installed. */

#include <glib.h>

enum
{
  GT_ARROW_NULLABLE = 1 << 1,
};

typedef struct ArrowSchema GtArrowSchema;
typedef struct ArrowArray GtArrowArray;

/* A struct may be moved with memcpy(), so nothing points into it. It is released, or has been
 * moved from, if @release is NULL. */

struct ArrowSchema
{
  const gchar *format;
  const gchar *name;
  /* A count of pairs, then each key and value after its length. The numbers are gint32. */
  const gchar *metadata;
  gint64 flags;
  gint64 n_children;
  GtArrowSchema **children;
  GtArrowSchema *dictionary;
  void (*release) (GtArrowSchema *self);
  gpointer private_data;
};

struct ArrowArray
{
  gint64 length;
  /* -1 if they haven't been counted. */
  gint64 null_count;
  gint64 offset;
  gint64 n_buffers;
  gint64 n_children;
  /* A bit for each item that is set unless it is null, and then the values. */
  gconstpointer *buffers;
  GtArrowArray **children;
  GtArrowArray *dictionary;
  void (*release) (GtArrowArray *self);
  gpointer private_data;
};

/* These free a struct from g_malloc(), after releasing it if nobody has. */

static inline void
gt_arrow_schema_free (gpointer schema)
{
  GtArrowSchema *self = schema;

  if (self->release != NULL)
    self->release (self);
  g_free (self);
}

static inline void
gt_arrow_array_free (gpointer array)
{
  GtArrowArray *self = array;

  if (self->release != NULL)
    self->release (self);
  g_free (self);
}
