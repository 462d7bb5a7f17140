#pragma once

/* Generic programs: the library's own kernels, each of which serves many types and shapes. The files
 * in backends/gpu/kernels are such programs.
 *
 * A generic program has no version line and no declarations. Whoever lowers it binds its names
 * first: to buffers, to constants, to functions in C, or to groups of those. Beyond what
 * doc/programs.md describes, it may use these, which lowering resolves and leaves no trace of:
 *
 *   def f(a, b):        A function of up to three parameters, which is inlined at each call. It sees
 *                       the program's outermost names. A variable or a group is passed by reference.
 *   return value        Ends a function. Only an `if` on a constant may stand around it.
 *   for i in unroll(n)  Repeats a block for each constant i below the constant n.
 *   group[i]            Is a member of a group, for a constant i. len(group) counts the members.
 *   var v = group       Makes a group of variables.
 *   like(value, other)  Casts a value to the type of another.
 *
 * An `if` on a constant lowers only the branch that it takes, and an assignment converts any type. */

#include "ir/program/lower.h"

/* Binds the name @stem, or with @n_indices, the member stem[i][j]... of a group that is made as needed. */
void gt_lowering_bind (
    GtLowering *self, const gchar *stem, const gint *indices, gint n_indices, GtSymbol *symbol);

/* Parses and lowers the text of a generic program. Its names stay for the next text. */
void gt_lower_generic_text (GtLowering *self, const gchar *text);
