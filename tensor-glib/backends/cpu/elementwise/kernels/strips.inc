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
#define NEXT goto *(++current)->label

#define EACH_VECTOR(statement) \
  _Pragma ("GCC unroll 8") \
  for (int i = 0; i < N_VECTORS; i++) \
    statement

#define HANDLERS(name, suffix, ...) \
  name##suffix##_vectors: \
    { \
      const void *operand = IS_PARTIAL ? memcpy (padded, ADDRESS, end - offset) : ADDRESS; \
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
    LABELS (GT_VECTOR_LOAD, load, _forward, 0)
#if BITS == 32
    UNARY_LABEL (exp)
    LABELS (GT_VECTOR_LOAD_BYTES, bytes, _forward, 0)
#endif
    [CODE (GT_VECTOR_STORE, 0, 0)] = &&store,
    [CODE (OP_STREAM, 0, 0)] = IS_FOR_TAILS ? &&store : &&stream,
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
  HANDLERS (load, _forward, strip[i], other)

#if BITS == 32
bytes_forward_vectors:
  {
    const char *bytes = current->data + (offset >> 2) + row * current->row_stride;

    if (IS_PARTIAL)
      bytes = memcpy (padded, bytes, (end - offset) >> 2);
    EACH_VECTOR (strip[i] = widen_bytes (bytes + (int64_t) i * (GT_VECTOR_SIZE / 4));)
    NEXT;
  }

bytes_forward_single:
  {
    VECTOR value = SPLAT ((T) (uint8_t) current->data[row * current->row_stride]);

    EACH_VECTOR (strip[i] = value;)
    NEXT;
  }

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

store:
  {
    void *target = IS_PARTIAL ? (char *) padded : ADDRESS;

    EACH_VECTOR (AT (target, i) = strip[i];)
    if (IS_PARTIAL)
      memcpy (ADDRESS, padded, end - offset);
    NEXT;
  }

stream:
  {
    char *target = ADDRESS;

    EACH_VECTOR (gt_stream_vector (&AT (target, i), (GtBits) strip[i]);)
    NEXT;
  }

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
