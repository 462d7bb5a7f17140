/* Tables of numbers as text. doc/csv.md gives the rules. */

#include "core/worker.h"
#include "io/csv/names.h"
#include "io/csv/table.h"
#include "io/csv/write.h"
#include "io/room.h"

#define MAX_HEADER_SIZE (16 << 20)

/* One line may be all of the file, and many steps run through a line without a pause. So text of
 * this size is read on a worker thread. */
#define MIN_LONG_SIZE (256 << 10)

/* What a worker reads, and its results. */
typedef struct
{
  GtStorage *bytes;
  gint64 size;
  GtCsvSettings settings;
  GTensor *tensor;
  gchar **names;
} Reading;

static void
clear_reading (gpointer data)
{
  Reading *job = data;

  gt_storage_unref (job->bytes);
  gt_csv_settings_clear (&job->settings);
  g_clear_object (&job->tensor);
  g_strfreev (job->names);
}

/* The place of a column of the text in the result, which may be out of its range. */
static gint64
place_column (const GtTable *table, gint64 column)
{
  gpointer place;

  if (table->chosen == NULL)
    return column - table->first_column;
  return g_hash_table_lookup_extended (table->chosen, GSIZE_TO_POINTER (column), NULL, &place)
             ? (gint64) GPOINTER_TO_SIZE (place)
             : -1;
}

static void
fill_names (GtCall *call, const GtTable *table, gchar **names, gint64 width)
{
  GtCursor cursor = { table->header, FALSE };
  GtCell cell;

  for (gint64 i = 0; !call->failed && gt_next_cell (&table->dialect, &cursor, &cell); i++)
    {
      gint64 place = place_column (table, i + table->header_column);

      if (cursor.at - table->header > MAX_HEADER_SIZE)
        gt_report (call, GTENSOR_ERROR_LIMIT, "%s: the header is longer than the limit of %d bytes",
                   GT_PLACE (&table->dialect, cell.start, i), MAX_HEADER_SIZE);
      /* A name passes through two strings that grow. */
      else if (place >= 0 && place < width
               && gt_check_room_for_item (call, 0, 8 * (cell.end - cell.start)))
        names[place] = gt_cell_to_name (&cell, &table->dialect);
    }
  for (gint64 i = 0; i < width; i++)
    if (names[i] == NULL && gt_check_room_for_item (call, 0, 0))
      names[i] = g_strdup ("");
}

static gchar **
read_names (GtCall *call, const GtTable *table, gint64 width)
{
  gchar **names;

  if (!gt_check_room_for_item (call, 0, width * (gint64) sizeof *names))
    return NULL;
  names = g_new0 (gchar *, width + 1);
  fill_names (call, table, names, width);
  if (!call->failed)
    return names;
  for (gint64 i = 0; i < width; i++)
    g_free (names[i]);
  g_free (names);
  return NULL;
}

static void
read_table (GtCall *call, GtTable *table, Reading *job)
{
  const GtCsvSettings *settings = &job->settings;
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);

  for (gsize i = 0; i < settings->n_columns && gt_check_room_for_item (call, (gint64) i, 0); i++)
    if (!g_hash_table_insert (chosen, GSIZE_TO_POINTER ((gsize) settings->columns[i]),
                              GSIZE_TO_POINTER (i)))
      gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the option columns has the index %u twice",
                 settings->columns[i]);
  if (call->failed)
    return;
  table->chosen = settings->n_columns > 0 ? chosen : NULL;

  gt_table_find_delimiter (table);
  if (gt_check_not_cancelled (call) && gt_table_find_layout (call, table)
      && gt_table_find_mark (call, table))
    job->tensor = gt_table_read (call, table);
  if (job->tensor != NULL && table->header != NULL)
    job->names = read_names (call, table, job->tensor->array.shape[1]);
}

static void
read_text (GtCall *call, gpointer data)
{
  Reading *job = data;
  gchar *converted = NULL;
  GtTable table = { 0 };

  if (!gt_dialect_init (call, &table.dialect, &job->settings))
    return;
  table.dialect.text = (GtSpanOfText){ job->bytes->data, job->bytes->data + job->size };
  if (gt_decode_text (call, &table.dialect.text, job->settings.encoding, &converted))
    read_table (call, &table, job);
  g_free (converted);
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  GtStorage *bytes;
  Reading *job;
  gint64 size;

  /* Wrong options are refused before anything is read. */
  if (!gt_dialect_init (call, &(GtDialect){ 0 }, &settings->csv)
      || (size = gt_source_get_size (call, source)) < 0)
    return FALSE;
  if (size == 0)
    return gt_fail (call, FORMAT, "the file is empty");
  bytes = gt_source_read_storage (call, source, 0, size, TRUE);
  if (bytes == NULL)
    return FALSE;

  job = g_atomic_rc_box_new (Reading);
  *job = (Reading){ .bytes = bytes, .size = size, .settings = settings->csv };
  gt_csv_settings_unshare (&job->settings);
  if (gt_run_on_worker (call, size >= MIN_LONG_SIZE, read_text, job, clear_reading)
      && gt_catalog_add_decoded (call, catalog, job->tensor) != NULL)
    catalog->column_names = g_steal_pointer (&job->names);
  g_atomic_rc_box_release_full (job, clear_reading);
  return !call->failed;
}

const GtFormat gt_csv_format = {
  .id = GTENSOR_FORMAT_CSV,
  .name = "CSV",
  .extensions = ".csv .tsv .txt",
  .sniff = gt_looks_like_text,
  .list = list,
  .check = gt_csv_check,
  .write = gt_csv_write,
};
