/* The interpreter of a chain. The includer defines
 *
 *   RUN           its name
 *   N_VECTORS     the width of its strips
 *   IS_FOR_TAILS  whether a row may end within a strip
 *
 * Each link jumps straight to the next, which takes a third of the jumps of a switch in a loop. A
 * function that does so can't be inlined, hence the template. */

/* clang-format off */
#define WIDTH ((int64_t) N_VECTORS * GT_VECTOR_SIZE)
#define ADDRESS (link->data + (offset & link->moves) + row * link->row_stride)
#define IS_PARTIAL (IS_FOR_TAILS && link->moves != 0 && end - offset < WIDTH)
#define NEXT goto *(++link)->label

#define EACH_VECTOR(statement) \
  _Pragma ("GCC unroll 8") \
  for (int i = 0; i < N_VECTORS; i++) \
    statement

#define HANDLERS(name, suffix, ...) \
  name##suffix##_vectors: \
    { \
      const VECTOR *operand = IS_PARTIAL ? memcpy (padded, ADDRESS, end - offset) : ADDRESS; \
      EACH_VECTOR ({ VECTOR other = operand[i]; strip[i] = NAME (name) (__VA_ARGS__); }) \
      NEXT; \
    } \
  name##suffix##_single: \
    { \
      VECTOR other = *(const T *) (link->data + row * link->row_stride) - (VECTOR){ 0 }; \
      EACH_VECTOR (strip[i] = NAME (name) (__VA_ARGS__);) \
      NEXT; \
    }
#define BINARY_HANDLERS(name) HANDLERS (name, _forward, strip[i], other) HANDLERS (name, _reversed, other, strip[i])
#define UNARY_HANDLER(name) name##_alone: EACH_VECTOR (strip[i] = NAME (name) (strip[i], strip[i]);) NEXT;

#define LABELS(op, name, suffix, is_reversed) \
  [CODE (op, is_reversed, 0)] = &&name##suffix##_vectors, [CODE (op, is_reversed, 1)] = &&name##suffix##_single,
#define BINARY_LABELS(name) LABELS (GT_OP_##name, name, _forward, 0) LABELS (GT_OP_##name, name, _reversed, 1)
#define UNARY_LABEL(name) [CODE (GT_OP_##name, 0, 0)] = &&name##_alone,

/* Takes the bytes from @begin to @end of each row through the links. */
static void
RUN (Bound *links, int64_t n_rows, int64_t begin, int64_t end) /* NOLINT(readability-function-*) */
{
  static const void *const labels[CODE (N_OPS, 0, 0)] = {
    GT_EACH_UNARY_LINK (UNARY_LABEL)
    GT_EACH_BINARY_LINK (BINARY_LABELS)
    LABELS (GT_LINK_AND_NOT, and_not, _forward, 0)
    LABELS (GT_LINK_AND_NOT, and_not, _reversed, 1)
    LABELS (GT_LINK_LOAD, load, _forward, 0)
#if BITS == 32
    UNARY_LABEL (exp)
    LABELS (GT_LINK_LOAD_BYTES, bytes, _forward, 0)
#endif
    [CODE (GT_LINK_STORE, 0, 0)] = &&store,
    [CODE (LINK_STREAM, 0, 0)] = IS_FOR_TAILS ? &&store : &&stream,
    [CODE (LINK_PREFETCH, 0, 0)] = &&prefetch,
    [CODE (LINK_END, 0, 0)] = &&next_strip,
  };
  VECTOR strip[N_VECTORS] = { 0 };
  VECTOR padded[N_VECTORS] = { 0 };
  int64_t offset = begin;
  int64_t row = 0;
  Bound *link = links;

  do
    link->label = labels[link->code];
  while (link++->code != CODE (LINK_END, 0, 0));
  link = links;
  goto *link->label;

  GT_EACH_UNARY_LINK (UNARY_HANDLER)
  GT_EACH_BINARY_LINK (BINARY_HANDLERS)
  BINARY_HANDLERS (and_not)
  HANDLERS (load, _forward, strip[i], other)

#if BITS == 32
bytes_forward_vectors:
  {
    const char *bytes = link->data + (offset >> 2) + row * link->row_stride;

    if (IS_PARTIAL)
      bytes = memcpy (padded, bytes, (end - offset) >> 2);
    EACH_VECTOR (strip[i] = widen_bytes (bytes + (int64_t) i * (GT_VECTOR_SIZE / 4));)
    NEXT;
  }

bytes_forward_single:
  {
    VECTOR value = (T) (uint8_t) link->data[row * link->row_stride] - (VECTOR){ 0 };

    EACH_VECTOR (strip[i] = value;)
    NEXT;
  }

exp_alone:
  {
    MASK is_normal = (VECTOR){ 0 } == 0;

    EACH_VECTOR (is_normal &= NAME (abs) (strip[i], strip[i]) <= GT_EXP_NORMAL_RANGE;)
    if (NAME (all) (is_normal))
      { EACH_VECTOR (strip[i] = NAME (exp_normal) (strip[i], strip[i]);) }
    else
      { EACH_VECTOR (strip[i] = NAME (exp) (strip[i], strip[i]);) }
    NEXT;
  }
#endif

store:
  {
    VECTOR *target = IS_PARTIAL ? padded : (VECTOR *) ADDRESS;

    EACH_VECTOR (target[i] = strip[i];)
    if (IS_PARTIAL)
      memcpy (ADDRESS, padded, end - offset);
    NEXT;
  }

stream:
  {
    VECTOR *target = (VECTOR *) ADDRESS;

    EACH_VECTOR (gt_stream_vector (&target[i], (GtBits) strip[i]);)
    NEXT;
  }

prefetch:
  for (int64_t line = 0; line < WIDTH; line += CACHE_LINE)
    __builtin_prefetch (ADDRESS + line, 0, 2);
  NEXT;

next_strip:
  offset += WIDTH;
  if (offset >= end)
    {
      offset = begin;
      if (++row == n_rows)
        return;
    }
  link = links;
  goto *link->label;
}
/* clang-format on */

#undef RUN
#undef N_VECTORS
#undef IS_FOR_TAILS
