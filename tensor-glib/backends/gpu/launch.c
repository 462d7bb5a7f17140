#include "backends/gpu/launch.h"

#include "backends/gpu/memory.h"

/* Beside the GTensorBufferKinds. */
#define CONSTANT (GTENSOR_BUFFER_KIND_WORKGROUP + 1)

/* It has no padding, being part of a key. */
typedef struct
{
  GtName name;
  guint16 kind;
  guint16 type;
  guint32 addressing;
  /* The bits of a constant, or the length of a workgroup buffer. */
  guint64 value;
} Binding;

void
gt_launch_init (GtLaunch *self, GtGpu *gpu, gboolean is_wide)
{
  self->gpu = gpu;
  self->index_type = is_wide ? GT_I64 : GT_I32;
  self->n_spaces = 0;
  self->bindings = g_array_sized_new (FALSE, FALSE, sizeof (Binding), 48);
  self->arguments = g_array_sized_new (FALSE, FALSE, sizeof (GtLaunchArgument), 32);
  self->library = "";
  self->evaluate = (GtSymbol){ .kind = GT_SYMBOL_FUNCTION };
  gt_gpu_kernel_key_init (&self->key, gpu);
  gt_launch_add_literal (self, "is_wide", GT_BOOLEAN_VALUE (is_wide));
}

void
gt_launch_clear (GtLaunch *self)
{
  gt_key_clear (&self->key);
  g_array_unref (self->arguments);
  g_array_unref (self->bindings);
}

static void
add_buffer (GtLaunch *self, Binding binding, GtLaunchArgument argument)
{
  g_array_append_val (self->bindings, binding);
  g_array_append_val (self->arguments, argument);
}

static void
add_array (GtLaunch *self, GtName name, GTensorBufferKind kind, const GtArray *array)
{
  add_buffer (self,
              (Binding){ name, kind, array->type,
                         .addressing = gt_array_is_aligned (array) ? GT_ADDRESS_BYTES
                                                                   : GT_ADDRESS_UNALIGNED },
              (GtLaunchArgument){ array->storage, .offset = array->offset });
}

void
gt_launch_add_input (GtLaunch *self, GtName name, const GtArray *array)
{
  add_array (self, name, GTENSOR_BUFFER_KIND_READ, array);
}

void
gt_launch_add_output (GtLaunch *self, GtName name, const GtArray *array)
{
  add_array (self, name, GTENSOR_BUFFER_KIND_READ_WRITE, array);
}

void
gt_launch_add_packed (GtLaunch *self, const gchar *name, const GtArray *array)
{
  add_buffer (self,
              (Binding){ GT_NAME (name), GTENSOR_BUFFER_KIND_READ_WRITE, .type = array->type },
              (GtLaunchArgument){ array->storage, .offset = array->offset });
}

void
gt_launch_add_workgroup (GtLaunch *self, GtName name, GtType type, gint64 length)
{
  add_buffer (self, (Binding){ name, GTENSOR_BUFFER_KIND_WORKGROUP, type, .value = length },
              (GtLaunchArgument){ 0 });
}

void
gt_launch_add_element (GtLaunch *self, GtName name, GtType type, GtElement value)
{
  add_buffer (self, (Binding){ name, GTENSOR_BUFFER_KIND_UNIFORM, .type = type },
              (GtLaunchArgument){ .value = value });
}

static GtElement
as_element (GTensorScalar value, GtType type)
{
  GtElement element = { .complex128 = 0 };

  gt_scalar_store (&value, type, &element);
  return element;
}

void
gt_launch_add_number (GtLaunch *self, GtName name, GtType type, GTensorScalar value)
{
  gt_launch_add_element (self, name, type, as_element (value, type));
}

void
gt_launch_add_constant (GtLaunch *self, GtName name, GtType type, GTensorScalar value)
{
  g_array_append_vals (self->bindings,
                       &(Binding){ name, CONSTANT, type, .value = as_element (value, type).uint64 },
                       1);
}

