typedef T NAME (Vector)
    __attribute__ ((vector_size (GT_VECTOR_SIZE), aligned (sizeof (T)), may_alias));
#define VECTOR NAME (Vector)
#define MASK __typeof__ ((VECTOR){ 0 } < 0)

/* The definitions of core/math, for a vector. */
/* clang-format off */
GT_INLINE VECTOR NAME (choose) (MASK mask, VECTOR a, VECTOR b) { return (VECTOR) ((mask & (MASK) a) | (~mask & (MASK) b)); }
GT_INLINE VECTOR NAME (load) (VECTOR a, VECTOR b) { return b; }
GT_INLINE VECTOR NAME (add) (VECTOR a, VECTOR b) { return a + b; }
GT_INLINE VECTOR NAME (subtract) (VECTOR a, VECTOR b) { return a - b; }
GT_INLINE VECTOR NAME (multiply) (VECTOR a, VECTOR b) { return a * b; }
GT_INLINE VECTOR NAME (divide) (VECTOR a, VECTOR b) { return a / b; }
GT_INLINE VECTOR NAME (minimum) (VECTOR a, VECTOR b) { return NAME (choose) ((a != a) | (a < b), a, b); }
GT_INLINE VECTOR NAME (maximum) (VECTOR a, VECTOR b) { return NAME (choose) ((a != a) | (a > b), a, b); }
GT_INLINE VECTOR NAME (negative) (VECTOR a) { return -a; }
GT_INLINE VECTOR NAME (abs) (VECTOR a) { return (VECTOR) ((MASK) a & ~(MASK) -(VECTOR){ 0 }); }
GT_INLINE VECTOR NAME (square) (VECTOR a) { return a * a; }
GT_INLINE VECTOR NAME (reciprocal) (VECTOR a) { return 1 / a; }
/* clang-format on */

GT_INLINE VECTOR
NAME (sqrt) (VECTOR a)
{
  T lanes[GT_VECTOR_SIZE / sizeof (T)];

  memcpy (lanes, &a, sizeof a);
#pragma GCC unroll 1
  for (size_t i = 0; i < GT_VECTOR_SIZE / sizeof (T); i++)
    lanes[i] = NAME (gt_sqrt) (lanes[i]);
  memcpy (&a, lanes, sizeof a);
  return a;
}

/* clang-format off */
#define EACH_VECTOR(statement) \
  _Pragma ("GCC unroll 8") \
  for (int i = 0; i < n_vectors; i++) \
    statement; \
  break

#define CASES(op, function, is_reversed, ...) \
  case CODE (op, is_reversed, false): \
    EACH_VECTOR ({ VECTOR other = operand[i]; strip[i] = NAME (function) (__VA_ARGS__); }); \
  case CODE (op, is_reversed, true): \
    { \
      VECTOR other = *(const T *) operand - (VECTOR){ 0 }; \
      EACH_VECTOR (strip[i] = NAME (function) (__VA_ARGS__)); \
    }

#define UNARY_CASE(name) \
  case CODE (GT_OP_##name, false, false): \
    EACH_VECTOR (strip[i] = NAME (name) (strip[i]));

#define BINARY_CASES(name) \
  CASES (GT_OP_##name, name, false, strip[i], other) \
  CASES (GT_OP_##name, name, true, other, strip[i])
/* clang-format on */

/* Takes @n_vectors at @offset through every link. Unless @size is 0, only that many bytes are there. */
GT_INLINE void
NAME (run_strip) (const Bound *links, const Bound *end, int64_t offset, int n_vectors, int64_t size)
{
  VECTOR strip[N_VECTORS] = { 0 };
  VECTOR padded[N_TAIL_VECTORS] = { 0 };

  for (const Bound *link = links; link < end; link++)
    {
      char *data = link->data + (offset & link->moves);
      bool is_partial = size != 0 && link->moves != 0;
      VECTOR *operand = is_partial ? padded : (VECTOR *) data;
      bool stores = link->code == CODE (GT_LINK_STORE, false, false);

      if (is_partial && !stores)
        memcpy (padded, data, size);
      switch (link->code)
        {
          GT_EACH_UNARY_LINK (UNARY_CASE)
          GT_EACH_BINARY_LINK (BINARY_CASES)
          CASES (GT_LINK_LOAD, load, false, strip[i], other)
        case CODE (GT_LINK_STORE, false, false):
          EACH_VECTOR (operand[i] = strip[i]);
        default:
          __builtin_unreachable ();
        }
      if (is_partial && stores)
        memcpy (data, padded, size);
    }
}

static void
NAME (run_chain) (const GtLink *links, int n_links, const GtRegister *registers, int64_t n)
{
  _Alignas(GT_VECTOR_SIZE) char locals[GT_MAX_CHAIN_LENGTH * STRIP_SIZE];
  const int64_t tail_size = (int64_t) N_TAIL_VECTORS * GT_VECTOR_SIZE;
  const int64_t size = n * (int64_t) sizeof (T);
  Bound bound[GT_MAX_LINKS];
  int64_t offset = 0;

  bind (bound, links, n_links, registers, locals);
  for (; size - offset >= STRIP_SIZE; offset += STRIP_SIZE)
    NAME (run_strip) (bound, bound + n_links, offset, N_VECTORS, 0);
  for (; size - offset >= tail_size; offset += tail_size)
    NAME (run_strip) (bound, bound + n_links, offset, N_TAIL_VECTORS, 0);
  if (offset < size)
    NAME (run_strip) (bound, bound + n_links, offset, N_TAIL_VECTORS, size - offset);
}

#undef VECTOR
#undef MASK
#undef EACH_VECTOR
#undef CASES
#undef UNARY_CASE
#undef BINARY_CASES
