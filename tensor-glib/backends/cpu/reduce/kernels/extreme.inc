/* fold.inc with the parameters that all of extremes.inc's reducers share. */

#define PARTIAL VALUE
#define PARTIAL_TYPE gt_type_arithmetic (TYPE)
#define VECTOR OF_VALUES (Vector)
#define LOAD NAME (load_values)
#define PREPARE NAME (prepare_values)
#include "backends/cpu/reduce/kernels/fold.inc"
