/* The job "graph", which runs an expression. Its plan is a schedule (ir/schedule.h) and the
 * bytecode of each pass, and is cached with the typed graph.
 *
 * Each pass before the band runs over all of its elements, on every thread. The band's rows are
 * then cut into chunks, and a thread runs all of the band's passes on one chunk before it takes the
 * next.
 *
 * For example, exp (x - max (x, axis=-1, keepdims=true)) on [1000, 512] is a band of two passes,
 * and a chunk is 32 rows. The first pass puts 32 maxima in the thread's scratch memory, and the
 * second finds those rows of x still in cache. */

#include "backends/cpu/backend.h"
#include "backends/cpu/elementwise/executor.h"
#include "backends/cpu/elementwise/interpreter.h"
#include "backends/cpu/graph/compile.h"
#include "backends/cpu/reduce/reduce.h"
#include "backends/cpu/storage.h"
#include "ir/workspace.h"
#include "runtime/platform.h"

/* A chunk has about this many elements in the band's widest pass. What it reads, keeps and writes
 * then fits the L2 cache, and is enough to hide the cost of starting each pass. */
#define CHUNK_LENGTH 16384

/* An input of this many bytes comes from beyond the L2 cache, and so a band prefetches it. Other passes
 * gain only where it comes from memory. */
#define PREFETCHED_SIZE ((gint64) 1 << 20)

#define MAX_SCALARS 16

typedef struct
{
  GtPlan plan;
  GtSchedule *schedule;
  GtBytecode *bytecodes;
  /* The most that any one pass needs. */
  gsize n_arrays;
  gint rank;
  /* The bytes of the inputs and outputs. */
  gint64 size;

  /* A chunk has one index of each row axis before @cut_axis, @cut_step indices of that axis, and
   * all of the later axes. */
  gint cut_axis;
  gint64 cut_step;
  gint64 n_cuts;
  gint64 n_chunks;
  /* The pass that prefetches the next chunk. */
  guint costliest_band_pass;
  /* Where each temporary of the band lies in a thread's scratch memory. */
  gint64 slot_offsets[GT_MAX_BAND_SLOTS];
} Plan;

typedef struct
{
  const Plan *plan;
  GtWorkspace workspace;
  gboolean is_in_place;
  gint lacks_memory;
} Run;

/* Room for the arrays of one pass, which is on the stack unless there are many. There is one more
 * array before the first, for run_reduction(). */
typedef struct
{
  GtArray *arrays;
  GtArrayUse *uses;
  gint64 *strides;
  GtStorage slots[GT_MAX_BAND_SLOTS];
  gint64 shape[GT_MAX_RANK];
  gint64 room[512];
} Arrays;

static void
init_arrays (Arrays *self, const Plan *plan)
{
  gsize size =
      plan->n_arrays * (sizeof (GtArray) + sizeof (GtArrayUse) + plan->rank * sizeof (gint64));

  self->strides = size <= sizeof self->room ? self->room : g_malloc (size);
  self->uses = (GtArrayUse *) (self->strides + plan->n_arrays * plan->rank);
  self->arrays = (GtArray *) (self->uses + plan->n_arrays) + 1;
}

static void
clear_arrays (Arrays *self)
{
  if (self->strides != self->room)
    g_free (self->strides);
}

static void
bind_arrays (Arrays *self, const Run *run, const GtPass *pass)
{
  for (guint i = 0; i < gt_pass_count_accesses (pass); i++)
    self->arrays[i] =
        gt_workspace_bind (&run->workspace, pass, gt_pass_access (pass, i), self->slots,
                           self->strides + (gsize) i * pass->shape->rank);
}

/* Whether a write in place would replace elements that a later step still reads. */
static gboolean
overwrites_early (const Arrays *self, const GtBytecode *code, guint write)
{
  for (guint i = code->n_writes; i < code->n_arrays; i++)
    if (gt_array_data (&self->arrays[i]) == gt_array_data (&self->arrays[write])
        && code->registers[code->array_registers[i]].last_use > code->array_registers[write])
      return TRUE;
  return FALSE;
}

/* A band mostly starts on a chunk with a bare reduction, which has no arithmetic to hide its wait for
 * memory. So the band's costliest pass prefetches the next chunk. */
