/* Translates a checked program to OpenCL C or CUDA C. Each command becomes one line, and what is the
 * same in every kernel comes from the device library. */

#include "backends/gpu/emit/emit.h"

#include "backends/gpu/emit/device-library.h"
#include "ir/message.h"
#include "ir/program/command.h"
#include "ir/vocabulary.h"

#include <string.h>

/* The words in which OpenCL C and CUDA C differ, outside the device library. */
typedef struct
{
  /* What comes before the axis in each id. CUDA computes the global one from the others. */
  const gchar *ids[GT_N_IDS];
  const gchar *axes[GT_GRID_RANK];
  const gchar *barrier;
  const gchar *workgroup_memory;
  const gchar *int64;
} Dialect;

static const Dialect dialects[] = {
  [GTENSOR_DIALECT_OPENCL] = {
    { [GT_ID_GLOBAL] = "get_global_id (", [GT_ID_LOCAL] = "get_local_id (", [GT_ID_GROUP] = "get_group_id (", [GT_ID_N_GROUPS] = "get_num_groups (" },
    { "0)", "1)", "2)" }, "barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)", "__local", "long",
  },
  [GTENSOR_DIALECT_CUDA] = {
    { [GT_ID_LOCAL] = "threadIdx.", [GT_ID_GROUP] = "blockIdx.", [GT_ID_N_GROUPS] = "gridDim." },
    { "x", "y", "z" }, "__syncthreads ()", "__shared__", "long long",
  },
};

typedef struct
{
  const GtProgram *program;
  const Dialect *dialect;
  gboolean is_cuda;
  GtDeviceLibrary library;
  GString *text;
  gint depth;
  /* What stands for the value of each command so far, and for each buffer. */
  GPtrArray *values;
  GPtrArray *buffers;
} Emitter;

#define APPEND(self, ...) g_string_append_printf ((self)->text, __VA_ARGS__)

static GString *
begin_line (Emitter *self)
{
  APPEND (self, "%*s", 2 + 4 * self->depth, "");
  return self->text;
}

/* The text of a call of the library's function @name, of one operand. */
static gchar *
write_call (Emitter *self, const gchar *name, GtType type, const gchar *operand)
{
  GString *text = g_string_new (NULL);

  gt_device_library_call (&self->library, text,
                          (GtFunctionUse){ name, type, .operands = { operand } });
  return g_string_free (text, FALSE);
}

/* The number keeps names apart, from each other and from the compiler's. */
static gchar *
make_name (gchar letter, guint number, const gchar *name)
{
  gboolean is_usable = name != NULL && g_str_is_ascii (name) && strlen (name) <= 64;

  return g_strdup_printf ("%c%u%s%s", letter, number, is_usable ? "_" : "", is_usable ? name : "");
}

static gboolean
is_emulated (const Emitter *self, GtType type)
{
  return type == GT_F64 && self->library.emulation.f64;
}

static gchar *
write_constant (Emitter *self, const GtCommand *command)
{
  GTensorScalar scalar = gt_scalar_load (command->type, &command->constant);
  const gchar *type = gt_type_name (command->type);
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (command->type == GT_BOOL)
    return g_strdup (scalar.value.boolean ? "true" : "false");
  if (gt_type_is (command->type, GT_UNSIGNED))
    return g_strdup_printf ("(%s) %" G_GUINT64_FORMAT "U", type, scalar.value.uint64);
  if (gt_type_is (command->type, GT_SIGNED))
    return scalar.value.int64 == G_MININT64
               ? g_strdup ("(i64) 0x8000000000000000U")
               : g_strdup_printf ("(%s) %" G_GINT64_FORMAT, type, scalar.value.int64);
  if (gt_type_is (command->type, GT_REAL) && isfinite (scalar.value.real)
      && !is_emulated (self, command->type))
    {
      g_ascii_formatd (digits, sizeof digits, command->type == GT_F32 ? "%.9g" : "%.17g",
                       scalar.value.real);
      return g_strdup_printf (digits[0] == '-' ? "(%s%s%s)" : "%s%s%s", digits,
                              strpbrk (digits, ".e") == NULL ? ".0" : "",
                              command->type == GT_F32 ? "f" : "");
    }
  g_snprintf (digits, sizeof digits, "0x%" G_GINT64_MODIFIER "xU", command->constant.uint64);
  return write_call (self, "from_bits", command->type, digits);
}

static GtType
operand_type (const Emitter *self, const GtCommand *command, gint i)
{
  return gt_program_command (self->program, command->operands[i])->type;
}

