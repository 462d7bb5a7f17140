/* Each command becomes one line of C. */

#include "backends/gpu/emit.h"

#include "backends/gpu/emit-helpers.h"
#include "ir/message.h"
#include "ir/program/command.h"
#include "ir/vocabulary.h"

#include <string.h>

typedef struct
{
  const GtProgram *program;
  gboolean is_cuda;
  GtHelpers helpers;
  GString *text;
  gint depth;
  /* What stands for the value of each command so far, and for each buffer. */
  GPtrArray *values;
  GPtrArray *buffers;
} Emitter;

#define USE(type, ...) (&(GtTemplateUse){ type, { __VA_ARGS__ }, FALSE })

static void
expand (Emitter *self, const gchar *text, const GtTemplateUse *use)
{
  gt_helpers_expand (&self->helpers, self->text, text, use);
}

static GString *
begin_line (Emitter *self)
{
  g_string_append_printf (self->text, "%*s", 2 + 4 * self->depth, "");
  return self->text;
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
  return type == GT_F64 && self->helpers.emulation.f64;
}

static gchar *
write_constant (Emitter *self, const GtCommand *command)
{
  GTensorScalar scalar = gt_scalar_load (command->type, &command->constant);
  const gchar *type = gt_type_name (command->type);
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];
  GString *call;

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
  call = g_string_new (NULL);
  gt_helpers_expand (&self->helpers, call, "$from_bits", USE (command->type, NULL));
  g_string_append_printf (call, " (0x%" G_GINT64_MODIFIER "xU)", command->constant.uint64);
  return g_string_free (call, FALSE);
}

static GtType
operand_type (const Emitter *self, const GtCommand *command, gint i)
{
  return gt_program_command (self->program, command->operands[i])->type;
}

static GtTemplateUse
use_for (const Emitter *self, const GtCommand *command, GtType type)
{
  GtTemplateUse use = { .type = type };

  for (gint i = 0; i < command->n_operands; i++)
    use.operands[i] = self->values->pdata[command->operands[i]];
  return use;
}

static void
append_id (Emitter *self, const GtCommand *command)
{
  static const gchar *const opencl[GT_N_IDS] = {
    [GT_ID_GLOBAL] = "($T) get_global_id ($a)",
    [GT_ID_LOCAL] = "($T) get_local_id ($a)",
    [GT_ID_GROUP] = "($T) get_group_id ($a)",
    [GT_ID_N_GROUPS] = "($T) get_num_groups ($a)",
  };
  static const gchar *const cuda[GT_N_IDS] = {
    [GT_ID_GLOBAL] = "($T) (($U) blockIdx.$a * blockDim.$a + threadIdx.$a)",
    [GT_ID_LOCAL] = "($T) threadIdx.$a",
    [GT_ID_GROUP] = "($T) blockIdx.$a",
    [GT_ID_N_GROUPS] = "($T) gridDim.$a",
  };
  const gchar axis[] = { (self->is_cuda ? "xyz" : "012")[command->target], '\0' };

  expand (self, (self->is_cuda ? cuda : opencl)[command->code], USE (command->type, axis));
}

static void
append_operation (Emitter *self, const GtCommand *command)
{
  const GtOpInfo *info = &gt_operations[command->code];
  GtTemplateUse use = use_for (self, command, operand_type (self, command, info->arity - 1));

  if (info->result != GT_RESULT_COMPARISON || operand_type (self, command, 0) == use.type)
    gt_helpers_apply (&self->helpers, self->text, info->name, &use);
  else
    {
      expand (self, use.type == GT_U64 ? "$order:i64 ($a, $b)" : "-$order:i64 ($b, $a)", &use);
      g_string_append_printf (self->text, " %s 0", gt_operator_of (command->code)->symbol);
    }
}

