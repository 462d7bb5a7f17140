#pragma once

/* All the kernels of one instruction set, by folder. */

#include "backends/cpu/attention/kernels/table.h"
#include "backends/cpu/conv/kernels/table.h"
#include "backends/cpu/create/kernels/table.h"
#include "backends/cpu/elementwise/kernels/table.h"
#include "backends/cpu/indexing/kernels/table.h"
#include "backends/cpu/layers/kernels/table.h"
#include "backends/cpu/linalg/kernels/table.h"
#include "backends/cpu/loop/kernels/table.h"
#include "backends/cpu/matmul/kernels/table.h"
#include "backends/cpu/reduce/kernels/table.h"
#include "backends/cpu/sort/kernels/table.h"

typedef struct GtKernels
{
  GtLoopKernels loop;
  GtElementwiseKernels elementwise;
  GtReduceKernels reduce;
  GtSortKernels sort;
  GtMatmulKernels matmul;
  GtLinalgKernels linalg;
  GtConvKernels conv;
  GtLayersKernels layers;
  GtAttentionKernels attention;
  GtIndexingKernels indexing;
  GtCreateKernels create;
} GtKernels;
