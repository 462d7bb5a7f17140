/* The operations that are one short loop. */

#include "backends/gpu/loop.h"

gboolean
gt_gpu_copy (GtCall *call, const GtArray *out, const GtArray *in)
{
  gboolean converts = out->type != in->type;
  GtArray target = converts ? *out : gt_array_as_bits (out);
  GtArray source = converts ? *in : gt_array_as_bits (in);
  g_auto (GtGpuLoop) loop;

  gt_gpu_loop_init_for (&loop, out);
  gt_gpu_loop_store (&loop, &target, gt_gpu_loop_load (&loop, &source));
  return gt_gpu_loop_run (call, &loop);
}

gboolean
gt_gpu_fill (GtCall *call, const GtArray *out, GTensorScalar value)
{
  GtElement element;

  gt_scalar_store (&value, out->type, &element);
  return gt_gpu_copy (
      call, out,
      &(GtArray){ .storage = &(GtStorage){ .data = (gchar *) &element }, .type = out->type });
}

/* As on the CPU, an integer beside a half goes straight to f32, since the half might round it. */
static GtSignature
widen_for_integers (GtOp op, const GtSignature *signature, const GtArray *inputs)
{
  GtSignature wide = { .result = gt_type_arithmetic (signature->result) };
  gboolean is_needed = FALSE;

  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      wide.operands[i] = gt_type_arithmetic (signature->operands[i]);
      is_needed |=
          wide.operands[i] != signature->operands[i] && gt_type_is (inputs[i].type, GT_INTEGER);
    }
  return is_needed && op != GT_OP_nextafter ? wide : *signature;
}

gboolean
gt_gpu_map (GtCall *call, const GtJob *job)
{
  const GtMapParameters *mapping = job->parameters;
  const GtSignature *signature = mapping->signature;
  const GtArray *inputs = job->inputs;
  const GtArray *out = job->outputs;
  GtOp op = mapping->op;
  GtSignature types = widen_for_integers (op, signature, inputs);
  guint operands[GT_MAX_ARITY];
  g_auto (GtGpuLoop) loop;

  gt_gpu_loop_init_for (&loop, out);
  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      if (!gt_check_gpu_computes_in (call, loop.gpu, types.operands[i]))
        return FALSE;
      operands[i] =
          gt_gpu_loop_cast (&loop, gt_gpu_loop_load (&loop, &inputs[i]), types.operands[i]);
    }
  gt_gpu_loop_store (&loop, out, gt_gpu_loop_apply (&loop, op, types.result, operands));
  return gt_gpu_loop_run (call, &loop);
}

gboolean
gt_gpu_ramp (GtCall *call, const GtJob *job)
{
  const GtRampParameters *ramp = job->parameters;
  const GtArray *out = job->outputs;
  static const gint64 one = 1;
  GtType type = ramp->start.type;
  g_auto (GtGpuLoop) loop;
  guint term;

  gt_gpu_loop_init_for (&loop, out);
  term = gt_gpu_loop_cast (&loop, gt_gpu_loop_position (&loop, &one), type);
  term = gt_gpu_loop_apply (&loop, GT_OP_multiply, type,
                            (guint[]){ term, gt_gpu_loop_number (&loop, type, &ramp->step.value) });
  term =
      gt_gpu_loop_apply (&loop, GT_OP_add, type,
                         (guint[]){ gt_gpu_loop_number (&loop, type, &ramp->start.value), term });
  gt_gpu_loop_store (&loop, out, term);
  return gt_gpu_loop_run (call, &loop);
}

gboolean
gt_gpu_gather (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  GtArray elements = gt_array_as_bits (&job->inputs[0]);
  GtArray target = gt_array_as_bits (out);
  g_auto (GtGpuLoop) loop;

  gt_gpu_loop_init_for (&loop, out);
  gt_gpu_loop_store (
      &loop, &target,
      gt_gpu_loop_load_displaced (&loop, &elements, gt_gpu_loop_load (&loop, &job->inputs[1])));
  return gt_gpu_loop_run (call, &loop);
}
