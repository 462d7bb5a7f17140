/* Scaled dot-product attention: two matrix products, with a masked softmax between them. */

#include "core/declaration.h"
#include "nn/checks.h"
#include "nn/dropout.h"
#include "nn/softmax.h"
#include "ops/create/range.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/products/matmul.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <tensor-glib/gtensor-layers.h>

static gboolean
check_operand (GtCall *call, GTensor *self, const gchar *role)
{
  return gt_check_float (call, self, role)
         && (self->array.rank >= 2
             || gt_fail (call, SHAPE, "%s must have shape [..., positions, features], not %s", role,
                         GT_SHAPE (&self->array)));
}

/* Checks that two tensors agree on the axis that is @from_end before their ends. */
static gboolean
check_shared_axis (GtCall *call, GTensor *a, GTensor *b, gint from_end, const gchar *roles)
{
  const gchar *what = from_end == 1 ? "features" : "positions";
  gint of_a = a->array.rank - from_end;
  gint of_b = b->array.rank - from_end;

  if (a->array.shape[of_a] != b->array.shape[of_b])
    return gt_fail (call, SHAPE, "%s need as many %s, but have shapes %s and %s", roles, what,
                    GT_SHAPE (&a->array), GT_SHAPE (&b->array));
  return !gt_names_conflict (gt_tensor_name (a, of_a), gt_tensor_name (b, of_b))
         || gt_fail (call, NAME, "%s call their %s '%s' and '%s'", roles, what, a->names[of_a],
                     b->names[of_b]);
}

static gboolean
check_mask (GtCall *call, GTensor *mask)
{
  return mask == NULL || gt_type_is (mask->array.type, GT_BOOLEAN | GT_FLOAT)
         || gt_fail (call, TYPE, "the mask must be bool or of a real float type, not %s",
                     gt_type_name (mask->array.type));
}

static gboolean
check_dropout (GtCall *call, gdouble dropout, GTensorGenerator *generator)
{
  return gt_check_between (call, "the probability of dropout", dropout, 0, 1)
         && (dropout == 0 || generator != NULL
             || gt_fail (call, INVALID_ARGUMENT, "dropout needs a generator"));
}

static gboolean
check_scale (GtCall *call, GTensor *scale)
{
  return scale == NULL
         || (gt_check_shape (call, scale, "the scale", NULL, 0)
             && (!gt_type_is (scale->array.type, GT_COMPLEX)
                 || gt_check_float (call, scale, "the scale")));
}

/* In self-attention the positions of queries and keys have one name, which scores can't bear twice. */
static GTensor *
unname_last_axes (GtCall *call, GTensor *self)
{
  GtLayout layout;

  if (self->names == NULL)
    return g_object_ref (self);
  gt_layout_init_tensor (&layout, self, 0);
  for (gint axis = MAX (layout.rank - 2, 0); axis < layout.rank; axis++)
    layout.names[axis] = NULL;
  return gt_reshape (call, self, &layout);
}

static GTensor *
score (GtCall *call, GTensor *query, GTensor *key, GTensor *scale, GtType wide)
{
  gint64 n_features = query->array.shape[query->array.rank - 1];
  GtNamed factor = scale != NULL ? GT_TENSOR ("scale", scale)
                                 : GT_NUMBER ("scale", 1 / sqrt ((gdouble) MAX (n_features, 1)));
  g_autoptr (GTensor) rows = GT_COMPUTE (call, "wide(x) * wide(scale)", GT_TENSOR ("x", query),
                                         factor, GT_TYPE ("wide", wide));
  g_autoptr (GTensor) columns = unname_last_axes (call, key);

  gt_replace (&columns, gt_swap_last_axes (call, columns));
  return gt_matmul (call, rows, columns, wide);
}

/* True where the key comes no later than the query. */
static GTensor *
make_causal_mask (GtCall *call, GTensor *scores)
{
  const gint64 *lengths = scores->array.shape + scores->array.rank - 2;
  g_autoptr (GTensor) queries =
      gt_ramp (call, scores->device, GT_I64, lengths[0], GT_INT64 (0), GT_INT64 (1));
  g_autoptr (GTensor) keys =
      gt_ramp (call, scores->device, GT_I64, lengths[1], GT_INT64 (0), GT_INT64 (1));

  gt_replace (&queries, gt_append_axes (call, queries, 1));
  return gt_binary (call, GT_OP_le, keys, queries);
}

