#pragma once

/* Messages about a place in a text, and the hints that end them. */

#include "ir/graph.h"

void gt_report_at (GtCall *call, GtPlace place, GTensorError code, const gchar *format, ...)
    G_GNUC_PRINTF (4, 5);

#define gt_fail_at(call, place, code, ...)                                                         \
  (gt_report_at (call, place, GTENSOR_ERROR_##code, __VA_ARGS__), FALSE)

/* Looks for the known name that an unknown one is most like. */
typedef struct
{
  const gchar *unknown;
  gchar best[64];
  gint distance;
} GtGuess;

GtGuess gt_guess_for (const gchar *unknown);
void gt_guess_consider (GtGuess *self, const gchar *known);

/* "; did you mean 'x'?", or @otherwise if nothing came near. */
GtText gt_guess_hint (const GtGuess *self, const gchar *otherwise);
