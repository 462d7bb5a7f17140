/* The format for tables of numbers as text. Listing a table has to parse all of it, so the entry
 * holds the decoded tensor. table.h gives the steps, and doc/csv.md the rules. */

#include "io/formats/csv/table.h"
#include "io/formats/csv/write.h"
#include "io/streams/room.h"
#include "runtime/worker.h"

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
  GtHeading heading;
  /* For a table that can be listed but not read, in place of the tensor. */
  GError *refusal;
  gint64 shape[2];
} ParseJob;

static void
clear_job (gpointer data)
{
  ParseJob *job = data;

  gt_storage_unref (job->bytes);
  gt_csv_settings_clear (&job->settings);
  g_clear_object (&job->tensor);
  gt_heading_clear (&job->heading);
  g_clear_error (&job->refusal);
}

static void
choose_by_place (GtCall *call, GtTable *table, const GtCsvSettings *settings)
{
  if (settings->n_columns > 0)
    table->chosen = g_hash_table_new (NULL, NULL);
  for (gsize i = 0; i < settings->n_columns && gt_check_room_for_item (call, (gint64) i, 0); i++)
    if (!g_hash_table_insert (table->chosen, GSIZE_TO_POINTER ((gsize) settings->columns[i]),
                              GSIZE_TO_POINTER (i)))
      gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "the option columns has the index %u twice",
                 settings->columns[i]);
}

/* Gives the error, if any, without failing @call or naming it. */
static GError *
try_to_read (const GtCall *call, GtTable *table, ParseJob *job)
{
  GError *error = NULL, *unnamed;
  GtCall attempt = *call;

  attempt.error = &error;
  attempt.name = "";
  if (gt_check_not_cancelled (&attempt) && gt_table_find_layout (&attempt, table)
      && gt_table_find_decimal_mark (&attempt, table))
    job->tensor = gt_table_read (&attempt, table);
  if (error == NULL || !g_str_has_prefix (error->message, ": "))
    return error;
  unnamed = g_error_new_literal (error->domain, error->code, error->message + 2);
  g_error_free (error);
  return unnamed;
}

/* Lists every cell of a row as a column, so that the places of the names are those to choose. */
static void
measure_unread (GtCall *call, GtTable *table, gint64 *shape)
{
  const gchar *end = table->dialect.text.end;
  const guint64 most = table->dialect.settings->max_rows;

  table->first_column = 0;
  shape[1] = table->end_column;
  for (const gchar *row = table->first_row;
       row < end && (most == 0 || (guint64) shape[0] < most) && gt_check_not_cancelled (call);
       shape[0]++)
    row = gt_table_next_row (table, (GtCursor){ row, FALSE }, end);
}

static void
read_table (GtCall *call, GtTable *table, ParseJob *job)
{
  GError *error;

  choose_by_place (call, table, &job->settings);
  if (call->failed)
    return;
  gt_table_find_delimiter (table);
  error = try_to_read (call, table, job);
  if (error == NULL)
    gt_table_read_heading (call, table, job->tensor->array.shape[1], &job->heading);
  /* To choose among columns of text and numbers, one has to see their names first. */
  else if (g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_FORMAT) && table->has_text_columns
           && table->header != NULL && table->chosen == NULL)
    {
      job->refusal = error;
      measure_unread (call, table, job->shape);
      gt_table_read_heading (call, table, job->shape[1], &job->heading);
    }
  else
    gt_fail_with (call, error);
}

static void
read_text (GtCall *call, gpointer data)
{
  ParseJob *job = data;
  gchar *converted = NULL;
  GtTable table = { 0 };

  if (!gt_dialect_init (call, &table.dialect, &job->settings))
    return;
  table.dialect.text = (GtTextSpan){ job->bytes->data, job->bytes->data + job->size };
  if (gt_decode_text (call, &table.dialect.text, job->settings.encoding, &converted))
    read_table (call, &table, job);
  g_clear_pointer (&table.chosen, g_hash_table_unref);
  g_free (converted);
}

static gboolean
add_entry (GtCall *call, GtCatalog *catalog, ParseJob *job)
{
  GtLayout layout;
  GtEntry *entry;

  if (job->refusal == NULL)
    return gt_catalog_add_decoded (call, catalog, job->tensor) != NULL;
  gt_layout_init_shape (call, &layout, job->shape, 2);
  entry = gt_catalog_add (call, catalog, "", GT_F64, &layout);
  if (entry != NULL)
    entry->refusal = g_steal_pointer (&job->refusal);
  return entry != NULL;
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  GtStorage *bytes;
  ParseJob *job;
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

  job = g_atomic_rc_box_new (ParseJob);
  *job = (ParseJob){ .bytes = bytes, .size = size, .settings = settings->csv };
  gt_csv_settings_unshare (&job->settings);
  if (gt_run_on_worker (call, size >= MIN_LONG_SIZE, read_text, job, clear_job)
      && add_entry (call, catalog, job))
    {
      catalog->heading = job->heading;
      job->heading = (GtHeading){ 0 };
    }
  g_atomic_rc_box_release_full (job, clear_job);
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