/* To or from an emulated f64, where the other type is no half. */
static void
append_emulated_cast (Emitter *self, const gchar *operand, GtType from, GtType to)
{
  if (to == GT_F64)
    expand (self,
            from == GT_F32                 ? "$from_f32 ($a)"
            : gt_type_is (from, GT_SIGNED) ? "$from_i64 ($a)"
                                           : "$from_ui64 ($a)",
            USE (to, operand));
  else
    expand (self,
            to == GT_F32    ? "$to_f32:f64 ($a)"
            : to == GT_BOOL ? "$ne:f64 ($a, 0)"
                            : "$from_soft_f64 ($a)",
            USE (to, operand));
}

/* Halves come and go through f32. */
static void
append_cast (Emitter *self, const gchar *operand, GtType from, GtType to)
{
  g_autoptr (GString) wide = g_string_new (NULL);

  if (gt_type_is (from, GT_HALF) || (gt_type_is (to, GT_HALF) && from != GT_F32))
    {
      gt_helpers_expand (&self->helpers, wide,
                         gt_type_is (from, GT_HALF) ? "$widen ($a)" : "$round_to_odd ($a)",
                         USE (from, operand));
      operand = wide->str;
      from = GT_F32;
    }
  if (is_emulated (self, from) != is_emulated (self, to))
    {
      append_emulated_cast (self, operand, from, to);
      return;
    }
  expand (self,
          from == to                                                ? "$a"
          : to == GT_BOOL                                           ? "$a != 0"
          : gt_type_is (to, GT_HALF)                                ? "$narrow ($a)"
          : !gt_type_is (from, GT_REAL) || gt_type_is (to, GT_REAL) ? "($T) $a"
          : from == GT_F32                                          ? "$from_f32 ($a)"
                                                                    : "$from_f64 ($a)",
          USE (to, operand));
}

static void
append_length (Emitter *self, const GtCommand *command)
{
  const GtBuffer *buffer = gt_command_buffer (self->program, command);

  if (gt_buffer_is_tensor (buffer))
    g_string_append_printf (self->text, "length%u", command->target);
  else
    g_string_append_printf (self->text, "%" G_GINT64_FORMAT, buffer->length);
}

