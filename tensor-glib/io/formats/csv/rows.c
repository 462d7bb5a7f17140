/* Parses the rows into a tensor, in parallel.
 *
 * The text is cut into chunks at line ends. Counting each chunk's lines tells where its rows go
 * in the tensor, and threads then parse the chunks. Joining them closes the gaps that skipped
 * lines have left, and parses again any chunk that turns out to start inside quotes. */

#include "io/formats/csv/fast-path.h"
#include "io/formats/csv/row-errors.h"
#include "io/streams/room.h"
#include "ops/data/copy.h"
#include "ops/views/views.h"
#include "runtime/pool.h"

#define CHUNK_SIZE 131072
#define UNREAD (-1)

typedef struct
{
  /* The chunk's rows are those that start in this span. */
  GtTextSpan span;
  gint64 first_row;
  gint64 max_rows;

  /* Where reading ended; NULL before. */
  const gchar *stop;
  gint64 n_rows;
  /* The range of columns that it has found filled. */
  gint64 first_column;
  gint64 end_column;

  /* An empty row after the chunk's last row, which is an error if a later chunk has rows; or
   * NULL. */
  const gchar *gap;
  GtRowError error;
} Chunk;

typedef struct
{
  const GtTable *table;
  GtType type;
  gboolean keeps_blank_lines;
  /* The cells that a row must have, and may fill. */
  gint64 min_cells;
  gint64 max_cells;
  /* Where each column goes, if some are chosen. */
  gint64 *slots;
  gint64 n_slots;
  gint64 width;
  gchar *elements;
  Chunk *chunks;
  gint64 n_chunks;
} Job;

static gint64
row_size (const Job *job)
{
  return job->width * gt_type_size (job->type);
}

GT_INLINE gint64
find_slot (const Job *job, gint64 column)
{
  guint64 slot = column - job->table->first_column;

  if (job->slots != NULL)
    return column < job->n_slots ? job->slots[column] : UNREAD;
  return slot < (guint64) job->width ? (gint64) slot : UNREAD;
}

static gboolean
note_error (Chunk *chunk, GtRowErrorKind kind, GtCell cell, gint64 column)
{
  chunk->error = (GtRowError){ kind, GT_PARSED, cell, column };
  return FALSE;
}

static gboolean
store_cell (const Job *job, Chunk *chunk, GtCell cell, gint64 column, gchar *element)
{
  const GtDialect *dialect = &job->table->dialect;
  GtParsed parsed = GT_PARSED;

  if (gt_cell_is_missing (&cell, dialect))
    {
      if (gt_type_is (job->type, GT_INEXACT))
        gt_scalar_store (&GT_DOUBLE (NAN), job->type, element);
      else
        parsed = GT_NOT_AN_INTEGER;
    }
  else if (dialect->settings->cell_type == NULL && gt_type_is (job->type, GT_INEXACT)
           && gt_cell_is_long_integer (&cell, dialect))
    return note_error (chunk, GT_LONG_INTEGER, cell, column);
  else
    parsed = gt_cell_parse (&cell, dialect, dialect->mark, job->type, element);
  if (parsed != GT_PARSED)
    chunk->error = (GtRowError){ GT_BAD_CELL, parsed, cell, column };
  return parsed == GT_PARSED;
}

/* Gives the start of the chunk's next row from the line at @c on, or the chunk's end if there is
 * none. NULL for an error. */
