#pragma once

/* The rules that ops/ records and autograd/ defines, and what each needs. */

#include "core/numbering.h"
#include "core/record.h"

/* Data: the GtTypedGraph. Saved: its inputs and then its outputs, where the derivative reads them. */
extern const GtRule gt_graph_rule;

/* A copy or a cast. */
extern const GtRule gt_copy_rule;

/* A move to another device. Data: a pointer to the GTensorDevice that it came from. */
extern const GtRule gt_transfer_rule;

/* Data: a GtPick. Saved, for a gather: the offsets. These two have no function: the backward pass
 * adds their gradients straight to the elements that they picked. */
extern const GtRule gt_view_rule;
extern const GtRule gt_gather_rule;

/* Placing adds its inputs to zeros, or to other constants, and is the transpose of picking.
 * Data: a GtPick for each input, each cut to GT_PICK_SIZE(). Saved: the offsets of each, or NULL. */
extern const GtRule gt_place_rule;

typedef struct
{
  gint axis;
  gboolean adds;
} GtScattering;

/* Inputs: the tensor and the values. Data: a GtScattering. Saved: the indices. */
extern const GtRule gt_scatter_rule;

typedef struct
{
  gint axis;
  gboolean stacks;
  gint64 starts[];
} GtJoin;

/* Data: a GtJoin. */
extern const GtRule gt_join_rule;

/* A result whose derivative is zero. */
extern const GtRule gt_constant_rule;
