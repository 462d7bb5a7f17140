#pragma once

#include "io/formats/catalog.h"

#include <tensor-glib/gtensor-reader.h>

const GtHeading *gt_reader_get_heading (GTensorReader *self);
