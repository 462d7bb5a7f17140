#pragma once

/* Which steps of a pass chains can do, and as which links. */

#include "backends/cpu/kernels/kernels.h"
#include "ir/schedule.h"

#define GT_NO_CHAIN GT_N_TYPES
#define GT_NO_STEP G_MAXUINT

/* For each step, the type of the chain that does it, or GT_NO_CHAIN. A truth value that is made and
 * used only by chains is kept as a mask, with the width of that type. */
GtType *gt_find_chain_types (const GtPass *pass);

/* A step as an accumulator does it: it starts from one operand, and each link brings in another. */
typedef struct
{
  /* GT_NO_STEP if its link does the loading. */
  guint first;
  gint n_links;
  /* Their operands are steps, or -1 for none. */
  GtLink links[3];
} GtLinks;

/* Starts from the step @current if it can, since that is in the accumulator already. */
GtLinks gt_link_step (const GtPass *pass, guint index, guint current);