static GtFunctionUse
use_for (const Emitter *self, const GtCommand *command, const gchar *name, GtType type)
{
  GtFunctionUse use = { name, .type = type };

  for (gint i = 0; i < command->n_operands; i++)
    use.operands[i] = self->values->pdata[command->operands[i]];
  return use;
}

static void
append_id (Emitter *self, const GtCommand *command)
{
  const gchar *axis = self->dialect->axes[command->target];
  const gchar *type = gt_type_name (command->type);

  if (self->dialect->ids[command->code] != NULL)
    APPEND (self, "(%s) %s%s", type, self->dialect->ids[command->code], axis);
  else
    APPEND (self, "(%s) ((u%s) blockIdx.%s * blockDim.%s + threadIdx.%s)", type, type, axis, axis,
            axis);
}

static void
append_operation (Emitter *self, const GtCommand *command)
{
  const GtOpInfo *info = &gt_operations[command->code];
  GtFunctionUse use =
      use_for (self, command, info->name, operand_type (self, command, info->arity - 1));
  gboolean is_signed_first = use.type == GT_U64;

  if (info->result != GT_RESULT_COMPARISON || operand_type (self, command, 0) == use.type)
    {
      gt_device_library_apply (&self->library, self->text, use);
      return;
    }
  /* It compares an i64 with a ui64. */
  gt_device_library_call (&self->library, g_string_append (self->text, is_signed_first ? "" : "-"),
                          (GtFunctionUse){ "order", GT_I64,
                                           .operands = { use.operands[!is_signed_first],
                                                         use.operands[is_signed_first] } });
  APPEND (self, " %s 0", gt_operator_of (command->code)->symbol);
}

/* The library's function for a cast, or one with no name if C's own cast will do. Halves come and go
 * only through f32. */
static GtFunctionUse
find_cast (const Emitter *self, GtType from, GtType to)
{
  const gchar *name = NULL;

  if (is_emulated (self, from) && to == GT_F32)
    return (GtFunctionUse){ "to_f32", .type = from };
  if (is_emulated (self, from) && to == GT_BOOL)
    return (GtFunctionUse){ "magnitude", .type = from };
  if (is_emulated (self, from))
    name = "from_soft_f64";
  else if (is_emulated (self, to))
    name = from == GT_F32 ? "from_f32" : gt_type_is (from, GT_SIGNED) ? "from_i64" : "from_ui64";
  else if (gt_type_is (to, GT_HALF))
    name = "narrow";
  else if (gt_type_is (from, GT_REAL) && gt_type_is (to, GT_INTEGER))
    name = from == GT_F32 ? "from_f32" : "from_f64";
  return (GtFunctionUse){ name, .type = to };
}

static void
append_cast (Emitter *self, const gchar *operand, GtType from, GtType to)
{
  g_autofree gchar *wide = NULL;
  GtFunctionUse cast;

  if (gt_type_is (from, GT_HALF) || (gt_type_is (to, GT_HALF) && from != GT_F32))
    {
      wide =
          write_call (self, gt_type_is (from, GT_HALF) ? "widen" : "round_to_odd", from, operand);
      operand = wide;
      from = GT_F32;
    }
  cast = find_cast (self, from, to);
  cast.operands[0] = operand;
  if (from != to && cast.name != NULL)
    gt_device_library_call (&self->library, self->text, cast);
  else if (from != to && to != GT_BOOL)
    APPEND (self, "(%s) %s", gt_type_name (to), operand);
  else
    g_string_append (self->text, operand);
  g_string_append (self->text, to == GT_BOOL ? " != 0" : "");
}

/* A bool is a byte in memory. */
static const gchar *
stored_type (GtType type)
{
  return gt_type_name (type == GT_BOOL ? GT_U8 : type);
}

static void
append_length (Emitter *self, const GtCommand *command)
{
  const GtBuffer *buffer = gt_command_buffer (self->program, command);

  if (gt_buffer_is_tensor (buffer))
    APPEND (self, "length%u", command->target);
  else
    APPEND (self, "%" G_GINT64_FORMAT, buffer->length);
}

/* Puts the test of the index between @before and @after, where the program has such tests. */
static void
append_guard (Emitter *self, const GtCommand *command, const gchar *before, const gchar *after)
{
  if (self->program->interface.is_unchecked)
    return;
  APPEND (self, "%s(ui64) %s < (ui64) ", before,
          (gchar *) self->values->pdata[command->operands[0]]);
  append_length (self, command);
  g_string_append (self->text, after);
}

