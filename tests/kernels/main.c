/* Usage: exercise write | EMULATOR exercise compare */

#include "core/math/cast.h"
#include "exercise.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define GUARD_SIZE 64
#define GUARD_BYTE 0x5a

GtKernels kernels;

static struct
{
  const char *kernel;
  GtType type;
  int64_t n;
} current;

static bool compares;
static long n_checks, n_failures;
static _Alignas(64) char arena[1 << 22];
static size_t n_used;

static uint64_t
next_random (void)
{
  static uint64_t state = 1;

  state = state * 6364136223846793005U + 1442695040888963407U;
  return state ^ state >> 29;
}

static double
draw_real (Values values)
{
  static const double awkward[] = { 0,      -0.0,    NAN,     INFINITY, -INFINITY,
                                    0.5,    -2.5,    1,       -1,       200,
                                    -129,   65520,   0x1p31,  0x1p32,   -0x1p63,
                                    0x1p63, 0x1p64,  1e-7,    1e-40,    -1e-310,
                                    88.7,   FLT_MAX, DBL_MAX, 709.7,    1 + 0x1p-8 + 0x1p-40 };

  if (values == WHOLE)
    return (double) (next_random () % 7) - 3;
  if (values == AWKWARD && next_random () % 4 == 0)
    return awkward[next_random () % COUNT (awkward)];
  return (double) (next_random () >> 11) * 0x1p-50 - 4;
}

void *
blank (GtType type, int64_t n)
{
  size_t size = (n * gt_type_size (type) + GUARD_SIZE + 63) / 64 * 64;

  n_used += size;
  if (n_used > sizeof arena)
    abort ();
  return memset (arena + n_used - size, GUARD_BYTE, size);
}

void *
draw (GtType type, int64_t n, Values values)
{
  char *data = blank (type, n);
  GtType part = gt_type_real (type);

  for (char *at = data; at < data + n * gt_type_size (type); at += gt_type_size (part))
    {
      double value = draw_real (values);
      uint64_t bits = next_random ();

#define STORE(name)                                                                                \
  if (part == GT_##name)                                                                           \
    *(GT_TRAITS_##name (GT_PICK_ELEMENT) *) at = GT_CAST (name, value);
      GT_EACH_TYPE (STORE)
      if (values == AWKWARD && gt_type_is (type, GT_INTEGER) && next_random () % 2 == 0)
        memcpy (at, &bits, gt_type_size (type));
    }
  return data;
}

void
begin (const char *kernel, GtType type, int64_t n)
{
  current.kernel = kernel;
  current.type = type;
  current.n = n;
  n_used = 0;
}

static double _Complex load (GtType type, const void *element)
{
#define LOAD(name)                                                                                 \
  if (type == GT_##name)                                                                           \
    return gt_load_##name (*(const GT_TRAITS_##name (GT_PICK_ELEMENT) *) element);
  GT_EACH_TYPE (LOAD)
  abort ();
}

static bool
are_close (double a, double b, double tolerance)
{
  if (isnan (a) || isnan (b))
    return isnan (a) && isnan (b);
  if (a == b)
    return tolerance > 0 || !signbit (a) == !signbit (b);
  return isfinite (a - b) && fabs (a - b) <= tolerance;
}

static bool
agree (GtType type, const void *actual, const void *expected, double ulp)
{
  bool is_wide = gt_type_real (type) == GT_F64;
  double _Complex a, b;
  double tolerance;

  if (memcmp (actual, expected, gt_type_size (type)) == 0)
    return true;
  a = load (type, actual);
  b = load (type, expected);
  tolerance = ulp == 0  ? 0
              : is_wide ? ulp * (cabs (b) * DBL_EPSILON + DBL_TRUE_MIN)
                        : ulp * (cabs (b) * FLT_EPSILON + FLT_TRUE_MIN);
  return gt_type_is (type, GT_INEXACT) && are_close (creal (a), creal (b), tolerance)
         && are_close (cimag (a), cimag (b), tolerance);
}

static void
fail (int64_t i)
{
#define TYPE_NAME_OF(name) #name,
  static const char *const type_names[] = { GT_EACH_TYPE (TYPE_NAME_OF) };

  n_failures++;
  printf ("%s of %lld %s, at %lld: ", current.kernel, (long long) current.n,
          type_names[current.type], (long long) i);
}

void
check (const void *data, GtType type, int64_t n, double ulp)
{
  int64_t size = gt_type_size (type);
  char *expected = blank (type, n);

  n_checks++;
  if ((int64_t) (compares ? fread (expected, size, n, stdin) : fwrite (data, size, n, stdout)) != n)
    {
      puts ("the pipe has ended early");
      exit (EXIT_FAILURE);
    }
  for (int64_t i = 0; i < n && compares; i++)
    if (!agree (type, (const char *) data + i * size, expected + i * size, ulp))
      {
        fail (i);
        printf ("%.17g should be %.17g\n", creal (load (type, (const char *) data + i * size)),
                creal (load (type, expected + i * size)));
        return;
      }
}

void
check_blank (const void *data, GtType type, int64_t n, double ulp)
{
  check (data, type, n, ulp);
  for (int i = 0; i < GUARD_SIZE && compares; i++)
    if (((const char *) data)[n * gt_type_size (type) + i] != GUARD_BYTE)
      {
        fail (n);
        puts ("written past the end");
        return;
      }
}

int
main (int argc, char **argv)
{
  /* Tails alone, whole vectors of every width, and both. */
  static const int64_t lengths[] = { 1, 3, 7, 16, 21, 64, 83, 535 };

  compares = argc > 1 && strcmp (argv[1], "compare") == 0;
  ISA (gt_add_kernels) (&kernels);
  for (int i = 0; i < COUNT (lengths); i++)
    {
      exercise_attention (lengths[i]);
      exercise_elementwise (lengths[i]);
      exercise_along_axes (lengths[i]);
      exercise_products (lengths[i]);
    }
  if (compares)
    printf ("%ld of %ld results differ\n", n_failures, n_checks);
  return n_failures > 0 || (compares && getchar () != EOF);
}