static const gchar *
skip_to_row (const Job *job, Chunk *chunk, const gchar *c)
{
  const GtTable *table = job->table;
  const GtCsvSettings *settings = table->dialect.settings;

  for (; c < chunk->span.end; c = gt_next_line (c, table->dialect.text.end))
    {
      GtLineKind kind = gt_classify_line (&table->dialect, c);

      if (kind == GT_LINE_ROW || (kind == GT_LINE_EMPTY_ROW && settings->keep_empty_rows)
          || (kind == GT_LINE_BLANK && job->keeps_blank_lines))
        break;
      if (kind == GT_LINE_EMPTY_ROW && !settings->skip_empty_rows && c > table->first_row
          && chunk->gap == NULL)
        chunk->gap = c;
      if (kind == GT_LINE_COMMENT && gt_comment_may_be_record (table, c))
        {
          note_error (chunk, GT_DOUBTFUL_COMMENT,
                      (GtCell){ c, gt_find_line_end (c, table->dialect.text.end), FALSE }, 0);
          return NULL;
        }
    }
  if (c >= chunk->span.end || chunk->gap == NULL)
    return c;
  note_error (chunk, GT_EMPTY_ROW, (GtCell){ chunk->gap, chunk->gap, FALSE }, 0);
  return NULL;
}

static gboolean
read_any_cell (const Job *job, Chunk *chunk, GtCursor *cursor, gint64 column, gchar *row)
{
  gint64 slot = find_slot (job, column);
  GtCell cell;

  gt_next_cell (&job->table->dialect, cursor, &cell);
  if (slot != UNREAD)
    return store_cell (job, chunk, cell, column, row + slot * gt_type_size (job->type));
  if (gt_cell_is_empty (&cell))
    return TRUE;
  if (column < job->table->has_labels)
    return cell.is_quoted || job->table->header_column == 1 || g_ascii_isalpha (*cell.start)
           || gt_cell_get_kind (&cell, &job->table->dialect) != GT_CELL_NUMBER
           || note_error (chunk, GT_NUMBER_AS_LABEL, cell, column);
  if (column >= job->max_cells)
    return note_error (chunk, GT_LONG_ROW, cell, column);
  chunk->first_column = MIN (chunk->first_column, column);
  chunk->end_column = MAX (chunk->end_column, column + 1);
  return TRUE;
}

static gboolean
finish_short_row (const Job *job, Chunk *chunk, const gchar *end, gint64 n_cells, gchar *row)
{
  GtCell nothing = { end, end, FALSE };

  if (!job->table->dialect.settings->pad_rows)
    return note_error (chunk, GT_SHORT_ROW, nothing, n_cells);
  for (gint64 column = n_cells; column < job->min_cells; column++)
    if (find_slot (job, column) != UNREAD
        && !store_cell (job, chunk, nothing, column,
                        row + find_slot (job, column) * gt_type_size (job->type)))
      return FALSE;
  return TRUE;
}

GT_INLINE void
read_rows (const Job *shared, Chunk *chunk, GtType type)
{
  const Job job = *shared;
  const GtDialect *dialect = &job.table->dialect;
  const GtFastPath fast = gt_fast_path_for (dialect);
  /* A number such as -999 may be among the words for no value. */
  const gboolean has_fast_path = dialect->settings->missing_values == NULL;
  const gchar *c = chunk->span.start, *limit = chunk->span.end;
  gchar *row = job.elements + chunk->first_row * row_size (&job);

  for (; c < limit && chunk->n_rows < chunk->max_rows;
       chunk->n_rows++, row += job.width * gt_type_size (type))
    {
      const gchar *digit = c + (*c == '-');
      GtCursor cursor = { c, FALSE };
      gint64 column = 0;

      if (digit == limit || !gt_is_digit (*digit))
        {
          c = cursor.at = skip_to_row (shared, chunk, c);
          if (c == NULL)
            return;
          if (c >= limit)
            break;
        }
      for (; !cursor.is_done; column++)
        {
          gint64 slot = find_slot (&job, column);

          if (G_UNLIKELY (
                  slot == UNREAD || !has_fast_path
                  || !gt_fast_read_cell (fast, &cursor, type, row + slot * gt_type_size (type))))
            {
              /* A copy, so that the cursor itself can stay in registers. */
              GtCursor moved = cursor;

              if (!read_any_cell (shared, chunk, &moved, column, row))
                return;
              cursor = moved;
            }
        }
      if (column < job.min_cells && !finish_short_row (shared, chunk, cursor.at, column, row))
        return;
      c = gt_pass_line_end (cursor.at, fast.end);
    }
  chunk->stop = c;
}

