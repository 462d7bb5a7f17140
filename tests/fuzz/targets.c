#include "targets.h"

const Target targets[] = {
  { "npy", fuzz_npy, GTENSOR_FORMAT_NPY },
  { "npz", fuzz_npz, GTENSOR_FORMAT_NPZ },
  { "safetensors", fuzz_safetensors, GTENSOR_FORMAT_SAFETENSORS },
  { "idx", fuzz_idx, GTENSOR_FORMAT_IDX },
  { "arrow", fuzz_arrow, GTENSOR_FORMAT_ARROW },
  { "csv", fuzz_csv, GTENSOR_FORMAT_CSV },
  { "image", fuzz_image, GTENSOR_FORMAT_AUTO },
  { "expression", fuzz_expression, GTENSOR_FORMAT_AUTO },
  { "program", fuzz_program, GTENSOR_FORMAT_AUTO },
  { "einsum", fuzz_einsum, GTENSOR_FORMAT_AUTO },
  { "layout", fuzz_layout, GTENSOR_FORMAT_AUTO },
  { 0 },
};
