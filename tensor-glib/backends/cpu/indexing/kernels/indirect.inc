/* The kernels of one type. `there` is an element of the indirect array, and `here` one of the
 * direct. Unsigned integers stand for all types where only bits are moved, and for signed ones. */

#if KIND == GT_UNSIGNED || BITS == 128
DEFINE_INDIRECT (gather, GATHERS, memcpy (here, there, sizeof (T)))
DEFINE_INDIRECT (scatter, SCATTERS, memcpy (there, here, sizeof (T)))
#endif
DEFINE_INDIRECT (scatter_add, ADDS, *(T *) there = NAME (gt_add) (*(T *) there, *(T *) here))

static void
NAME (enter) (GtIndexingKernels *kernels)
{
  kernels->scatter_add[TYPE] = NAME (scatter_add);
#if KIND == GT_UNSIGNED || BITS == 128
  for (GtType type = 0; type < GT_N_TYPES; type++)
    if (gt_type_size (type) == sizeof (T))
      {
        kernels->gather[type] = NAME (gather);
        kernels->scatter[type] = NAME (scatter);
        if (gt_type_is (type, GT_SIGNED))
          kernels->scatter_add[type] = NAME (scatter_add);
      }
#endif
}