static gint64
choose_prefetch_distance (const Run *run, guint index, guint buffer, const GtArray *array)
{
  const Plan *plan = run->plan;

  if (buffer >= plan->schedule->n_inputs
      || gt_array_size (&run->workspace.inputs[buffer])
             < PREFETCHED_SIZE / gt_type_size (array->type))
    return 0;
  if (index < plan->schedule->first_band_pass)
    return plan->size >= gt_platform_cache_size () / 2 ? GT_PREFETCH_DISTANCE : 0;
  return index == plan->costliest_band_pass ? array->strides[plan->cut_axis] * plan->cut_step : 0;
}

/* Runs a pass that ends in a reduction. The reduction walks in the order of an array that stands for
 * its input, in which each axis is as slow as in the array that is slowest along it. */
static void
run_reduction (GtCall *call, const GtPass *pass, Arrays *self, GtExecution *execution)
{
  const GtValue *value = pass->reduction;
  GtReduceParameters parameters = { value->code, value->operands[0]->type, value->axes,
                                    value->constant.real };
  GtArray *arrays = self->arrays;
  gint64 strides[GT_MAX_RANK];

  /* A reduction can convert an array by itself, and then needs no bytecode. */
  if (pass->reads->len == 1
      && (pass->steps->len == 1
          || (pass->steps->len == 2 && gt_pass_step (pass, 1)->value->kind == GT_VALUE_CAST)))
    {
      gt_reduce_arrays (call, &parameters, GT_ARRAYS (arrays[1], arrays[0]), NULL);
      return;
    }
  for (gint axis = 0; axis < arrays->rank; axis++)
    {
      strides[axis] = 0;
      for (guint i = 1; i < execution->bytecode->n_arrays; i++)
        strides[axis] = MAX (strides[axis], ABS (arrays[i].strides[axis]));
    }
  arrays[-1] =
      (GtArray){ arrays->storage, 0, parameters.type, arrays->rank, arrays->shape, strides };
  /* The bytecode writes to the reduction's block, and not to the output. */
  self->uses[0].stage = gt_direct_stage (parameters.type);
  gt_reduce_arrays (call, &parameters, arrays - 1, execution);
}

static void
run_pass (GtCall *call, Arrays *self, const Run *run, guint index)
{
  const Plan *plan = run->plan;
  const GtPass *pass = gt_schedule_pass (plan->schedule, index);
  const GtBytecode *code = &plan->bytecodes[index];
  GtExecution execution = { code, self->arrays, self->uses, FALSE };
  gboolean streams = index == plan->schedule->passes->len - 1 && pass->reduction == NULL
                     && !run->is_in_place && gt_should_stream (plan->size);

  for (guint i = 0; i < code->n_arrays; i++)
    {
      const GtRegisterInfo *info = &code->registers[code->array_registers[i]];
      GtArrayUse *use = &self->uses[i];

      *use = (GtArrayUse){ .stage = gt_stage_for (&self->arrays[i], info->type) };
      if (i >= code->n_writes)
        use->prefetch_distance = choose_prefetch_distance (
            run, index, gt_pass_access (pass, i)->buffer, &self->arrays[i]);
      else if (run->is_in_place)
        use->is_deferred = overwrites_early (self, code, i);
      else
        use->streams = streams && info->last_use == 0;
    }
  if (pass->reduction != NULL)
    run_reduction (call, pass, self, &execution);
  else
    gt_execute (call, &execution);
}

/* Narrows the arrays of a pass to one chunk. A temporary of the band holds that chunk alone. */
static void
narrow_to_chunk (Arrays *self, const Plan *plan, const GtPass *pass, gint64 chunk)
{
  gint64 starts[GT_MAX_RANK];

  for (gint axis = pass->shape->rank - 1; axis >= 0; axis--)
    {
      gint64 length = pass->shape->lengths[axis];
      gint64 n_places = axis == plan->cut_axis ? plan->n_cuts : length;
      gint64 step = axis == plan->cut_axis ? plan->cut_step : 1;

      self->shape[axis] = length;
      if (axis > plan->cut_axis)
        continue;
      starts[axis] = chunk % n_places * step;
      self->shape[axis] = MIN (step, length - starts[axis]);
      chunk /= n_places;
    }
  for (guint i = 0; i < gt_pass_count_accesses (pass); i++)
    {
      const GtTemporary *temporary =
          gt_schedule_temporary (plan->schedule, gt_pass_access (pass, i)->buffer);

      self->arrays[i].shape = self->shape;
      for (gint axis = 0; axis <= plan->cut_axis && (temporary == NULL || temporary->slot < 0);
           axis++)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a pass has the row axes. */
        self->arrays[i].offset += starts[axis] * self->arrays[i].strides[axis];
    }
}

