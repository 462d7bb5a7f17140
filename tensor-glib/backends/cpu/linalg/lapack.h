#pragma once

#include "backends/jobs.h"

/* As GtBackend's factor. Eliminations must be of a complex type. */
gboolean gt_lapack_factor (GtCall *call,
                           GtFactorization factorization,
                           const GtArray *operands,
                           gint n_operands,
                           gint64 *culprit);
