#include "core/rules.h"
#include "ops/matmul.h"
#include "ops/reshape.h"
#include "ops/views.h"

/* The transposes of @left times @right. Where one matrix served a whole batch, the sum over that is
 * part of the product, which spares a matrix for each member. */
static GTensor *
multiply_transposed (GtCall *call, GTensor *left, GTensor *right, gboolean sums_batch, GtType type)
{
  g_autoptr (GTensor) a = sums_batch ? gt_stack_rows (call, left) : g_object_ref (left);
  g_autoptr (GTensor) b = sums_batch ? gt_stack_rows (call, right) : g_object_ref (right);

  gt_replace (&a, gt_swap_last_axes (call, a));
  return gt_matmul (call, a, b, type);
}

static void
backward_matmul (const GtBackward *step)
{
  GtCall *call = step->call;
  GTensor *gradient = step->gradients[0];
  GtType type = gt_type_arithmetic (gradient->array.type);
  gboolean is_batch = gradient->array.rank > 2;

  if (step->wanted[0])
    {
      g_autoptr (GTensor) rows = gt_swap_last_axes (call, gradient);
      g_autoptr (GTensor) columns = gt_swap_last_axes (call, step->saved[1]);

      if (!call->failed)
        step->results[0] = multiply_transposed (
            call, rows, columns, is_batch && gt_record_input (step->record, 0)->rank == 2, type);
    }
  if (step->wanted[1])
    step->results[1] =
        multiply_transposed (call, step->saved[0], gradient,
                             is_batch && gt_record_input (step->record, 1)->rank == 2, type);
}

const GtRule gt_matmul_rule = { backward_matmul, FALSE };