static const gchar *
atomic_name (const GtCommand *command)
{
  return gt_function_name (&(GtNode){ GT_NODE_ATOMIC, .code = command->code });
}

/* A load, a store or an atomic. */
static void
append_access (Emitter *self, const GtCommand *command)
{
  const GtBuffer *buffer = gt_command_buffer (self->program, command);
  const gchar *name = self->buffers->pdata[command->target];
  gboolean stores = command->kind == GT_COMMAND_STORE;
  GtFunctionUse use = use_for (self, command, NULL, buffer->type);
  g_autoptr (GString) place = g_string_new (NULL);

  if (command->kind == GT_COMMAND_ATOMIC)
    use.name = atomic_name (command);
  else if (buffer->addressing == GT_ADDRESS_UNALIGNED)
    use.name = stores ? "store_bytes" : "load_bytes";
  g_string_append (place, use.name != NULL ? "&" : "");
  if (buffer->addressing == GT_ADDRESS_BYTES)
    g_string_append_printf (place, "*(%s%s *) (%s + %s)",
                            gt_address_space (self->library.dialect, FALSE),
                            stored_type (buffer->type), name, use.operands[0]);
  else
    g_string_append_printf (place, "%s[%s]", name, use.operands[0]);
  use.operands[0] = place->str;
  use.is_in_workgroup = buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP;

  append_guard (self, command, stores ? "if (" : "", stores ? ") " : " ? ");
  if (use.name != NULL)
    gt_device_library_call (&self->library, self->text, use);
  else
    APPEND (self, "%s%s%s", place->str, stores ? " = " : "", stores ? use.operands[1] : "");
  g_string_append (self->text, stores || self->program->interface.is_unchecked ? "" : " : 0");
}

static void
append_value (Emitter *self, const GtCommand *command)
{
  GtFunctionUse use = use_for (self, command, "from_bits", command->type);
  g_autofree gchar *bits = NULL;

  switch (command->kind)
    {
    case GT_COMMAND_UNIFORM:
      g_string_append (self->text, self->buffers->pdata[command->target]);
      break;
    case GT_COMMAND_LENGTH:
      APPEND (self, "(%s) ", gt_type_name (command->type));
      append_length (self, command);
      break;
    case GT_COMMAND_ID:
      append_id (self, command);
      break;
    case GT_COMMAND_APPLY:
      append_operation (self, command);
      break;
    case GT_COMMAND_CAST:
      append_cast (self, use.operands[0], operand_type (self, command, 0), command->type);
      break;
    case GT_COMMAND_BITCAST:
      bits = write_call (self, "bits", operand_type (self, command, 0), use.operands[0]);
      use.operands[0] = bits;
      gt_device_library_call (&self->library, self->text, use);
      break;
    case GT_COMMAND_LOAD:
    case GT_COMMAND_ATOMIC:
      append_access (self, command);
      break;
    default:
      g_string_append (self->text, use.operands[0]);
    }
}

static void
append_loop (Emitter *self, const GtCommand *command, const gchar *counter)
{
  const GtCommand *step = gt_program_command (self->program, command->operands[2]);
  GTensorScalar stride = gt_scalar_load (step->type, &step->constant);
  GtFunctionUse use = use_for (self, command, NULL, command->type);
  gboolean is_known = step->kind == GT_COMMAND_CONSTANT;
  gboolean is_unchecked = self->program->interface.is_unchecked;

  APPEND (self, "for (%s %s = %s; ", gt_type_name (command->type), counter, use.operands[0]);
  use.operands[0] = counter;
  use.name = (is_known ? stride.value.int64 > 0 : is_unchecked) ? "lt" : "goes_on";
  gt_device_library_apply (&self->library, self->text, use);
  use.name = "step";
  if (is_unchecked || (is_known && stride.value.int64 == 1))
    APPEND (self, "; %s += %s", counter, use.operands[2]);
  else
    {
      APPEND (self, "; %s = ", counter);
      gt_device_library_call (&self->library, self->text, use);
    }
  g_string_append_c (self->text, ')');
}

static void
open_block (Emitter *self)
{
  g_string_append_c (self->text, '\n');
  g_string_append (begin_line (self), "  {\n");
  self->depth++;
}

