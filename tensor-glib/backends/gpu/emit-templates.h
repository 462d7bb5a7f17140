#pragma once

/* For writing the tables of templates. */

#include "backends/gpu/emit-helpers.h"

#define ONLY(name) (1U << GT_##name)
#define SIGNED (ONLY (I8) | ONLY (I16) | ONLY (I32) | ONLY (I64))
#define UNSIGNED (ONLY (U8) | ONLY (U16) | ONLY (U32) | ONLY (U64))
#define INTEGER (SIGNED | UNSIGNED)
#define EXACT (INTEGER | ONLY (BOOL))
#define HALF (ONLY (F16) | ONLY (BF16))
#define REAL (ONLY (F32) | ONLY (F64))
#define ANY (EXACT | HALF | REAL)

/* f64 on a device that lacks it. Only rows with this bit serve it. */
#define SOFT_F64 (1U << GT_N_TYPES)
/* f32 on a device that rounds loosely. Rows with this bit take the place of the usual ones. */
#define LOOSE_F32 (2U << GT_N_TYPES)

/* A row whose CUDA text or signature is left out has none. */
#define ROW(name, types, ...)                                                                      \
  {                                                                                                \
#name, types, .text = __VA_ARGS__                                                              \
  }

#define TO_BITS .signature = "$U ($T a)"
#define FROM_BITS .signature = "$T ($U a)"
#define CONSTANT .signature = "$U (void)"
#define TO_F32 .signature = "f32 ($T a)"
#define FROM_F32 .signature = "$T (f32 a)"

extern const GtTemplate gt_soft_float_templates[];
