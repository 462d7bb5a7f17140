#pragma once

double gt_logaddexp (double a, double b);