static void
append_command (Emitter *self, const GtCommand *command, const gchar *name)
{
  GtFunctionUse use = use_for (self, command, NULL, command->type);

  self->depth -= command->kind == GT_COMMAND_ELSE || command->kind == GT_COMMAND_END;
  begin_line (self);
  switch (command->kind)
    {
    case GT_COMMAND_LOOP:
      append_loop (self, command, name);
      open_block (self);
      return;
    case GT_COMMAND_IF:
      APPEND (self, "if (%s)", use.operands[0]);
      open_block (self);
      return;
    case GT_COMMAND_ELSE:
      g_string_append (self->text, "  }\n");
      g_string_append (begin_line (self), "else");
      open_block (self);
      return;
    case GT_COMMAND_END:
      g_string_append (self->text, "  }\n");
      return;
    case GT_COMMAND_ASSIGN:
      APPEND (self, "%s = %s", use.operands[0], use.operands[1]);
      break;
    case GT_COMMAND_STORE:
      append_access (self, command);
      break;
    case GT_COMMAND_BARRIER:
      g_string_append (self->text, self->dialect->barrier);
      break;
    case GT_COMMAND_RETURN:
    case GT_COMMAND_BREAK:
    case GT_COMMAND_CONTINUE:
      g_string_append (self->text, command->kind == GT_COMMAND_RETURN  ? "return"
                                   : command->kind == GT_COMMAND_BREAK ? "break"
                                                                       : "continue");
      break;
    default:
      APPEND (self, "%s%s %s = ", command->kind == GT_COMMAND_VARIABLE ? "" : "const ",
              gt_type_name (command->type), name);
      append_value (self, command);
    }
  g_string_append (self->text, ";\n");
}

/* What a pointer to the elements of a tensor's buffer, or to their bytes, points to. */
static gchar *
write_pointee (const Emitter *self, const GtBuffer *buffer, gboolean is_bytes)
{
  return g_strconcat (gt_address_space (self->library.dialect, FALSE),
                      buffer->kind == GTENSOR_BUFFER_KIND_READ ? "const " : "",
                      stored_type (is_bytes ? GT_U8 : buffer->type), NULL);
}

static void
append_signature (Emitter *self)
{
  const GtInterface *interface = &self->program->interface;
  const gint64 *size = interface->workgroup_size;
  gint n_parameters = 0;

  if (self->is_cuda)
    g_string_append_printf (
        self->text, "extern \"C\" __global__ void __launch_bounds__ (%" G_GINT64_FORMAT ")\n",
        gt_product (size, GT_GRID_RANK));
  else
    APPEND (self,
            "__kernel __attribute__ ((reqd_work_group_size (%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT
            ", %" G_GINT64_FORMAT "))) void\n",
            size[0], size[1], size[2]);
  g_string_append (self->text, GT_ENTRY_POINT " (");
  for (guint i = 0; i < interface->buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (interface, i);
      g_autofree gchar *bytes = write_pointee (self, buffer, TRUE);

      if (buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP)
        continue;
      g_string_append (self->text, n_parameters++ > 0 ? ",\n         " : "");
      if (buffer->kind == GTENSOR_BUFFER_KIND_UNIFORM)
        APPEND (self, "%s %s", stored_type (buffer->type), (gchar *) self->buffers->pdata[i]);
      else
        APPEND (self, "%s *memory%u, i64 offset%u, i64 length%u", bytes, i, i, i);
    }
  g_string_append (self->text, ")\n{\n");
}

static void
append_zeroing (Emitter *self)
{
  const GtInterface *interface = &self->program->interface;
  const gint64 *size = interface->workgroup_size;
  const gchar *local = self->dialect->ids[GT_ID_LOCAL];
  const gchar *const *axes = self->dialect->axes;

  APPEND (self, "  const i32 lane = %s%s + %d * (%s%s + %d * %s%s);\n", local, axes[0],
          (gint) size[0], local, axes[1], (gint) size[1], local, axes[2]);
  for (guint i = 0; i < interface->buffers->len; i++)
    if (gt_interface_buffer (interface, i)->kind == GTENSOR_BUFFER_KIND_WORKGROUP)
      APPEND (self, "  for (i32 i = lane; i < %d; i += %d)\n    %s[i] = 0;\n",
              (gint) gt_interface_buffer (interface, i)->length,
              (gint) gt_product (size, GT_GRID_RANK), (gchar *) self->buffers->pdata[i]);
  APPEND (self, "  %s;\n", self->dialect->barrier);
}

