/* Tables of numbers as text. doc/csv.md gives the rules. */

#include "io/csv/names.h"
#include "io/csv/table.h"
#include "io/csv/write.h"

#define MAX_HEADER_SIZE (16 << 20)

static gboolean
read_names (GtCall *call, const GtTable *table, gint64 width, GtCatalog *catalog)
{
  const GtCsvSettings *settings = table->dialect.settings;
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (GtCell));
  GtCursor cursor = { table->header, FALSE };
  GtCell cell;

  while (gt_next_cell (&table->dialect, &cursor, &cell))
    {
      if (cursor.at - table->header > MAX_HEADER_SIZE)
        return gt_fail (call, LIMIT, "%s: the header is longer than the limit of %d bytes",
                        GT_PLACE (&table->dialect, cell.start, cells->len), MAX_HEADER_SIZE);
      g_array_append_val (cells, cell);
    }

  catalog->column_names = g_try_new0 (gchar *, width + 1);
  if (catalog->column_names == NULL)
    return gt_fail (call, NO_MEMORY, "there is no memory for %" G_GINT64_FORMAT " column names",
                    width);
  for (gint64 i = 0; i < width; i++)
    {
      gint64 column = (settings->n_columns > 0 ? settings->columns[i] : table->first_column + i)
                      - table->header_column;

      catalog->column_names[i] =
          column >= 0 && column < cells->len
              ? gt_cell_to_name (&g_array_index (cells, GtCell, column), &table->dialect)
              : g_strdup ("");
    }
  return TRUE;
}

static gboolean
read_text (GtCall *call, GtTable *table, GtCatalog *catalog)
{
  const GtCsvSettings *settings = table->dialect.settings;
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);
  g_autoptr (GTensor) tensor = NULL;

  for (gsize i = 0; i < settings->n_columns; i++)
    if (!g_hash_table_add (chosen, GSIZE_TO_POINTER ((gsize) settings->columns[i])))
      return gt_fail (call, INVALID_ARGUMENT, "the option columns has the index %u twice",
                      settings->columns[i]);
  table->chosen = settings->n_columns > 0 ? chosen : NULL;

  gt_table_find_delimiter (table);
  if (!gt_table_find_layout (call, table) || !gt_table_find_mark (call, table))
    return FALSE;
  tensor = gt_table_read (call, table);
  return tensor != NULL
         && (table->header == NULL || read_names (call, table, tensor->array.shape[1], catalog))
         && gt_catalog_add_decoded (call, catalog, tensor) != NULL;
}

static gboolean
list (GtCall *call, GtSource *source, const GtFileSettings *settings, GtCatalog *catalog)
{
  g_autoptr (GtStorage) bytes = NULL;
  gchar *converted = NULL;
  GtTable table = { 0 };
  gint64 size;

  if (!gt_dialect_init (call, &table.dialect, &settings->csv)
      || (size = gt_source_get_size (call, source)) < 0)
    return FALSE;
  if (size == 0)
    return gt_fail (call, FORMAT, "the file is empty");
  bytes = gt_source_read_storage (call, source, 0, size, TRUE);
  if (bytes == NULL)
    return FALSE;

  table.dialect.text = (GtSpanOfText){ bytes->data, bytes->data + size };
  if (gt_decode_text (call, &table.dialect.text, settings->csv.encoding, &converted))
    read_text (call, &table, catalog);
  g_free (converted);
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
