/* Writes and checks the description of an item, such as
 *
 *   {"shape":[3,2],"permutation":[1,0],"dim_names":["x","y"]} */

#include "io/exchange/arrow-extension.h"

#include "core/layout.h"
#include "io/formats/json.h"

enum
{
  KEY_SHAPE,
  KEY_PERMUTATION,
  KEY_NAMES,
  N_KEYS,
};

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

/* Reads the value of @key into @self. Gives the list's length, or -1 for null. */
static gint
read_list (GtScanner *scanner, GtArrowItem *self, gint key, GStringChunk *texts)
{
  g_autoptr (GString) name = g_string_new (NULL);
  gint i;

  if (gt_scanner_accept (scanner, "null"))
    return -1;
  for (i = 0; gt_json_next_item (scanner, i) && gt_check_rank (scanner->call, i + 1); i++)
    if (key != KEY_NAMES)
      gt_scanner_read_count (scanner, key == KEY_SHAPE ? &self->shape[i] : &self->permutation[i]);
    else if (gt_json_read_string (scanner, name))
      self->names[i] = g_string_chunk_insert (texts, name->str);
  return i;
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
  static const gchar *const keys[N_KEYS + 1] = { "shape", "permutation", "dim_names" };
  GtScanner scanner = gt_scanner_on (call, text, strlen (text));
  g_autoptr (GString) name = g_string_new (NULL);
  gint lengths[N_KEYS] = { -1, -1, -1 };
  guint seen = 0;

  *self = (GtArrowItem){ 0 };
  if (!g_utf8_validate (text, -1, NULL))
    return gt_fail (call, FORMAT, "the text is not UTF-8");
  for (gint64 i = 0; gt_json_next_member (&scanner, i, name); i++)
    {
      gint key = gt_scanner_find_key (&scanner, keys, name->str, &seen);

      if (key < 0)
        gt_json_skip (&scanner, 1, name);
      else
        lengths[key] = read_list (&scanner, self, key, texts);
    }
  if (!gt_scanner_expect_end (&scanner))
    return FALSE;

  self->rank = lengths[KEY_SHAPE];
  if (self->rank < 0)
    return gt_fail (call, FORMAT, "there is no shape");
  for (gint key = 0; key < N_KEYS; key++)
    if (lengths[key] >= 0 && lengths[key] != self->rank)
      return gt_fail (call, FORMAT, "'%s' has %d entries for %d axes", keys[key], lengths[key],
                      self->rank);
  for (gint i = 0; lengths[KEY_PERMUTATION] < 0 && i < self->rank; i++)
    self->permutation[i] = i;
  return check_item (call, self, n_elements);
}
