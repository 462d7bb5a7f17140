#pragma once

/* A catalog lists what a file holds, or is going to hold: an entry for each tensor, with its
 * name, type, shape and position but not its elements; and the file's metadata. */

#include "core/tensor.h"
#include "io/streams/messages.h"
#include "io/streams/source.h"

/* The most tensors, and the most items of metadata, in one file. */
#define GT_MAX_ENTRIES 1000000

/* One tensor of a file. The struct, its name and its arrays are a single allocation. */
typedef struct
{
  /* Empty in a format that holds one tensor. */
  gchar *name;
  GtType type;
  gint rank;
  gint64 *shape;
  /* One for each axis, empty where it has none, and then NULL. See gt_entry_set_names(). */
  gchar **names;

  /* Why this tensor alone can't be read (see GT_REFUSAL), or NULL. Its type then means nothing. */
  GError *refusal;

  /* The shard that holds the elements, or NULL if they are in the file that was listed. */
  GtSource *source;

  /* Where the elements lie in the source, for formats that store them as they are in memory.
   * The strides start out row-major; a format may put others, which must not be negative. */
  gint64 offset;
  gint64 *strides;
  gboolean is_byte_swapped;
  /* The elements are compressed or of another type, so only the format's read function can get
   * them, and they can't be mapped. */
  gboolean is_encoded;

  /* For formats that have to decode a tensor to learn its shape: see gt_catalog_add_decoded(). */
  GTensor *decoded;

  /* Whatever else the format needs to read the tensor. It is freed with g_free(). */
  gpointer extra;
} GtEntry;

/* The text above the numbers of a table. Each array ends in NULL, or is NULL itself. */
typedef struct
{
  /* These two have one string for each column. */
  gchar **names;
  gchar **units;
  /* The other lines above the data. */
  gchar **titles;
} GtHeading;

void gt_heading_clear (GtHeading *self);

typedef struct
{
  /* Of GtEntry, in the file's order. */
  GPtrArray *entries;
  GHashTable *entries_by_name;
  /* From strings to strings, which it owns. */
  GHashTable *metadata;
  GtHeading heading;
  /* Of GtSource: the open shards of a sharded model. */
  GPtrArray *sources;
} GtCatalog;

GtCatalog *gt_catalog_new (void);
void gt_catalog_free (GtCatalog *self);

/* Takes the shape and names of @layout. Fails if the size overflows, if @name is taken or not
 * UTF-8, or if memory is short. */
GtEntry *gt_catalog_add (
    GtCall *call, GtCatalog *self, const gchar *name, GtType type, const GtLayout *layout);

/* Adds an unnamed entry with its own hold on @tensor, which must be mutable and not shared. */
GtEntry *gt_catalog_add_decoded (GtCall *call, GtCatalog *self, GTensor *tensor);

/* A @name of NULL stands for the only tensor. */
GtEntry *gt_catalog_find (GtCall *call, const GtCatalog *self, const gchar *name);

/* The keys of @metadata in order, in an array that ends in NULL. Free the array alone. */
gchar **gt_metadata_sort_keys (GtCall *call, GHashTable *metadata);

/* Copies the dimension names of @layout. */
void gt_entry_set_names (GtEntry *self, const GtLayout *layout);

/* The bytes of a tensor's name and its dimension names, of which @names or any one may be NULL. */
gint64 gt_count_name_bytes (const gchar *name, const gchar *const *names, gint rank);

#define GT_REFUSAL(code, ...) g_error_new (GTENSOR_ERROR, GTENSOR_ERROR_##code, __VA_ARGS__)

void gt_entry_get_layout (const GtEntry *self, GtLayout *layout);

/* The size of the elements when packed. */
gint64 gt_entry_count_bytes (const GtEntry *self);

/* As gt_check_rank(), but a file with too many axes is past a limit. */
gboolean gt_check_stored_rank (GtCall *call, gint64 rank);

#define GT_ENTRY_NAME_BYTES(entry)                                                                 \
  gt_count_name_bytes ((entry)->name, (const gchar *const *) (entry)->names, (entry)->rank)

#define GT_TENSOR_NAME_BYTES(name, tensor)                                                         \
  gt_count_name_bytes (name, (const gchar *const *) (tensor)->names, (tensor)->array.rank)

/* Names a tensor in messages, unless it is the unnamed one of its file. */
#define GT_ABOUT_TENSOR(call, name) GT_ABOUT_NAME (call, (name)[0] != '\0' ? (name) : NULL)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtCatalog, gt_catalog_free)
