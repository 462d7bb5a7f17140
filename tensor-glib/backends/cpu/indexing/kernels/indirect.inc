DEFINE_INDIRECT (gather, memcpy (near, far, sizeof (T)))
DEFINE_INDIRECT (scatter, memcpy (far, near, sizeof (T)))
#if KIND != GT_HALF
DEFINE_INDIRECT (scatter_add, *(T *) far = NAME (gt_add) (*(T *) far, *(T *) near))
#endif

static void
NAME (enter) (GtKernels *kernels)
{
  kernels->gather[TYPE] = NAME (gather);
  kernels->scatter[TYPE] = NAME (scatter);
#if KIND != GT_HALF
  kernels->scatter_add[TYPE] = NAME (scatter_add);
#endif
}
