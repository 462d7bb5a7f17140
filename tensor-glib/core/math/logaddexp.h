#pragma once

/* log (exp (a) + exp (b)), within 1 ULP even where the result is near 0. */

double gt_logaddexp (double a, double b);
