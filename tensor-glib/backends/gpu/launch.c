#include "backends/gpu/launch.h"

#include "backends/gpu/memory.h"

#include <stdlib.h>
#include <string.h>

/* It has no padding, being part of a key. */
typedef struct
{
  GtName name;
  guint16 kind;
  guint16 type;
  guint32 is_aligned;
} Parameter;

void
gt_launch_init (GtLaunch *self, GtGpu *gpu, gboolean is_wide)
{
  self->gpu = gpu;
  self->index_type = is_wide ? GT_I64 : GT_I32;
  self->types[0] = self->types[1] = GT_BOOL;
  self->parameters = g_array_sized_new (FALSE, FALSE, sizeof (Parameter), 24);
  self->arguments = g_array_sized_new (FALSE, FALSE, sizeof (GtLaunchArgument), 24);
  self->n_spaces = 0;
  gt_gpu_kernel_key_init (&self->key, gpu);
}

void
gt_launch_clear (GtLaunch *self)
{
  gt_key_clear (&self->key);
  g_array_unref (self->arguments);
  g_array_unref (self->parameters);
}

static void
add_array (GtLaunch *self, GtName name, GTensorBufferKind kind, const GtArray *array)
{
  g_array_append_vals (self->parameters,
                       &(Parameter){ name, kind, array->type, gt_array_is_aligned (array) }, 1);
  g_array_append_vals (self->arguments,
                       &(GtLaunchArgument){ .storage = array->storage, .offset = array->offset },
                       1);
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
gt_launch_add_element (GtLaunch *self, GtName name, GtType type, GtElement value)
{
  g_array_append_vals (self->parameters,
                       &(Parameter){ name, GTENSOR_BUFFER_KIND_UNIFORM, type, TRUE }, 1);
  g_array_append_vals (self->arguments, &(GtLaunchArgument){ .value = value }, 1);
}

static void
add_scalar (GtLaunch *self, GtName name, GtType type, GTensorScalar value)
{
  GtElement element = { .complex128 = 0 };

  gt_scalar_store (&value, type, &element);
  gt_launch_add_element (self, name, type, element);
}

void
gt_launch_add_number (GtLaunch *self, const gchar *name, GtType type, GTensorScalar value)
{
  add_scalar (self, GT_NAME (name), type, value);
}

void
gt_launch_add_index (GtLaunch *self, const gchar *name, gint64 value)
{
  add_scalar (self, GT_NAME (name), self->index_type, GT_INT64 (value));
}

/* A GPU divides slowly. Below 2^31, the quotient is a product, shifted (Granlund and Montgomery,
 * "Division by invariant integers using multiplication"). */
static void
add_divisor (GtLaunch *self, gint space, gint axis, gint64 length)
{
  add_scalar (self, GT_NUMBERED ("length", space, axis), self->index_type, GT_INT64 (length));
  if (self->index_type == GT_I32)
    {
      gint shift = 31 + gt_log2_up (length);

      add_scalar (self, GT_NUMBERED ("inverse", space, axis), GT_U32,
                  GT_INT64 (((gint64) 1 << shift) / length + 1));
      add_scalar (self, GT_NUMBERED ("shift", space, axis), GT_U32, GT_INT64 (shift));
    }
}

void
gt_launch_add_space (GtLaunch *self, const GtSpace *space)
{
  gint id = self->n_spaces++;
  /* With axes of length 1 added, few ranks serve for all. */
  gint rank = MAX (1 << gt_log2_up (space->rank), space->size < GT_LARGE_SIZE ? 2 : 1);

  self->ranks[id] = rank;
  self->n_arrays[id] = space->operands.n_arrays;
  for (gint axis = 0; axis < rank; axis++)
    {
      if (axis > 0)
        add_divisor (self, id, axis, axis < space->rank ? space->lengths[axis] : 1);
      for (guint i = 0; i < space->operands.n_arrays; i++)
        add_scalar (self, GT_NUMBERED ("stride", id, (gint) i, axis), self->index_type,
                    GT_INT64 (gt_space_stride (space, i, axis)));
    }
}

static const Parameter *
get_parameter (const GtLaunch *self, guint index)
{
  return &g_array_index (self->parameters, Parameter, index);
}

/* Numbers that don't fit among a kernel's parameters go to the GPU's memory, 8 bytes to each. These
 * are the types that such a table is read as, one bit each. */
static guint
find_table_types (const GtLaunch *self)
{
  GtParameterTotal total = { 0 };
  guint types = 0;

  for (guint i = 0; i < self->parameters->len; i++)
    {
      const Parameter *parameter = get_parameter (self, i);

      gt_parameter_total_add (&total, parameter->kind, parameter->type);
      types |= parameter->kind == GTENSOR_BUFFER_KIND_UNIFORM ? 1U << parameter->type : 0;
    }
  return gt_parameter_total_fits (&total, self->gpu) ? 0 : types;
}

/* Replaces the arguments that are numbers with a table of them, once for each of @types. */
static GtStorage *
move_to_table (GtCall *call, GtLaunch *self, guint types)
{
  GtLaunchArgument *arguments = (GtLaunchArgument *) self->arguments->data;
  g_autoptr (GArray) table = g_array_new (FALSE, FALSE, sizeof (guint64));
  gint64 size = self->parameters->len * (gint64) sizeof (guint64);
  GtStorage *storage = gt_gpu_storage_new (call, self->gpu, size);
  guint n_kept = 0;

  for (guint i = 0; i < self->parameters->len; i++)
    {
      g_array_append_val (table, arguments[i].value.uint64);
      if (get_parameter (self, i)->kind != GTENSOR_BUFFER_KIND_UNIFORM)
        arguments[n_kept++] = arguments[i];
    }
  g_array_set_size (self->arguments, n_kept);
  for (; types != 0; types &= types - 1)
    g_array_append_vals (self->arguments, &(GtLaunchArgument){ .storage = storage }, 1);
  if (storage != NULL)
    gt_gpu_write (call, storage, 0, table->data, size);
  return storage;
}

static void
write_name (GString *text, const gchar *before, GtName name)
{
  g_string_append (text, before);
  g_string_append (text, name.stem);
  for (gint i = 0; i < name.n_numbers; i++)
    g_string_append_printf (text, "_%d", name.numbers[i]);
}

static void
write_parameters (const GtLaunch *self, GString *text, GString *prologue, guint table_types)
{
  for (guint i = 0; i < self->parameters->len; i++)
    {
      const Parameter *parameter = get_parameter (self, i);
      const gchar *type = gt_type_name (parameter->type);

      if (parameter->kind != GTENSOR_BUFFER_KIND_UNIFORM)
        {
          write_name (text, parameter->kind == GTENSOR_BUFFER_KIND_READ ? "read " : "read_write ",
                      parameter->name);
          g_string_append_printf (text, ": %s[%s]\n", type,
                                  parameter->is_aligned ? "bytes" : "unaligned");
        }
      else if (table_types == 0)
        {
          write_name (text, "uniform ", parameter->name);
          g_string_append_printf (text, ": %s\n", type);
        }
      else
        {
          write_name (prologue, "let ", parameter->name);
          g_string_append_printf (prologue, " = table_%s[%u]\n", type,
                                  i * (guint) sizeof (guint64));
        }
    }
  for (GtType type = 0; type < GT_N_TYPES; type++)
    if (table_types & 1U << type)
      g_string_append_printf (text, "read table_%s: %s[bytes]\n", gt_type_name (type),
                              gt_type_name (type));
}

/* Expands a line that has @indent spaces, and then @mark. */
static void
write_offsets (const GtLaunch *self, GString *text, gint indent, const gchar *mark)
{
  gchar *rest;
  gint space = (gint) strtol (mark + 1, &rest, 10);
  gint use = (gint) strtol (rest, &rest, 10);
  g_autofree gchar *id = g_strdup_printf ("%d_%d", space, use);
  gint rank = self->ranks[space];

  g_string_append_printf (text, "%*slet rest_%s_%d =%s\n", indent, "", id, rank - 1, rest);
  for (gint axis = rank - 1; axis > 0; axis--)
    {
      g_string_append_printf (text, "%*slet rest_%s_%d = ", indent, "", id, axis - 1);
      if (self->index_type == GT_I32)
        g_string_append_printf (
            text, "i32(ui64(ui32(rest_%s_%d)) * inverse_%d_%d >> (shift_%d_%d & 63))\n", id, axis,
            space, axis, space, axis);
      else
        g_string_append_printf (text, "rest_%s_%d // length_%d_%d\n", id, axis, space, axis);
    }
  for (guint i = 0; i < self->n_arrays[space]; i++)
    {
      g_string_append_printf (text, "%*slet at_%s_%u = rest_%s_0 * stride_%d_%u_0", indent, "", id,
                              i, id, space, i);
      for (gint axis = 1; axis < rank; axis++)
        g_string_append_printf (text,
                                " + (rest_%s_%d - rest_%s_%d * length_%d_%d) * stride_%d_%u_%d", id,
                                axis, id, axis - 1, space, axis, space, i, axis);
      g_string_append_c (text, '\n');
    }
}

static GtProgram *
write_program (
    GtCall *call, const GtLaunch *self, guint table_types, GtBodyWriter write, gconstpointer data)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) prologue = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  g_auto (GStrv) lines = NULL;

  write (body, data);
  g_string_printf (text, "program version 1\nworkgroup_size %d\nunchecked\n%s", GT_GROUP_SIZE,
                   self->index_type == GT_I32 ? "index_type i32\n" : "");
  write_parameters (self, text, prologue, table_types);
  lines = g_strsplit (body->str, "\n", -1);
  for (gchar **line = lines; *line != NULL; line++)
    {
      gint indent = (gint) strspn (*line, " ");

      if (!g_str_has_prefix (*line, "workgroup "))
        {
          g_string_append (text, prologue->str);
          g_string_truncate (prologue, 0);
        }
      if ((*line)[indent] == '@')
        write_offsets (self, text, indent, *line + indent);
      else
        g_string_append_printf (text, "%s\n", *line);
    }
  g_string_replace (text, "$I", gt_type_name (self->index_type), 0);
  g_string_replace (text, "$T", gt_type_name (self->types[0]), 0);
  g_string_replace (text, "$U", gt_type_name (self->types[1]), 0);
  return gt_program_from_own_text (call, text->str);
}

