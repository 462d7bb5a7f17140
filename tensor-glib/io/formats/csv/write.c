/* Prints a tensor of up to two axes as text, so that it reads back with no options. */

#include "io/formats/csv/write.h"

#include "core/decimal.h"
#include "io/formats/csv/table.h"
#include "io/streams/room.h"
#include "runtime/pool.h"

/* Threads print runs of elements side by side, and a round of runs is then written in order. */
#define RUN_LENGTH 2048
#define RUNS_IN_A_ROUND 32
#define RUN_ROOM ((gsize) RUN_LENGTH * (GT_VALUE_ROOM + 3))

typedef struct
{
  GtDialect dialect;
  GtSink *sink;
  GtType type;
  gint64 width;
  /* A decimal comma would otherwise be taken for a delimiter. */
  gboolean quotes;
  /* No cell has yet shown a reader which the decimal mark is. */
  gboolean is_mark_in_doubt;

  /* The round's elements, and how many came before them. */
  const gchar *elements;
  gint64 n_elements;
  gint64 n_written;
  gchar *text;
  gint64 sizes[RUNS_IN_A_ROUND];
} Printer;

gboolean
gt_csv_check (GtCall *call, const GtEntry *entry)
{
  return entry->rank <= 2
         || gt_fail (call, SHAPE,
                     "text holds rows and columns, not shape %s; reshape it, or save it as .npy or "
                     ".safetensors",
                     GT_SHAPE (entry));
}

static void
print_runs (gint64 begin, gint64 end, gpointer data)
{
  Printer *self = data;
  const gchar delimiter = self->dialect.delimiter, mark = self->dialect.mark;

  for (gint64 run = begin; run < end; run++)
    {
      gint64 first = run * RUN_LENGTH, column = (self->n_written + first) % self->width;
      gchar *start = self->text + run * RUN_ROOM, *c = start;

      for (gint64 i = first; i < MIN (first + RUN_LENGTH, self->n_elements); i++)
        {
          GTensorScalar value =
              gt_scalar_load (self->type, self->elements + i * gt_type_size (self->type));

          /* Every reader of numbers takes 0 and 1, and few take the words. */
          if (self->type == GT_BOOL)
            value = GT_UINT64 (value.value.boolean);
          if (self->quotes)
            *c++ = '"';
          c = gt_write_value (c, &value, mark);
          if (self->quotes)
            *c++ = '"';
          column = column + 1 == self->width ? 0 : column + 1;
          *c++ = (gchar) (column == 0 ? '\n' : delimiter);
        }
      self->sizes[run] = c - start;
    }
}

/* A first fraction such as 1,234 could be thousands, so it is written as 1,2340. */
static gboolean
write_run (GtCall *call, Printer *self, const gchar *text, gint64 size)
{
  const gchar *end = text + size, *c = self->is_mark_in_doubt ? text : end;

  while (end - c > 1 && !(*c == self->dialect.mark && gt_is_digit (c[1])))
    c++;
  if (end - c > 1)
    {
      const gchar *after = gt_scan_digits (c + 1, end, &(guint64){ 0 });

      self->is_mark_in_doubt = FALSE;
      if (after - c == 4)
        return gt_sink_write (call, self->sink, text, after - text)
               && gt_sink_write (call, self->sink, "0", 1)
               && gt_sink_write (call, self->sink, after, end - after);
    }
  return gt_sink_write (call, self->sink, text, size);
}

static gboolean
write_block (GtCall *call, gconstpointer block, gint64 size, gpointer data)
{
  Printer *self = data;
  gint64 n_left = size / gt_type_size (self->type);

  for (self->elements = block; n_left > 0; n_left -= self->n_elements)
    {
      gint64 n_runs;

      self->n_elements = MIN (n_left, (gint64) RUN_LENGTH * RUNS_IN_A_ROUND);
      n_runs = (self->n_elements + RUN_LENGTH - 1) / RUN_LENGTH;
      if (!gt_parallel_for (call, n_runs, 1, print_runs, self))
        return FALSE;
      for (gint64 run = 0; run < n_runs; run++)
        if (!write_run (call, self, self->text + run * RUN_ROOM, self->sizes[run]))
          return FALSE;
      self->elements += self->n_elements * gt_type_size (self->type);
      self->n_written += self->n_elements;
    }
  return TRUE;
}

static gchar
choose_delimiter (const gchar *extension, gchar mark)
{
  if (strcmp (extension, ".tsv") == 0)
    return '\t';
  if (strcmp (extension, ".txt") == 0)
    return GT_BLANKS;
  return mark == ',' ? ';' : ',';
}

static gboolean
write_text (GtCall *call, GtWriteContext *output, GtSink *sink, GtEntry *entry, GTensor *tensor)
{
  const GtCsvSettings *settings = &output->settings->csv;
  gsize room = MIN (gt_array_size (&tensor->array) / RUN_LENGTH + 1, RUNS_IN_A_ROUND) * RUN_ROOM;
  Printer self = { .sink = sink,
                   .type = entry->type,
                   .width = entry->rank == 2 ? entry->shape[1] : 1 };

  if (!gt_dialect_init (call, &self.dialect, settings))
    return FALSE;
  if (self.dialect.mark == 0)
    self.dialect.mark = '.';
  if (self.dialect.delimiter == 0)
    self.dialect.delimiter = choose_delimiter (output->extension, self.dialect.mark);
  if (self.width == 1)
    self.quotes = self.dialect.mark == ',' && gt_type_is (self.type, GT_INEXACT);
  self.quotes |= self.dialect.mark == self.dialect.delimiter;
  /* Reading expects a comma between semicolons, and a point anywhere else. */
  self.is_mark_in_doubt =
      (self.dialect.mark == ',') != (self.dialect.delimiter == ';' && self.width > 1);
  if (!gt_csv_write_heading (call, self.sink, &self.dialect, self.width)
      || !gt_check_room_for_item (call, 0, (gint64) room))
    return FALSE;
  self.text = g_malloc (room);
  gt_each_block (call, tensor, FALSE, write_block, &self);
  g_free (self.text);
  return !call->failed;
}

gboolean
gt_csv_write (GtCall *call, GtWriteContext *output, GtEntry *entry, GTensor *tensor)
{
  const gchar *encoding = output->settings->csv.encoding;
  GCharsetConverter *converter;
  GtSink *sink;

  if (encoding == NULL)
    return write_text (call, output, output->sink, entry, tensor);
  converter = g_charset_converter_new (encoding, "UTF-8", NULL);
  if (converter == NULL)
    return gt_fail (call, NOT_SUPPORTED,
                    "the option encoding is %s, which this system doesn't know",
                    GT_QUOTED (encoding));
  sink = gt_sink_convert (output->sink, G_CONVERTER (converter));
  if (write_text (call, output, sink, entry, tensor))
    gt_sink_finish (call, sink);
  gt_sink_free (sink);
  return !call->failed;
}