/* What divide_by_length() of common.kernel needs. */
static void
add_divisor (GtLaunch *self, gint space, gint axis, gint64 length)
{
  gt_launch_add_number (self, GT_NUMBERED ("length", space, axis), self->index_type,
                        GT_INT64 (length));
  if (self->index_type == GT_I32)
    {
      gint shift = 31 + gt_log2_up (length);

      gt_launch_add_number (self, GT_NUMBERED ("inverse", space, axis), GT_U32,
                            GT_INT64 (((gint64) 1 << shift) / length + 1));
      gt_launch_add_number (self, GT_NUMBERED ("shift", space, axis), GT_U32, GT_INT64 (shift));
    }
}

void
gt_launch_add_space (GtLaunch *self, const GtSpace *space)
{
  gint id = self->n_spaces++;
  /* With axes of length 1 added, few ranks serve for all. */
  gint rank = MAX (1 << gt_log2_up (space->rank), space->size < GT_LARGE_SIZE ? 2 : 1);

  gt_launch_add_constant (self, GT_NUMBERED ("rank", id), GT_I64, GT_INT64 (rank));
  for (gint axis = 0; axis < rank; axis++)
    {
      if (axis > 0)
        add_divisor (self, id, axis, axis < space->rank ? space->lengths[axis] : 1);
      for (guint i = 0; i < space->operands.n_arrays; i++)
        gt_launch_add_number (self, GT_NUMBERED ("stride", id, (gint) i, axis), self->index_type,
                              GT_INT64 (gt_space_stride (space, i, axis)));
    }
}

static const Binding *
get_binding (const GtLaunch *self, guint index)
{
  return &g_array_index (self->bindings, Binding, index);
}

/* Numbers that don't fit among a kernel's parameters go to a table in the GPU's memory, 8 bytes to
 * each. These are the types that such a table is read as, one bit each. */
static guint
find_table_types (const GtLaunch *self)
{
  GtParameterTotal total = { 0 };
  guint types = 0;

  for (guint i = 0; i < self->bindings->len; i++)
    {
      const Binding *binding = get_binding (self, i);

      if (binding->kind != CONSTANT)
        gt_parameter_total_add (&total, binding->kind, binding->type);
      types |= binding->kind == GTENSOR_BUFFER_KIND_UNIFORM ? 1U << binding->type : 0;
    }
  return gt_parameter_total_fits (&total, self->gpu) ? 0 : types;
}

/* Replaces the arguments that are numbers with the table, which comes first, once for each of @types. */
static GtStorage *
move_to_table (GtCall *call, GtLaunch *self, guint types)
{
  GtLaunchArgument *arguments = (GtLaunchArgument *) self->arguments->data;
  g_autoptr (GArray) table = g_array_new (FALSE, TRUE, sizeof (guint64));
  gint64 size = self->bindings->len * (gint64) sizeof (guint64);
  GtStorage *storage = gt_gpu_storage_new (call, self->gpu, size);
  guint n_kept = 0;

  g_array_set_size (table, self->bindings->len);
  for (guint i = 0, next = 0; i < self->bindings->len; i++)
    if (get_binding (self, i)->kind == GTENSOR_BUFFER_KIND_UNIFORM)
      g_array_index (table, guint64, i) = arguments[next++].value.uint64;
    else if (get_binding (self, i)->kind != CONSTANT)
      arguments[n_kept++] = arguments[next++];
  g_array_set_size (self->arguments, n_kept);
  for (; types != 0; types &= types - 1)
    g_array_prepend_vals (self->arguments, &(GtLaunchArgument){ .storage = storage }, 1);
  if (storage != NULL)
    gt_gpu_write (call, storage, 0, table->data, size);
  return storage;
}

static GtSymbol *
declare_buffer (GtLowering *lowering, GtBuffer buffer)
{
  GArray *buffers = lowering->program->interface.buffers;

  g_array_append_val (buffers, buffer);
  return gt_lowering_new_symbol (lowering,
                                 (GtSymbol){ GT_SYMBOL_BUFFER, .position = buffers->len - 1 });
}

