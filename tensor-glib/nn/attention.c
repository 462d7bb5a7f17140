/* Scaled dot-product attention: its checks, grouped heads, and the choice of a way to compute it. */

#include "nn/attention.h"

#include "core/declaration.h"
#include "nn/checks.h"
#include "ops/create/generator.h"
#include "ops/data/allocate.h"
#include "ops/data/copy.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/views/reshape.h"
#include "ops/views/views.h"

#include <string.h>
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

/* The length of the axis before the positions, which is 1 if there is none. */
static gint64
count_heads (const GTensor *self)
{
  return self->array.rank >= 3 ? self->array.shape[self->array.rank - 3] : 1;
}

/* Whether each head of @self serves a group of several of the query's, but not all. */
static gboolean
is_grouped (const GTensor *self, const GTensor *query)
{
  return count_heads (self) > 1 && count_heads (self) < count_heads (query)
         && count_heads (query) % count_heads (self) == 0;
}

static gboolean
check_groups (GtCall *call, GTensor *query, GTensor *key, GTensor *value)
{
  return !is_grouped (key, query) || !is_grouped (value, query)
         || count_heads (key) == count_heads (value)
         || gt_fail (call, SHAPE,
                     "the key and the value need as many heads, but have shapes %s and %s",
                     GT_SHAPE (&key->array), GT_SHAPE (&value->array));
}

/* The axes of @self before the last two. Grouped heads count as many as those of @query, in @room. */
static GtDimensions
get_batch (GTensor *self, GTensor *query, gint64 *room)
{
  GtDimensions batch = gt_tensor_dimensions (self);

  batch.rank = MAX (batch.rank - 2, 0);
  if (query != NULL && is_grouped (self, query))
    {
      batch.shape = memcpy (room, batch.shape, batch.rank * sizeof *room);
      room[batch.rank - 1] = count_heads (query);
    }
  return batch;
}

/* In self-attention the positions of queries and keys have one name, which scores can't bear twice. So
 * the names of the mask's last two axes don't count. */
static gboolean
check_mask_shape (GtCall *call, GTensor *mask, const GtLayout *batch, GTensor *query, GTensor *key)
{
  GtLayout scores = *batch;
  GtLayout own;

  gt_layout_append (&scores, query->array.shape[query->array.rank - 2], 0, NULL);
  gt_layout_append (&scores, key->array.shape[key->array.rank - 2], 0, NULL);
  gt_layout_init_tensor (&own, mask, 0);
  for (gint axis = MAX (own.rank - 2, 0); axis < own.rank; axis++)
    own.names[axis] = NULL;
  return gt_check_broadcasts_to (call, gt_layout_dimensions (&own), gt_layout_dimensions (&scores));
}

/* Checks that the operands broadcast, and finds the shape and the names of the result. */
static gboolean
describe_result (GtCall *call, GTensor *const *operands, GtLayout *layout)
{
  GTensor *query = operands[GT_ATTENTION_QUERY];
  GTensor *key = operands[GT_ATTENTION_KEY];
  GTensor *value = operands[GT_ATTENTION_VALUE];
  GTensor *mask = operands[GT_ATTENTION_MASK];
  gint64 room[GT_MAX_RANK];
  GtDimensions batches[3] = { get_batch (query, NULL, NULL), get_batch (key, query, room) };
  GtLayout of_scores;

  if (!gt_broadcast (call, batches, 2, &of_scores)
      || (mask != NULL && !check_mask_shape (call, mask, &of_scores, query, key)))
    return FALSE;
  batches[0] = gt_layout_dimensions (&of_scores);
  batches[1] = get_batch (value, query, room);
  if (mask != NULL)
    batches[2] = get_batch (mask, NULL, NULL);
  if (!gt_broadcast (call, batches, mask != NULL && mask->names != NULL ? 3 : 2, layout))
    return FALSE;
  gt_layout_append (layout, query->array.shape[query->array.rank - 2], 0,
                    gt_tensor_name (query, query->array.rank - 2));
  gt_layout_append (layout, value->array.shape[value->array.rank - 1], 0,
                    gt_tensor_name (value, value->array.rank - 1));
  return gt_check_unique_names (call, layout);
}

/* The operands on their way to being computed with, each of which this owns. */
typedef struct
{
  GTensor *tensors[GT_ATTENTION_N_OPERANDS];
} Operands;

