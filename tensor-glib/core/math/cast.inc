/* How values become elements of one type (see cast.h). A float that is out of an integer's range
 * saturates, and NaN becomes 0. */

#if KIND == GT_BOOLEAN

/* Foreign memory may hold any byte. */
GT_INLINE T
NAME (gt_load) (T element)
{
  return element != 0;
}

#define FROM_INTEGER(value, source) ((value) != 0)
#define FROM_F32(value) ((value) != 0)
#define FROM_F64(value) ((value) != 0)

#elif KIND == GT_HALF

GT_INLINE float
NAME (gt_load) (T element)
{
  return NAME (gt_widen) (element);
}

#define FROM_INTEGER(value, source) NAME (gt_narrow) (gt_round_to_odd_##source (value))
#define FROM_F32(value) NAME (gt_narrow) (value)
#define FROM_F64(value) NAME (gt_narrow) (gt_round_to_odd_F64 (value))

#else

GT_INLINE T
NAME (gt_load) (T element)
{
  return element;
}

#define FROM_INTEGER(value, source) ((T) (value))
#if KIND & GT_INTEGER
#define HIGHEST ((T) ((PART) -1 >> (KIND == GT_SIGNED)))
#define LOWEST ((T) ~HIGHEST)
/* HIGHEST may round up to the next power of two, which is out of range just as well. */
#define SATURATE(value, F)                                                                         \
  ((value) >= (F) HIGHEST ? HIGHEST                                                                \
   : (value) > (F) LOWEST ? (T) (value)                                                            \
   : (value) == (value)   ? LOWEST                                                                 \
                          : 0)
#define FROM_F32(value) SATURATE (value, float)
#define FROM_F64(value) SATURATE (value, double)
#else
#define FROM_F32(value) ((T) (value))
#define FROM_F64(value) ((T) (value))
#endif

#endif

GT_INLINE T
NAME (gt_from_I32) (int32_t value)
{
  return FROM_INTEGER (value, F64);
}

GT_INLINE T
NAME (gt_from_U32) (uint32_t value)
{
  return FROM_INTEGER (value, F64);
}

GT_INLINE T
NAME (gt_from_I64) (int64_t value)
{
  return FROM_INTEGER (value, I64);
}

GT_INLINE T
NAME (gt_from_U64) (uint64_t value)
{
  return FROM_INTEGER (value, U64);
}

GT_INLINE T
NAME (gt_from_F32) (float value)
{
  return FROM_F32 (value);
}

GT_INLINE T
NAME (gt_from_F64) (double value)
{
  return FROM_F64 (value);
}

GT_INLINE T
NAME (gt_from_C128) (double _Complex value)
{
#if KIND & (GT_BOOLEAN | GT_COMPLEX)
  return FROM_F64 (value);
#else
  return NAME (gt_from_F64) (creal (value));
#endif
}

#undef FROM_INTEGER
#undef FROM_F32
#undef FROM_F64
#undef HIGHEST
#undef LOWEST
#undef SATURATE
