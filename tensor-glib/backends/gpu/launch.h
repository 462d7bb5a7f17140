#pragma once

/* One run of a kernel of the library's own. Its arguments are added by name, and their names and
 * types make the program's declarations. Lengths, strides and numbers are all arguments, so the text
 * is written and compiled only for a structure that is new.
 *
 * In a body, $I is the type of an index, $T and $U are the launch's types, and a line
 *
 *   @S C position
 *
 * defines at_S_C_A for each array A of space S: how many bytes its element at that position lies
 * from its first. C tells one use of a space from another. */

#include "backends/gpu/backend.h"
#include "backends/gpu/kernel.h"
#include "backends/gpu/space.h"

#define GT_GROUP_LOG2 8
#define GT_GROUP_SIZE (1 << GT_GROUP_LOG2)

/* From this many elements on, each invocation takes several at once, which a GPU needs to keep its
 * memory busy. Below it, having few different kernels matters more. */
#define GT_LARGE_SIZE ((gint64) 1 << 18)

#define GT_MAX_SPACES 2

/* A static string, and numbers to follow it, as in stride_0_2_1. */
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
  GtType types[2];
  GArray *parameters;
  GArray *arguments;
  gint n_spaces;
  gint ranks[GT_MAX_SPACES];
  guint n_arrays[GT_MAX_SPACES];
  /* Append whatever else the body depends on. */
  GtKey key;
} GtLaunch;

void gt_launch_init (GtLaunch *self, GtGpu *gpu, gboolean is_wide);
void gt_launch_clear (GtLaunch *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtLaunch, gt_launch_clear)

/* A body indexes an array in bytes from its first element. */
void gt_launch_add_input (GtLaunch *self, GtName name, const GtArray *array);
void gt_launch_add_output (GtLaunch *self, GtName name, const GtArray *array);

void gt_launch_add_element (GtLaunch *self, GtName name, GtType type, GtElement value);
void gt_launch_add_number (GtLaunch *self, const gchar *name, GtType type, GTensorScalar value);
void gt_launch_add_index (GtLaunch *self, const gchar *name, gint64 value);

/* Spaces are numbered as they are added. None may be empty. */
void gt_launch_add_space (GtLaunch *self, const GtSpace *space);

typedef void (*GtBodyWriter) (GString *body, gconstpointer data);

/* Queues @n_groups workgroups of GT_GROUP_SIZE. */
gboolean gt_launch_run (
    GtCall *call, GtLaunch *self, gint64 n_groups, GtBodyWriter write, gconstpointer data);

/* Runs the static @body once for each `item` below @n_items. */
gboolean gt_launch_for_each (GtCall *call, GtLaunch *self, gint64 n_items, const gchar *body);
