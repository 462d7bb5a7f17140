#pragma once

#include "core/tensor.h"

#include <tensor-glib/gtensor-subscript.h>

typedef enum
{
  GT_ENTRY_INDEX,
  GT_ENTRY_SLICE,
  GT_ENTRY_NEW_AXIS,
  GT_ENTRY_ELLIPSIS,
  GT_ENTRY_TENSOR,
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
};
