/* A typed graph made ready for the CPU: its passes one after another, and then its band slab by slab. */

#include "backends/cpu/backend.h"
#include "backends/cpu/elementwise/fused.h"
#include "ir/workspace.h"
#include "runtime/platform.h"
#include "runtime/pool.h"

/* The elements of the widest pass that a band takes at once. What it reads, keeps and writes of so
 * many fits the L2 cache, and they are enough to hide the cost of starting each pass. */
#define SLAB_LENGTH 16384

/* Operands of more bytes than this come from beyond the L2 cache.  */
#define DISTANT_SIZE ((gint64) 1 << 20)

#define MAX_NUMBERS 16

typedef struct
{
  GtPlan plan;
  GtSchedule *schedule;
  GtRoutine *routines;
  /* The most that any one pass needs. */
  gsize n_arrays;
  gint rank;
  /* The bytes of the inputs and outputs. */
  gint64 size;

  /* A slab is one index of the row axes before the cut one, some of that, and all of the later. */
  gint cut_axis;
  gint64 cut_step;
  gint64 n_cuts;
  gint64 n_slabs;
  guint costliest_band_pass;
  gint64 slot_offsets[GT_MAX_BAND_SLOTS];
} Plan;

typedef struct
{
  const Plan *plan;
  GtWorkspace workspace;
  gboolean is_in_place;
  gint lacks_memory;
} Run;

/* Room for the arrays of a pass, which is on the stack unless there are many. */
typedef struct
{
  GtArray *arrays;
  GtTraffic *traffic;
  gint64 *strides;
  GtStorage slots[GT_MAX_BAND_SLOTS];
  gint64 shape[GT_MAX_RANK];
  gint64 room[256];
} Arrays;

