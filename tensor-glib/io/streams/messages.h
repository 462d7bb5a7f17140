#pragma once

/* Error messages that name the file, the tensor and the system's reason. */

#include "runtime/quote.h"

/* Reports @code, a value of errno, as a G_IO_ERROR or as NO_MEMORY. @action is such as "read". */
gboolean gt_fail_with_errno (GtCall *call, gint code, const gchar *action);

/* Fails with LIMIT if @size bytes are more than @limit. @what is such as "a header". */
gboolean gt_check_size_limit (GtCall *call, const gchar *what, guint64 size, gint limit);

typedef struct
{
  GtCall *call;
  /* NULL if there is nothing to name, or if the call had failed before the block. */
  const gchar *text;
  gboolean is_quoted;
} GtSubject;

void gt_subject_leave (GtSubject *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtSubject, gt_subject_leave)

#define GT_SUBJECT(call, text, is_quoted)                                                          \
  G_GNUC_UNUSED g_auto (GtSubject) G_PASTE (                                                       \
      subject_, __LINE__) = { call, (call)->failed ? NULL : (text), is_quoted }

/* If the call fails before the end of the block, its message names @text after the operation:
 *
 *   GT_ABOUT (call, "a.npz");
 *   GT_ABOUT_NAME (call, "w");
 *   gt_report (call, ..., "the data is damaged");     load: a.npz: 'w': the data is damaged
 *
 * The text is inserted as the block ends, so a success costs nothing. It must live until then, and
 * may be NULL. The second macro is for text from a file, which it quotes and escapes. */
#define GT_ABOUT(call, text) GT_SUBJECT (call, text, FALSE)
#define GT_ABOUT_NAME(call, text) GT_SUBJECT (call, text, TRUE)
