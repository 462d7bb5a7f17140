#include "ir/program/generic.h"

/* Makes room for member @index of @group, which may be NULL as yet, and gives its place. */
static GtSymbol **
find_member (GtLowering *self, GtSymbol **group, guint index)
{
  if (*group == NULL)
    *group = gt_lowering_new_group (self);
  if (index >= (*group)->members->len)
    g_ptr_array_set_size ((*group)->members, (gint) index + 1);
  return (GtSymbol **) &(*group)->members->pdata[index];
}

void
gt_lowering_bind (
    GtLowering *self, const gchar *stem, const gint *indices, gint n_indices, GtSymbol *symbol)
{
  GtSymbol *outermost = g_hash_table_lookup (self->symbols, stem);
  GtSymbol **place = &outermost;

  for (gint i = 0; i < n_indices; i++)
    place = find_member (self, place, indices[i]);
  *place = symbol;
  g_hash_table_insert (self->symbols, (gpointer) stem, outermost);
}

static GtSymbol *
like (GtLowering *self, GtSymbol *const *arguments, gconstpointer data)
{
  return gt_lowering_new_value (self,
                                gt_term_cast (&self->checker, gt_lowering_get (self, arguments[0]),
                                              gt_lowering_get (self, arguments[1]).type));
}

void
gt_lower_generic_text (GtLowering *self, const gchar *text)
{
  GtListing *listing = gt_listing_parse (self->faults, text, TRUE);

  if (listing == NULL)
    return;
  g_ptr_array_add (self->listings, listing);
  gt_lowering_bind (self, "like", NULL, 0,
                    gt_lowering_new_symbol (self, (GtSymbol){ GT_SYMBOL_FUNCTION, .call = like }));
  gt_lower_block (self, listing->body);
}
