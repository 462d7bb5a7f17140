/* Runs the bound instructions of a fused run, on strip after strip. The includer defines
 *
 *   RUN           the function's name
 *   N_VECTORS     the vectors in a strip
 *   IS_FOR_TAILS  whether a row may end within a strip
 *
 * This is a direct-threaded interpreter: each instruction's handler jumps straight to the next
 * one's, which takes a third of the jumps of a switch in a loop. A function that does so can't be
 * inlined, hence the template. */

/* clang-format off */
#define STRIDE ((int64_t) N_VECTORS * GT_VECTOR_SIZE)
#define ADDRESS (current->data + (offset & current->moves) + row * current->row_stride)
#define IS_PARTIAL (IS_FOR_TAILS && current->moves != 0 && end - offset < STRIDE)
/* The same for an array whose elements have @size bytes, and what is left of its row. */
#define NARROW_ADDRESS(size) (current->data + (uint64_t) offset / (sizeof (T) / (size)) + row * current->row_stride)
#define REST(size) ((int64_t) ((uint64_t) (end - offset) / (sizeof (T) / (size))))
#define NEXT goto *(++current)->label

#define EACH_VECTOR(statement) \
  _Pragma ("GCC unroll 8") \
  for (int i = 0; i < N_VECTORS; i++) \
    statement

#define HANDLERS(name, suffix, ...) \
  name##suffix##_vectors: \
    { \
      const void *operand = IS_PARTIAL ? gt_copy_tail (padded, ADDRESS, end - offset, true) : ADDRESS; \
      EACH_VECTOR ({ VECTOR other = AT (operand, i); strip[i] = NAME (name) (__VA_ARGS__); }) \
      NEXT; \
    } \
  name##suffix##_single: \
    { \
      VECTOR other = SPLAT (*(const T *) (current->data + row * current->row_stride)); \
      EACH_VECTOR (strip[i] = NAME (name) (__VA_ARGS__);) \
      NEXT; \
    }
#define BINARY_HANDLERS(name) HANDLERS (name, _forward, strip[i], other) HANDLERS (name, _reversed, other, strip[i])
#define UNARY_HANDLER(name) name##_alone: EACH_VECTOR (strip[i] = NAME (name) (strip[i], strip[i]);) NEXT;

