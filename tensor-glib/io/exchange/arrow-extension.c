/* Writes and checks the description of an item, such as
 *
 *   {"shape":[3,2],"permutation":[1,0],"dim_names":["x","y"]} */

#include "io/exchange/arrow-extension.h"

#include "core/layout.h"
#include "io/formats/json.h"

gboolean
gt_arrow_item_to_json (GtCall *call, const GtArrowItem *self, GString *out)
{
  json_t *json = json_pack ("{so so so}", "shape", gt_json_from_counts (self->shape, self->rank),
                            "permutation", gt_json_from_counts (self->permutation, self->rank),
                            "dim_names", gt_json_from_strings (self->names, self->rank));
  gboolean is_permuted = FALSE, is_named = FALSE;

  for (gint i = 0; i < self->rank; i++)
    {
      is_permuted |= self->permutation[i] != i;
      is_named |= self->names[i] != NULL;
    }
  if (!is_permuted)
    json_object_del (json, "permutation");
  if (!is_named)
    json_object_del (json, "dim_names");
  return gt_json_append (call, out, json);
}

/* Whether @json has the optional @key. Fails unless its value has an entry for each axis. */
static gboolean
has_list (GtCall *call, const json_t *json, const gchar *key, gint rank)
{
  const json_t *list = json_object_get (json, key);

  if (list == NULL || json_is_null (list))
    return FALSE;
  if (!json_is_array (list))
    return gt_json_fail (call, list, key, "an array");
  return json_array_size (list) == (gsize) rank
         || gt_fail (call, FORMAT, "'%s' has %zu entries for %d axes", key, json_array_size (list),
                     rank);
}

static gboolean
check_item (GtCall *call, const GtArrowItem *self, gint64 n_elements)
{
  gint64 product = 1;
  GtAxes seen = 0;

  for (gint i = 0; i < self->rank; i++)
    {
      if (self->permutation[i] >= self->rank || seen & GT_AXIS (self->permutation[i]))
        return gt_fail (call, FORMAT, "%s is no permutation of the item's axes",
                        GT_LIST (self->permutation, self->rank));
      seen |= GT_AXIS (self->permutation[i]);
      if (__builtin_mul_overflow (product, self->shape[i], &product))
        product = G_MAXINT64;
    }
  return product == n_elements
         || gt_fail (call, FORMAT,
                     "an item of shape %s doesn't have the %" G_GINT64_FORMAT
                     " elements of its list",
                     GT_SHAPE (self), n_elements);
}

gboolean
gt_arrow_item_from_json (
    GtCall *call, GtArrowItem *self, const gchar *text, gint64 n_elements, GStringChunk *texts)
{
  GtScanner scanner = gt_scanner_on (call, text, strlen (text));
  g_autoptr (json_t) json = gt_scanner_peek (&scanner) == '{' ? gt_json_read (&scanner, 0) : NULL;
  const json_t *shape = json_object_get (json, "shape"),
               *names = json_object_get (json, "dim_names");

  if (json == NULL)
    return gt_scanner_fail (&scanner, "{");
  if (!gt_scanner_expect_end (&scanner) || !gt_check_rank (call, json_array_size (shape)))
    return FALSE;
  if (shape == NULL || json_is_null (shape))
    return gt_fail (call, FORMAT, "there is no shape");
  *self = (GtArrowItem){ .rank = (gint) json_array_size (shape) };
  gt_json_get_counts (call, json, "shape", self->shape, self->rank);

  for (gint i = 0; i < self->rank; i++)
    self->permutation[i] = i;
  if (has_list (call, json, "permutation", self->rank))
    gt_json_get_counts (call, json, "permutation", self->permutation, self->rank);

  for (gint i = 0; has_list (call, json, "dim_names", self->rank) && i < self->rank; i++)
    if (json_is_string (json_array_get (names, i)))
      self->names[i] = g_string_chunk_insert (texts, json_string_value (json_array_get (names, i)));
    else
      return gt_json_fail (call, names, "dim_names", "a string");
  return !call->failed && check_item (call, self, n_elements);
}
