/* Reading the numbers. The text is cut into pieces at line ends, which threads read into places
 * reserved by counting lines. Joining the pieces closes the gaps that skipped lines have left, and
 * reads again any piece that turns out to start inside quotes. */

#include "backends/cpu/pool.h"
#include "io/csv/plain.h"
#include "io/csv/table.h"
#include "io/room.h"
#include "ops/copy.h"
#include "ops/views.h"

#define PIECE_SIZE 131072
#define UNREAD (-1)

typedef enum
{
  NO_FAULT,
  BAD_CELL,
  SHORT_ROW,
  LONG_ROW,
} Fault;

typedef struct
{
  /* Its rows are those that start in this span. */
  GtSpanOfText span;
  gint64 first_row;
  gint64 max_rows;

  /* Where reading ended; NULL before. */
  const gchar *stop;
  gint64 n_rows;
  /* The range of columns that it has found filled. */
  gint64 first_column;
  gint64 end_column;

  Fault fault;
  GtParsed parsed;
  GtCell cell;
  gint64 column;
} Piece;

typedef struct
{
  const GtTable *table;
  GtType type;
  GtKeep keep;
  /* The cells that a row must have, and may fill. */
  gint64 min_cells;
  gint64 max_cells;
  /* Where each column goes, if some are chosen. */
  gint64 *slots;
  gint64 n_slots;
  gint64 width;
  gchar *elements;
  Piece *pieces;
  gint64 n_pieces;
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
blame (Piece *piece, Fault fault, GtCell cell, gint64 column)
{
  piece->fault = fault;
  piece->cell = cell;
  piece->column = column;
  return FALSE;
}

static gboolean
store_cell (const Job *job, Piece *piece, GtCell cell, gint64 column, gchar *element)
{
  const GtDialect *dialect = &job->table->dialect;

  if (!gt_cell_is_missing (&cell, dialect))
    piece->parsed = gt_cell_parse (&cell, dialect, dialect->mark, job->type, element);
  else if (gt_type_is (job->type, GT_INEXACT))
    gt_scalar_store (&GT_DOUBLE (NAN), job->type, element);
  else
    piece->parsed = GT_NOT_AN_INTEGER;
  return piece->parsed == GT_PARSED || blame (piece, BAD_CELL, cell, column);
}

static gboolean
read_any_cell (const Job *job, Piece *piece, GtCursor *cursor, gint64 column, gchar *row)
{
  gint64 slot = find_slot (job, column);
  GtCell cell;

  gt_next_cell (&job->table->dialect, cursor, &cell);
  if (slot != UNREAD)
    return store_cell (job, piece, cell, column, row + slot * gt_type_size (job->type));
  if (gt_cell_is_empty (&cell) || column < job->table->has_labels)
    return TRUE;
  if (column >= job->max_cells)
    return blame (piece, LONG_ROW, cell, column);
  piece->first_column = MIN (piece->first_column, column);
  piece->end_column = MAX (piece->end_column, column + 1);
  return TRUE;
}

static gboolean
finish_short_row (const Job *job, Piece *piece, const gchar *end, gint64 n_cells, gchar *row)
{
  GtCell nothing = { end, end, FALSE };

  if (!job->table->dialect.settings->pad_rows)
    return blame (piece, SHORT_ROW, nothing, n_cells);
  for (gint64 column = n_cells; column < job->min_cells; column++)
    if (find_slot (job, column) != UNREAD
        && !store_cell (job, piece, nothing, column,
                        row + find_slot (job, column) * gt_type_size (job->type)))
      return FALSE;
  return TRUE;
}

GT_INLINE void
read_rows (const Job *shared, Piece *piece, GtType type)
{
  const Job job = *shared;
  const GtDialect *dialect = &job.table->dialect;
  const GtPlain plain = gt_plain_of (dialect);
  /* A number such as -999 may be among the words for no value. */
  const gboolean tries_plain = dialect->settings->missing_values == NULL;
  const gchar *c = piece->span.start, *limit = piece->span.end;
  gchar *row = job.elements + piece->first_row * row_size (&job);

  for (; c < limit && piece->n_rows < piece->max_rows;
       piece->n_rows++, row += job.width * gt_type_size (type))
    {
      const gchar *digit = c + (*c == '-');
      GtCursor cursor = { c, FALSE };
      gint64 column = 0;

      if ((digit == limit || !gt_is_digit (*digit))
          && (c = cursor.at = gt_skip_to_row (dialect, c, limit, job.keep)) >= limit)
        break;
      for (; !cursor.is_done; column++)
        {
          gint64 slot = find_slot (&job, column);

          if (G_UNLIKELY (
                  slot == UNREAD || !tries_plain
                  || !gt_plain_read_cell (plain, &cursor, type, row + slot * gt_type_size (type))))
            {
              /* A copy, so that the cursor itself can stay in registers. */
              GtCursor moved = cursor;

              if (!read_any_cell (shared, piece, &moved, column, row))
                return;
              cursor = moved;
            }
        }
      if (column < job.min_cells && !finish_short_row (shared, piece, cursor.at, column, row))
        return;
      c = gt_pass_line_end (cursor.at, plain.end);
    }
  piece->stop = c;
}

#define DEFINE_LOOP(name)                                                                          \
  static void read_rows_##name (const Job *job, Piece *piece) { read_rows (job, piece, GT_##name); }
#define NAME_LOOP(name) read_rows_##name,

GT_EACH_TYPE (DEFINE_LOOP)

static void
read_piece (const Job *job, Piece *shared)
{
  static void (*const loops[]) (const Job *, Piece *) = { GT_EACH_TYPE (NAME_LOOP) };
  Piece piece = { shared->span, shared->first_row, shared->max_rows,
                  .first_column = job->table->first_column, .end_column = job->table->end_column };

  loops[job->type](job, &piece);
  *shared = piece;
}

static void
read_pieces (gint64 begin, gint64 end, gpointer data)
{
  const Job *job = data;

  for (gint64 i = begin; i < end && !gt_parallel_is_stopping (); i++)
    read_piece (job, &job->pieces[i]);
}

/* The lines that aren't empty. @span starts one, and isn't empty itself. */
static gint64
count_lines (GtSpanOfText span)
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
measure_pieces (gint64 begin, gint64 end, gpointer data)
{
  const Job *job = data;

  for (Piece *piece = job->pieces + begin; piece < job->pieces + end; piece++)
    {
      gint64 size = piece->span.end - piece->span.start;

      piece->max_rows = job->keep == GT_KEEP_ALL ? size : count_lines (piece->span);
      /* A cell takes a byte, so a wide row above many short ones can't claim much memory. */
      if (!job->table->dialect.settings->pad_rows)
        piece->max_rows = MIN (piece->max_rows, size / job->min_cells + 2);
    }
}

/* Returns the most rows that there can be. */
static gint64
cut_pieces (GtCall *call, Job *job)
{
  const gchar *c = job->table->data, *end = job->table->dialect.text.end;
  gint64 n_rows = 0, most_pieces = (end - c) / PIECE_SIZE + 1;

  if (!gt_check_room_for_item (call, 0, most_pieces * (gint64) sizeof (Piece)))
    return 0;
  job->pieces = g_new0 (Piece, most_pieces);
  while (c < end)
    {
      const gchar *next = gt_next_line (c + MIN (end - c, PIECE_SIZE), end);

      job->pieces[job->n_pieces++].span = (GtSpanOfText){ c, next };
      c = next;
    }
  gt_parallel_for (call, job->n_pieces, 4, measure_pieces, job);
  for (gint64 i = 0; i < job->n_pieces; n_rows += job->pieces[i++].max_rows)
    job->pieces[i].first_row = n_rows;
  return n_rows;
}

/* Sums the pieces up in @whole, as far as the first fault. */
static void
join_pieces (GtCall *call, const Job *job, Piece *whole)
{
  for (Piece *piece = job->pieces; piece < job->pieces + job->n_pieces && whole->fault == NO_FAULT
                                   && gt_check_not_cancelled (call);
       piece++)
    {
      if (whole->stop >= piece->span.end || whole->n_rows == whole->max_rows)
        continue;
      if (piece->span.start != whole->stop || (piece->stop == NULL && piece->fault == NO_FAULT))
        {
          piece->span.start = whole->stop;
          piece->first_row = whole->n_rows;
          piece->max_rows = MIN (piece->max_rows, whole->max_rows - whole->n_rows);
          read_piece (job, piece);
        }
      if (piece->fault != NO_FAULT)
        {
          *whole = *piece;
          return;
        }
      if (piece->first_row != whole->n_rows)
        memmove (job->elements + whole->n_rows * row_size (job),
                 job->elements + piece->first_row * row_size (job), piece->n_rows * row_size (job));
      /* A piece that fills its place stops before its last blank lines. */
      whole->stop = MAX (piece->stop, piece->span.end);
      whole->n_rows += piece->n_rows;
      whole->first_column = MIN (whole->first_column, piece->first_column);
      whole->end_column = MAX (whole->end_column, piece->end_column);
    }
}

static void
report_fault (GtCall *call, const Job *job, const Piece *piece)
{
  const GtDialect *dialect = &job->table->dialect;
  const gchar *type = gt_type_name (job->type);
  GtText place = gt_format_place (dialect, piece->cell.start, piece->column),
         cell = gt_format_cell (&piece->cell);
  const gchar *remedy = dialect->delimiter == ',' && job->max_cells <= 2
                            ? "see the options decimal_mark, delimiter, pad_rows and skip_lines"
                            : "see the options pad_rows, skip_lines and max_rows";

  if (piece->fault == SHORT_ROW)
    gt_report (call, GTENSOR_ERROR_FORMAT,
               "%s: the row ends after %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " cells; %s",
               place.text, piece->column, job->min_cells, remedy);
  else if (piece->fault == LONG_ROW)
    gt_report (call, GTENSOR_ERROR_FORMAT,
               "%s: the row has more cells than the first row's %" G_GINT64_FORMAT "; %s",
               place.text, job->max_cells, remedy);
  else if (piece->parsed == GT_OUT_OF_RANGE)
    gt_report (call, GTENSOR_ERROR_OVERFLOW, "%s: %s is out of range for %s", place.text, cell.text,
               type);
  else if (gt_cell_is_missing (&piece->cell, dialect))
    gt_report (call, GTENSOR_ERROR_FORMAT,
               "%s: the value is missing, and %s has no NaN; choose a floating-point cell_type",
               place.text, type);
  else if (gt_cell_is_number (&piece->cell, dialect, dialect->mark))
    gt_report (call, GTENSOR_ERROR_FORMAT, "%s: %s isn't a value of %s; choose another cell_type",
               place.text, cell.text, type);
  else if (gt_cell_get_kind (&piece->cell, dialect) == GT_CELL_NUMBER)
    gt_report (call, GTENSOR_ERROR_FORMAT,
               "%s: %s isn't a number where the decimal mark is '%c'; see the option decimal_mark",
               place.text, cell.text, dialect->mark);
  else
    gt_report (call, GTENSOR_ERROR_FORMAT, "%s: %s isn't a number; the option %s can pass over it",
               place.text, cell.text,
               piece->first_row + piece->n_rows == 0
                   ? "header_row, skip_lines, columns or missing_values"
                   : "missing_values, columns or max_rows");
}

static gboolean
choose_columns (GtCall *call, Job *job)
{
  const GtTable *table = job->table;
  const GtCsvSettings *settings = table->dialect.settings;

  job->width = settings->n_columns > 0 ? (gint64) settings->n_columns
                                       : table->end_column - table->first_column;
  job->min_cells = MAX (table->end_column, 1);
  job->max_cells = settings->pad_rows ? G_MAXINT64 : table->n_cells;
  if (settings->n_columns == 0)
    return TRUE;

  for (gsize i = 0; i < settings->n_columns; i++)
    job->n_slots = MAX (job->n_slots, settings->columns[i] + (gint64) 1);
  if (job->n_slots > table->n_cells)
    return gt_fail (call, INDEX,
                    "the option columns has the index %" G_GINT64_FORMAT
                    ", but the first row has %" G_GINT64_FORMAT " cells",
                    job->n_slots - 1, table->n_cells);
  job->min_cells = MAX (job->min_cells, job->n_slots);
  if (!gt_check_room_for_item (call, 0, job->n_slots * (gint64) sizeof *job->slots))
    return FALSE;
  job->slots = g_new (gint64, job->n_slots);
  for (gint64 column = 0; column < job->n_slots; column++)
    job->slots[column] = UNREAD;
  for (gsize i = 0; i < settings->n_columns; i++)
    job->slots[settings->columns[i]] = (gint64) i;
  return TRUE;
}

/* The result may have rows to spare. It is NULL only if the call has failed. */
static GTensor *
run (GtCall *call, Job *job, Piece *whole)
{
  const GtTable *table = job->table;
  const GtCsvSettings *settings = table->dialect.settings;
  GTensor *result;
  GtLayout layout;

  *whole = (Piece){ .stop = table->data,
                    .first_column = table->first_column,
                    .end_column = table->end_column };
  if (!choose_columns (call, job))
    return NULL;
  if (settings->keep_empty_rows)
    job->keep = job->min_cells == 1 ? GT_KEEP_ALL : GT_KEEP_DELIMITED;
  whole->max_rows = cut_pieces (call, job);
  if (settings->max_rows > 0)
    whole->max_rows = (gint64) MIN ((guint64) whole->max_rows, settings->max_rows);

  gt_layout_init (&layout, 0);
  gt_layout_append (&layout, whole->max_rows, 0, NULL);
  gt_layout_append (&layout, job->width, 0, NULL);
  if (!gt_check_size (call, &layout, job->type))
    return NULL;
  result = gt_tensor_allocate (call, gtensor_device_get_cpu (), job->type, &layout, FALSE);
  if (result == NULL)
    return NULL;
  job->elements = gt_array_data (&result->array);
  /* With a limit, joining reads the pieces in turn and no further than it must. */
  if (settings->max_rows > 0 || gt_parallel_for (call, job->n_pieces, 1, read_pieces, job))
    join_pieces (call, job, whole);
  return gt_finish (call, result);
}

GTensor *
gt_table_read (GtCall *call, GtTable *self)
{
  const GtCsvSettings *settings = self->dialect.settings;
  GtType type = settings->cell_type != NULL ? gt_type_of (settings->cell_type) : GT_F64;
  g_autoptr (GTensor) result = NULL;
  Piece whole;

  /* It starts again at most twice: for a complex number, and for columns that fill further down. */
  for (gboolean is_settled = FALSE; !is_settled && !call->failed;)
    {
      Job job = { .table = self, .type = type };

      g_clear_object (&result);
      result = run (call, &job, &whole);
      if (whole.fault == BAD_CELL && settings->cell_type == NULL && type == GT_F64
          && gt_cell_is_number (&whole.cell, &self->dialect, self->dialect.mark))
        type = GT_C128;
      else if (whole.fault != NO_FAULT)
        report_fault (call, &job, &whole);
      else if (settings->n_columns == 0 && whole.end_column - whole.first_column > job.width)
        {
          self->first_column = whole.first_column;
          self->end_column = whole.end_column;
        }
      else
        is_settled = TRUE;
      g_free (job.slots);
      g_free (job.pieces);
    }
  if (call->failed || result == NULL)
    return NULL;

  if (whole.n_rows < result->array.shape[0])
    {
      gt_replace (&result, gt_slice (call, result, 0, 0, whole.n_rows, 1));
      gt_replace (&result, gt_copy (call, result, type, GTENSOR_ORDER_ROW_MAJOR));
    }
  return g_steal_pointer (&result);
}
