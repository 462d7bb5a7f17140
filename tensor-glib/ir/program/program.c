/* Making and freeing a checked program. */

#include "ir/program/program.h"

#include "ir/cache.h"
#include "ir/program/command.h"

GtProgram *
gt_program_new (const GtInterface *interface)
{
  GtProgram *self = g_atomic_rc_box_new0 (GtProgram);

  self->serial = gt_next_serial ();
  self->interface = *interface;
  g_array_ref (interface->buffers);
  self->code = g_array_new (FALSE, FALSE, sizeof (GtCommand));
  self->names = g_string_chunk_new (256);
  return self;
}

GtProgram *
gt_program_ref (GtProgram *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_program (gpointer data)
{
  GtProgram *self = data;

  g_string_chunk_free (self->names);
  g_array_unref (self->code);
  g_array_unref (self->interface.buffers);
}

void
gt_program_unref (GtProgram *self)
{
  g_atomic_rc_box_release_full (self, clear_program);
}