#define DEFINE_LOOP(name)                                                                          \
  static void read_rows_##name (const Job *job, Chunk *chunk) { read_rows (job, chunk, GT_##name); }
#define NAME_LOOP(name) read_rows_##name,

GT_EACH_TYPE (DEFINE_LOOP)

static void
read_chunk (const Job *job, Chunk *shared)
{
  static void (*const loops[]) (const Job *, Chunk *) = { GT_EACH_TYPE (NAME_LOOP) };
  Chunk chunk = { shared->span, shared->first_row, shared->max_rows,
                  .first_column = job->table->first_column, .end_column = job->table->end_column };

  loops[job->type](job, &chunk);
  *shared = chunk;
}

static void
read_chunks (gint64 begin, gint64 end, gpointer data)
{
  const Job *job = data;

  for (gint64 i = begin; i < end && !gt_parallel_is_stopping (); i++)
    read_chunk (job, &job->chunks[i]);
}

/* The lines that aren't empty. @span starts one, and isn't empty itself. */
static gint64
count_lines (GtTextSpan span)
{
  typedef gint8 Bytes __attribute__ ((vector_size (16)));
  const gint64 most_in_a_lane = 127;
  const gchar *c = span.start + 1;
  gint64 n_lines = !gt_is_line_end (span.start[0]);

  while (span.end - c >= (gssize) sizeof (Bytes))
    {
      gint64 n_steps = MIN ((span.end - c) / (gssize) sizeof (Bytes), most_in_a_lane);
      Bytes counts = { 0 }, before, here;

      for (; n_steps > 0; n_steps--, c += sizeof (Bytes))
        {
          memcpy (&before, c - 1, sizeof before);
          memcpy (&here, c, sizeof here);
          counts -= ((before == '\n') | (before == '\r')) & ~((here == '\n') | (here == '\r'));
        }
      for (gsize lane = 0; lane < sizeof (Bytes); lane++)
        n_lines += counts[lane];
    }
  for (; c < span.end; c++)
    n_lines += gt_is_line_end (c[-1]) && !gt_is_line_end (c[0]);
  return n_lines;
}

static void
measure_chunks (gint64 begin, gint64 end, gpointer data)
{
  const Job *job = data;

  for (Chunk *chunk = job->chunks + begin; chunk < job->chunks + end; chunk++)
    {
      gint64 size = chunk->span.end - chunk->span.start;

      chunk->max_rows = job->keeps_blank_lines ? size : count_lines (chunk->span);
      /* A cell takes a byte, so a wide row above many short ones can't claim much memory. */
      if (!job->table->dialect.settings->pad_rows)
        chunk->max_rows = MIN (chunk->max_rows, size / job->min_cells + 2);
    }
}

/* Returns the most rows that there can be. */
static gint64
cut_chunks (GtCall *call, Job *job)
{
  const gchar *c = job->table->data, *end = job->table->dialect.text.end;
  gint64 n_rows = 0, most_chunks = (end - c) / CHUNK_SIZE + 1;

  if (!gt_check_room_for_item (call, 0, most_chunks * (gint64) sizeof (Chunk)))
    return 0;
  job->chunks = g_new0 (Chunk, most_chunks);
  while (c < end)
    {
      const gchar *next = gt_next_line (c + MIN (end - c, CHUNK_SIZE), end);

      job->chunks[job->n_chunks++].span = (GtTextSpan){ c, next };
      c = next;
    }
  gt_parallel_for (call, job->n_chunks, 4, measure_chunks, job);
  for (gint64 i = 0; i < job->n_chunks; n_rows += job->chunks[i++].max_rows)
    job->chunks[i].first_row = n_rows;
  return n_rows;
}

