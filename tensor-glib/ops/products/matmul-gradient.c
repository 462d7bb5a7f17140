#include "core/rules.h"
#include "ops/linalg/algebra.h"
#include "ops/views/views.h"

static void
backward_matmul (const GtBackward *step)
{
  GtCall *call = step->call;
  GTensor *gradient = step->gradients[0];
  GtType type = gt_type_arithmetic (gradient->array.type);

  if (step->wanted[0])
    {
      g_autoptr (GTensor) rows = gt_swap_last_axes (call, gradient);
      g_autoptr (GTensor) columns = gt_swap_last_axes (call, step->saved[1]);

      step->results[0] =
          gt_multiply_for (call, gt_record_input (step->record, 0), rows, columns, type);
    }
  if (step->wanted[1])
    step->results[1] =
        gt_multiply_for (call, gt_record_input (step->record, 1), step->saved[0], gradient, type);
}

const GtRule gt_matmul_rule = { backward_matmul, FALSE };
