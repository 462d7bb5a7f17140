#include "nn/recipe.h"

#include "core/record.h"
#include "core/reduction.h"

#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const gchar *
look_up (const gchar *word, const GtWording *wording)
{
  GtType wide = gt_type_arithmetic (wording->type);

  if (g_str_has_prefix (word, "WIDE"))
    return gt_type_name (wide);
  if (g_str_has_prefix (word, "RESULT"))
    return gt_type_name (wording->type);
  if (g_str_has_prefix (word, "LARGEST"))
    return wide == GT_F64 ? "1.7976931348623157e308" : "3.4028234663852886e38";
  if (g_str_has_prefix (word, "FAR"))
    return wide == GT_F64 ? "4.149515568880993e180" : "1.8446744073709552e19";
  if (g_str_has_prefix (word, "NARROW"))
    return wide == GT_F64 ? "false" : "true";
  if (g_str_has_prefix (word, "BROADCAST"))
    return wording->broadcast.text;
  return g_str_has_prefix (word, "AXES") ? wording->axes.text : wording->total;
}

gchar *
gt_fill_in (const gchar *text, const GtWording *wording)
{
  GString *result = g_string_sized_new (2 * strlen (text));

  for (const gchar *word; (word = strpbrk (text, CAPITALS)) != NULL;
       text = word + strspn (word, CAPITALS))
    {
      g_string_append_len (result, text, word - text);
      g_string_append (result, look_up (word, wording));
    }
  return g_string_free (g_string_append (result, text), FALSE);
}

typedef struct
{
  const GtRecipe *recipe;
  GtWording wording;
} Memo;

static GTensor *
compute (GtCall *call, const gchar *text, const GtWording *wording, const GtNamed *inputs)
{
  g_autofree gchar *filled = gt_fill_in (text, wording);

  return gt_compute (call, filled, inputs);
}

static void
backward_recipe (const GtBackward *step)
{
  const Memo *memo = step->record->data;
  const GtRecipe *recipe = memo->recipe;
  GTensor *gradient = step->gradients[0];
  GtNamed inputs[GT_MAX_READS + 2] = { { "g", gradient } };
  GtWording wording = memo->wording;

  for (gint i = 0; i < GT_MAX_READS && recipe->reads[i] != NULL; i++)
    inputs[i + 1] = (GtNamed){ recipe->reads[i], step->saved[i] };
  for (guint i = 0; i < step->record->n_inputs; i++)
    if (step->wanted[i])
      {
        GtDimensions input = gt_form_dimensions (gt_record_input (step->record, i));

        /* A loss has fewer axes than its inputs, and no use for the word. */
        if (input.rank <= gradient->array.rank)
          wording.broadcast = gt_format_reduced (
              gradient, gt_broadcast_axes (input, gt_tensor_dimensions (gradient)), TRUE);
        step->results[i] = compute (step->call, recipe->derivatives[i], &wording, inputs);
      }
}

static const GtRule recipe_rule = { backward_recipe, FALSE };

/* The one name that isn't among @inputs is that of @result. */
static GTensor *
find_read (const gchar *name, const GtNamed *inputs, GTensor *result)
{
  for (; inputs->name != NULL; inputs++)
    if (strcmp (inputs->name, name) == 0)
      return inputs->tensor;
  return result;
}

GTensor *
gt_follow (GtCall *call, const GtRecipe *recipe, const GtWording *wording, const GtNamed *inputs)
{
  GTensor *sources[GT_MAX_DERIVATIVES];
  gsize n_sources = 0;
  GtRecord *record;
  GTensor *result;

  if (recipe->derivatives[0] == NULL)
    return compute (call, recipe->value, wording, inputs);
  for (; n_sources < GT_MAX_DERIVATIVES && recipe->derivatives[n_sources] != NULL; n_sources++)
    sources[n_sources] = inputs[n_sources].tensor;

  result = wording->shortcut != NULL ? wording->shortcut (call, inputs) : NULL;
  if (result == NULL)
    result = GT_UNRECORDED (compute (call, recipe->value, wording, inputs));
  record = gt_record (call, &recipe_rule, sources, n_sources, &result, 1);
  if (record == NULL)
    return result;
  gt_record_copy_data (record, &(Memo){ recipe, *wording }, sizeof (Memo));
  for (gint i = 0; i < GT_MAX_READS && recipe->reads[i] != NULL; i++)
    gt_record_save (record, find_read (recipe->reads[i], inputs, result));
  return result;
}
