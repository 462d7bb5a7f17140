#pragma once

#include "ir/typed-graph.h"

/* A cheaper value that gives the very results of @model, or NULL if none is known. */
GtValue *gt_simplify (GtTypedGraph *typed, const GtValue *model);

/* The result of @op on constants, from the kernel that would have computed it later. */
GtValue *gt_fold (GtTypedGraph *typed, GtOp op, GtType type, GtValue *const *operands);
