/* The activations of nn/activations.c, and the losses of nn/losses.c that take each element alone.
 *
 * x is the input. For an activation, y is the result's gradient. For a loss, y is the target and z is
 * that gradient, and the first number is how much one loss counts in the result. */

/* x, or 0 where the gradient @g is, so that an unused NaN passes no gradient. */
#define USED_X(g) IF_EQUAL (g, ALL (0), ALL (0), visit->x)

/* The sum makes 0 of -0. */
PASS (relu) { visit->out = AT_LEAST (visit->x, 0) + 0; }

/* Here x is the result. */
PASS (relu_backward) { visit->out = IF_EQUAL (visit->x, ALL (0), ALL (0), visit->y); }

/* From here on the bell curve is 0, though its lifted form is still a normal number. */
#define NO_BELL EITHER (16, 39.4)

/* The chance that a standard normal number exceeds a is @bell times @fit times @decay. */
typedef struct
{
  /* This is lifted. */
  VECTOR bell;
  VECTOR fit;
  VECTOR decay;
  VECTOR decay_times_a;
} NAME (Tail);

GT_INLINE
NAME (Tail) NAME (normal_tail) (VECTOR a)
{
  VECTOR bell = NAME (lifted_exp_in_range) (a * a * (T) -0.5);
#if BITS == 32
  /* The polynomial of nn/activations.c. */
  static const double fit[] = { -0.0634559956, 0.206461003,  -0.140295067, 0.175434396,
                                0.0376033909,  0.0975177343, 0.0928126187, 0.0939218598 };
  VECTOR t = 4.25f / (a + 4.25f);

  return (NAME (Tail)){ bell, POLYNOMIAL (t, fit), t, t * a };
#else
  /* A Chebyshev fit in v - 7 / 16, for a decay of 1 / (a + 5). */
  static const double fit[] = {
    0.004646461298759616, 0.001872827838461485, -0.011721355222026515, -0.006440549547202323,
    0.019871295891992675, 0.013747630935828273, -0.03343197643159302,  -0.02336480391922134,
    0.06424038114299634,  0.027662346004289417, -0.13953262858390814,  0.023955260981391596,
    0.29186125192617024,  -0.3672994266681078,  -0.24057183143115002,  1.4703051915459853,
    -2.738967954958512,   3.4125154323942106,   -3.261435771912932,    2.51911663968386,
    -1.6105665056657954,  0.8607598605188377,
  };
  VECTOR v = a / (a + 5);

  return (NAME (Tail)){ bell, POLYNOMIAL (v - 0.4375, fit), MULADD (v, ALL (-0.2), ALL (0.2)), v };
#endif
}

PASS (gelu)
{
  NAME (Tail) tail = NAME (normal_tail) (AT_MOST (MAGNITUDE (visit->x), NO_BELL));

  visit->out =
      MULADD (tail.decay_times_a * tail.bell * tail.fit, ALL (-UNLIFT), AT_LEAST (visit->x, 0));
}

PASS (gelu_backward)
{
  VECTOR x = USED_X (visit->y);
  VECTOR a = AT_MOST (MAGNITUDE (x), NO_BELL);
  NAME (Tail) tail = NAME (normal_tail) (a);
  VECTOR slope = MULADD (a, ALL (-0.3989422804014327), tail.fit * tail.decay) * tail.bell * UNLIFT;

  visit->out = IF_LESS (x, ALL (0), slope, 1 - slope) * visit->y;
}

/* Twice the argument of tanh is (x^2 CUBIC + LINEAR) x. */
#define CUBIC ((T) 0.07135481627260025)
#define LINEAR ((T) 1.5957691216057308)

PASS (gelu_tanh)
{
  VECTOR x = AT_LEAST (visit->x, -30);

  visit->out = x / (NAME (exp) ((x * x * -CUBIC - LINEAR) * x) + 1);
}

PASS (gelu_tanh_backward)
{
  VECTOR x = AT_MOST (AT_LEAST (USED_X (visit->y), -30), 30);
  VECTOR rest;
  VECTOR s = NAME (sigmoids) (MULADD (x * x, ALL (CUBIC), ALL (LINEAR)) * x, &rest);
  VECTOR growth = MULADD (x * x, ALL (0.21406444881780073), ALL (LINEAR)) * x;

  visit->out = MULADD (growth, rest, ALL (1)) * s * visit->y;
}

PASS (silu)
{
  VECTOR x = AT_LEAST (visit->x, -1000);

  visit->out = x / (NAME (exp) (-x) + 1);
}

PASS (silu_backward)
{
  VECTOR x = AT_MOST (AT_LEAST (USED_X (visit->y), -1000), 1000);
  VECTOR rest;
  VECTOR s = NAME (sigmoids) (x, &rest);

  visit->out = MULADD (x, rest, ALL (1)) * s * visit->y;
}

/* The numbers are beta and its reciprocal. */
PASS (softplus)
{
  VECTOR z = visit->x * visit->numbers[0];

  visit->out = MULADD (NAME (lifted_log_tail) (z), visit->numbers[1] * UNLIFT,
                       IF_LESS (ALL (0), z, visit->x, ALL (0)));
}

PASS (softplus_backward)
{
  VECTOR rest;

  visit->out = NAME (sigmoids) (USED_X (visit->y) * visit->numbers[0], &rest) * visit->y;
}

PASS (mse_loss)
{
  VECTOR error = visit->x - visit->y;

  visit->out = visit->terms[0] = error * error;
}

PASS (mse_loss_backward)
{
  VECTOR error = IF_EQUAL (visit->z, ALL (0), ALL (0), visit->x - visit->y);

  visit->out = error * (visit->z * visit->numbers[0]) * 2;
}

PASS (binary_cross_entropy)
{
  VECTOR x = visit->x;
  VECTOR other = 1 - x;
  VECTOR yes = AT_LEAST (NAME (log_of_fraction) (x, ALL (0)), -100);
  /* If x is NaN, then so is the rest. */
  VECTOR no = AT_LEAST (NAME (log_of_fraction) (other, 1 - other - x), -100);

  visit->out = visit->terms[0] = MULADD (visit->y - 1, no, -visit->y * yes);
}

/* The second number is the least divisor. */
PASS (binary_cross_entropy_backward)
{
  VECTOR x = USED_X (visit->z);
  VECTOR spread = NAME (greater) (visit->numbers[1], x * (1 - x));

  visit->out = (x - visit->y) / spread * visit->numbers[0] * visit->z;
}

PASS (binary_cross_entropy_with_logits)
{
  VECTOR wrong = IF_LESS (ALL (0), visit->x, ALL (1), ALL (0)) - visit->y;

  visit->out = visit->terms[0] = MULADD (NAME (lifted_log_tail) (visit->x), ALL (UNLIFT),
                                         IF_EQUAL (wrong, ALL (0), ALL (0), wrong * visit->x));
}

PASS (binary_cross_entropy_with_logits_backward)
{
  VECTOR rest;
  VECTOR s = NAME (sigmoids) (USED_X (visit->z), &rest);

  visit->out = MULADD (1 - visit->y, s, -visit->y * rest) * visit->numbers[0] * visit->z;
}