/* @tables has the table of each type that there is one of. */
static GtSymbol *
make_symbol (GtLowering *lowering, const Binding *binding, guint index, GtSymbol *const *tables)
{
  GtChecker *checker = &lowering->checker;
  GtTerm term;

  if (binding->kind == CONSTANT)
    {
      term = gt_term_literal (checker, gt_scalar_load (binding->type, &binding->value));
      if (binding->type != GT_I64 && binding->type != GT_BOOL)
        term = gt_term_cast (checker, term, binding->type);
    }
  else if (binding->kind == GTENSOR_BUFFER_KIND_UNIFORM && tables[binding->type] != NULL)
    term = gt_lowering_load (lowering, tables[binding->type]->position,
                             gt_term_literal (checker, GT_INT64 (index * sizeof (guint64))),
                             GT_NO_PLACE);
  else
    return declare_buffer (lowering, (GtBuffer){ (gchar *) binding->name.stem, binding->kind,
                                                 binding->type, (gint64) binding->value,
                                                 .addressing = binding->addressing });
  return gt_lowering_new_value (lowering, term);
}

static GtProgram *
instantiate (GtCall *call, const GtLaunch *self, guint table_types, const gchar *source)
{
  g_autoptr (GArray) buffers = g_array_new (FALSE, FALSE, sizeof (GtBuffer));
  GtSymbol *tables[GT_N_TYPES] = { NULL };
  g_auto (GtFaults) faults;
  GtLowering lowering;
  GtProgram *program;

  gt_faults_init (&faults);
  gt_lowering_init (&lowering,
                    &(GtInterface){ { GT_GROUP_SIZE, 1, 1 }, buffers, TRUE, self->index_type },
                    &faults, TRUE);
  for (GtType type = 0; type < GT_N_TYPES; type++)
    if (table_types & 1U << type)
      tables[type] = declare_buffer (&lowering, (GtBuffer){ NULL, GTENSOR_BUFFER_KIND_READ, type,
                                                            .addressing = GT_ADDRESS_BYTES });
  for (guint i = 0; i < self->bindings->len; i++)
    {
      const GtName *name = &get_binding (self, i)->name;

      gt_lowering_bind (&lowering, name->stem, name->numbers, name->n_numbers,
                        make_symbol (&lowering, get_binding (self, i), i, tables));
    }
  gt_lowering_bind (&lowering, "evaluate", NULL, 0,
                    gt_lowering_new_symbol (&lowering, self->evaluate));

  gt_lower_generic_text (&lowering, gt_common_kernel);
  gt_lower_generic_text (&lowering, self->library);
  gt_lower_generic_text (&lowering, source);
  program = gt_lowering_finish (&lowering);
  gt_faults_report (&faults, call);
  return program;
}

gboolean
gt_launch_run (GtCall *call, GtLaunch *self, gint64 n_groups, const gchar *source)
{
  guint table_types = find_table_types (self);
  g_autoptr (GtGpuKernel) kernel = NULL;
  GtStorage *table;

  if (n_groups == 0 || !gt_gpu_check_ready (call, self->gpu))
    return !call->failed;

  gt_key_append (&self->key, (const gchar *[]){ source, self->library }, 2 * sizeof source);
  gt_key_append (&self->key, self->bindings->data, self->bindings->len * sizeof (Binding));
  gt_key_append_number (&self->key, self->bindings->len);
  kernel = gt_cache_look_up (&self->key);
  if (kernel == NULL)
    {
      g_autoptr (GtProgram) program = instantiate (call, self, table_types, source);

      kernel = gt_gpu_kernel_new (call, self->gpu, program, &self->key);
    }
  table = kernel != NULL && table_types != 0 ? move_to_table (call, self, table_types) : NULL;

  if (!call->failed)
    gt_gpu_kernel_launch (call, kernel, (const GtLaunchArgument *) self->arguments->data,
                          (gint64[]){ n_groups, 1, 1 });
  g_clear_pointer (&table, gt_storage_unref);
  return !call->failed;
}