gboolean
gt_launch_run (
    GtCall *call, GtLaunch *self, gint64 n_groups, GtBodyWriter write, gconstpointer data)
{
  guint table_types = find_table_types (self);
  g_autoptr (GtGpuKernel) kernel = NULL;
  GtStorage *table;

  if (n_groups == 0 || !gt_gpu_check_ready (call, self->gpu))
    return !call->failed;

  gt_key_append (&self->key, &write, sizeof write);
  gt_key_append (&self->key, self->types, sizeof self->types);
  gt_key_append_number (&self->key, self->index_type);
  gt_key_append (&self->key, self->parameters->data, self->parameters->len * sizeof (Parameter));
  gt_key_append_number (&self->key, self->parameters->len);
  kernel = gt_cache_look_up (&self->key);
  if (kernel == NULL)
    {
      g_autoptr (GtProgram) program = write_program (call, self, table_types, write, data);

      kernel = gt_gpu_kernel_new (call, self->gpu, program, &self->key);
    }
  table = kernel != NULL && table_types != 0 ? move_to_table (call, self, table_types) : NULL;

  /* Workgroup buffers are declared last, and their arguments aren't looked at. */
  if (!call->failed)
    gt_gpu_kernel_launch (call, kernel, (const GtLaunchArgument *) self->arguments->data,
                          (gint64[]){ n_groups, 1, 1 });
  g_clear_pointer (&table, gt_storage_unref);
  return !call->failed;
}

static void
write_for_each (GString *body, gconstpointer data)
{
  g_string_append (body, "let item = global_id(0)\nif item >= n_items: return\n");
  g_string_append (body, data);
}

gboolean
gt_launch_for_each (GtCall *call, GtLaunch *self, gint64 n_items, const gchar *body)
{
  gt_launch_add_index (self, "n_items", n_items);
  gt_key_append_number (&self->key, (gintptr) body);
  return gt_launch_run (call, self, gt_divide_up (n_items, GT_GROUP_SIZE), write_for_each, body);
}