/* Puts the test of the index between @before and @after, where the program has such tests. */
static void
append_guard (Emitter *self, const GtCommand *command, const gchar *before, const gchar *after)
{
  if (self->program->interface.is_unchecked)
    return;
  g_string_append_printf (self->text, "%s(ui64) %s < (ui64) ", before,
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
  GtTemplateUse use = use_for (self, command, buffer->type);
  gboolean stores = command->kind == GT_COMMAND_STORE;
  g_autoptr (GString) place = g_string_new (NULL);

  gt_helpers_expand (&self->helpers, place,
                     buffer->addressing == GT_ADDRESS_BYTES ? "*($Q $M *) ($a + $b)" : "$a[$b]",
                     USE (buffer->type, self->buffers->pdata[command->target], use.operands[0]));
  if (command->kind == GT_COMMAND_ATOMIC || buffer->addressing == GT_ADDRESS_UNALIGNED)
    g_string_prepend_c (place, '&');
  use.operands[0] = place->str;
  use.is_in_workgroup = buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP;

  append_guard (self, command, stores ? "if (" : "", stores ? ") " : " ? ");
  if (command->kind == GT_COMMAND_ATOMIC)
    gt_helpers_apply (&self->helpers, self->text, atomic_name (command), &use);
  else if (buffer->addressing == GT_ADDRESS_UNALIGNED)
    gt_helpers_apply (&self->helpers, self->text, stores ? "store_bytes" : "load_bytes", &use);
  else
    expand (self, stores ? "$a = $b" : "$a", &use);
  g_string_append (self->text, stores || self->program->interface.is_unchecked ? "" : " : 0");
}

static void
append_value (Emitter *self, const GtCommand *command)
{
  GtTemplateUse use = use_for (self, command, command->type);

  switch (command->kind)
    {
    case GT_COMMAND_UNIFORM:
      g_string_append (self->text, self->buffers->pdata[command->target]);
      break;
    case GT_COMMAND_LENGTH:
      expand (self, "($T) ", &use);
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
      expand (self, "$from_bits (", &use);
      expand (self, "$bits ($a))", USE (operand_type (self, command, 0), use.operands[0]));
      break;
    case GT_COMMAND_LOAD:
    case GT_COMMAND_ATOMIC:
      append_access (self, command);
      break;
    default:
      expand (self, "$a", &use);
    }
}

static void
append_loop (Emitter *self, const GtCommand *command, const gchar *counter)
{
  const GtCommand *step = gt_program_command (self->program, command->operands[2]);
  GTensorScalar stride = gt_scalar_load (step->type, &step->constant);
  GtTemplateUse use = use_for (self, command, command->type);
  gboolean is_known = step->kind == GT_COMMAND_CONSTANT;
  gboolean is_unchecked = self->program->interface.is_unchecked;

  expand (self, "for ($T $a = $b; ", USE (command->type, counter, use.operands[0]));
  use.operands[0] = counter;
  if (is_known ? stride.value.int64 > 0 : is_unchecked)
    expand (self, "$a < $b", &use);
  else
    gt_helpers_apply (&self->helpers, self->text, "goes_on", &use);
  expand (self,
          is_unchecked || (is_known && stride.value.int64 == 1) ? "; $a += $c)"
                                                                : "; $a = $step ($a, $b, $c))",
          &use);
}

static void
open_block (Emitter *self)
{
  g_string_append_c (self->text, '\n');
  g_string_append (begin_line (self), "  {\n");
  self->depth++;
}

static const gchar *
barrier_text (const Emitter *self)
{
  return self->is_cuda ? "__syncthreads ()"
                       : "barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
}

static void
append_command (Emitter *self, const GtCommand *command, const gchar *name)
{
  GtTemplateUse use = use_for (self, command, command->type);

  self->depth -= command->kind == GT_COMMAND_ELSE || command->kind == GT_COMMAND_END;
  begin_line (self);
  switch (command->kind)
    {
    case GT_COMMAND_LOOP:
      append_loop (self, command, name);
      open_block (self);
      return;
    case GT_COMMAND_IF:
      expand (self, "if ($a)", &use);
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
      expand (self, "$a = $b", &use);
      break;
    case GT_COMMAND_STORE:
      append_access (self, command);
      break;
    case GT_COMMAND_BARRIER:
      g_string_append (self->text, barrier_text (self));
      break;
    case GT_COMMAND_RETURN:
    case GT_COMMAND_BREAK:
    case GT_COMMAND_CONTINUE:
      g_string_append (self->text, command->kind == GT_COMMAND_RETURN  ? "return"
                                   : command->kind == GT_COMMAND_BREAK ? "break"
                                                                       : "continue");
      break;
    default:
      expand (self, command->kind == GT_COMMAND_VARIABLE ? "$T $a = " : "const $T $a = ",
              USE (command->type, name));
      append_value (self, command);
    }
  g_string_append (self->text, ";\n");
}

/* For a buffer, $a is its name, $b its position and $c its length. */
static void
expand_for_buffer (Emitter *self, const gchar *text, guint position)
{
  const GtBuffer *buffer = gt_interface_buffer (&self->program->interface, position);
  g_autofree gchar *number = g_strdup_printf ("%u", position);
  g_autofree gchar *length = g_strdup_printf ("%" G_GINT64_FORMAT, buffer->length);

  expand (self, text,
          USE (buffer->addressing == GT_ADDRESS_ELEMENTS ? buffer->type : GT_U8,
               self->buffers->pdata[position], number, length));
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
    g_string_append_printf (self->text,
                            "__kernel __attribute__ ((reqd_work_group_size (%" G_GINT64_FORMAT
                            ", %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT "))) void\n",
                            size[0], size[1], size[2]);
  g_string_append (self->text, GT_ENTRY_POINT " (");
  for (guint i = 0; i < interface->buffers->len; i++)
    {
      GTensorBufferKind kind = gt_interface_buffer (interface, i)->kind;

      if (kind == GTENSOR_BUFFER_KIND_WORKGROUP)
        continue;
      g_string_append (self->text, n_parameters++ > 0 ? ",\n         " : "");
      expand_for_buffer (self,
                         kind == GTENSOR_BUFFER_KIND_UNIFORM ? "$M $a"
                         : kind == GTENSOR_BUFFER_KIND_READ
                             ? "$Q const ui8 *memory$b, i64 offset$b, i64 length$b"
                             : "$Q ui8 *memory$b, i64 offset$b, i64 length$b",
                         i);
    }
  g_string_append (self->text, ")\n{\n");
}

