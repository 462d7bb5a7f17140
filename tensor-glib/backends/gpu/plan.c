/* A typed graph made ready for a GPU: a loop for each pass. A band is run as any other passes are. */

#include "backends/gpu/memory.h"
#include "backends/gpu/reduce.h"
#include "ir/workspace.h"

typedef struct
{
  GtPlan plan;
  const GtTypedGraph *typed;
  GtSchedule *schedule;
} Plan;

typedef struct
{
  GtGpu *gpu;
  GtWorkspace workspace;
  /* A temporary with no storage is one number that the host knows. */
  GtElement *numbers;
} Run;

static GtElement *
number_of (const Run *run, const GtAccess *access)
{
  return &run->numbers[access->buffer - run->workspace.schedule->first_temporary];
}

/* The result points into @strides, which has room for every access of the pass. */
static GtArray
bind (const Run *run, const GtPass *pass, guint i, gint64 *strides)
{
  return gt_workspace_bind (&run->workspace, pass, gt_pass_access (pass, i), NULL,
                            strides + (gsize) i * pass->shape->rank);
}

static guint
add_step (GtGpuLoop *loop, const GtStep *step, const guint *terms)
{
  const GtValue *value = step->value;
  guint operands[GT_MAX_ARITY] = { 0 };

  for (gint i = 0; i < step->n_operands; i++)
    operands[i] = terms[step->operands[i]];
  if (value->kind == GT_VALUE_CONSTANT)
    return gt_gpu_loop_number (loop, value->type, &value->constant);
  if (value->kind == GT_VALUE_CAST)
    return gt_gpu_loop_cast (loop, operands[0], value->type);
  return gt_gpu_loop_apply (loop, value->code, value->type, operands);
}

static void
add_steps (const Run *run, const GtPass *pass, GtGpuLoop *loop, guint *terms, gint64 *strides)
{
  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    {
      const GtAccess *access = gt_pass_access (pass, i);
      GtStorage **kept = gt_workspace_temporary (&run->workspace, access->buffer);

      if (kept != NULL && *kept == NULL)
        terms[access->step] = gt_gpu_loop_number (
            loop, gt_pass_step (pass, access->step)->value->type, number_of (run, access));
      else
        terms[access->step] = gt_gpu_loop_load (loop, (GtArray[]){ bind (run, pass, i, strides) });
    }
  for (guint i = 0; i < pass->steps->len; i++)
    if (!gt_pass_step (pass, i)->is_read)
      terms[i] = add_step (loop, gt_pass_step (pass, i), terms);
}

static void
finish_pass (GtCall *call,
             const Run *run,
             const GtPass *pass,
             GtGpuLoop *loop,
             const guint *terms,
             gint64 *strides)
{
  const GtAccess *first = gt_pass_access (pass, 0);
  const GtTemporary *temporary = gt_schedule_temporary (run->workspace.schedule, first->buffer);
  const GtElement *number = gt_gpu_loop_get_number (loop, terms[first->step]);

  if (temporary != NULL && number != NULL && pass->reduction == NULL)
    {
      *number_of (run, first) = *number;
      return;
    }
  if (temporary != NULL)
    *gt_workspace_temporary (&run->workspace, first->buffer) =
        gt_gpu_storage_new (call, run->gpu, gt_temporary_size (temporary));
  if (call->failed)
    return;

  if (pass->reduction != NULL)
    {
      gt_gpu_loop_reduce (
          call, loop, terms[first->step], (GtArray[]){ bind (run, pass, 0, strides) },
          (GtReduceParameters){ pass->reduction->code, .axes = pass->reduction->axes,
                                .correction = pass->reduction->constant.real });
      return;
    }
  for (guint i = 0; i < pass->writes->len; i++)
    gt_gpu_loop_store (loop, (GtArray[]){ bind (run, pass, i, strides) },
                       terms[gt_pass_access (pass, i)->step]);
  gt_gpu_loop_run (call, loop);
}

static void
run_pass (GtCall *call, Run *run, guint index)
{
  const GtPass *pass = gt_schedule_pass (run->workspace.schedule, index);
  gint64 *strides = g_new (gint64, (gsize) gt_pass_count_accesses (pass) * pass->shape->rank + 1);
  guint *terms = g_new0 (guint, pass->steps->len);
  GtGpuLoop loop;

  gt_gpu_loop_init (&loop, run->gpu, pass->shape->lengths, pass->shape->rank);
  add_steps (run, pass, &loop, terms, strides);
  finish_pass (call, run, pass, &loop, terms, strides);
  gt_gpu_loop_clear (&loop);
  g_free (terms);
  g_free (strides);
  gt_workspace_finish_pass (&run->workspace, index);
}

static gboolean
run_plan (GtCall *call, const Plan *self, const GtArray *inputs, const GtArray *outputs)
{
  const GtSchedule *schedule = self->schedule;
  Run run = { gt_array_gpu (outputs), .numbers = g_new0 (GtElement, schedule->temporaries->len) };

  gt_workspace_init (&run.workspace, schedule, inputs, outputs);

  for (guint i = 0; i < self->typed->values->len; i++)
    gt_check_gpu_computes_in (call, run.gpu, gt_typed_graph_value (self->typed, i)->type);

  for (guint index = 0; index < schedule->passes->len && gt_check_not_cancelled (call); index++)
    run_pass (call, &run, index);

  gt_workspace_clear (&run.workspace);
  g_free (run.numbers);
  return !call->failed;
}

static void
free_plan (GtPlan *plan)
{
  gt_schedule_free (((Plan *) plan)->schedule);
  g_free (plan);
}

static GtPlan *
compile (const GtTypedGraph *typed)
{
  return g_memdup2 (&(Plan){ { free_plan }, typed, gt_schedule_new (typed) }, sizeof (Plan));
}

gboolean
gt_gpu_graph (GtCall *call, const GtJob *job)
{
  const GtGraphParameters *graph = job->parameters;
  const GtPlan *plan = gt_typed_graph_get_plan (call, graph->typed, GT_PLAN_GPU, compile);

  return plan != NULL && run_plan (call, (const Plan *) plan, job->inputs, job->outputs);
}
