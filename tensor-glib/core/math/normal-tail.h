#pragma once

/* The chance that a standard normal number exceeds a is exp (-a * a / 2) times a polynomial in
 * t = GT_TAIL_KNEE / (a + GT_TAIL_KNEE). This minimax fit has a relative error of 1.3e-7, and is
 * several times faster than erfc. It is written so that it is both C and the text of a formula. */
#define GT_TAIL_KNEE 4.25

/* clang-format off */
#define GT_TAIL_POLYNOMIAL(step, first) \
  step (step (step (step (step (step (step (first (-0.0634559956), 0.206461003), -0.140295067), \
    0.175434396), 0.0376033909), 0.0975177343), 0.0928126187), 0.0939218598)
/* clang-format on */
