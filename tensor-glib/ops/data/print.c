/* A tensor as text, laid out as NumPy does. */

#include "core/tensor.h"
#include "ops/data/element.h"
#include "ops/data/print-column.h"

#include <tensor-glib/gtensor-data.h>

#define LINE_WIDTH 75

/* A tensor with more elements than this shows only EDGE at each end of each axis. */
#define THRESHOLD 1000
#define EDGE ((gint64) 3)

/* Even so, a tensor with many axes has too many edges to show. */
#define MAX_SHOWN 10000

typedef struct
{
  GtCall *call;
  const GTensor *tensor;
  const GtArray *array;
  gboolean abbreviates;
  GArray *shown;
  guint n_written;
  GtColumn column;
  GString *text;
  gsize line_start;
} Printer;

static gboolean
has_gap_at (const Printer *self, gint axis, gint64 index)
{
  return self->abbreviates && self->array->shape[axis] > 2 * EDGE && index == EDGE;
}

static gint64
next_index (const Printer *self, gint axis, gint64 index)
{
  return has_gap_at (self, axis, index) ? self->array->shape[axis] - EDGE : index + 1;
}

static void
collect (Printer *self, gint axis, gint64 offset)
{
  if (axis == self->array->rank)
    {
      GTensorScalar value = gt_element_at (self->call, self->tensor, offset);

      g_array_append_val (self->shown, value);
      return;
    }
  for (gint64 i = 0; i < self->array->shape[axis] && self->shown->len < MAX_SHOWN;
       i = next_index (self, axis, i))
    if (!has_gap_at (self, axis, i))
      collect (self, axis + 1, offset + i * self->array->strides[axis]);
}

/* Writes what comes between two items of @axis: a comma, and a space or new lines. If the next item is
 * an element, it is @width wide. */
static void
separate (Printer *self, gint axis, gint width)
{
  gint n_inner = self->array->rank - 1 - axis;

  g_string_append_c (self->text, ',');
  if (n_inner == 0
      && (gint) (self->text->len - self->line_start) + 1 + width <= LINE_WIDTH - self->array->rank)
    {
      g_string_append_c (self->text, ' ');
      return;
    }
  for (gint i = 0; i < MAX (n_inner, 1); i++)
    g_string_append_c (self->text, '\n');
  self->line_start = self->text->len;
  g_string_append_printf (self->text, "%*s", axis + 1, "");
}

static void
write_axis (Printer *self, gint axis)
{
  if (axis == self->array->rank)
    {
      gt_column_append (&self->column, self->text,
                        &g_array_index (self->shown, GTensorScalar, self->n_written++));
      return;
    }

  g_string_append_c (self->text, '[');
  for (gint64 i = 0; i < self->array->shape[axis]; i = next_index (self, axis, i))
    {
      gboolean is_cut = self->n_written == self->shown->len;
      gboolean is_gap = is_cut || has_gap_at (self, axis, i);

      if (i > 0)
        separate (self, axis, is_gap ? 3 : self->column.width);
      if (is_gap)
        g_string_append (self->text, "...");
      else
        write_axis (self, axis + 1);
      if (is_cut)
        break;
    }
  g_string_append_c (self->text, ']');
}

/**
 * gtensor_to_string:
 * @self: a #GTensor
 *
 * Shows the elements as nested, aligned lists, as NumPy does and whatever the locale. Floats get
 * up to 8 decimals. A tensor of more than 1,000 elements shows three at each end of each axis.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.0
 */
gchar *
gtensor_to_string (GTensor *self)
{
  g_return_val_if_fail (GTENSOR_IS_TENSOR (self), NULL);

  g_autoptr (GArray) shown = g_array_new (FALSE, FALSE, sizeof (GTensorScalar));
  Printer printer = { .call = GT_CALL ("to_string", NULL),
                      .tensor = self,
                      .array = &self->array,
                      .abbreviates = gt_array_size (&self->array) > THRESHOLD,
                      .shown = shown };

  if (self->array.storage == NULL)
    return g_strdup_printf ("<released %s %s>", gt_type_name (self->array.type),
                            GT_SHAPE (&self->array));
  if (gt_array_size (&self->array) == 0)
    return g_strdup ("[]");

  collect (&printer, 0, 0);
  if (printer.call->failed)
    return g_strdup_printf ("<unreadable %s %s on %s>", gt_type_name (self->array.type),
                            GT_SHAPE (&self->array), self->device->name);
  gt_column_init (&printer.column, &g_array_index (shown, GTensorScalar, 0), shown->len);
  printer.text = g_string_new (NULL);
  write_axis (&printer, 0);
  return g_string_free (printer.text, FALSE);
}
