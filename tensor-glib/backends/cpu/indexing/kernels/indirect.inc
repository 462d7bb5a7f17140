/* The kernels of one type. `there` is an element of the indirect array, and `here` one of the
 * direct. */

DEFINE_INDIRECT (gather, memcpy (here, there, sizeof (T)))
DEFINE_INDIRECT (scatter, memcpy (there, here, sizeof (T)))
#if KIND != GT_HALF
DEFINE_INDIRECT (scatter_add, *(T *) there = NAME (gt_add) (*(T *) there, *(T *) here))
#endif

static void
NAME (enter) (GtIndexingKernels *kernels)
{
  kernels->gather[TYPE] = NAME (gather);
  kernels->scatter[TYPE] = NAME (scatter);
#if KIND != GT_HALF
  kernels->scatter_add[TYPE] = NAME (scatter_add);
#endif
}
