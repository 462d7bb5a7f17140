#pragma once

#include "backends/jobs.h"

/* The job "factor", done by LAPACK. An elimination must be of a complex type. */
GtJobFunc gt_lapack_factor;
