/* The operations that are one short sweep. */

#include "backends/gpu/sweep.h"

gboolean
gt_gpu_copy (GtCall *call, const GtArray *out, const GtArray *in)
{
  gboolean converts = out->type != in->type;
  GtArray target = converts ? *out : gt_array_as_bits (out);
  GtArray source = converts ? *in : gt_array_as_bits (in);
  g_auto (GtSweep) sweep;

  gt_sweep_init_for (&sweep, out);
  gt_sweep_store (&sweep, &target, gt_sweep_load (&sweep, &source));
  return gt_sweep_run (call, &sweep);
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
  g_auto (GtSweep) sweep;

  gt_sweep_init_for (&sweep, out);
  for (gint i = 0; i < gt_operations[op].arity; i++)
    {
      if (!gt_check_gpu_computes_in (call, sweep.gpu, types.operands[i]))
        return FALSE;
      operands[i] = gt_sweep_cast (&sweep, gt_sweep_load (&sweep, &inputs[i]), types.operands[i]);
    }
  gt_sweep_store (&sweep, out, gt_sweep_apply (&sweep, op, types.result, operands));
  return gt_sweep_run (call, &sweep);
}

gboolean
gt_gpu_reduce (GtCall *call, const GtJob *job)
{
  const GtReduceParameters *reducing = job->parameters;
  const GtArray *in = job->inputs;
  g_auto (GtSweep) sweep;

  gt_sweep_init_for (&sweep, in);
  return gt_sweep_reduce_with_correction (
      call, &sweep, gt_sweep_cast (&sweep, gt_sweep_load (&sweep, in), reducing->type),
      reducing->reduction, job->outputs, reducing->axes, reducing->correction);
}

gboolean
gt_gpu_ramp (GtCall *call, const GtJob *job)
{
  const GtRampParameters *ramp = job->parameters;
  const GtArray *out = job->outputs;
  static const gint64 one = 1;
  GtType type = ramp->start.type;
  g_auto (GtSweep) sweep;
  guint term;

  gt_sweep_init_for (&sweep, out);
  term = gt_sweep_cast (&sweep, gt_sweep_position (&sweep, &one), type);
  term = gt_sweep_apply (&sweep, GT_OP_multiply, type,
                         (guint[]){ term, gt_sweep_number (&sweep, type, &ramp->step.value) });
  term = gt_sweep_apply (&sweep, GT_OP_add, type,
                         (guint[]){ gt_sweep_number (&sweep, type, &ramp->start.value), term });
  gt_sweep_store (&sweep, out, term);
  return gt_sweep_run (call, &sweep);
}

gboolean
gt_gpu_gather (GtCall *call, const GtJob *job)
{
  const GtArray *out = job->outputs;
  GtArray elements = gt_array_as_bits (&job->inputs[0]);
  GtArray target = gt_array_as_bits (out);
  g_auto (GtSweep) sweep;

  gt_sweep_init_for (&sweep, out);
  gt_sweep_store (
      &sweep, &target,
      gt_sweep_load_displaced (&sweep, &elements, gt_sweep_load (&sweep, &job->inputs[1])));
  return gt_sweep_run (call, &sweep);
}
