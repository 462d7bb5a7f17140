#pragma once

/* Jobs that take a user's indices. Those are of any integer type but ui64, and a negative one counts
 * from the end. If one is out of range, the job is declined.
 *
 * "offsets" takes a GtIndexing, and sets its packed i64 output to the offsets of its input's indices. A
 * back end may decline it for any reason.
 *
 * On the CPU, "gather", "scatter" and "scatter_add" may have a GtIndexing too. Their second input is
 * then indices in place of offsets, which spares making and reading a tensor of those. */

#include <glib.h>

typedef struct
{
  /* The axis that is indexed. */
  gint64 length;
  gint64 stride;
  /* Whether a scatter that is declined must have written nothing, which takes another pass. */
  gboolean checks_first;
  /* Whether "offsets" adds to its output, to which its input is then broadcast. */
  gboolean adds;
} GtIndexing;
