#pragma once

/* Scales for the rows and columns of a square matrix, whatever its pattern of zeros. */

#include <glib.h>

/* The exponent of a zero. */
#define GT_NO_EXPONENT G_MININT32

/* The bytes to work in that gt_match_exponents() needs for each row. */
#define GT_MATCHING_ROOM 104

/* Reads a row or a column of a column-major matrix, whose element i is at @first + i * @stride. Of the
 * @n @indices, it keeps those whose elements aren't zero, gives their binary exponents, and returns
 * their number. */
typedef gint32 (*GtReadExponents) (
    gconstpointer matrix, gsize first, gsize stride, gint32 n, gint32 *indices, gint32 *exponents);

/* Lists in order the rows in which @column isn't zero, and returns their number. */
typedef gint32 (*GtFindNonzeros) (gconstpointer matrix, gsize n, gsize column, gint32 *rows);

/* Finds what to add to the exponents of each row and each column, so that none is above 0, and n
 * elements in distinct rows and columns have exactly 0. @rows comes with a first guess.
 *
 * FALSE if any such n elements include a zero, or if gt_parallel_is_stopping(). */
gboolean gt_match_exponents (gconstpointer matrix,
                             gsize n,
                             GtFindNonzeros find_nonzeros,
                             GtReadExponents read,
                             gint32 *rows,
                             gint32 *columns,
                             gpointer room);
