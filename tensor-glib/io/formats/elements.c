/* Turns a file's bytes into a tensor, and a tensor with any strides into packed blocks of bytes. */

#include "io/formats/elements.h"

#include "backends/cpu/storage.h"
#include "core/scope.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"

#define BLOCK_SIZE ((gint64) 4 << 20)

#define SWAP_EACH(bits)                                                                            \
  for (gint64 at = 0; at < size; at += (bits) / 8)                                                 \
    {                                                                                              \
      guint##bits word;                                                                            \
      memcpy (&word, data + at, sizeof word);                                                      \
      word = GUINT##bits##_SWAP_LE_BE (word);                                                      \
      memcpy (data + at, &word, sizeof word);                                                      \
    }

static void
swap_parts (gchar *data, gint64 size, GtType type)
{
  gint64 part_size = gt_type_size (gt_type_real (type));

  if (part_size == 2)
    SWAP_EACH (16)
  if (part_size == 4)
    SWAP_EACH (32)
  if (part_size == 8)
    SWAP_EACH (64)
}

static GtArray
describe (const GtEntry *entry)
{
  return (GtArray){ NULL, 0, entry->type, entry->rank, entry->shape, entry->strides };
}

gint64
gt_entry_get_extent (const GtEntry *entry)
{
  GtArray array = describe (entry);
  GtSpan span;

  return gt_array_get_span (&array, &span) ? span.size : -1;
}

static GTensor *
view_storage (GtStorage *storage, gint64 offset, const GtEntry *entry)
{
  GtLayout layout;

  gt_entry_get_layout (entry, &layout);
  layout.offset = offset;
  return gt_tensor_new (gtensor_device_get_cpu (), storage, entry->type, &layout);
}

GTensor *
gt_adopt_elements (GtCall *call, GtStorage *storage, gint64 offset, const GtEntry *entry)
{
  GTensor *tensor = view_storage (storage, offset, entry);

  tensor->is_mutable = TRUE;
  if (!gt_array_is_row_major (&tensor->array) && !gt_array_is_column_major (&tensor->array))
    gt_replace (&tensor, gt_copy (call, tensor, entry->type, GTENSOR_ORDER_ROW_MAJOR));
  for (gint64 done = 0, size = entry->is_byte_swapped ? gt_entry_count_bytes (entry) : 0;
       done < size && gt_check_not_cancelled (call); done += BLOCK_SIZE)
    swap_parts (gt_array_data (&tensor->array) + done, MIN (size - done, BLOCK_SIZE), entry->type);
  return gt_finish (call, tensor);
}

GTensor *
gt_read_elements (GtCall *call, GtSource *source, const GtEntry *entry, gboolean is_last)
{
  g_autoptr (GtStorage) storage =
      gt_source_read_storage (call, source, entry->offset, gt_entry_get_extent (entry), is_last);

  return storage != NULL ? gt_adopt_elements (call, storage, 0, entry) : NULL;
}

GTensor *
gt_map_elements (GtCall *call, GtSource *source, const GtEntry *entry)
{
  g_autoptr (GtStorage) storage = NULL;

  if (entry->is_byte_swapped && gt_type_size (entry->type) > 1)
    return gt_fail_null (
        call, NOT_SUPPORTED,
        "elements in the other byte order can't be mapped; read the tensor instead");
  storage = gt_source_map (call, source);
  if (storage == NULL
      || !gt_source_require (call, source, entry->offset, gt_entry_get_extent (entry), "the data"))
    return NULL;
  return view_storage (storage, entry->offset, entry);
}

GTensor *
gt_in_stored_order (GtCall *call, GTensor *tensor)
{
  GTensor *view = gt_is_stored_by_columns (tensor) ? gt_transpose (call, tensor)
                                                   : gt_tensor_hold (call, tensor);

  if (view != NULL)
    gt_scope_forget (view);
  return view;
}

typedef struct
{
  GtCall *call;
  GtStorage *block;
  gboolean swap_bytes;
  GtBlockFunc func;
  gpointer data;
} Packer;

static gint64
count_bytes (const GtArray *array)
{
  return gt_array_size (array) * gt_type_size (array->type);
}

static gboolean
pack_block (const Packer *self, const GtArray *part)
{
  GtLayout layout;
  GtArray packed;

  gt_layout_init_shape (self->call, &layout, part->shape, part->rank);
  gt_layout_pack (&layout, part->type);
  packed = gt_layout_array (&layout, self->block, part->type);
  if (!gt_check_not_cancelled (self->call)
      || !gt_run_copy (self->call, &gt_cpu_backend, &packed, part))
    return FALSE;
  if (self->swap_bytes)
    swap_parts (self->block->data, count_bytes (part), part->type);
  return self->func (self->call, self->block->data, count_bytes (part), self->data);
}

/* Takes as many rows at a time as fit in a block, or divides each row in turn if none does. */
static gboolean
pack_in_blocks (const Packer *self, const GtArray *whole)
{
  gint64 shape[GT_MAX_RANK];
  GtArray part = *whole;
  gint64 n_rows;

  if (count_bytes (whole) <= BLOCK_SIZE)
    return pack_block (self, whole);

  n_rows = BLOCK_SIZE / (count_bytes (whole) / whole->shape[0]);
  part.shape = memcpy (shape, whole->shape, whole->rank * sizeof *shape);
  if (n_rows == 0)
    part =
        (GtArray){ whole->storage, 0, whole->type, whole->rank - 1, shape + 1, whole->strides + 1 };

  for (gint64 row = 0; row < whole->shape[0]; row += MAX (n_rows, 1))
    {
      shape[0] = MIN (n_rows, whole->shape[0] - row);
      part.offset = whole->offset + row * whole->strides[0];
      if (!pack_in_blocks (self, &part))
        return FALSE;
    }
  return TRUE;
}

gboolean
gt_each_block (GtCall *call, GTensor *tensor, gboolean swap_bytes, GtBlockFunc func, gpointer data)
{
  g_autoptr (GtStorage) block = NULL;
  gint64 size;

  if (!gt_check_usable (call, tensor))
    return FALSE;
  size = count_bytes (&tensor->array);

  if (size == 0 || (!swap_bytes && gt_array_is_row_major (&tensor->array)))
    {
      for (gint64 done = 0; done < size; done += BLOCK_SIZE)
        if (!gt_check_not_cancelled (call)
            || !func (call, gt_array_data (&tensor->array) + done, MIN (size - done, BLOCK_SIZE),
                      data))
          return FALSE;
      return TRUE;
    }
  block = gt_cpu_allocate (call, MIN (size, BLOCK_SIZE), FALSE);
  return block != NULL
         && pack_in_blocks (&(Packer){ call, block, swap_bytes, func, data }, &tensor->array);
}

static gboolean
write_block (GtCall *call, gconstpointer block, gint64 size, gpointer sink)
{
  return gt_sink_write (call, sink, block, size);
}

gboolean
gt_write_elements (GtCall *call, GtSink *sink, GTensor *tensor, gboolean swap_bytes)
{
  if (!gt_check_usable (call, tensor)
      || !gt_sink_reserve (call, sink, count_bytes (&tensor->array)))
    return FALSE;
  if (!swap_bytes && gt_array_is_row_major (&tensor->array))
    return gt_sink_write (call, sink, gt_array_data (&tensor->array), count_bytes (&tensor->array));
  return gt_each_block (call, tensor, swap_bytes, write_block, sink);
}