static void
append_buffers (Emitter *self)
{
  const GtInterface *interface = &self->program->interface;
  gboolean shares = FALSE;

  for (guint i = 0; i < interface->buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (interface, i);
      g_autofree gchar *type =
          write_pointee (self, buffer, buffer->addressing != GT_ADDRESS_ELEMENTS);
      const gchar *name = self->buffers->pdata[i];

      shares |= buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP;
      if (gt_buffer_is_tensor (buffer))
        APPEND (self, "  %s *%s = (%s *) (memory%u + offset%u);\n", type, name, type, i, i);
      else if (buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP)
        APPEND (self, "  %s %s %s[%d];\n", self->dialect->workgroup_memory,
                stored_type (buffer->type), name, (gint) buffer->length);
    }
  if (shares && !interface->is_unchecked)
    append_zeroing (self);
  g_string_append_c (self->text, '\n');
}

static GString *
write_prelude (const Emitter *self)
{
  GString *text = g_string_new (self->is_cuda ? "" : "#pragma OPENCL FP_CONTRACT OFF\n");

  if (!self->is_cuda && self->program->uses_f64 && !is_emulated (self, GT_F64))
    g_string_append (text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  if (!self->is_cuda && self->program->uses_64_bit_atomics)
    g_string_append (text, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                           "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n");
  g_string_append_printf (
      text,
      "typedef signed char i8;\ntypedef short i16;\ntypedef int i32;\ntypedef %s i64;\n"
      "typedef unsigned char ui8;\ntypedef unsigned short ui16, f16, bf16;\n"
      "typedef unsigned int ui32;\ntypedef unsigned %s ui64;\ntypedef float f32;\n%s\n",
      self->dialect->int64, self->dialect->int64,
      !self->program->uses_f64     ? ""
      : is_emulated (self, GT_F64) ? "typedef ui64 f64;\n"
                                   : "typedef double f64;\n");
  return text;
}

static gboolean
check_real (GtCall *call, const GtProgram *program)
{
  gboolean is_complex = FALSE;

  for (guint i = 0; i < program->interface.buffers->len; i++)
    is_complex |= gt_type_is (gt_interface_buffer (&program->interface, i)->type, GT_COMPLEX);
  for (guint i = 0; i < program->code->len; i++)
    is_complex |= gt_type_is (gt_program_command (program, i)->type, GT_COMPLEX);
  return !is_complex
         || gt_fail (
             call, NOT_SUPPORTED,
             "OpenCL and CUDA devices have no complex types; keep real and imaginary parts apart");
}

const gchar *
gt_find_unemulated (const GtProgram *program)
{
  const GtDeviceLibrary library = { GTENSOR_DIALECT_OPENCL, .emulation = { .f64 = TRUE } };

  for (guint i = 0; i < program->code->len; i++)
    {
      const GtCommand *command = gt_program_command (program, i);
      const gchar *name;

      if (command->type != GT_F64
          || (command->kind != GT_COMMAND_APPLY && command->kind != GT_COMMAND_ATOMIC))
        continue;
      name = command->kind == GT_COMMAND_APPLY ? gt_operations[command->code].name
                                               : atomic_name (command);
      if (!gt_device_library_has (&library, name, GT_F64))
        return name;
    }
  return NULL;
}

gchar *
gt_emit (GtCall *call, const GtProgram *program, GTensorDialect dialect, GtEmulation emulation)
{
  g_autoptr (GString) body = g_string_new (NULL);
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) buffers = g_ptr_array_new_with_free_func (g_free);
  Emitter self = { program,      &dialects[dialect], dialect == GTENSOR_DIALECT_CUDA,
                   .text = body, .values = values,   .buffers = buffers };
  GString *source;

  if (call->failed || !check_real (call, program))
    return NULL;
  gt_device_library_init (&self.library, dialect, emulation);
  for (guint i = 0; i < program->interface.buffers->len; i++)
    g_ptr_array_add (buffers,
                     make_name ('b', i, gt_interface_buffer (&program->interface, i)->name));
  append_signature (&self);
  append_buffers (&self);
  for (guint i = 0; i < program->code->len; i++)
    {
      const GtCommand *command = gt_program_command (program, i);

      g_ptr_array_add (values, command->kind == GT_COMMAND_CONSTANT
                                   ? write_constant (&self, command)
                                   : make_name ('v', i, command->name));
      if (command->kind != GT_COMMAND_CONSTANT)
        append_command (&self, command, values->pdata[i]);
    }
  source = write_prelude (&self);
  g_string_append_printf (source, "%s%s}\n", self.library.text->str, body->str);
  gt_device_library_clear (&self.library);
  return g_string_free (source, FALSE);
}