static void
append_zeroing (Emitter *self)
{
  const GtInterface *interface = &self->program->interface;
  const gint64 *size = interface->workgroup_size;
  g_autofree gchar *loop =
      g_strdup_printf ("  for (i32 i = lane; i < $c; i += %" G_GINT64_FORMAT ")\n    $a[i] = 0;\n",
                       gt_product (size, GT_GRID_RANK));

  g_string_append_printf (self->text,
                          self->is_cuda ? "  const i32 lane = threadIdx.x + %" G_GINT64_FORMAT
                                          " * (threadIdx.y + %" G_GINT64_FORMAT " * threadIdx.z);\n"
                                        : "  const i32 lane = get_local_id (0) + %" G_GINT64_FORMAT
                                          " * (get_local_id (1) + %" G_GINT64_FORMAT
                                          " * get_local_id (2));\n",
                          size[0], size[1]);
  for (guint i = 0; i < interface->buffers->len; i++)
    if (gt_interface_buffer (interface, i)->kind == GTENSOR_BUFFER_KIND_WORKGROUP)
      expand_for_buffer (self, loop, i);
  g_string_append_printf (self->text, "  %s;\n", barrier_text (self));
}

static void
append_buffers (Emitter *self)
{
  const GtInterface *interface = &self->program->interface;
  gboolean shares = FALSE;

  for (guint i = 0; i < interface->buffers->len; i++)
    {
      GTensorBufferKind kind = gt_interface_buffer (interface, i)->kind;

      shares |= kind == GTENSOR_BUFFER_KIND_WORKGROUP;
      if (kind == GTENSOR_BUFFER_KIND_READ)
        expand_for_buffer (self, "  $Q const $M *$a = ($Q const $M *) (memory$b + offset$b);\n", i);
      else if (kind == GTENSOR_BUFFER_KIND_READ_WRITE)
        expand_for_buffer (self, "  $Q $M *$a = ($Q $M *) (memory$b + offset$b);\n", i);
      else if (kind == GTENSOR_BUFFER_KIND_WORKGROUP)
        expand_for_buffer (
            self, self->is_cuda ? "  __shared__ $M $a[$c];\n" : "  __local $M $a[$c];\n", i);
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
      self->is_cuda ? "long long" : "long", self->is_cuda ? "long long" : "long",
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
  for (guint i = 0; i < program->code->len; i++)
    {
      const GtCommand *command = gt_program_command (program, i);
      const gchar *name;

      if (command->type != GT_F64
          || (command->kind != GT_COMMAND_APPLY && command->kind != GT_COMMAND_ATOMIC))
        continue;
      name = command->kind == GT_COMMAND_APPLY ? gt_operations[command->code].name
                                               : atomic_name (command);
      if (gt_find_template (name, GT_F64, (GtEmulation){ .f64 = TRUE }) == NULL)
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
  Emitter self = { program, dialect == GTENSOR_DIALECT_CUDA, .text = body, .values = values,
                   .buffers = buffers };
  GString *source;

  if (call->failed || !check_real (call, program))
    return NULL;
  gt_helpers_init (&self.helpers, dialect, emulation);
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
  g_string_append_printf (source, "%s%s}\n", self.helpers.text->str, body->str);
  gt_helpers_clear (&self.helpers);
  return g_string_free (source, FALSE);
}
