#pragma once

/* On the CPU, the jobs "gather", "scatter" and "scatter_add" may have a GtIndexing for their
 * parameters. Their second input is then a user's indices, in place of offsets, which spares making and
 * reading a tensor of those. The indices are of any integer type but ui64, and a negative one counts
 * from the end. If one is out of range the job is declined, and only a gather has written anything. */

#include <glib.h>

/* The axis that is indexed. */
typedef struct
{
  gint64 length;
  gint64 stride;
} GtIndexing;
