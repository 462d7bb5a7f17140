#pragma once

/* What a cast means. Every type has gt_load_TYPE, which gives an element's value as a C number, and
 * gt_from_SOURCE_TYPE for a few source types that between them hold every such value.
 *
 * For example, a cast from f16 to i8 is gt_from_F32_I8 (gt_load_F16 (element)). */

#include "core/math/half.h"

#include <complex.h>

#define TEMPLATE "core/math/cast.inc"
#define TEMPLATE_KINDS GT_ANY_KIND
#include "core/template/each-type.h"

/* Converts @value, as gt_load_TYPE gives it, to an element of the type named @to. */
/* clang-format off */
#define GT_CAST(to, value) \
  _Generic ((value), \
            uint32_t: GT_PASTE (gt_from_U32_, to), \
            int64_t: GT_PASTE (gt_from_I64_, to), \
            uint64_t: GT_PASTE (gt_from_U64_, to), \
            float: GT_PASTE (gt_from_F32_, to), \
            double: GT_PASTE (gt_from_F64_, to), \
            float _Complex: GT_PASTE (gt_from_C128_, to), \
            double _Complex: GT_PASTE (gt_from_C128_, to), \
            default: GT_PASTE (gt_from_I32_, to)) (value)
/* clang-format on */