/* Sums the chunks up in @whole, as far as the first error. */
static void
join_chunks (GtCall *call, const Job *job, Chunk *whole)
{
  for (Chunk *chunk = job->chunks;
       chunk < job->chunks + job->n_chunks && whole->error.kind == GT_NO_ROW_ERROR
       && gt_check_not_cancelled (call);
       chunk++)
    {
      if (whole->stop >= chunk->span.end || whole->n_rows == whole->max_rows)
        continue;
      if (chunk->span.start != whole->stop
          || (chunk->stop == NULL && chunk->error.kind == GT_NO_ROW_ERROR))
        {
          chunk->span.start = whole->stop;
          chunk->first_row = whole->n_rows;
          chunk->max_rows = MIN (chunk->max_rows, whole->max_rows - whole->n_rows);
          read_chunk (job, chunk);
        }
      if (whole->gap != NULL && (chunk->n_rows > 0 || chunk->error.kind != GT_NO_ROW_ERROR))
        note_error (chunk, GT_EMPTY_ROW, (GtCell){ whole->gap, whole->gap, FALSE }, 0);
      if (chunk->error.kind != GT_NO_ROW_ERROR)
        {
          *whole = *chunk;
          return;
        }
      if (chunk->first_row != whole->n_rows)
        memmove (job->elements + whole->n_rows * row_size (job),
                 job->elements + chunk->first_row * row_size (job), chunk->n_rows * row_size (job));
      /* A chunk that fills its place stops before its last blank lines. */
      whole->stop = MAX (chunk->stop, chunk->span.end);
      whole->n_rows += chunk->n_rows;
      if (whole->gap == NULL)
        whole->gap = chunk->gap;
      whole->first_column = MIN (whole->first_column, chunk->first_column);
      whole->end_column = MAX (whole->end_column, chunk->end_column);
    }
}

static gboolean
choose_columns (GtCall *call, Job *job)
{
  const GtTable *table = job->table;
  GHashTableIter chosen;
  gpointer key, place;

  job->width = table->chosen != NULL ? g_hash_table_size (table->chosen)
                                     : table->end_column - table->first_column;
  job->min_cells = MAX (table->end_column, 1);
  job->max_cells = table->dialect.settings->pad_rows ? G_MAXINT64 : table->n_cells;
  if (table->chosen == NULL)
    return TRUE;

  for (g_hash_table_iter_init (&chosen, table->chosen);
       g_hash_table_iter_next (&chosen, &key, NULL);)
    job->n_slots = MAX (job->n_slots, (gint64) GPOINTER_TO_SIZE (key) + 1);
  if (job->n_slots > table->n_cells)
    return gt_fail (call, INDEX,
                    "the option columns has the index %" G_GINT64_FORMAT
                    ", but the first row has %" G_GINT64_FORMAT " cells",
                    job->n_slots - 1, table->n_cells);
  job->min_cells = MAX (job->min_cells, job->n_slots);
  if (!gt_check_room_for_item (call, 0, job->n_slots * (gint64) sizeof *job->slots))
    return FALSE;
  job->slots = g_new (gint64, MAX (job->n_slots, 1));
  for (gint64 column = 0; column < job->n_slots; column++)
    job->slots[column] = UNREAD;
  for (g_hash_table_iter_init (&chosen, table->chosen);
       g_hash_table_iter_next (&chosen, &key, &place);)
    job->slots[GPOINTER_TO_SIZE (key)] = (gint64) GPOINTER_TO_SIZE (place);
  return TRUE;
}