static void
init_arrays (Arrays *self, const Plan *plan)
{
  gsize size =
      plan->n_arrays * (sizeof (GtArray) + sizeof (GtTraffic) + plan->rank * sizeof (gint64));

  self->strides = size <= sizeof self->room ? self->room : g_malloc (size);
  self->traffic = (GtTraffic *) (self->strides + plan->n_arrays * plan->rank);
  self->arrays = (GtArray *) (self->traffic + plan->n_arrays) + 1;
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

static gboolean
overwrites_early (const Arrays *self, const GtRoutine *routine, guint write)
{
  const GtPass *pass = routine->pass;

  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    if (gt_array_data (&self->arrays[i]) == gt_array_data (&self->arrays[write])
        && routine->last_uses[gt_pass_access (pass, i)->step] > gt_pass_access (pass, write)->step)
      return TRUE;
  return FALSE;
}

/* A band prefetches its next slab while it computes, since it starts on each with a bare reduction. */
static void
plan_traffic (Arrays *self, const Run *run, guint index)
{
  const Plan *plan = run->plan;
  const GtRoutine *routine = &plan->routines[index];
  const GtPass *pass = routine->pass;
  gboolean is_last = index == plan->schedule->passes->len - 1;

  for (guint i = 0; i < pass->writes->len; i++)
    self->traffic[i] = (GtTraffic){
      .streams = is_last && pass->reduction == NULL && !run->is_in_place
                 && plan->size >= gt_platform_cache_size ()
                 && routine->last_uses[gt_pass_access (pass, i)->step] == 0
                 && gt_cpu_kernels ()->stream != NULL,
      .waits = run->is_in_place && overwrites_early (self, routine, i),
    };
  for (guint i = pass->writes->len; i < gt_pass_count_accesses (pass); i++)
    {
      guint buffer = gt_pass_access (pass, i)->buffer;

      self->traffic[i] = (GtTraffic){ 0 };
      if (buffer >= plan->schedule->n_inputs
          || gt_array_size (&run->workspace.inputs[buffer])
                 < DISTANT_SIZE / gt_type_size (self->arrays[i].type))
        continue;
      if (index < plan->schedule->first_band_pass)
        self->traffic[i].lead = GT_LEAD;
      else if (index == plan->costliest_band_pass)
        self->traffic[i].lead = self->arrays[i].strides[plan->cut_axis] * plan->cut_step;
    }
}

static gboolean
run_pass (GtCall *call, Arrays *self, const Run *run, guint index)
{
  plan_traffic (self, run, index);
  return gt_cpu_run_pass (
      call, &(GtPassRun){ &run->plan->routines[index], self->arrays, self->traffic, FALSE });
}

static void
narrow_to_slab (Arrays *self, const Plan *plan, const GtPass *pass, gint64 slab)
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
      starts[axis] = slab % n_places * step;
      self->shape[axis] = MIN (step, length - starts[axis]);
      slab /= n_places;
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
run_slabs (gint64 begin, gint64 end, gpointer data)
{
  Run *run = data;
  const Plan *plan = run->plan;
  const GtSchedule *schedule = plan->schedule;
  GtCall *call = GT_CALL ("", NULL);
  Arrays arrays;

  init_arrays (&arrays, plan);
  for (gint slot = 0; slot < schedule->n_slots; slot++)
    arrays.slots[slot] = (GtStorage){ .data = gt_cpu_scratch () + plan->slot_offsets[slot] };
  for (gint64 slab = begin; slab < end && !call->failed; slab++)
    for (guint index = schedule->first_band_pass; index < schedule->passes->len && !call->failed;
         index++)
      {
        bind_arrays (&arrays, run, gt_schedule_pass (schedule, index));
        narrow_to_slab (&arrays, plan, gt_schedule_pass (schedule, index), slab);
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
  GtStorage storages[MAX_NUMBERS];
  _Alignas(GT_MAX_ITEM_SIZE) gchar elements[MAX_NUMBERS][GT_MAX_ITEM_SIZE];
} Numbers;

static GtStorage *
allocate_temporary (GtCall *call, Numbers *numbers, const GtValue *value)
{
  gsize next = numbers->n_used;

  if (value->shape->size != 1 || next == MAX_NUMBERS)
    return gt_cpu_allocate (call, value->shape->size * gt_type_size (value->type), FALSE);
  numbers->n_used++;
  numbers->storages[next] = (GtStorage){ .data = numbers->elements[next] };
  return &numbers->storages[next];
}

static void
run_whole_pass (GtCall *call, Run *run, Arrays *arrays, Numbers *numbers, guint index)
{
  const GtSchedule *schedule = run->plan->schedule;
  const GtPass *pass = gt_schedule_pass (schedule, index);
  guint target = gt_pass_access (pass, 0)->buffer;
  const GtTemporary *temporary = gt_schedule_temporary (schedule, target);

  if (temporary != NULL)
    *gt_workspace_temporary (&run->workspace, target) =
        allocate_temporary (call, numbers, temporary->value);
  if (call->failed)
    return;
  bind_arrays (arrays, run, pass);
  run_pass (call, arrays, run, index);
  gt_workspace_finish_pass (&run->workspace, index);
}

static gboolean
run_plan (GtCall *call,
          const Plan *self,
          const GtArray *inputs,
          const GtArray *outputs,
          gboolean is_in_place)
{
  const GtSchedule *schedule = self->schedule;
  Run run = { self, .is_in_place = is_in_place };
  Numbers numbers;
  Arrays arrays;

  numbers.n_used = 0;
  gt_workspace_init (&run.workspace, schedule, inputs, outputs);
  init_arrays (&arrays, self);
  for (guint index = 0; index < schedule->first_band_pass && gt_check_not_cancelled (call); index++)
    run_whole_pass (call, &run, &arrays, &numbers, index);
  clear_arrays (&arrays);
  if (self->n_slabs > 0 && !call->failed)
    gt_parallel_for (call, self->n_slabs, 1, run_slabs, &run);

  gt_workspace_clear (&run.workspace);
  return gt_pass_run_finish (call, &(GtPassRun){ .lacks_memory = run.lacks_memory });
}

static gint64
choose_slab_height (const GtSchedule *schedule)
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
  return MAX (MIN (SLAB_LENGTH / row_length, GT_MAX_BAND_ROW_SIZE / row_size), 1);
}

static gdouble
chain_work (const GtRoutine *routine)
{
  return routine->links->len > 0 ? (gdouble) routine->cost * (gdouble) routine->pass->shape->size
                                 : 0;
}

static void
cut_band (Plan *self)
{
  G_STATIC_ASSERT (GT_BAND_SCRATCH + GT_MAX_BAND_ROW_SIZE
                       + (gint64) GT_MAX_BAND_SLOTS * GT_ALIGNMENT
                   <= GT_SCRATCH_SIZE);

  const GtSchedule *schedule = self->schedule;
  const gint64 *lengths = gt_schedule_pass (schedule, schedule->first_band_pass)->shape->lengths;
  gint64 height = choose_slab_height (schedule);
  gint64 offset = GT_BAND_SCRATCH;

  for (gint slot = 0; slot < schedule->n_slots; slot++)
    {
      self->slot_offsets[slot] = offset;
      offset += (height * schedule->slot_row_sizes[slot] + GT_ALIGNMENT - 1) / GT_ALIGNMENT
                * GT_ALIGNMENT;
    }
  for (self->cut_axis = schedule->n_row_axes - 1;
       self->cut_axis > 0 && lengths[self->cut_axis] <= height; self->cut_axis--)
    height /= lengths[self->cut_axis];
  self->cut_step = MIN (height, lengths[self->cut_axis]);
  self->n_cuts = (lengths[self->cut_axis] - 1) / height + 1;
  self->n_slabs = self->n_cuts * gt_product (lengths, self->cut_axis);

  self->costliest_band_pass = schedule->first_band_pass;
  for (guint index = schedule->first_band_pass; index < schedule->passes->len; index++)
    if (chain_work (&self->routines[index])
        > chain_work (&self->routines[self->costliest_band_pass]))
      self->costliest_band_pass = index;
}

static void
free_plan (GtPlan *plan)
{
  Plan *self = (Plan *) plan;

  for (guint index = 0; index < self->schedule->passes->len; index++)
    gt_routine_clear (&self->routines[index]);
  g_free (self->routines);
  gt_schedule_free (self->schedule);
  g_free (self);
}

/* In bytes, and small enough to add up. */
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
  self->routines = g_new (GtRoutine, self->schedule->passes->len);
  for (guint index = 0; index < self->schedule->passes->len; index++)
    {
      const GtPass *pass = gt_schedule_pass (self->schedule, index);

      gt_routine_init (&self->routines[index], pass);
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
  const GtPlan *plan = gt_typed_graph_get_plan (call, graph->typed, GT_PLAN_CPU, compile);

  return plan != NULL
         && run_plan (call, (const Plan *) plan, job->inputs, job->outputs, graph->is_in_place);
}
