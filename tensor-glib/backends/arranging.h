#pragma once

/* Jobs that arrange elements in one pass, which a back end may decline. Inputs have the output's type,
 * and the output is new and not empty. */

#include <tensor-glib/gtensor-arrange.h>

/* "interleave" stacks its inputs along the last axis of its row-major output. It has as many inputs as
 * that axis is long. */

/* "triangle" copies the matrices of its input, with zeros above the diagonal @offset or below it. */
typedef struct
{
  gboolean keeps_lower;
  gint64 offset;
} GtTriangleParameters;

/* "border" pads its input, which isn't empty, as gtensor_pad() does. Its output is row-major, and
 * that shape gives the widths at the ends of the axes. With none to spare there, wrapping is rolling. */
typedef struct
{
  /* At the start of each axis. */
  const gint64 *widths;
  GTensorPadMode mode;
  /* For the constant mode, an element of the output's type. */
  const void *value;
} GtBorderParameters;
