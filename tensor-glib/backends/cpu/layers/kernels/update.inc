/* These round just as the formulas of nn/optimizer-methods.c do, which other layouts use. */

GT_INLINE T
NAME (penalize) (const GtUpdateParameters *how, T g, T p)
{
  return how->penalizes ? p * (T) how->decay + g : g;
}

static void
NAME (update) (const GtUpdateParameters *parameters,
               void *const *outputs,
               const void *gradient,
               int64_t n)
{
  const GtUpdateParameters how = *parameters;
  const T *restrict gradients = gradient;
  T *restrict p = outputs[0];
  T *restrict firsts = outputs[1];
  T *restrict seconds = outputs[2];

  if (how.n_slots == 0)
    {
      GT_INDEPENDENT
      for (int64_t i = 0; i < n; i++)
        p[i] -= NAME (penalize) (&how, gradients[i], p[i]) * (T) how.rate;
    }
  else if (how.n_slots == 1)
    {
      GT_INDEPENDENT
      for (int64_t i = 0; i < n; i++)
        {
          T g = NAME (penalize) (&how, gradients[i], p[i]);
          T velocity = firsts[i] = firsts[i] * (T) how.momentum + g;

          p[i] -= (how.nesterov ? velocity * (T) how.momentum + g : velocity) * (T) how.rate;
        }
    }
  else
    {
      GT_INDEPENDENT
      for (int64_t i = 0; i < n; i++)
        {
          T g = NAME (penalize) (&how, gradients[i], p[i]);
          T first = (g - firsts[i]) * (T) how.first_share + firsts[i];
          T second = g * g * (T) how.second_share + seconds[i] * (T) how.second_beta;
          T root = BITS == 32 ? sqrtf ((float) second) : (T) sqrt (second);

          p[i] = p[i] * (T) how.shrink - first / (root + (T) how.epsilon) * (T) how.rate;
          firsts[i] = first;
          seconds[i] = second;
        }
    }
}