static void
clear_operands (Operands *self)
{
  for (gint i = 0; i < GT_ATTENTION_N_OPERANDS; i++)
    g_clear_object (&self->tensors[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Operands, clear_operands)

/* Splits the heads of @layout into @n_groups, or if it has no more heads than that, gives each a group. */
static gboolean
split_heads (GtCall *call, GtLayout *layout, gint64 n_groups)
{
  gint axis = layout->rank - 3;
  gint64 n_heads = layout->shape[axis];

  if (!gt_check_rank (call, layout->rank + 1))
    return FALSE;
  gt_layout_append (layout, layout->shape[axis + 2], 0, layout->names[axis + 2]);
  layout->shape[axis + 2] = layout->shape[axis + 1];
  layout->names[axis + 2] = layout->names[axis + 1];
  layout->shape[axis] = MIN (n_heads, n_groups);
  layout->shape[axis + 1] = n_heads / layout->shape[axis];
  layout->names[axis + 1] = NULL;
  return TRUE;
}

/* Views [heads, ...] as [groups, heads in a group, ...], after which grouped heads broadcast. */
static void
group_heads (GtCall *call, GTensor **operands, gint64 n_groups)
{
  GtLayout layout;

  for (gint i = 0; i < GT_ATTENTION_N_OPERANDS && !call->failed; i++)
    if (operands[i] != NULL && operands[i]->array.rank >= 3)
      {
        gt_layout_init_row_major (&layout, operands[i], 0);
        if (split_heads (call, &layout, n_groups))
          gt_replace (&operands[i], gt_reshape (call, operands[i], &layout));
      }
}

/* In causal attention, no query sees the keys that come after the last of them. */
static void
cut_unseen_keys (GtCall *call, GTensor **operands)
{
  GTensor *query = operands[GT_ATTENTION_QUERY];
  gint64 n_queries = query->array.shape[query->array.rank - 2];

  for (gint i = GT_ATTENTION_KEY; i < GT_ATTENTION_N_OPERANDS && n_queries > 0; i++)
    if (operands[i] != NULL)
      {
        gint axis = operands[i]->array.rank - (i == GT_ATTENTION_MASK ? 1 : 2);

        if (axis >= 0 && operands[i]->array.shape[axis] > n_queries)
          gt_replace (&operands[i], gt_slice (call, operands[i], axis, 0, n_queries, 1));
      }
}

/* Gives the scale as a number. One that needs a gradient, or that the host can't read, is multiplied
 * into the queries instead. */
static gdouble
take_scale (GtCall *call, GTensor **query, GTensor *scale, GtType wide)
{
  GTensorScalar number;

  if (scale == NULL)
    return 1 / sqrt ((gdouble) MAX ((*query)->array.shape[(*query)->array.rank - 1], 1));
  if (gt_is_tracked (scale) || !scale->device->is_cpu)
    {
      gt_replace (query, GT_COMPUTE (call, "wide(x) * wide(scale)", GT_TENSOR ("x", *query),
                                     GT_TENSOR ("scale", scale), GT_TYPE ("wide", wide)));
      return 1;
    }
  number = gt_scalar_load (scale->array.type, gt_array_data (&scale->array));
  return gt_scalar_cast (&number, wide).value.real;
}

/* Takes the generator's next draw for the weights, which are drawn only as they are needed. */
static GtRandomParameters
reserve_draw (GtDraw *draw, GTensor *model)
{
  g_autoptr (GTensor) empty = gt_allocate_vector (draw->call, model, GT_F32, 0);

  if (empty != NULL)
    gt_replace (&empty, gt_draw_like (draw, empty));
  return (GtRandomParameters){ gtensor_generator_get_seed (draw->generator), draw->counter, 0 };
}

/* A copy that is still broadcast wherever @self is, unless each element needs a gradient of its own. */
static GTensor *
copy_distinct (GtCall *call, GTensor *self)
{
  g_autoptr (GTensor) distinct = g_object_ref (self);
  GtLayout layout;

  for (gint axis = 0; axis < self->array.rank && !gt_is_tracked (self); axis++)
    if (self->array.strides[axis] == 0 && self->array.shape[axis] > 1)
      gt_replace (&distinct, gt_slice (call, distinct, axis, 0, 1, 1));
  gt_replace (&distinct, gt_astype (call, distinct, self->array.type));
  if (distinct == NULL || gt_array_size (&distinct->array) == gt_array_size (&self->array))
    return g_steal_pointer (&distinct);
  gt_layout_init_tensor (&layout, self, 0);
  return gt_broadcast_to (call, distinct, &layout);
}

/* The streamed gradient reads every operand. The composed one reads only the key, for the query's
 * gradient, and the value, for the weights'. The rest are copied, so that on any device the caller may
 * write to them before the backward pass. */
static void
copy_for_gradient (GtCall *call, GTensor **operands)
{
  GTensor *of_weights[] = { operands[GT_ATTENTION_QUERY], operands[GT_ATTENTION_KEY],
                            operands[GT_ATTENTION_MASK] };
  const gboolean is_always_read[GT_ATTENTION_N_OPERANDS] = {
    [GT_ATTENTION_KEY] = gt_is_tracked (operands[GT_ATTENTION_QUERY]),
    [GT_ATTENTION_VALUE] = gt_any_tracked (of_weights, G_N_ELEMENTS (of_weights)),
  };

  for (gint i = 0; i < GT_ATTENTION_N_OPERANDS; i++)
    if (operands[i] != NULL && !is_always_read[i])
      gt_replace (&operands[i], copy_distinct (call, operands[i]));
}

/* Gives a result of @type, with the shape and the names of @layout. */
static GTensor *
attend (GtCall *call,
        GTensor **operands,
        const GtAttentionParameters *parameters,
        GtType type,
        GtLayout *layout)
{
  GTensor *query = operands[GT_ATTENTION_QUERY];
  GTensor *grouped = operands[is_grouped (operands[GT_ATTENTION_KEY], query) ? GT_ATTENTION_KEY
                                                                             : GT_ATTENTION_VALUE];
  gint64 n_groups = is_grouped (grouped, query) ? count_heads (grouped) : 0;
  gboolean is_on_cpu = gt_common_device (call, operands, GT_ATTENTION_N_OPERANDS)->is_cpu;
  gboolean is_tracked = gt_any_tracked (operands, GT_ATTENTION_N_OPERANDS);
  g_autoptr (GTensor) result = NULL;
  gboolean has_layout;
  GtLayout split;

  /* Dropout's random numbers go by a weight's place among those of all the keys. */
  if (parameters->is_causal && parameters->dropout == 0)
    cut_unseen_keys (call, operands);
  if (n_groups > 0)
    {
      split = *layout;
      split_heads (call, &split, n_groups);
      group_heads (call, operands, n_groups);
    }
  if (is_tracked && is_on_cpu && !call->failed)
    copy_for_gradient (call, operands);
  if (is_on_cpu && !call->failed)
    result = gt_stream_attention (call, operands, parameters, type, n_groups > 0 ? &split : layout);
  /* The gradient reads the result too, and the caller may write to it, as in `result += x`. */
  if (is_tracked && result != NULL && result->array.type == type)
    gt_replace (&result, gt_astype (call, result, type));
  has_layout = result != NULL && n_groups == 0;
  if (result == NULL && !call->failed)
    result = gt_compose_attention (call, operands, parameters);
  gt_replace (&result, gt_as_type (call, result, type));
  return has_layout ? g_steal_pointer (&result) : gt_reshape (call, result, layout);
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
  g_auto (Operands) operands = { { g_object_ref (self), g_object_ref (key), g_object_ref (value),
                                   mask != NULL ? g_object_ref (mask) : NULL } };
  GtAttentionParameters parameters = { .is_causal = is_causal, .dropout = dropout };
  GtLayout layout;
  GtType type;

  if (!check_operand (call, self, "the query") || !check_operand (call, key, "the key")
      || !check_operand (call, value, "the value")
      || !check_shared_axis (call, self, key, 1, "the query and the key")
      || !check_shared_axis (call, key, value, 2, "the key and the value")
      || !check_mask (call, mask) || !check_scale (call, scale)
      || !check_dropout (call, dropout, generator) || !check_groups (call, self, key, value)
      || !describe_result (call, operands.tensors, &layout))
    return NULL;
  gt_common_device (call, (GTensor *[]){ self, key, value, mask, scale }, 5);
  type = gt_result_type ((GTensor *[]){ self, key, value }, 3);

  parameters.type = gt_type_arithmetic (type);
  if (dropout > 0)
    parameters.random = reserve_draw (&draw, self);
  if (!call->failed)
    parameters.scale =
        take_scale (call, &operands.tensors[GT_ATTENTION_QUERY], scale, parameters.type);
  return !call->failed ? attend (call, operands.tensors, &parameters, type, &layout) : NULL;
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
 * The keys and values may also have fewer heads, along the third axis from the end, than the queries,
 * if that number divides theirs. Each then serves a group of neighbouring heads of the queries.
 *
 * On the CPU, memory grows only in proportion to the operands, for the gradient too.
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
  GT_REQUIRE (generator == NULL || GTENSOR_IS_GENERATOR (generator), NULL);

  return GT_INVOKE (scaled_dot_product_attention, self, key, value, mask, is_causal, scale, dropout,
                    generator);
}