/* The result may have rows to spare. It is NULL only if the call has failed. */
static GTensor *
run (GtCall *call, Job *job, Chunk *whole)
{
  const GtTable *table = job->table;
  const GtCsvSettings *settings = table->dialect.settings;
  GTensor *result;
  GtLayout layout;

  *whole = (Chunk){ .stop = table->data,
                    .first_column = table->first_column,
                    .end_column = table->end_column };
  if (!choose_columns (call, job))
    return NULL;
  job->keeps_blank_lines = settings->keep_empty_rows && job->min_cells == 1;
  whole->max_rows = cut_chunks (call, job);
  if (settings->max_rows > 0)
    whole->max_rows = (gint64) MIN ((guint64) whole->max_rows, settings->max_rows);

  gt_layout_init_shape (call, &layout, (const gint64[]){ whole->max_rows, job->width }, 2);
  if (!gt_check_size (call, &layout, job->type))
    return NULL;
  result = gt_tensor_allocate (call, gtensor_device_get_cpu (), job->type, &layout, FALSE);
  if (result == NULL)
    return NULL;
  job->elements = gt_array_data (&result->array);
  /* With a limit, joining reads the chunks in turn and no further than it must. */
  if (settings->max_rows > 0 || gt_parallel_for (call, job->n_chunks, 1, read_chunks, job))
    join_chunks (call, job, whole);
  return gt_finish (call, result);
}

/* Moves on to the type to try after @error, if there is one. An integer that f64 would round is
 * kept in @long_integer, and takes the place of @error if the integer types fail too. */
static gboolean
choose_next_type (const GtTable *table, GtRowError *error, GtRowError *long_integer, GtType *type)
{
  const GtDialect *dialect = &table->dialect;
  gboolean is_number =
      error->kind == GT_BAD_CELL && gt_cell_is_number (&error->cell, dialect, dialect->mark);

  if (dialect->settings->cell_type != NULL)
    return FALSE;
  if (*type == GT_F64 && (is_number || error->kind == GT_LONG_INTEGER))
    {
      *long_integer = *error;
      *type = is_number ? GT_C128 : GT_I64;
      return TRUE;
    }
  if (*type == GT_I64 && is_number && error->parsed == GT_OUT_OF_RANGE)
    {
      *type = GT_U64;
      return TRUE;
    }
  if (gt_type_is (*type, GT_INTEGER) && error->kind == GT_BAD_CELL
      && (is_number || gt_cell_is_missing (&error->cell, dialect)))
    *error = *long_integer;
  return FALSE;
}

GTensor *
gt_table_read (GtCall *call, GtTable *self)
{
  const GtCsvSettings *settings = self->dialect.settings;
  GtType type = settings->cell_type != NULL ? gt_type_of (settings->cell_type) : GT_F64;
  g_autoptr (GTensor) result = NULL;
  GtRowError long_integer = { 0 };
  Chunk whole = { 0 };

  /* It starts again at most three times: for other types, and for columns that fill further
   * down. */
  for (gboolean is_settled = FALSE; !is_settled && !call->failed;)
    {
      Job job = { .table = self, .type = type };

      g_clear_object (&result);
      result = run (call, &job, &whole);
      if (whole.error.kind != GT_NO_ROW_ERROR)
        {
          if (!choose_next_type (self, &whole.error, &long_integer, &type))
            gt_table_report (call, self, &whole.error, type, job.min_cells);
        }
      else if (self->chosen == NULL && whole.end_column - whole.first_column > job.width)
        {
          self->first_column = whole.first_column;
          self->end_column = whole.end_column;
        }
      else
        is_settled = TRUE;
      g_free (job.slots);
      g_free (job.chunks);
    }
  /* A column of remarks may be empty for as many rows as were surveyed. */
  if (whole.error.kind == GT_BAD_CELL
      && (whole.error.column >= GT_SURVEYED_COLUMNS || !self->has_numbers[whole.error.column])
      && gt_cell_get_kind (&whole.error.cell, &self->dialect) > GT_CELL_NUMBER)
    self->has_text_columns = TRUE;
  if (call->failed || result == NULL || !gt_table_check_last_row (call, self, whole.n_rows))
    return NULL;

  if (whole.n_rows < result->array.shape[0])
    {
      gt_replace (&result, gt_slice (call, result, 0, 0, whole.n_rows, 1));
      gt_replace (&result, gt_copy (call, result, type, GTENSOR_ORDER_ROW_MAJOR));
    }
  return g_steal_pointer (&result);
}