#define LOAD_HANDLERS(type, Element, widen, single) \
  load_##type##_vectors: \
    { \
      const Element *from = (const void *) NARROW_ADDRESS (sizeof (Element)); \
      if (IS_PARTIAL) \
        from = gt_copy_tail (padded, from, REST (sizeof (Element)), true); \
      EACH_VECTOR (strip[i] = widen (from + i * WIDTH);) \
      NEXT; \
    } \
  load_##type##_single: \
    { \
      VECTOR value = SPLAT ((T) gt_load_##type (*(const Element *) (current->data + row * current->row_stride))); \
      EACH_VECTOR (strip[i] = single;) \
      NEXT; \
    }

/* @put writes vector i, or some of them at once, to `to`. */
#define STORE_HANDLER(label, size, put) \
  label: \
    { \
      char *target = (size) == sizeof (T) ? ADDRESS : NARROW_ADDRESS (size); \
      char *to = IS_PARTIAL ? (char *) padded : target; \
      EACH_VECTOR (put;) \
      if (IS_PARTIAL) \
        gt_copy_tail (target, padded, REST (size), false); \
      NEXT; \
    }
#define PUT_HALVES(type, put) \
  if (i % 2 == 0) put (to + (int64_t) i / 2 * GT_VECTOR_SIZE, (GtBits) gt_narrow_vectors_##type (strip[i], strip[i | 1]))
#define PUT_PLAINLY(to, bits) (*(GtWords *) (to) = (GtWords) (bits))
#define STORE_LABELS(op, plain, streaming) \
  [CODE (op, 0, 0)] = &&plain, [CODE (op, 1, 0)] = IS_FOR_TAILS ? &&plain : &&streaming,

#define LABELS(op, name, suffix, is_reversed) \
  [CODE (op, is_reversed, 0)] = &&name##suffix##_vectors, [CODE (op, is_reversed, 1)] = &&name##suffix##_single,
#define BINARY_LABELS(name) LABELS (GT_OP_##name, name, _forward, 0) LABELS (GT_OP_##name, name, _reversed, 1)
#define UNARY_LABEL(name) [CODE (GT_OP_##name, 0, 0)] = &&name##_alone,

/* Takes the bytes from @begin to @end of each row through the instructions. */
static void
RUN (Bound *code, int64_t n_rows, int64_t begin, int64_t end) /* NOLINT(readability-function-*) */
{
  static const void *const labels[CODE (N_OPS, 0, 0)] = {
    GT_EACH_FUSED_UNARY (UNARY_LABEL)
    GT_EACH_FUSED_BINARY (BINARY_LABELS)
    LABELS (GT_VECTOR_AND_NOT, and_not, _forward, 0)
    LABELS (GT_VECTOR_AND_NOT, and_not, _reversed, 1)
    LABELS (GT_VECTOR_GUARD, guard, _forward, 0)
    LABELS (GT_VECTOR_GUARD, guard, _reversed, 1)
    [CODE (GT_VECTOR_COUNT, 0, 0)] = &&count_alone,
    LABELS (GT_VECTOR_LOAD, load, _forward, 0)
    LABELS (GT_VECTOR_LOAD_BOOL, load, _BOOL, 0)
    STORE_LABELS (GT_VECTOR_STORE, store, stream)
    [CODE (GT_VECTOR_STORE_BOOL, 0, 0)] = &&store_BOOL,
    [CODE (GT_VECTOR_STORE_BOOL, 1, 0)] = &&store_BOOL,
#if BITS == 32
    UNARY_LABEL (exp)
    LABELS (GT_VECTOR_LOAD_U8, load, _U8, 0)
    LABELS (GT_VECTOR_LOAD_F16, load, _F16, 0)
    LABELS (GT_VECTOR_LOAD_BF16, load, _BF16, 0)
    STORE_LABELS (GT_VECTOR_STORE_F16, store_F16, stream_F16)
    STORE_LABELS (GT_VECTOR_STORE_BF16, store_BF16, stream_BF16)
#endif
    [CODE (OP_PREFETCH, 0, 0)] = &&prefetch,
    [CODE (OP_END, 0, 0)] = &&next_strip,
  };
  VECTOR strip[N_VECTORS] = { 0 };
  VECTOR padded[N_VECTORS] = { 0 };
  int64_t offset = begin;
  int64_t row = 0;
  Bound *current = code;

  do
    current->label = labels[current->code];
  while (current++->code != CODE (OP_END, 0, 0));
  current = code;
  goto *current->label;

  GT_EACH_FUSED_UNARY (UNARY_HANDLER)
  GT_EACH_FUSED_BINARY (BINARY_HANDLERS)
  BINARY_HANDLERS (and_not)
  BINARY_HANDLERS (guard)
  UNARY_HANDLER (count)
  HANDLERS (load, _forward, strip[i], other)
  LOAD_HANDLERS (BOOL, uint8_t, NAME (load_mask), (VECTOR) (value != 0))
  STORE_HANDLER (store, sizeof (T), AT (to, i) = strip[i])
  STORE_HANDLER (stream, sizeof (T), gt_stream_vector (&AT (to, i), (GtBits) strip[i]))
  STORE_HANDLER (store_BOOL, 1, NAME (store_mask) (to + i * WIDTH, strip[i]))

#if BITS == 32
  LOAD_HANDLERS (U8, uint8_t, gt_widen_vector_U8, value)
  LOAD_HANDLERS (F16, uint16_t, gt_widen_vector_F16, value)
  LOAD_HANDLERS (BF16, uint16_t, gt_widen_vector_BF16, value)
  STORE_HANDLER (store_F16, 2, PUT_HALVES (F16, PUT_PLAINLY))
  STORE_HANDLER (store_BF16, 2, PUT_HALVES (BF16, PUT_PLAINLY))
  STORE_HANDLER (stream_F16, 2, PUT_HALVES (F16, gt_stream_vector))
  STORE_HANDLER (stream_BF16, 2, PUT_HALVES (BF16, gt_stream_vector))

exp_alone:
  {
    MASK is_normal = (VECTOR){ 0 } == 0;

    EACH_VECTOR (is_normal &= NAME (abs) (strip[i], strip[i]) <= GT_EXP_NORMAL_RANGE;)
    if (!NAME (any_lane) (~is_normal))
      { EACH_VECTOR (strip[i] = NAME (exp_normal) (strip[i], strip[i]);) }
    else
      { EACH_VECTOR (strip[i] = NAME (exp) (strip[i], strip[i]);) }
    NEXT;
  }
#endif

prefetch:
  for (int64_t line = 0; line < STRIDE; line += GT_CACHE_LINE)
    __builtin_prefetch (ADDRESS + line, 0, 2);
  NEXT;

next_strip:
  offset += STRIDE;
  if (offset >= end)
    {
      offset = begin;
      if (++row == n_rows)
        return;
    }
  current = code;
  goto *current->label;
}
/* clang-format on */

#undef RUN
#undef N_VECTORS
#undef IS_FOR_TAILS
