#pragma once

/* What cross entropy shares with the other losses. */

#include "ir/bind.h"
#include "nn/backward-job.h"

#include <tensor-glib/gtensor-losses.h>

gboolean gt_check_loss_reduction (GtCall *call, GTensorLossReduction reduction);

/* Checks a float input and a real target of its shape, and gives the @type that they promote to. */
gboolean gt_check_targets (GtCall *call, GTensor *self, GTensor *target, GtType *type);

/* Binds `combine`, which gives the mean of the losses, their sum, or the losses as they are. */
GtNamed gt_bind_combine (GTensorLossReduction reduction);

/* Binds `share`: how much each of @n_losses counts in the result. */
GtNamed gt_bind_share (GTensorLossReduction reduction, gint64 n_losses);

/* A job for a loss's gradient that reads the input and the target, and leaves the target's own gradient
 * to the formula. */
#define GT_LOSS_BACKWARD_JOB(name) ((GtBackwardJob){ name, GT_READS (0) | GT_READS (1), 1 })
