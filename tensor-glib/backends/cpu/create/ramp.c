/* The job "ramp", behind arange and linspace. Each element is computed from its index, so errors
 * don't add up. */

#include "backends/cpu/backend.h"
#include "backends/cpu/loop/stage.h"
#include "runtime/pool.h"

#define BLOCK_LENGTH 1024

typedef struct
{
  GtStage stage;
  GtGrid out;
  GtElement start;
  GtElement step;
} Ramp;

static void
fill_block (const Ramp *self, void *elements, gint64 first, gint n)
{
  GtElement start = self->start;
  GtElement step = self->step;

  if (self->stage.computed == GT_I64)
    self->stage.kernels->create.ramp_integers (elements, start.uint64, step.uint64, first, n);
  else if (self->stage.computed == GT_I32)
    self->stage.kernels->create.ramp_words (elements, (guint32) start.uint64, (guint32) step.uint64,
                                            first, n);
  else if (self->stage.computed == GT_F64)
    self->stage.kernels->create.ramp_reals (elements, start.real, step.real, first, n);
  else
    self->stage.kernels->create.ramp_pairs (elements, (const gdouble *) &start.complex128,
                                            (const gdouble *) &step.complex128, first, n);
}

static void
fill_range (gint64 begin, gint64 end, gpointer data)
{
  const Ramp *self = data;
  GtStage stage = self->stage;

  stage.buffer = gt_cpu_scratch ();
  stage.spare = stage.buffer + BLOCK_LENGTH * sizeof (GtElement);
  for (gint64 first = begin; first < end; first += BLOCK_LENGTH)
    {
      gint n = MIN (end - first, BLOCK_LENGTH);
      GtGrid block = gt_grid_at (&self->out, 0, first);
      void *elements = gt_stage_prepare (&stage, &block, 1, n);

      fill_block (self, elements, first, n);
      gt_stage_store (&stage, elements, &block, 1, n);
    }
}

gboolean
gt_cpu_ramp (GtCall *call, const GtJob *job)
{
  const GtRampParameters *ramp = job->parameters;
  const GtArray *out = job->outputs;
  /* Integers wrap, so narrow ones need only the low bits of each step. */
  gboolean is_narrow = ramp->start.type == GT_I64 && gt_type_is (out->type, GT_SIGNED | GT_UNSIGNED)
                       && gt_type_size (out->type) <= 4;
  Ramp self = { gt_stage_for (out, is_narrow ? GT_I32 : ramp->start.type),
                { gt_array_data (out), 0, out->strides[0] },
                ramp->start.value,
                ramp->step.value };

  return gt_parallel_for (call, out->shape[0], gt_grain (sizeof (gdouble)), fill_range, &self);
}
