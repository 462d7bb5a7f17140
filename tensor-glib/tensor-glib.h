#pragma once

#define GTENSOR_INSIDE

#include <tensor-glib/gtensor-arithmetic.h>
#include <tensor-glib/gtensor-arrange.h>
#include <tensor-glib/gtensor-call.h>
#include <tensor-glib/gtensor-copy.h>
#include <tensor-glib/gtensor-create.h>
#include <tensor-glib/gtensor-data-type.h>
#include <tensor-glib/gtensor-data-types.h>
#include <tensor-glib/gtensor-data.h>
#include <tensor-glib/gtensor-device.h>
#include <tensor-glib/gtensor-dlpack.h>
#include <tensor-glib/gtensor-enum-types.h>
#include <tensor-glib/gtensor-error.h>
#include <tensor-glib/gtensor-generator.h>
#include <tensor-glib/gtensor-half.h>
#include <tensor-glib/gtensor-indexing.h>
#include <tensor-glib/gtensor-iterator.h>
#include <tensor-glib/gtensor-linalg.h>
#include <tensor-glib/gtensor-logic.h>
#include <tensor-glib/gtensor-math.h>
#include <tensor-glib/gtensor-names.h>
#include <tensor-glib/gtensor-operation.h>
#include <tensor-glib/gtensor-products.h>
#include <tensor-glib/gtensor-reductions.h>
#include <tensor-glib/gtensor-runtime.h>
#include <tensor-glib/gtensor-scalar.h>
#include <tensor-glib/gtensor-scope.h>
#include <tensor-glib/gtensor-sort.h>
#include <tensor-glib/gtensor-statistics.h>
#include <tensor-glib/gtensor-subscript.h>
#include <tensor-glib/gtensor-tensor.h>
#include <tensor-glib/gtensor-version.h>
#include <tensor-glib/gtensor-views.h>

#undef GTENSOR_INSIDE
