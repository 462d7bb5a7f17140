#pragma once

/* The interpreter runs invocations in lockstep, so a program that lacks a barrier would work there and
 * nowhere else. This watches the workgroup buffers for accesses that only a barrier could order. */

#include "ir/program/command.h"

/* The bytes that watching one element takes. */
#define GT_RACES_OVERHEAD 32

typedef struct _GtRaces GtRaces;

GtRaces *gt_races_new (const GtProgram *program, gint64 n_groups);
void gt_races_free (GtRaces *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtRaces, gt_races_free)

void gt_races_pass_barrier (GtRaces *self, gint64 group);

/* Fails @call if the load, store or atomic of @lane, which counts through all the groups, races
 * with another's. Stores of one value don't race with each other. */
void gt_races_note (GtCall *call,
                    GtRaces *self,
                    const GtCommand *command,
                    gint64 lane,
                    gint64 index,
                    gboolean stores_same);
