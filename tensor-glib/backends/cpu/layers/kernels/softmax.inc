/* The passes of softmax, its logarithm and cross entropy, which follow nn/softmax.c and nn/cross-entropy.c.
 * The top of a lane leaves out NaN, which reaches all its results through the total. */

/* x minus the top of its lane. That is 0 for inf - inf, so infinite elements share the whole. */
#define SHIFTED IF_EQUAL (visit->x, COEFFICIENT (TOP), ALL (0), visit->x - COEFFICIENT (TOP))

GT_INLINE VECTOR
NAME (probability) (const VISIT *visit)
{
  return (NAME (vary) (visit->has_kept) ? visit->out : LIFTED_EXP (SHIFTED)) * COEFFICIENT (FACTOR);
}

PASS (find_top) { visit->terms[0] = visit->x; }

PASS (sum_exponentials) { visit->out = visit->terms[0] = LIFTED_EXP (SHIFTED); }

PASS (softmax) { visit->out = NAME (probability) (visit); }

/* The factor is the logarithm of the total here. */
PASS (log_softmax) { visit->out = SHIFTED - COEFFICIENT (FACTOR); }

PASS (sum_y) { visit->terms[0] = visit->y; }

PASS (sum_products) { visit->terms[0] = visit->x * visit->y; }

/* In these two, x is the result and y is its gradient. */
PASS (softmax_backward) { visit->out = (visit->y - COEFFICIENT (TOTAL)) * visit->x; }

PASS (log_softmax_backward)
{
  visit->out = MULADD (LIFTED_EXP (visit->x) * UNLIFT, -COEFFICIENT (TOTAL), visit->y);
}

/* Sums the wanted probabilities y, and their products with half of how far each logit falls short of
 * the top. A class that is both impossible and unwanted costs nothing. */
PASS (sum_shortfalls)
{
  VECTOR half = IF_EQUAL (visit->x, COEFFICIENT (TOP), ALL (0),
                          MULADD (visit->x, ALL (-0.5), COEFFICIENT (TOP) / 2));

  visit->terms[0] = visit->y;
  visit->terms[1] = IF_EQUAL (visit->y, ALL (0), ALL (0), visit->y * half);
}

/* The same, where the positions are what every lane wants. */
PASS (sum_spread_shortfalls)
{
  visit->y = visit->positions[0];
  NAME (pass_sum_shortfalls) (visit);
}

/* The positions are the numbers of the classes. */
PASS (labels_backward)
{
  VECTOR wanted = IF_EQUAL (visit->positions[0], COEFFICIENT (LABEL), ALL (1), ALL (0));

  visit->out = (NAME (probability) (visit) - wanted) * COEFFICIENT (SLOPE);
}

/* The second positions are the spread, and the total is their sum plus the label's weight. */
PASS (weighted_labels_backward)
{
  VECTOR own =
      IF_EQUAL (visit->positions[0], COEFFICIENT (LABEL), COEFFICIENT (LABEL_WEIGHT), ALL (0));
  VECTOR excess = NAME (probability) (visit) * COEFFICIENT (TOTAL) - (own + visit->positions[1]);

  visit->out = IF_LESS (COEFFICIENT (LABEL), ALL (0), ALL (0), excess * COEFFICIENT (SLOPE));
}

PASS (probabilities_backward)
{
  visit->out = (NAME (probability) (visit) * COEFFICIENT (TOTAL) - visit->y) * COEFFICIENT (SLOPE);
}
