#pragma once

#include "ops/create/generator.h"

GTensor *gt_dropout (GtCall *call, GTensor *self, gdouble probability, GtDraw *draw);
