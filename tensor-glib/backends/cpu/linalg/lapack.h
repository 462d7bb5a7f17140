#pragma once

#include "backends/jobs.h"

/* The job "factor", done by LAPACK. An elimination must be of a complex type. Unless @wanted is NULL, it
 * has a byte for each matrix, and those with a 0 are passed over. */
gboolean gt_lapack_factor (GtCall *call, const GtJob *job, GtStorage *wanted);
