/* Runs a kernel program on tensors. */

#include "backends/gpu/emit/emit.h"
#include "backends/jobs.h"
#include "core/promotion.h"
#include "core/record.h"
#include "ir/program/object.h"
#include "ops/data/copy.h"
#include "ops/data/element.h"
#include "runtime/arguments.h"
#include "runtime/task.h"

/* CUDA's, which are the tightest. */
static const gint64 max_groups[GT_GRID_RANK] = { G_MAXINT32, 65535, 65535 };

/* What a launch has for one buffer. */
typedef struct
{
  gboolean is_given;
  /* Both NULL for a uniform or a workgroup buffer. The second is packed, and may be the first. */
  GTensor *tensor;
  GTensor *working;
} Binding;

typedef struct
{
  GTensorProgram *program;
  const GtInterface *interface;
  GTensorDevice *device;
  gint64 n_groups[GT_GRID_RANK];
  Binding *bindings;
  GtLaunchArgument *arguments;
} Launch;

static void
free_launch (Launch *self)
{
  for (guint i = 0; i < self->interface->buffers->len; i++)
    {
      g_clear_object (&self->bindings[i].working);
      g_clear_object (&self->bindings[i].tensor);
    }
  g_free (self->arguments);
  g_free (self->bindings);
  g_object_unref (self->program);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Launch, free_launch)

static void
set_grid (GtCall *call, Launch *self, const gint64 *n_groups, gsize n_axes)
{
  gboolean is_sound = n_axes >= 1 && n_axes <= GT_GRID_RANK;

  for (gsize axis = 0; axis < GT_GRID_RANK; axis++)
    {
      self->n_groups[axis] = axis < n_axes ? n_groups[axis] : 1;
      is_sound &= self->n_groups[axis] >= 0;
    }
  if (!is_sound)
    gt_report (call, GTENSOR_ERROR_SHAPE, "%s is not one to three counts of workgroups",
               GT_LIST (n_groups, n_axes));
  for (gsize axis = 0; axis < GT_GRID_RANK; axis++)
    if (self->n_groups[axis] > max_groups[axis])
      gt_report (call, GTENSOR_ERROR_LIMIT, "%s workgroups are more than the limit of %s",
                 GT_LIST (n_groups, n_axes), GT_LIST (max_groups, GT_GRID_RANK));
}

static gboolean
bind_uniform (GtCall *call, const GtBuffer *buffer, GTensor *tensor, GtElement *value)
{
  GTensorScalar scalar;

  if (gt_array_size (&tensor->array) != 1)
    return gt_fail (call, SHAPE, "the uniform '%.80s' is one number, not a tensor of shape %s",
                    buffer->name, GT_SHAPE (&tensor->array));
  if (!tensor->device->is_cpu)
    return gt_fail (call, INVALID_ARGUMENT,
                    "the uniform '%.80s' is on %s; pass a plain number, or declare a 'read' buffer",
                    buffer->name, tensor->device->name);
  scalar = gt_first_element (call, tensor);
  if (!gt_kind_fits (scalar.type, buffer->type))
    return gt_fail (call, TYPE, "the uniform '%.80s' holds %s, not %s", buffer->name,
                    gt_type_name (buffer->type), gt_type_name (scalar.type));
  if (!gt_scalar_fits (&scalar, buffer->type))
    return gt_fail (call, OVERFLOW, "the integer for the uniform '%.80s' is out of range for %s",
                    buffer->name, gt_type_name (buffer->type));
  gt_scalar_store (&scalar, buffer->type, value);
  return TRUE;
}

static gboolean
bind_tensor (GtCall *call, Launch *self, const GtBuffer *buffer, GTensor *tensor, Binding *binding)
{
  if (tensor->array.type != buffer->type)
    return gt_fail (call, TYPE,
                    "the buffer '%.80s' holds %s, not %s; convert the tensor with astype",
                    buffer->name, gt_type_name (buffer->type), gt_type_name (tensor->array.type));
  if (self->device != NULL && self->device != tensor->device)
    return gt_fail (call, DEVICE,
                    "'%.80s' is on %s, and another buffer on %s; move one with to_device",
                    buffer->name, tensor->device->name, self->device->name);
  if (buffer->kind == GTENSOR_BUFFER_KIND_READ_WRITE && !tensor->is_mutable)
    return gt_fail (call, READ_ONLY,
                    "the buffer '%.80s' is read_write, and its tensor is immutable; pass a copy",
                    buffer->name);
  if (buffer->kind == GTENSOR_BUFFER_KIND_READ_WRITE && !gt_check_writable (call, tensor))
    return FALSE;
  self->device = tensor->device;
  binding->tensor = gt_tensor_hold (call, tensor);
  return !call->failed;
}

