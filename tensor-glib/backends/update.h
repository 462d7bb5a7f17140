#pragma once

/* The parameters of the job "update", which is one step of an optimiser. They are the numbers and flags
 * that the formulas in nn/optimizer-methods.c name. */

#include <stdbool.h>

typedef struct
{
  double rate;
  double decay;
  bool penalizes;

  /* For SGD. */
  double momentum;
  bool nesterov;

  /* For Adam. Unless it @shrinks, @shrink is 1. */
  double epsilon;
  double first_share;
  double second_share;
  double second_beta;
  double shrink;
  bool shrinks;

  /* How many tensors the method keeps: none for plain SGD, a velocity, or Adam's two moments. */
  int n_slots;
} GtUpdateParameters;
