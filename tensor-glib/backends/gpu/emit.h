#pragma once

#include "ir/program/program.h"

#define GT_ENTRY_POINT "gt_main"

/* Source that needs no headers, and depends on nothing but the structure of @program and @dialect, so
 * it can key a cache on disk. Complex types are refused.
 *
 * The entry point's parameters follow the buffers in the order that they are declared:
 *
 *   read, read_write   three: the memory, an i64 offset in bytes, and an i64 length in elements
 *   uniform            one, of gt_type_size() bytes
 *   workgroup          none
 *
 * Launch it with the declared workgroup size and no global offset. CUDA needs no options. OpenCL
 * needs -cl-fp32-correctly-rounded-divide-sqrt wherever the device has that. */
gchar *gt_emit (GtCall *call, const GtProgram *program, GTensorDialect dialect);
