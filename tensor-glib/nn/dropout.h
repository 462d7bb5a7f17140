#pragma once

#include "core/tensor.h"

#include <tensor-glib/gtensor-generator.h>

GTensor *gt_dropout (GtCall *call, GTensor *self, gdouble probability, GTensorGenerator *generator);