static gboolean
bind_buffer (GtCall *call, Launch *self, const gchar *name, GTensor *tensor)
{
  const GtBuffer *buffer;
  guint position;

  if (!gt_find_buffer (call, self->interface, name != NULL ? name : "", &position)
      || !gt_check_usable (call, tensor))
    return FALSE;
  buffer = gt_interface_buffer (self->interface, position);
  if (buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP)
    return gt_fail (call, INVALID_ARGUMENT, "'%.80s' is a workgroup buffer, which takes no tensor",
                    buffer->name);
  if (self->bindings[position].is_given)
    return gt_fail (call, INVALID_ARGUMENT, "the buffer '%.80s' is given twice", buffer->name);
  if (buffer->kind != GTENSOR_BUFFER_KIND_READ_WRITE && !gt_check_untracked_source (call, tensor))
    return FALSE;
  self->bindings[position].is_given = TRUE;
  return gt_buffer_is_tensor (buffer)
             ? bind_tensor (call, self, buffer, tensor, &self->bindings[position])
             : bind_uniform (call, buffer, tensor, &self->arguments[position].value);
}

static gboolean
is_written (const Launch *self, guint position)
{
  return gt_interface_buffer (self->interface, position)->kind == GTENSOR_BUFFER_KIND_READ_WRITE;
}

/* The position of another buffer whose stores may reach the tensor at @position, or else -1. */
static gint
find_overwriter (const Launch *self, guint position)
{
  for (guint i = 0; i < self->interface->buffers->len; i++)
    if (i != position && is_written (self, i)
        && gt_arrays_overlap (&self->bindings[i].tensor->array,
                              &self->bindings[position].tensor->array))
      return (gint) i;
  return -1;
}

static void
check_bindings (GtCall *call, const Launch *self)
{
  for (guint i = 0; i < self->interface->buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (self->interface, i);

      if (!self->bindings[i].is_given && buffer->kind != GTENSOR_BUFFER_KIND_WORKGROUP)
        gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT, "nothing is given for the buffer '%.80s'",
                   buffer->name);
    }
  for (guint i = 0; i < self->interface->buffers->len && !call->failed; i++)
    if (is_written (self, i) && find_overwriter (self, i) >= 0)
      gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
                 "the read_write buffers '%.80s' and '%.80s' share memory; pass a copy for one",
                 gt_interface_buffer (self->interface, i)->name,
                 gt_interface_buffer (self->interface, find_overwriter (self, i))->name);
}

/* The result has its own hold on the tensors. */
static Launch *
prepare (GtCall *call,
         GTensorProgram *program,
         const gint64 *n_groups,
         gsize n_axes,
         const gchar *const *names,
         gsize n_names,
         GTensor *const *tensors,
         gsize n_tensors)
{
  Launch *self = g_new0 (Launch, 1);

  self->program = g_object_ref (program);
  self->interface = &program->as_written->interface;
  self->bindings = g_new0 (Binding, self->interface->buffers->len + 1);
  self->arguments = g_new0 (GtLaunchArgument, self->interface->buffers->len + 1);
  set_grid (call, self, n_groups, n_axes);
  gt_check_no_nulls (call, tensors, n_tensors);
  if (n_names != n_tensors)
    gt_report (call, GTENSOR_ERROR_INVALID_ARGUMENT,
               "%" G_GSIZE_FORMAT " names for %" G_GSIZE_FORMAT " tensors", n_names, n_tensors);
  for (gsize i = 0; i < n_names && !call->failed; i++)
    bind_buffer (call, self, names[i], tensors[i]);
  check_bindings (call, self);
  self->device = self->device != NULL ? self->device : gtensor_device_get_cpu ();
  return self;
}

static void
pack (GtCall *call, Launch *self, guint position)
{
  Binding *binding = &self->bindings[position];
  GtType type = binding->tensor->array.type;
  /* The interpreter may stop half way, and a failed call must change nothing. */
  gboolean needs_copy =
      is_written (self, position) ? self->device->is_cpu : find_overwriter (self, position) >= 0;

  binding->working = needs_copy ? gt_copy (call, binding->tensor, type, GTENSOR_ORDER_ROW_MAJOR)
                                : gt_as_packed (call, binding->tensor, type);
  if (binding->working != NULL)
    self->arguments[position] =
        (GtLaunchArgument){ binding->working->array.storage, binding->working->array.offset,
                            .length = gt_array_size (&binding->working->array) };
}

static void
write_back (GtCall *call, const Binding *binding)
{
  gt_note_write (binding->tensor);
  if (binding->working != binding->tensor)
    gt_run_copy (call, gt_backend (binding->tensor), &binding->tensor->array,
                 &binding->working->array);
}

static gpointer
run (GtCall *call, gpointer data)
{
  Launch *self = data;

  if (!gt_check_not_cancelled (call) || gt_product (self->n_groups, GT_GRID_RANK) == 0)
    return NULL;
  for (guint i = 0; i < self->interface->buffers->len; i++)
    if (self->bindings[i].tensor != NULL)
      pack (call, self, i);
  if (call->failed)
    return NULL;
  if (!self->device->is_cpu)
    gt_run_primitive (gt_commit (call), self->device->backend,
                      &(GtJob){ "program", .parameters = &(GtProgramParameters){
                                               self->device, self->program->optimised,
                                               self->arguments, self->n_groups } });
  else
    gt_program_interpret (call, self->program->as_written, self->arguments, self->n_groups);
  gt_commit (call);
  for (guint i = 0; i < self->interface->buffers->len && !call->failed; i++)
    if (self->bindings[i].tensor != NULL && is_written (self, i))
      write_back (call, &self->bindings[i]);
  return NULL;
}

