#include "nn/recipe.h"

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
  return g_str_has_prefix (word, "AXES") ? wording->axes.text : wording->total;
}

gchar *
gt_fill_in (const gchar *text, const GtWording *wording)
{
  GString *result = g_string_sized_new (2 * strlen (text));

  for (const gchar *word; (word = strpbrk (text, CAPITALS)) != NULL;
       text = word + strspn (word, CAPITALS))
    g_string_append (g_string_append_len (result, text, word - text), look_up (word, wording));
  return g_string_free (g_string_append (result, text), FALSE);
}

GTensor *
gt_follow (GtCall *call, const GtRecipe *recipe, const GtWording *wording, const GtNamed *inputs)
{
  g_autofree gchar *text = gt_fill_in (recipe->value, wording);

  return gt_compute (call, text, inputs);
}
