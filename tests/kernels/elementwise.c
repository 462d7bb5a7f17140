/* Kernels that treat each element by itself. */

#include "exercise.h"

#include "backends/cpu/elementwise/kernels/fused-run.h"

#define GT_OPERATION(name, arity, domain, result, f32_bound, f64_bound, ...)                       \
  { #name, arity, 0, GT_RESULT_##result, f32_bound, f64_bound, .derivatives = NULL },
static const GtOpInfo operations[] = {
#include "core/operations.def"
};

static GtType
result_type (GtOp op, GtType type)
{
  GtResultRule rule = operations[op].result;

  if (rule == GT_RESULT_PREDICATE || rule == GT_RESULT_COMPARISON)
    return GT_BOOL;
  return rule == GT_RESULT_PART ? gt_type_real (type) : type;
}

/* Two builds may err in opposite directions. Complex functions are each C library's own. */
static double
tolerance (GtOp op, GtType type)
{
  double bound = type == GT_F32 ? operations[op].f32_bound : operations[op].f64_bound;

  return gt_type_is (type, GT_COMPLEX) ? 16 : bound > 0.5 ? 2 * bound : 0;
}

static void *
cast (const void *data, GtType from, GtType to, int64_t n)
{
  void *out = blank (to, n);

  kernels.loop.cast[from][to](out, &data, 0, n);
  return out;
}

/* Not every set has kernels for the half types, and those must match the way through f32. */
static void *
apply (GtOp op, GtType type, const void **inputs, unsigned repeated, int64_t n)
{
  GtKernel kernel = gt_type_is (type, GT_HALF)
                        ? kernels.elementwise.halves[op][type - GT_F16][GT_ONLY_HALVES]
                        : kernels.elementwise.elementwise[op][type];
  GtType computed = kernel != NULL ? type : GT_F32;
  void *out = blank (result_type (op, computed), n);

  if (kernel != NULL)
    {
      kernel (out, inputs, repeated, n);
      return out;
    }
  for (int i = 0; i < operations[op].arity; i++)
    inputs[i] = cast (inputs[i], type, GT_F32, n);
  kernels.elementwise.elementwise[op][GT_F32](out, inputs, repeated, n);
  return cast (out, result_type (op, GT_F32), result_type (op, type), n);
}

static void
exercise_operation (GtOp op, GtType type, int64_t n)
{
  const GtOpInfo *info = &operations[op];

  if (kernels.elementwise.elementwise[op][gt_type_arithmetic (type)] == NULL
      || (gt_type_is (type, GT_HALF)
          && (tolerance (op, GT_F32) > 0 || op == GT_OP_where || op == GT_OP_nextafter)))
    return;
  for (unsigned repeated = 0; repeated <= (info->arity == 2 ? GT_REPEATED (1) : 0); repeated++)
    {
      const void *inputs[GT_MAX_ARITY] = { NULL };

      begin (info->name, type, n);
      for (int i = 0; i < info->arity; i++)
        inputs[i] = draw (op == GT_OP_where && i == 0 ? GT_BOOL : type, n,
                          gt_type_is (type, GT_COMPLEX) ? FINITE : AWKWARD);
      check_blank (apply (op, type, inputs, repeated, n), result_type (op, type), n,
                   tolerance (op, type));
    }
}

static void
exercise_mixed_comparison (GtOp op, int64_t n)
{
  for (int order = 0; order < 2 && kernels.elementwise.mixed_comparisons[op][order] != NULL;
       order++)
    {
      const void *inputs[2];
      void *out;

      begin (operations[op].name, GT_I64, n);
      for (int i = 0; i < 2; i++)
        inputs[i] = draw (GT_I64, n, AWKWARD);
      out = blank (GT_BOOL, n);
      kernels.elementwise.mixed_comparisons[op][order](out, inputs, 0, n);
      check_blank (out, GT_BOOL, n, 0);
    }
}

static void
exercise_fused_run (GtOp op, GtType type, int64_t n)
{
  for (int variant = 0; variant < 4; variant++)
    {
      const GtVectorInstruction code[] = { { GT_VECTOR_LOAD, false, 0 },
                                           { op, variant & 1, 1 },
                                           { GT_VECTOR_STORE, false, GT_LOCAL (0) },
                                           { GT_OP_multiply, false, GT_LOCAL (0) },
                                           { GT_VECTOR_STORE, false, 2 } };
      GtRegister registers[3] = { [2] = { .streams = true } };

      begin ("fused run", type, n);
      for (int i = 0; i < 3; i++)
        registers[i].grid = gt_packed_grid (
            i < 2 ? draw (type, 2 * n, AWKWARD) : blank (type, 2 * n), gt_type_size (type), n);
      if (variant & 2)
        registers[1].grid.column_stride = 0;
      kernels.elementwise.fused_runs[type](code, COUNT (code), registers, 2, n);
      check_blank (registers[2].grid.data, type, 2 * n, 0);
    }
}

/* Computes where (mask, x, 0) and whether that is NaN, with x read and written by these opcodes. */
static void
exercise_fused_conversions (GtType type, int load, int store, int64_t n)
{
  const GtVectorInstruction code[] = { { GT_VECTOR_LOAD_BOOL, false, 0 },
                                       { GT_VECTOR_STORE, false, GT_LOCAL (0) },
                                       { load, false, 1 },
                                       { GT_OP_logical_and, false, GT_LOCAL (0) },
                                       { store, false, 2 },
                                       { GT_OP_isnan, false, GT_LOCAL (0) },
                                       { GT_VECTOR_STORE_BOOL, false, 3 } };
  const GtType result = type == GT_U8 ? GT_F32 : type;
  const GtType types[] = { GT_BOOL, type, result, GT_BOOL };
  GtRegister registers[4] = { 0 };

  begin ("fused conversions", type, n);
  for (int i = 0; i < 4; i++)
    registers[i].grid = gt_packed_grid (i < 2 ? draw (types[i], n, AWKWARD) : blank (types[i], n),
                                        gt_type_size (types[i]), n);
  kernels.elementwise.fused_runs[gt_type_arithmetic (result)](code, COUNT (code), registers, 1, n);
  check_blank (registers[2].grid.data, result, n, 0);
  check_blank (registers[3].grid.data, GT_BOOL, n, 0);
}

/* Transposes, and takes every second, third and fourth element, in either direction. */
static void
exercise_moves (GtType type, int64_t n)
{
  const int64_t size = gt_type_size (type);
  const int64_t heights[] = { 2, 3, 4, 19 };

  for (int i = 0; i < COUNT (heights); i++)
    {
      const int64_t height = heights[i];
      GtGrid across, rows;

      begin ("move", type, n);
      across = (GtGrid){ draw (type, height * n, FINITE), size, height * size };
      rows = rows_of (blank (type, height * n), type, n);
      kernels.loop.move[type](&rows, &across, height, n);
      check_blank (rows.data, type, height * n, 0);
      kernels.loop.pack[type](rows.data, across.data + (n - 1) * size, -size, n);
      kernels.loop.pack[type](rows.data + n * size, across.data, height * size, n);
      kernels.loop.move[type](&across, &rows, height, n);
      check_blank (across.data, type, height * n, 0);
    }
}

static void
exercise_indirect_move (GtIndirectMove move, GtType type, int64_t n)
{
  GtGrid far, near;
  int64_t *offsets;

  begin ("indirect move", type, n);
  far = (GtGrid){ draw (type, n, WHOLE), 0, 0 };
  near = rows_of (draw (type, n, WHOLE), type, n);
  offsets = blank (GT_I64, n);
  for (int64_t i = 0; i < n; i++)
    offsets[i] = i * i % n * gt_type_size (type);
  if (move != NULL)
    move (&far, &(GtGrid){ (char *) offsets, 0, 8 }, &near, 1, n);
  check_blank (far.data, type, n, 0);
  check_blank (near.data, type, n, 0);
}

static void
exercise_locate (int64_t n)
{
  int64_t *offsets;
  int64_t count;
  uint8_t *flags;

  begin ("locate", GT_BOOL, n);
  flags = draw (GT_BOOL, n, WHOLE);
  offsets = blank (GT_I64, n);
  count = kernels.indexing.count_flags (flags, n);
  check (&count, GT_I64, 1, 0);
  check (offsets, GT_I64, kernels.indexing.locate (offsets, flags, 1, n, 5, (int64_t[]){ 0, 3 }),
         0);
}

static void
exercise_random_numbers (int64_t n)
{
  void *words, *fractions;

  begin ("philox", GT_U32, n);
  words = blank (GT_U32, 4 * (n + GT_PHILOX_BATCH));
  fractions = blank (GT_F32, n);
  kernels.create.philox (words, UINT64_MAX / 7, UINT64_MAX / 11, UINT32_MAX - 9, n);
  check (words, GT_U32, 4 * n, 0);
  kernels.create.to_fractions (fractions, &(const void *){ words }, 0, n);
  check_blank (fractions, GT_F32, n, 0);
}

static void
exercise_type (GtType type, int64_t n)
{
  const GtOp fused_ops[] = { GT_OP_add, GT_OP_subtract, GT_OP_divide, GT_OP_minimum, GT_OP_fmax };

  for (GtOp op = 0; op < GT_N_OPS; op++)
    exercise_operation (op, type, n);
  for (GtType to = 0; to < GT_N_TYPES; to++)
    {
      begin ("cast", type, n);
      check_blank (cast (draw (type, n, AWKWARD), type, to, n), to, n, 0);
    }
  for (int i = 0; i < COUNT (fused_ops) && kernels.elementwise.fused_runs[type] != NULL; i++)
    exercise_fused_run (fused_ops[i], type, n);
  exercise_moves (type, n);
  exercise_indirect_move (kernels.indexing.gather[type], type, n);
  exercise_indirect_move (kernels.indexing.scatter[type], type, n);
  exercise_indirect_move (kernels.indexing.scatter_add[type], type, n);
}

void
exercise_elementwise (int64_t n)
{

  for (GtType type = 0; type < GT_N_TYPES; type++)
    exercise_type (type, n);
  for (GtOp op = 0; op < GT_N_OPS; op++)
    exercise_mixed_comparison (op, n);
  exercise_locate (n);
  exercise_fused_conversions (GT_U8, GT_VECTOR_LOAD_U8, GT_VECTOR_STORE, n);
  exercise_fused_conversions (GT_F16, GT_VECTOR_LOAD_F16, GT_VECTOR_STORE_F16, n);
  exercise_fused_conversions (GT_BF16, GT_VECTOR_LOAD_BF16, GT_VECTOR_STORE_BF16, n);
  exercise_fused_conversions (GT_F64, GT_VECTOR_LOAD, GT_VECTOR_STORE, n);
  exercise_random_numbers (n);
}
