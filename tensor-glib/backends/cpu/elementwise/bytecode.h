#pragma once

/* Bytecode says what elementwise work does to one block of elements. An eager operation (eager.c) and
 * a pass of an expression (graph/compile.c) both become bytecode, which one executor runs.
 *
 * Each value has a register, which points to its elements for the block in hand: in an array's own
 * memory where possible, and otherwise in a slot, which is a small buffer that stays in cache.
 *
 * For example, sin (a * b + 1) in f32 has a constant in register 2, and four instructions:
 *
 *   READ       r0 <- array 1
 *   READ       r1 <- array 2
 *   FUSED_RUN  load r0;  multiply r1;  add r2;  store r4
 *   CALL       r5 <- the kernel of sin (r4)
 *
 * Array 0 is then written from register 5. An eager sin (x) is just a READ and that same CALL, which
 * is why an expression and separate operations give the same bits.
 *
 * executor.c cuts the arrays into tiles for the threads, interpreter.c cuts a tile into blocks and
 * runs the instructions, and kernel-call.c does a CALL. */

#include "backends/cpu/elementwise/kernels/fused-run.h"
#include "backends/cpu/loop/stage.h"

typedef enum
{
  GT_BYTECODE_READ,
  GT_BYTECODE_CALL,
  GT_BYTECODE_FUSED_RUN,
} GtOpcode;

typedef struct
{
  GtOpcode opcode;
  /* The register that a READ or a CALL sets. */
  guint target;
  /* The array of a READ, or the first vector instruction of a FUSED_RUN. */
  guint index;
  /* The number of a CALL's operands, or of a FUSED_RUN's vector instructions. */
  gint count;
  guint operands[GT_MAX_ARITY];
  union
  {
    GtKernel kernel;
    GtFusedRun fused_run;
  };
} GtInstruction;

#define GT_NO_SLOT G_MAXUINT

typedef struct
{
  GtType type;
  /* Registers take turns in slots. A constant has none, nor has a value inside one fused run. */
  guint slot;
  gboolean is_computed;
  /* The last register whose value is computed from this one, or 0. */
  guint last_use;
  gconstpointer constant;
} GtRegisterInfo;

typedef struct
{
  GtInstruction *instructions;
  guint n_instructions;
  GtVectorInstruction *vector_code;
  guint n_vector_instructions;
  GtRegisterInfo *registers;
  guint n_registers;
  guint n_slots;
  /* The register of each array. The arrays that are written come first. */
  guint *array_registers;
  guint n_arrays;
  guint n_writes;
  /* Whether each READ has a slot to itself, where a broadcast block can stay for the next time. */
  gboolean reads_stay;
  /* Whether it only copies one array to another of the same type. */
  gboolean is_copy;
  /* Whether some computed value that isn't an output passes through a slot. */
  gboolean has_intermediates;
  /* The largest element in bytes, and the sum of the operations' costs (core/operations.def). */
  gint64 widest;
  gint64 cost;
} GtBytecode;

/* How one execution treats one of its arrays. */
typedef struct
{
  /* Only a read may convert between types. */
  GtStage stage;
  /* For a read, how many bytes ahead to prefetch, or 0. */
  gint64 prefetch_distance;
  /* For a write, whether it may go past the caches. */
  gboolean streams;
  /* For a write, whether it must wait for the end of each block, since it replaces elements that
   * later instructions read. */
  gboolean is_deferred;
} GtArrayUse;

/* Bytecode with the arrays to run it on. All of its threads share this. */
typedef struct
{
  const GtBytecode *bytecode;
  /* They are broadcast to the first. Any after the first GT_MAX_OPERANDS must have its shape. */
  const GtArray *arrays;
  const GtArrayUse *uses;
  /* Set by a thread that couldn't allocate its slots. */
  gint lacks_memory;
} GtExecution;

/* Whether one instruction does all the computing, and no value passes through a slot. Even a lone fused
 * run needs one to round a value to a half type. */
static inline gboolean
gt_bytecode_is_one_step (const GtBytecode *self)
{
  return self->n_instructions == self->n_arrays - self->n_writes + 1 && !self->has_intermediates;
}

static inline gboolean
gt_bytecode_has_fused_runs (const GtBytecode *self)
{
  return self->n_vector_instructions > 0;
}

/* Whether one CALL does all the computing, and its result is the only output. */
static inline gboolean
gt_bytecode_is_one_call (const GtBytecode *self)
{
  return gt_bytecode_is_one_step (self) && !gt_bytecode_has_fused_runs (self)
         && self->n_writes == 1;
}
