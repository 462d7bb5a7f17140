/* `gtensor show`: prints tensors, or draws one as a heat map or a histogram. */

#include "charts.h"
#include "command.h"
#include "describe.h"
#include "input.h"
#include "summary.h"

#include <math.h>
#include <stdio.h>

static gchar *heat_map_path;
static gchar *histogram_path;
static gchar *range_text;
static gint n_bins = 64;

static const GOptionEntry flags[] = {
  { "heat-map", 0, 0, G_OPTION_ARG_FILENAME, &heat_map_path, "Draw a heat map in a PNG or SVG file",
    "FILE" },
  { "histogram", 0, 0, G_OPTION_ARG_FILENAME, &histogram_path,
    "Draw a histogram in a PNG or SVG file", "FILE" },
  { "range", 0, 0, G_OPTION_ARG_STRING, &range_text,
    "Draw this range, not that of the finite values", "LOW:HIGH" },
  { "bins", 0, 0, G_OPTION_ARG_INT, &n_bins, "Give the histogram this many bins, not 64", "N" },
  G_OPTION_ENTRY_NULL,
};

static gboolean
parse_range (Range *range, GError **error)
{
  gchar *colon, *end = NULL;

  range->low = g_ascii_strtod (range_text, &colon);
  if (colon > range_text && *colon == ':')
    range->high = g_ascii_strtod (colon + 1, &end);
  return (end != NULL && end > colon + 1 && *end == '\0' && isfinite (range->low)
          && isfinite (range->high) && range->low < range->high)
         || fail_usage (error, "--range is '%s', not two rising numbers such as -1:1", range_text);
}

static gboolean
find_range (GTensor *tensor, Range *range, GError **error)
{
  Summary summary;
  gdouble room;

  if (!summarize (tensor, &summary, error))
    return FALSE;
  room = summary.min < summary.max ? 0 : MAX (fabs (summary.max), 1) / 2;
  *range = (Range){ MAX (summary.min - room, -G_MAXDOUBLE), MIN (summary.max + room, G_MAXDOUBLE) };
  return TRUE;
}

static gboolean
draw_charts (Input *input, Canvas *heat_map, Canvas *histogram, Range range, GError **error)
{
  g_autoptr (GTensor) tensor = input_read_only (input, error);

  if (tensor == NULL)
    return FALSE;
  if (gtensor_get_size (tensor) == 0)
    return fail (error, "%s: an empty tensor has nothing to draw", input->path);
  return (range_text != NULL || find_range (tensor, &range, error))
         && (heat_map_path == NULL
             || (draw_heat_map (heat_map, tensor, range, error) && canvas_save (heat_map, error)))
         && (histogram_path == NULL
             || (draw_histogram (histogram, tensor, range, n_bins, error)
                 && canvas_save (histogram, error)));
}

static gboolean
print_values (Input *input, GError **error)
{
  for (guint i = 0; i < input->n_names; i++)
    {
      g_autoptr (GTensor) tensor = input_read (input, input->names[i], error);

      if (tensor == NULL)
        return FALSE;
      printf ("%s", i > 0 ? "\n" : "");
      print_tensor (input->names[i], tensor);
    }
  return TRUE;
}

static Status
run (gchar **arguments, GError **error)
{
  gboolean draws = heat_map_path != NULL || histogram_path != NULL;
  g_autoptr (Input) input = NULL;
  g_auto (Canvas) heat_map = { 0 };
  g_auto (Canvas) histogram = { 0 };
  Range range = { 0, 1 };

  if ((n_bins < 1 || n_bins > MAX_BINS)
      && !fail_usage (error, "--bins is %d, not from 1 to %d", n_bins, MAX_BINS))
    return STATUS_USAGE;
  if (range_text != NULL && !parse_range (&range, error))
    return STATUS_USAGE;
  if ((heat_map_path != NULL && !canvas_init (&heat_map, heat_map_path, error))
      || (histogram_path != NULL && !canvas_init (&histogram, histogram_path, error)))
    return STATUS_USAGE;
  input = input_open (arguments[0], error);
  if (input == NULL
      || !(draws ? draw_charts (input, &heat_map, &histogram, range, error)
                 : print_values (input, error)))
    return STATUS_FAILURE;
  return STATUS_SUCCESS;
}

const Command show_command = {
  .name = "show",
  .usage = "FILE[:NAME]",
  .summary = "Print values, or draw a heat map or a histogram",
  .details = "A large tensor is abbreviated. For all its values: gtensor convert FILE - --to csv",
  .min_arguments = 1,
  .max_arguments = 1,
  .options = flags,
  .reads = TRUE,
  .run = run,
};
