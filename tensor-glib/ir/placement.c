/* Decides for each value whether a pass stores it, or every pass that needs it computes it again. */

#include "ir/placement.h"

#include "ir/schedule.h"

#include <string.h>

/* A temporary of this many elements stays in cache, and counts for nothing beside real data. */
#define SMALL_SIZE 16384

/* A value that several passes need is kept if it costs more than this to compute again. The first
 * bound is for a value that would stay in cache. The second spares ordinary expressions any full-size
 * temporary, and keeps long ones from taking quadratic time. */
#define WORTH_CACHING 4
#define WORTH_MEMORY 256

/* A broadcast value gets a pass of its own if a large pass would compute it this many times over. */
#define WORTH_HOISTING 8
#define MIN_HOISTING_SIZE 1024

#define NO_PASS 0
#define SEVERAL_PASSES G_MAXSIZE

typedef struct
{
  /* The cost of the value and all that it is computed from, back to memory. */
  gint cost;
  gboolean follows_reduction;
  gboolean is_output;
  /* A number that identifies the one pass that needs the value, or NO_PASS or SEVERAL_PASSES. */
  gsize pass;
} Facts;

gint
gt_find_row_axes (const GtTypedGraph *typed, const GtShape **shape)
{
  /* The last reduction that something is computed from, if it leaves several rows. */
  for (guint index = typed->values->len; index-- > 0;)
    for (GtValue *const *operand = gt_typed_graph_value (typed, index)->operands; *operand != NULL;
         operand++)
      if ((*operand)->kind == GT_VALUE_REDUCE && (*operand)->axes != 0)
        {
          gint n_axes = __builtin_ctzll ((*operand)->axes);

          *shape = (*operand)->operands[0]->shape;
          if ((*shape)->size > 0 && gt_product ((*shape)->lengths, n_axes) > 1)
            return n_axes;
        }
  return 0;
}

static gboolean
has_rows (const GtValue *value, const GtShape *shape, gint n_row_axes)
{
  return n_row_axes > 0 && value->shape->rank >= n_row_axes
         && memcmp (value->shape->lengths, shape->lengths, n_row_axes * sizeof (gint64)) == 0
         && (value->axes & GT_FIRST_AXES (n_row_axes)) == 0;
}

/* Whether the leading axes of @operand are those of @user. */
static gboolean
is_aligned (const GtValue *operand, const GtValue *user)
{
  return user->kind == GT_VALUE_REDUCE
         || operand->shape->rank + __builtin_popcountll (user->axes) == user->shape->rank;
}

static void
learn_facts (const GtTypedGraph *typed, Facts *facts)
{
  for (guint index = 0; index < typed->values->len; index++)
    {
      const GtValue *value = gt_typed_graph_value (typed, index);
      gboolean is_memory = value->kind == GT_VALUE_REDUCE || gt_value_is_view (value);
      Facts *own = &facts[index];

      own->cost = gt_value_cost (value);
      own->follows_reduction = value->kind == GT_VALUE_REDUCE;
      for (GtValue *const *operand = value->operands; *operand != NULL; operand++)
        {
          own->cost =
              is_memory ? 0 : MIN (own->cost + facts[(*operand)->index].cost, WORTH_MEMORY + 1);
          own->follows_reduction |= facts[(*operand)->index].follows_reduction;
        }
    }
  for (guint i = 0; i < typed->outputs->len; i++)
    facts[gt_typed_graph_output (typed, i)->value->index].is_output = TRUE;
}

static void
add_pass (Facts *facts, gsize pass)
{
  facts->pass = facts->pass == NO_PASS || facts->pass == pass ? pass : SEVERAL_PASSES;
}

static gboolean
must_keep_for (const GtValue *operand, const Facts *facts, const GtValue *user)
{
  gint64 size = operand->shape->size;

  if (gt_value_is_view (user))
    return operand->kind != GT_VALUE_INPUT;
  return (operand->kind == GT_VALUE_APPLY || operand->kind == GT_VALUE_CAST)
         && user->shape->size >= MIN_HOISTING_SIZE && size <= user->shape->size / WORTH_HOISTING
         && (size <= SMALL_SIZE || facts->follows_reduction);
}

GtPlacement *
gt_place_values (const GtTypedGraph *typed, const GtShape *shape, gint n_row_axes)
{
  GtPlacement *placements = g_new0 (GtPlacement, typed->values->len);
  Facts *facts = g_new0 (Facts, typed->values->len);

  learn_facts (typed, facts);
  for (guint index = 0; index < typed->values->len; index++)
    placements[index].is_in_band =
        has_rows (gt_typed_graph_value (typed, index), shape, n_row_axes);

  /* Going backwards, all of a value's users have been placed before it is. */
  for (guint index = typed->values->len; index-- > 0;)
    {
      const GtValue *value = gt_typed_graph_value (typed, index);
      GtPlacement *own = &placements[index];
      gboolean is_cheap_to_keep = own->is_in_band || value->shape->size <= SMALL_SIZE;

      /* Outputs of one shape share a pass. */
      if (facts[index].is_output)
        add_pass (&facts[index], GPOINTER_TO_SIZE (value->shape) + own->is_in_band);
      own->is_kept |= value->kind == GT_VALUE_REDUCE
                      || (value->kind != GT_VALUE_EXPAND && facts[index].pass == SEVERAL_PASSES
                          && facts[index].cost > (is_cheap_to_keep ? WORTH_CACHING : WORTH_MEMORY));

      for (GtValue *const *next = value->operands; *next != NULL; next++)
        {
          guint operand = (*next)->index;

          add_pass (&facts[operand], own->is_kept ? GPOINTER_TO_SIZE (value) : facts[index].pass);
          placements[operand].is_kept |= must_keep_for (*next, &facts[operand], value);
          placements[operand].is_in_band &= own->is_in_band && is_aligned (*next, value);
        }
    }
  g_free (facts);
  return placements;
}