static void
run_chunks (gint64 begin, gint64 end, gpointer data)
{
  Run *run = data;
  const Plan *plan = run->plan;
  const GtSchedule *schedule = plan->schedule;
  GtCall *call = GT_CALL ("", NULL);
  Arrays arrays;

  init_arrays (&arrays, plan);
  for (gint slot = 0; slot < schedule->n_slots; slot++)
    arrays.slots[slot] = (GtStorage){ .data = gt_cpu_scratch () + plan->slot_offsets[slot] };
  for (gint64 chunk = begin; chunk < end && !call->failed; chunk++)
    for (guint index = schedule->first_band_pass; index < schedule->passes->len && !call->failed;
         index++)
      {
        bind_arrays (&arrays, run, gt_schedule_pass (schedule, index));
        narrow_to_chunk (&arrays, plan, gt_schedule_pass (schedule, index), chunk);
        run_pass (call, &arrays, run, index);
      }
  if (call->failed)
    g_atomic_int_set (&run->lacks_memory, TRUE);
  clear_arrays (&arrays);
}

/* Temporaries of one element, which lie on the stack. An optimiser's typed graphs have no others, so
 * its step can't run out of memory between one parameter and the next. */
typedef struct
{
  gsize n_used;
  GtStorage storages[MAX_SCALARS];
  _Alignas(GT_MAX_ITEM_SIZE) gchar elements[MAX_SCALARS][GT_MAX_ITEM_SIZE];
} Scalars;

static GtStorage *
allocate_temporary (GtCall *call, Scalars *scalars, const GtValue *value)
{
  gsize next = scalars->n_used;

  if (value->shape->size != 1 || next == MAX_SCALARS)
    return gt_cpu_allocate (call, value->shape->size * gt_type_size (value->type), FALSE);
  scalars->n_used++;
  scalars->storages[next] = (GtStorage){ .data = scalars->elements[next] };
  return &scalars->storages[next];
}

static void
run_whole_pass (GtCall *call, Run *run, Arrays *arrays, Scalars *scalars, guint index)
{
  const GtSchedule *schedule = run->plan->schedule;
  const GtPass *pass = gt_schedule_pass (schedule, index);
  guint target = gt_pass_access (pass, 0)->buffer;
  const GtTemporary *temporary = gt_schedule_temporary (schedule, target);

  if (temporary != NULL)
    *gt_workspace_temporary (&run->workspace, target) =
        allocate_temporary (call, scalars, temporary->value);
  if (call->failed)
    return;
  bind_arrays (arrays, run, pass);
  run_pass (call, arrays, run, index);
  gt_workspace_finish_pass (&run->workspace, index);
}

static gint64
choose_chunk_height (const GtSchedule *schedule)
{
  gint64 row_length = 1;
  gint64 row_size = 1;

  for (guint index = schedule->first_band_pass; index < schedule->passes->len; index++)
    {
      const GtShape *shape = gt_schedule_pass (schedule, index)->shape;

      row_length = MAX (row_length, gt_product (shape->lengths + schedule->n_row_axes,
                                                shape->rank - schedule->n_row_axes));
    }
  for (gint slot = 0; slot < schedule->n_slots; slot++)
    row_size += schedule->slot_row_sizes[slot];
  return MAX (MIN (CHUNK_LENGTH / row_length, GT_MAX_BAND_ROW_SIZE / row_size), 1);
}

/* Only a fused run can prefetch. */
static gdouble
fused_work (const Plan *self, guint index)
{
  const GtBytecode *code = &self->bytecodes[index];
  gdouble size = (gdouble) gt_schedule_pass (self->schedule, index)->shape->size;

  return gt_bytecode_has_fused_runs (code) ? (gdouble) (code->cost + code->n_arrays) * size : 0;
}

