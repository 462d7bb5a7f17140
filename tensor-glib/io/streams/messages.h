#pragma once

/* Naming files, and what is in them, in messages. */

#include "runtime/quote.h"

/* Reports @code, a value of errno, as a G_IO_ERROR or as NO_MEMORY. @action is such as "read". */
gboolean gt_fail_with_errno (GtCall *call, gint code, const gchar *action);

typedef struct
{
  GtCall *call;
  const gchar *outer_name;
  gchar *name;
} GtSubject;

GtSubject gt_subject_enter (GtCall *call, const gchar *text);
void gt_subject_leave (GtSubject *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtSubject, gt_subject_leave)

/* Until the end of the block, messages name @text after the operation. It may be NULL. */
#define GT_ABOUT(call, text)                                                                       \
  G_GNUC_UNUSED g_auto (GtSubject) G_PASTE (subject_, __LINE__) = gt_subject_enter (call, text)
