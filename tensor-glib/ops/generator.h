#pragma once

#include "core/tensor.h"

#include <tensor-glib/gtensor-generator.h>

/* f32 values from 0 up to below 1, with the shape of @model . */
GTensor *gt_draw_like (GtCall *call, GTensorGenerator *generator, GTensor *model);