static void
cut_band (Plan *self)
{
  G_STATIC_ASSERT (GT_BAND_SCRATCH + GT_MAX_BAND_ROW_SIZE
                       + (gint64) GT_MAX_BAND_SLOTS * GT_ALIGNMENT
                   <= GT_SCRATCH_SIZE);

  const GtSchedule *schedule = self->schedule;
  const gint64 *lengths = gt_schedule_pass (schedule, schedule->first_band_pass)->shape->lengths;
  gint64 height = choose_chunk_height (schedule);
  gint64 offset = GT_BAND_SCRATCH;

  for (gint slot = 0; slot < schedule->n_slots; slot++)
    {
      self->slot_offsets[slot] = offset;
      offset += gt_round_up (height * schedule->slot_row_sizes[slot], GT_ALIGNMENT);
    }
  for (self->cut_axis = schedule->n_row_axes - 1;
       self->cut_axis > 0 && lengths[self->cut_axis] <= height; self->cut_axis--)
    height /= lengths[self->cut_axis];
  self->cut_step = MIN (height, lengths[self->cut_axis]);
  self->n_cuts = (lengths[self->cut_axis] - 1) / height + 1;
  self->n_chunks = self->n_cuts * gt_product (lengths, self->cut_axis);

  self->costliest_band_pass = schedule->first_band_pass;
  for (guint index = schedule->first_band_pass; index < schedule->passes->len; index++)
    if (fused_work (self, index) > fused_work (self, self->costliest_band_pass))
      self->costliest_band_pass = index;
}

static void
free_plan (GtPlan *plan)
{
  Plan *self = (Plan *) plan;

  for (guint index = 0; index < self->schedule->passes->len; index++)
    gt_bytecode_clear (&self->bytecodes[index]);
  g_free (self->bytecodes);
  gt_schedule_free (self->schedule);
  g_free (self);
}

/* In bytes, but capped so that a sum of these can't overflow. */
static gint64
size_of (const GtValue *value)
{
  return MIN (value->shape->size, G_MAXINT) * gt_type_size (value->type);
}

static GtPlan *
compile (const GtTypedGraph *typed)
{
  Plan *self = g_new0 (Plan, 1);

  self->plan = (GtPlan){ free_plan };

  self->schedule = gt_schedule_new (typed);
  self->bytecodes = g_new (GtBytecode, self->schedule->passes->len);
  for (guint index = 0; index < self->schedule->passes->len; index++)
    {
      const GtPass *pass = gt_schedule_pass (self->schedule, index);

      self->bytecodes[index] = gt_compile_pass (pass);
      self->n_arrays = MAX (self->n_arrays, gt_pass_count_accesses (pass) + 1);
      self->rank = MAX (self->rank, pass->shape->rank);
    }
  for (guint index = 0; index < typed->values->len; index++)
    if (gt_typed_graph_value (typed, index)->kind == GT_VALUE_INPUT)
      self->size += size_of (gt_typed_graph_value (typed, index));
  for (guint i = 0; i < typed->outputs->len; i++)
    self->size += size_of (gt_typed_graph_output (typed, i)->value);
  if (self->schedule->first_band_pass < self->schedule->passes->len)
    cut_band (self);
  return &self->plan;
}

gboolean
gt_cpu_graph (GtCall *call, const GtJob *job)
{
  const GtGraphParameters *graph = job->parameters;
  const Plan *plan =
      (const Plan *) gt_typed_graph_get_plan (call, graph->typed, GT_PLAN_CPU, compile);
  Run run = { plan, .is_in_place = graph->is_in_place };
  Scalars scalars;
  Arrays arrays;

  if (plan == NULL)
    return FALSE;
  scalars.n_used = 0;
  gt_workspace_init (&run.workspace, plan->schedule, job->inputs, job->outputs);
  init_arrays (&arrays, plan);
  for (guint index = 0; index < plan->schedule->first_band_pass && gt_check_not_cancelled (call);
       index++)
    run_whole_pass (call, &run, &arrays, &scalars, index);
  clear_arrays (&arrays);
  if (plan->n_chunks > 0 && !call->failed)
    gt_parallel_for (call, plan->n_chunks, 1, run_chunks, &run);

  gt_workspace_clear (&run.workspace);
  return gt_finish_execution (call, run.lacks_memory);
}
