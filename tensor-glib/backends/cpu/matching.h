#pragma once

/* Scales for the rows and columns of a square matrix, whatever its pattern of zeros. */

#include <glib.h>

/* The exponent of a zero. */
#define GT_NO_EXPONENT G_MININT32

/* The bytes to work in that gt_match_exponents() needs for each row. */
#define GT_MATCHING_ROOM (9 * sizeof (gint32))

/* Gives the binary exponent of @n elements of a column-major matrix, from @first in steps of @stride. */
typedef void (*GtReadExponents) (
    gconstpointer matrix, gsize first, gsize stride, gsize n, gint32 *exponents);

/* Finds what to add to the exponents of each row and each column, so that none is above 0, and n
 * elements in distinct rows and columns have exactly 0. @rows comes with a first guess.
 *
 * FALSE if any such n elements include a zero, or if gt_parallel_is_stopping(). */
gboolean gt_match_exponents (gconstpointer matrix,
                             gsize n,
                             GtReadExponents read,
                             gint32 *rows,
                             gint32 *columns,
                             gpointer room);
