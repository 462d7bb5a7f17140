/* A formula made ready for a GPU: a sweep for each pass. A band is run as any other passes are. */

#include "backends/gpu/memory.h"
#include "backends/gpu/sweep.h"
#include "ir/schedule.h"

typedef struct
{
  GtPlan plan;
  const GtFormula *formula;
  GtSchedule *schedule;
} Plan;

/* What a pass has kept: memory on the GPU, or one number that the host knows. */
typedef struct
{
  GtStorage *storage;
  GtElement number;
} Kept;

typedef struct
{
  const Plan *plan;
  GtGpu *gpu;
  const GtArray *inputs;
  const GtArray *outputs;
  Kept *kept;
} Run;

static Kept *
find_kept (const Run *run, const GtAccess *access)
{
  guint first = run->plan->schedule->first_temporary;

  return access->buffer >= first ? &run->kept[access->buffer - first] : NULL;
}

/* The result points to @strides. */
static GtArray
bind (const Run *run, const GtPass *pass, const GtAccess *access, gint64 *strides)
{
  const GtTemporary *temporary = gt_schedule_temporary (run->plan->schedule, access->buffer);
  guint n_inputs = run->plan->formula->n_inputs;
  gint64 packed[GT_MAX_RANK];
  GtArray array;

  if (temporary != NULL)
    array = gt_packed_array (find_kept (run, access)->storage, temporary->value->type,
                             temporary->value->shape, packed);
  else
    array = access->buffer < n_inputs ? run->inputs[access->buffer]
                                      : run->outputs[access->buffer - n_inputs];
  return gt_expand_array (&array, access->inserted, pass->shape, strides);
}

static guint
add_step (GtSweep *sweep, const GtStep *step, const guint *terms)
{
  const GtValue *value = step->value;
  guint operands[GT_MAX_ARITY] = { 0 };

  for (gint i = 0; i < step->n_operands; i++)
    operands[i] = terms[step->operands[i]];
  if (value->kind == GT_VALUE_CONSTANT)
    return gt_sweep_number (sweep, value->type, &value->constant);
  if (value->kind == GT_VALUE_CAST)
    return gt_sweep_cast (sweep, operands[0], value->type);
  return gt_sweep_apply (sweep, value->code, value->type, operands);
}

static void
add_steps (const Run *run, const GtPass *pass, GtSweep *sweep, guint *terms, gint64 *strides)
{
  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    {
      const GtAccess *access = gt_pass_access (pass, i);
      const Kept *kept = find_kept (run, access);

      if (kept != NULL && kept->storage == NULL)
        terms[access->step] =
            gt_sweep_number (sweep, gt_pass_step (pass, access->step)->value->type, &kept->number);
      else
        terms[access->step] = gt_sweep_load (
            sweep,
            (GtArray[]){ bind (run, pass, access, strides + (gsize) i * pass->shape->rank) });
    }
  for (guint i = 0; i < pass->steps->len; i++)
    if (!gt_pass_step (pass, i)->is_read)
      terms[i] = add_step (sweep, gt_pass_step (pass, i), terms);
}

static void
finish_pass (GtCall *call,
             const Run *run,
             const GtPass *pass,
             GtSweep *sweep,
             const guint *terms,
             gint64 *strides)
{
  const GtAccess *first = gt_pass_access (pass, 0);
  const GtTemporary *temporary = gt_schedule_temporary (run->plan->schedule, first->buffer);
  const GtElement *number = gt_sweep_get_number (sweep, terms[first->step]);

  if (temporary != NULL && number != NULL && pass->reduction == NULL)
    {
      find_kept (run, first)->number = *number;
      return;
    }
  if (temporary != NULL)
    find_kept (run, first)->storage =
        gt_gpu_storage_new (call, run->gpu,
                            MIN (temporary->value->shape->size, G_MAXINT64 / GT_MAX_ITEM_SIZE)
                                * gt_type_size (temporary->value->type));
  if (call->failed)
    return;

  if (pass->reduction != NULL)
    {
      gt_sweep_reduce (call, sweep, terms[first->step], pass->reduction->code,
                       (GtArray[]){ bind (run, pass, first, strides) }, pass->reduction->axes);
      return;
    }
  for (guint i = 0; i < pass->writes->len; i++)
    gt_sweep_store (sweep,
                    (GtArray[]){ bind (run, pass, gt_pass_access (pass, i),
                                       strides + (gsize) i * pass->shape->rank) },
                    terms[gt_pass_access (pass, i)->step]);
  gt_sweep_run (call, sweep);
}

static void
run_pass (GtCall *call, const Run *run, guint index)
{
  const GtPass *pass = gt_schedule_pass (run->plan->schedule, index);
  gint64 *strides = g_new (gint64, (gsize) gt_pass_count_accesses (pass) * pass->shape->rank + 1);
  guint *terms = g_new0 (guint, pass->steps->len);
  GtSweep sweep;

  gt_sweep_init (&sweep, run->gpu, pass->shape->lengths, pass->shape->rank);
  add_steps (run, pass, &sweep, terms, strides);
  finish_pass (call, run, pass, &sweep, terms, strides);
  gt_sweep_clear (&sweep);
  g_free (terms);
  g_free (strides);

  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    {
      const GtTemporary *temporary =
          gt_schedule_temporary (run->plan->schedule, gt_pass_access (pass, i)->buffer);

      if (temporary != NULL && temporary->last_pass == index)
        g_clear_pointer (&find_kept (run, gt_pass_access (pass, i))->storage, gt_storage_unref);
    }
}

static gboolean
run_plan (GtCall *call,
          const GtPlan *plan,
          const GtArray *inputs,
          const GtArray *outputs,
          gboolean is_in_place)
{
  const Plan *self = (const Plan *) plan;
  const GtSchedule *schedule = self->schedule;
  Run run = { self, gt_array_gpu (outputs), inputs, outputs,
              g_new0 (Kept, schedule->temporaries->len + 1) };

  /* The host converts its own f64 numbers, so only a kernel can tell whether it needs that type. */
  for (guint i = 0; i < self->formula->values->len; i++)
    if (gt_formula_value (self->formula, i)->type != GT_F64)
      gt_check_device_has (call, run.gpu->device, gt_formula_value (self->formula, i)->type);

  for (guint index = 0; index < schedule->passes->len && gt_check_not_cancelled (call); index++)
    run_pass (call, &run, index);

  for (guint i = 0; i < schedule->temporaries->len; i++)
    g_clear_pointer (&run.kept[i].storage, gt_storage_unref);
  g_free (run.kept);
  return !call->failed;
}

static void
free_plan (GtPlan *plan)
{
  gt_schedule_free (((Plan *) plan)->schedule);
  g_free (plan);
}

GtPlan *
gt_gpu_compile (GtCall *call, const GtFormula *formula)
{
  return g_memdup2 (&(Plan){ { run_plan, free_plan }, formula, gt_schedule_new (formula) },
                    sizeof (Plan));
}
