#pragma once

/* A program once it is checked: what the interpreter runs and the emitter translates. */

#include "core/backend.h"
#include "ir/graph.h"

#include <tensor-glib/gtensor-program.h>

#define GT_GRID_RANK 3

/* What an index counts. All but the first are for the library's own programs. */
typedef enum
{
  GT_ADDRESS_ELEMENTS,  /* x: f32[] */
  GT_ADDRESS_BYTES,     /* x: f32[bytes], where every element reached is aligned */
  GT_ADDRESS_UNALIGNED, /* x: f32[unaligned], bytes again, moved one at a time; no atomics */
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
  /* Set by the line `unchecked`. Indices aren't compared with lengths and may be negative, workgroup
   * buffers don't start as zeros, and a loop's counter must not overflow nor a step that is no
   * literal be below 1. where() computes both its values, so guard a load with `if`. */
  gboolean is_unchecked;
  /* Of ids, lengths, and loops between literals: i64, unless there is a line `index_type i32`. */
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

/* The optimised form of one of the library's own programs, through the cache. They are free of
 * the limits on buffers, and may use the lines and addressings above. doc/programs.md has the rest
 * of the text form. */
GtProgram *gt_program_from_own_text (GtCall *call, const gchar *text);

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
