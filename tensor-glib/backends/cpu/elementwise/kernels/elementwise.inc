/* The kernels of one type. core/operations.def is read twice: to define a loop for each operation
 * whose domain has the type, and to enter those in the table. */

#if KIND == GT_BOOLEAN
#define INCLUDES_TYPE(boolean, integer, real, complex) boolean
#elif KIND & GT_INTEGER
#define INCLUDES_TYPE(boolean, integer, real, complex) integer
#elif KIND == GT_REAL
#define INCLUDES_TYPE(boolean, integer, real, complex) real
#else
#define INCLUDES_TYPE(boolean, integer, real, complex) complex
#endif

#if KIND == GT_BOOLEAN
#define LOAD gt_load_BOOL
#else
#define LOAD GT_AS_IS
#endif

#define GT_OPERATION(name, arity, domain, result, ...)                                             \
  WHEN (GT_DOMAIN_##domain (INCLUDES_TYPE))                                                        \
  (GT_LOOP_##arity (NAME (run_##name), NAME (gt_##name), LOAD, FIRST_##result, T))
#include "core/operations.def"
#undef GT_OPERATION

static void
NAME (enter) (GtElementwiseKernels *kernels)
{
#define GT_OPERATION(name, arity, domain, ...)                                                     \
  WHEN (GT_DOMAIN_##domain (INCLUDES_TYPE))                                                        \
  (kernels->elementwise[GT_OP_##name][TYPE] = NAME (run_##name);)
#include "core/operations.def"
#undef GT_OPERATION
}

#undef INCLUDES_TYPE
#undef LOAD