static const GtTaskKind launching = { "launch", run, (GDestroyNotify) free_launch, NULL };

/**
 * gtensor_program_launch: (attributes repeatable=false)
 * @self: a #GTensorProgram
 * @n_groups: (array length=n_axes) (nullable): the number of workgroups along each of one to three
 *   axes
 * @n_axes: the length of @n_groups
 * @names: (array length=n_names) (nullable): every buffer but the workgroup ones, in any order
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @error: return location for a #GError, or %NULL
 *
 * Runs the program on the device of its tensors. On the CPU, the reference interpreter runs it.
 *
 * A read or read-write buffer takes a tensor of its very type, with any shape and strides, and
 * holds its elements in row-major order. A uniform takes a literal, or a tensor of one element on
 * the CPU. A read buffer that shares memory with a read-write one keeps the values that it had at
 * the start; two read-write buffers must not share any. A launch counts as a write, and has no gradient.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_launch (GTensorProgram *self,
                        const gint64 *n_groups,
                        gsize n_axes,
                        const gchar *const *names,
                        gsize n_names,
                        GTensor *const *tensors,
                        gsize n_tensors,
                        GCancellable *cancellable,
                        GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM (self), FALSE);
  GT_REQUIRE (n_groups != NULL || n_axes == 0, FALSE);
  GT_REQUIRE (names != NULL || n_names == 0, FALSE);
  GT_REQUIRE (gt_are_tensors (tensors, n_tensors), FALSE);
  GT_REQUIRE (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);

  GtCall *call = GT_LONG_CALL (launching.name, cancellable, error);
  g_autoptr (Launch) launch =
      prepare (call, self, n_groups, n_axes, names, n_names, tensors, n_tensors);

  run (call, launch);
  return !call->failed;
}

/**
 * gtensor_program_launch_async:
 * @self: a #GTensorProgram
 * @n_groups: (array length=n_axes) (nullable): the number of workgroups along each of one to three
 *   axes
 * @n_axes: the length of @n_groups
 * @names: (array length=n_names) (nullable): every buffer but the workgroup ones, in any order
 * @n_names: the length of @names
 * @tensors: (array length=n_tensors) (nullable): the tensor for each name
 * @n_tensors: the length of @tensors
 * @cancellable: (nullable): a #GCancellable, or %NULL
 * @callback: (scope async) (nullable): what to call when it is done
 * @user_data: data for @callback
 *
 * Starts gtensor_program_launch() on another thread. Until it is finished, don't write to the
 * tensors, nor read the read-write ones.
 *
 * Since: 1.0
 */
void
gtensor_program_launch_async (GTensorProgram *self,
                              const gint64 *n_groups,
                              gsize n_axes,
                              const gchar *const *names,
                              gsize n_names,
                              GTensor *const *tensors,
                              gsize n_tensors,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data)
{
  g_return_if_fail (GTENSOR_IS_PROGRAM (self));
  g_return_if_fail (n_groups != NULL || n_axes == 0);
  g_return_if_fail (names != NULL || n_names == 0);
  g_return_if_fail (gt_are_tensors (tensors, n_tensors));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  GError *error = NULL;
  Launch *launch = prepare (GT_CALL (launching.name, &error), self, n_groups, n_axes, names,
                            n_names, tensors, n_tensors);

  gt_task_start (&launching, self, launch, error, cancellable, callback, user_data);
}

/**
 * gtensor_program_launch_finish:
 * @self: a #GTensorProgram
 * @result: what the callback was given
 * @error: return location for a #GError, or %NULL
 *
 * Tells how gtensor_program_launch_async() ended.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_launch_finish (GTensorProgram *self, GAsyncResult *result, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM (self), FALSE);
  GT_REQUIRE (result != NULL, FALSE);
  GT_REQUIRE (gt_task_is_valid (&launching, result), FALSE);

  gboolean has_failed = g_task_had_error (G_TASK (result));

  gt_task_finish (result, error);
  return !has_failed;
}

/**
 * gtensor_program_to_source:
 * @self: a #GTensorProgram
 * @dialect: the language
 * @error: return location for a #GError, or %NULL
 *
 * Gives the source that a device compiles for the program, once common subexpressions and dead
 * code are gone. It needs no device or driver. Complex types are an error.
 *
 * Returns: (transfer full): the source, whose entry point is `gt_main`, or %NULL on error
 *
 * Since: 1.0
 */
gchar *
gtensor_program_to_source (GTensorProgram *self, GTensorDialect dialect, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM (self), NULL);

  GtCall *call = GT_CALL ("to_source", error);

  if (!gt_check_choice (call, "dialect", dialect, GTENSOR_DIALECT_CUDA))
    return NULL;
  return gt_emit (call, self->optimised, dialect, (GtEmulation){ 0 });
}
