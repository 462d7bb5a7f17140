/* Attention by its definition: two matrix products, with a masked softmax between them. */

#include "nn/attention.h"
#include "nn/dropout.h"
#include "nn/softmax.h"
#include "ops/create/range.h"
#include "ops/elementwise/apply.h"
#include "ops/evaluate/formula.h"
#include "ops/products/matmul.h"
#include "ops/views/views.h"

static GTensor *
score (GtCall *call, GTensor *query, GTensor *key, const GtAttentionParameters *parameters)
{
  g_autoptr (GTensor) rows = gt_unnamed (call, query);
  g_autoptr (GTensor) columns = gt_unnamed (call, key);

  if (parameters->scale != 1)
    gt_replace (&rows, GT_COMPUTE (call, "wide(x) * wide(scale)", GT_TENSOR ("x", rows),
                                   GT_NUMBER ("scale", parameters->scale),
                                   GT_TYPE ("wide", parameters->type)));
  gt_replace (&columns, gt_swap_last_axes (call, columns));
  return gt_matmul (call, rows, columns, parameters->type);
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
  g_autoptr (GTensor) bias = mask != NULL ? gt_unnamed (call, mask) : NULL;
  g_autoptr (GTensor) allowed = NULL;

  if (call->failed)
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

/* A generator of its own repeats the draw that the parameters name. */
static GTensor *
drop (GtCall *call, GTensor *weights, const GtAttentionParameters *parameters)
{
  g_autoptr (GTensorGenerator) generator = gtensor_generator_new (parameters->random.key);

  gtensor_generator_set_counter (generator, parameters->random.stream);
  return gt_dropout (call, weights, parameters->dropout, &GT_DRAW (call, generator));
}

GTensor *
gt_compose_attention (GtCall *call,
                      GTensor *const *operands,
                      const GtAttentionParameters *parameters)
{
  g_autoptr (GTensor) values = gt_unnamed (call, operands[GT_ATTENTION_VALUE]);
  g_autoptr (GTensor) weights =
      score (call, operands[GT_ATTENTION_QUERY], operands[GT_ATTENTION_KEY], parameters);

  gt_replace (&weights, weigh (call, weights, operands[GT_ATTENTION_MASK], parameters->is_causal));
  if (parameters->dropout > 0 && !call->failed)
    gt_replace (&weights, drop (call, weights, parameters));
  return gt_matmul (call, weights, values, parameters->type);
}
