#pragma once

#include "ir/program/program.h"

#define GT_ENTRY_POINT "gt_main"

/* What the source does in integer arithmetic, because the device can't. Only OpenCL needs any. */
typedef struct
{
  gboolean f64;
  /* Division and square roots. */
  gboolean f32_rounding;
} GtEmulation;

/* The name of an operation of @program that has no emulation in f64, or NULL. */
const gchar *gt_find_unemulated (const GtProgram *program);

/* Source that needs no headers, and depends on nothing but these arguments, so it can key a cache on
 * disk. Complex types are refused.
 *
 * The entry point's parameters follow the buffers in the order that they are declared:
 *
 *   read, read_write   three: the memory, an i64 offset in bytes, and an i64 length in elements
 *   uniform            one, of gt_type_size() bytes
 *   workgroup          none
 *
 * Launch it with the declared workgroup size and no global offset. CUDA needs no options. OpenCL
 * needs -cl-fp32-correctly-rounded-divide-sqrt wherever the device has that. */
gchar *
gt_emit (GtCall *call, const GtProgram *program, GTensorDialect dialect, GtEmulation emulation);
