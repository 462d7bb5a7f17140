#pragma once

/* A list of a program's errors. Validation goes on after each, so that the user sees them all at once. */

#include "ir/message.h"

#define GT_MAX_FAULTS 100

typedef struct
{
  /* What to report to. After gt_faults_collect() it can fail again. */
  GtCall call;
  GError *pending;
  GPtrArray *errors;
} GtFaults;

void gt_faults_init (GtFaults *self);
void gt_faults_clear (GtFaults *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtFaults, gt_faults_clear)

/* Notes the fault that the call has failed with, if it has, and gives whether it had. */
gboolean gt_faults_collect (GtFaults *self);

static inline gboolean
gt_faults_collect_false (GtFaults *self)
{
  gt_faults_collect (self);
  return FALSE;
}

/* Notes a fault at once. Gives FALSE. */
#define gt_add_fault(self, place, code, ...)                                                       \
  (gt_report_at (&(self)->call, place, GTENSOR_ERROR_##code, __VA_ARGS__),                         \
   gt_faults_collect_false (self))

static inline gboolean
gt_faults_are_none (const GtFaults *self)
{
  return self->errors->len == 0;
}

/* A message for each, in the order of their places. */
gchar **gt_faults_to_strv (GtFaults *self);

/* Fails @call with the code of the first and the messages of all, if there are any. */
gboolean gt_faults_report (GtFaults *self, GtCall *call);
