#pragma once

/* A program once it is checked: what the interpreter runs and the emitter translates. */

#include "core/backend.h"
#include "ir/graph.h"

#include <tensor-glib/gtensor-program.h>

#define GT_GRID_RANK 3

/* What an index counts. All but the first are for generic programs. */
typedef enum
{
  GT_ADDRESS_ELEMENTS,
  GT_ADDRESS_BYTES,     /* bytes, where every element reached is aligned */
  GT_ADDRESS_UNALIGNED, /* bytes, moved one at a time; no atomics */
} GtAddressing;

typedef struct
{
  gchar *name;
  GTensorBufferKind kind;
  GtType type;
  /* Of a workgroup buffer, in elements. */
  gint64 length;
  GtAddressing addressing;
  GtPlace place;
} GtBuffer;

/* All that a program declares before its body. */
typedef struct
{
  gint64 workgroup_size[GT_GRID_RANK];
  /* Each is a GtBuffer. */
  GArray *buffers;
  /* Set for a generic program (generic.h). Indices aren't compared with lengths and may be negative, workgroup
   * buffers don't start as zeros, and a loop's counter must not overflow nor a step that is no
   * literal be below 1. where() computes both its values, so guard a load with `if`. */
  gboolean is_unchecked;
  /* Of ids, lengths, and loops between literals: i64, or in a generic program, i32 too. */
  GtType index_type;
} GtInterface;

typedef struct _GtProgram GtProgram;

struct _GtProgram
{
  /* No two programs share one, so it can key what a device has compiled. */
  gint64 serial;
  GtInterface interface;
  /* Each is a GtCommand, of ir/program/command.h. */
  GArray *code;
  GStringChunk *names;
  /* What a device must have. */
  gboolean uses_f64;
  gboolean uses_64_bit_atomics;
};

GtProgram *gt_program_ref (GtProgram *self);
void gt_program_unref (GtProgram *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtProgram, gt_program_unref)

/* What a launch gives for one buffer. That of a workgroup buffer is ignored. */
typedef struct
{
  GtStorage *storage;
  /* Of index 0, in bytes. */
  gint64 offset;
  /* In elements. */
  gint64 length;
  /* A uniform, stored as an element of its type. */
  GtElement value;
} GtLaunchArgument;

/* Runs on the CPU, with an argument for each buffer and GT_GRID_RANK counts of workgroups. */
gboolean gt_program_interpret (GtCall *call,
                               const GtProgram *program,
                               const GtLaunchArgument *arguments,
                               const gint64 *n_groups);

static inline const GtBuffer *
gt_interface_buffer (const GtInterface *self, guint index)
{
  return &g_array_index (self->buffers, GtBuffer, index);
}

static inline gboolean
gt_buffer_is_tensor (const GtBuffer *self)
{
  return self->kind == GTENSOR_BUFFER_KIND_READ || self->kind == GTENSOR_BUFFER_KIND_READ_WRITE;
}
