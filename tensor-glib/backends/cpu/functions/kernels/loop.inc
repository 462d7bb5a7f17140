/* Makes a kernel of a function of vectors. */

typedef struct
{
  Vector value;
  /* The lanes whose value is still to be found. */
  Flags awkward;
} Result;

GT_INLINE Result
everywhere (Vector value)
{
  return (Result){ value, NO_LANES };
}

/* Two vectors of operands, and a bit for each lane that is awkward. */
typedef struct
{
  T a[WIDTH];
  T b[WIDTH];
  unsigned lanes;
} Awkward;

typedef Result (*Compute) (Vector a, Vector b);
typedef T (*Scalar) (T a, T b);
/* Replaces the awkward elements in a vector of results. */
typedef void (*Mend) (T *out, const Awkward *awkward, Scalar scalar);

static __attribute__ ((noinline)) void
mend_by_lane (T *out, const Awkward *awkward, Scalar scalar)
{
  for (unsigned lanes = awkward->lanes; lanes != 0; lanes &= lanes - 1)
    {
      int i = __builtin_ctz (lanes);

      out[i] = scalar (awkward->a[i], awkward->b[i]);
    }
}

/* An operand that doesn't vary is read once, so the work that depends on it alone is done once. */
typedef enum
{
  FIRST_VARIES = 1,
  SECOND_VARIES = 2,
  BOTH_VARY = 3
} Form;

/* Computes @n whole vectors. An operand that is @repeated is one vector. */
typedef void (*Loop) (T *out, const T *a, const T *b, unsigned repeated, int64_t n);

GT_INLINE void
each_vector (Form form,
             Compute compute,
             Mend mend,
             Scalar scalar,
             T *out,
             const T *a,
             const T *b,
             unsigned repeated,
             int64_t n)
{
  const int64_t a_step = form == BOTH_VARY && repeated == GT_REPEATED (0) ? 0 : 1;
  const int64_t b_step = form == BOTH_VARY && repeated == GT_REPEATED (1) ? 0 : 1;
  const Vector fixed = SPLAT (form == FIRST_VARIES ? b[0] : a[0]);

  for (int64_t i = 0; i < n; i++)
    {
      Vector x = form & FIRST_VARIES ? (Vector) AT (a, i * a_step) : fixed;
      Vector y = form & SECOND_VARIES ? (Vector) AT (b, i * b_step) : fixed;
      Result result = compute (x, y);

      AT (out, i) = result.value;
      if (any (result.awkward))
        {
          Awkward awkward;

          AT (awkward.a, 0) = x;
          AT (awkward.b, 0) = y;
          awkward.lanes = lanes_of (result.awkward);
          mend (out + i * WIDTH, &awkward, scalar);
        }
    }
}

#define DEFINE_LOOP(name, form, compute, mend, scalar)                                             \
  static void name (T *out, const T *a, const T *b, unsigned repeated, int64_t n)                  \
  {                                                                                                \
    each_vector (form, compute, mend, scalar, out, a, b, repeated, n);                             \
  }

/* Copies @n elements, and fills the rest of the vector with ones, which are seldom awkward. */
GT_INLINE void
pad (T *padded, const T *from, int64_t n)
{
#if IS_AVX512
  AT (padded, 0) = X86 (mask_loadu) (SPLAT (1), (1U << n) - 1, from);
#else
  AT (padded, 0) = SPLAT (1);
  memcpy (padded, from, n * sizeof (T));
#endif
}

/* A tail is padded to a whole vector, so that it gets the same bits as it would elsewhere. */
static __attribute__ ((noinline)) void
run_loop (Loop loop, T *out, const T *a, const T *b, unsigned repeated, int64_t n)
{
  const int64_t n_whole = n - n % WIDTH;
  T padded_a[WIDTH];
  T padded_b[WIDTH];
  T results[WIDTH];

  if (repeated == GT_REPEATED (0))
    {
      AT (padded_a, 0) = SPLAT (a[0]);
      a = padded_a;
    }
  if (repeated == GT_REPEATED (1))
    {
      AT (padded_b, 0) = SPLAT (b[0]);
      b = padded_b;
    }
  if (n_whole > 0)
    loop (out, a, b, repeated, n / WIDTH);
  if (n_whole == n)
    return;

  if (a != padded_a)
    pad (padded_a, a + n_whole, n - n_whole);
  if (b != padded_b)
    pad (padded_b, b + n_whole, n - n_whole);
  loop (results, padded_a, padded_b, repeated, 1);
  memcpy (out + n_whole, results, (n - n_whole) * sizeof (T));
}