static GTensor *
weigh (GtCall *call, GTensor *scores, GTensor *mask, gboolean is_causal)
{
  g_autoptr (GTensor) bias = mask != NULL ? unname_last_axes (call, mask) : NULL;
  g_autoptr (GTensor) allowed = NULL;

  if (call->failed
      || (bias != NULL
          && !gt_check_broadcasts_to (call, gt_tensor_dimensions (bias),
                                      gt_tensor_dimensions (scores))))
    return NULL;
  if (bias != NULL && bias->array.type == GT_BOOL)
    allowed = g_steal_pointer (&bias);
  if (is_causal)
    {
      g_autoptr (GTensor) causal = make_causal_mask (call, scores);

      gt_replace (&allowed, allowed != NULL ? gt_binary (call, GT_OP_logical_and, allowed, causal)
                                            : g_steal_pointer (&causal));
    }
  return gt_masked_softmax (call, scores, bias, allowed);
}

GT_DECLARE (scaled_dot_product_attention,
            ((tensor, self),
             (tensor, key),
             (tensor, value),
             (tensor, mask, NULL),
             (flag, is_causal, FALSE),
             (tensor, scale, NULL),
             (number, dropout, 0),
             (object, generator, NULL)))
{
  g_auto (GtDraw) draw = GT_DRAW (call, generator);
  g_autoptr (GTensor) result = NULL;
  GtType type;

  if (!check_operand (call, self, "the query") || !check_operand (call, key, "the key")
      || !check_operand (call, value, "the value")
      || !check_shared_axis (call, self, key, 1, "the query and the key")
      || !check_shared_axis (call, key, value, 2, "the key and the value")
      || !check_mask (call, mask) || !check_scale (call, scale)
      || !check_dropout (call, dropout, generator))
    return NULL;
  type = gt_result_type ((GTensor *[]){ self, key, value }, 3);

  result = score (call, self, key, scale, gt_type_arithmetic (type));
  gt_replace (&result, weigh (call, result, mask, is_causal));
  if (dropout > 0)
    gt_replace (&result, gt_dropout (call, result, dropout, &draw));
  gt_replace (&result, gt_matmul (call, result, value, gt_type_arithmetic (type)));
  return gt_as_type (call, result, type);
}

/**
 * gtensor_scaled_dot_product_attention:
 * @self: the queries, of shape `[..., queries, features]`
 * @key: the keys, of shape `[..., keys, features]`
 * @value: the values, of shape `[..., keys, outputs]`
 * @mask: (nullable): a tensor that broadcasts to `[..., queries, keys]`: bool, which is true where
 *   a query may see a key, or float, which is added to the scores; or %NULL
 * @is_causal: whether, besides that, query i sees only keys 0 to i
 * @scale: (nullable): a literal or 0-d factor for the scores, or %NULL for 1 / sqrt (features)
 * @dropout: the chance that a weight is dropped, as in gtensor_dropout()
 * @generator: (nullable): the source of chance, which only dropout needs
 * @error: return location for a #GError, or %NULL
 *
 * Gives each query a mean of the values, weighted by the softmax of its products with the keys. A
 * query that may see no key gives zeros, and passes no gradient. The leading axes broadcast and
 * keep their names, as do the queries and the outputs. Half types are rounded once, at the end.
 *
 * Returns: (transfer full): a tensor of shape `[..., queries, outputs]`, or %NULL on error
 *
 * Since: 1.0
 */
GTensor *
gtensor_scaled_dot_product_attention (GTensor *self,
                                      GTensor *key,
                                      GTensor *value,
                                      GTensor *mask,
                                      gboolean is_causal,
                                      GTensor *scale,
                                      gdouble dropout,
                                      GTensorGenerator *generator,
                                      GError **error)
{
  g_return_val_if_fail (generator == NULL || GTENSOR_IS_GENERATOR (generator), NULL);

  return GT_INVOKE (scaled_dot_product_attention, self, key, value, mask, is_causal, scale, dropout,
                    generator);
}
