#pragma once

/* One run of a kernel of the library's own. A kernel is a generic program (ir/program/generic.h) in
 * kernels/, and a launch binds its names: to arrays, to numbers, and to constants. Lengths, strides and
 * users' numbers are arguments of the compiled kernel, which is therefore compiled again only for new
 * types or constants.
 *
 * For example, search.kernel reads `sorted[middle]` and `n_sorted`, and so sort.c adds an array and a
 * number under those names.
 *
 * Every kernel also has the functions of common.kernel, and these names:
 *
 *   is_wide                    whether indices have 64 bits or 32
 *   rank, length, stride...    the spaces, which a kernel reads through offset() */

#include "backends/gpu/backend.h"
#include "backends/gpu/gpu-sources.h"
#include "backends/gpu/kernel.h"
#include "backends/gpu/space.h"
#include "ir/program/generic.h"

#define GT_GROUP_LOG2 8
#define GT_GROUP_SIZE (1 << GT_GROUP_LOG2)

/* From this many elements on, each invocation takes several at once, which a GPU needs to keep its
 * memory busy. Below it, having few different kernels matters more. */
#define GT_LARGE_SIZE ((gint64) 1 << 18)

/* A static string, and the indices of a member of a group, as in stride[0][2][1]. */
typedef struct
{
  const gchar *stem;
  gint n_numbers;
  gint numbers[3];
} GtName;

#define GT_NAME(stem) ((GtName){ stem, 0, { 0 } })
#define GT_NUMBERED(stem, ...)                                                                     \
  ((GtName){ stem, sizeof ((gint[]){ __VA_ARGS__ }) / sizeof (gint), { __VA_ARGS__ } })

typedef struct
{
  GtGpu *gpu;
  GtType index_type;
  gint n_spaces;
  /* The names, and an argument for each that is not a constant. */
  GArray *bindings;
  GArray *arguments;
  /* Optional: a source with more functions, and the function in C that the kernel calls as evaluate(). */
  const gchar *library;
  GtSymbol evaluate;
  /* Append whatever evaluate() depends on. */
  GtKey key;
} GtLaunch;

void gt_launch_init (GtLaunch *self, GtGpu *gpu, gboolean is_wide);
void gt_launch_clear (GtLaunch *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtLaunch, gt_launch_clear)

/* A kernel indexes these in bytes from the first element. */
void gt_launch_add_input (GtLaunch *self, GtName name, const GtArray *array);
void gt_launch_add_output (GtLaunch *self, GtName name, const GtArray *array);

/* A kernel indexes these in elements. The array is packed and aligned, and may be written. */
void gt_launch_add_packed (GtLaunch *self, const gchar *name, const GtArray *array);
void gt_launch_add_workgroup (GtLaunch *self, GtName name, GtType type, gint64 length);

/* Numbers that may differ from launch to launch. */
void gt_launch_add_element (GtLaunch *self, GtName name, GtType type, GtElement value);
void gt_launch_add_number (GtLaunch *self, GtName name, GtType type, GTensorScalar value);

static inline void
gt_launch_add_index (GtLaunch *self, const gchar *name, gint64 value)
{
  gt_launch_add_number (self, GT_NAME (name), self->index_type, GT_INT64 (value));
}

/* Numbers that the kernel is compiled for. An i64 or a bool acts as a literal. */
void gt_launch_add_constant (GtLaunch *self, GtName name, GtType type, GTensorScalar value);

static inline void
gt_launch_add_literal (GtLaunch *self, const gchar *name, GTensorScalar value)
{
  gt_launch_add_constant (self, GT_NAME (name), value.type, value);
}

/* Spaces are numbered as they are added. None may be empty. */
void gt_launch_add_space (GtLaunch *self, const GtSpace *space);

/* Queues @n_groups workgroups of GT_GROUP_SIZE. */
gboolean gt_launch_run (GtCall *call, GtLaunch *self, gint64 n_groups, const gchar *source);

/* Queues at least @n_items invocations, and gives the kernel that number as n_items. */
static inline gboolean
gt_launch_for_each (GtCall *call, GtLaunch *self, gint64 n_items, const gchar *source)
{
  gt_launch_add_index (self, "n_items", n_items);
  return gt_launch_run (call, self, gt_divide_up (n_items, GT_GROUP_SIZE), source);
}
