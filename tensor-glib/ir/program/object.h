#pragma once

/* The members of GTensorProgram. */

#include "ir/program/program.h"

struct _GTensorProgram
{
  GObject parent_instance;

  /* As printed. */
  gchar *text;
  /* The interpreter runs the first, so that it is an oracle for the optimiser too. */
  GtProgram *as_written;
  GtProgram *optimised;
};

GTensorProgram *gt_program_object_parse (GtCall *call, const gchar *text);

/* Sets @position to that of the buffer called @name, or fails with a hint. */
gboolean
gt_find_buffer (GtCall *call, const GtInterface *interface, const gchar *name, guint *position);
