#pragma once

/* The rules that ops/ records and autograd/ defines, and what each needs. */

#include "core/record.h"

/* Data: the GtTypedGraph. Saved: its inputs and then its outputs, where the derivative reads them. */
extern const GtRule gt_graph_rule;

/* A result whose derivative is zero. */
extern const GtRule gt_constant_rule;
