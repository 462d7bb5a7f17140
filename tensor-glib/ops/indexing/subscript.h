#pragma once

/* The members of GTensorSubscript. */

#include "core/tensor.h"

#include <tensor-glib/gtensor-subscript.h>

typedef enum
{
  GT_ENTRY_INDEX,
  GT_ENTRY_SLICE,
  GT_ENTRY_NEW_AXIS,
  GT_ENTRY_ELLIPSIS,
  GT_ENTRY_INDICES,
  GT_ENTRY_MASK,
} GtSubscriptEntryKind;

typedef struct
{
  GtSubscriptEntryKind kind;
  gint64 start;
  gint64 stop;
  gint64 step;
  GTensor *tensor;
} GtSubscriptEntry;

struct _GTensorSubscript
{
  GObject parent_instance;
  GArray *entries;
  /* How many axes the entries index, leaving aside those that an ellipsis passes over. */
  gint64 n_indexed;
  gint n_ellipses;
  /* The size of the largest tensor among the entries, or -1 if there is none. */
  gint64 most_indices;
};
