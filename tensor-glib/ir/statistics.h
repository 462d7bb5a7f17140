#pragma once

#include "ir/graph.h"
#include "ir/terms.h"

GtTerm gt_term_statistic (GtChecker *self,
                          GtStatistic statistic,
                          GtTerm term,
                          GtAxes axes,
                          GtAxes dropped,
                          gdouble correction);
