#pragma once

/* One load or save, as the user asked for it: where, and with which options. A request holds its
 * own copies and references, so it can pass to another thread. */

#include "core/bundle.h"
#include "io/file-options.h"
#include "io/streams/progress.h"

/* What a public function was given to read or write. One member is set. */
typedef struct
{
  const gchar *path;
  /* A GFile or a stream. */
  gpointer object;
  GBytes *bytes;
} GtLocation;

#define GT_AT(member, value) ((GtLocation){ .member = (value) })

typedef struct
{
  /* A GFile or a stream; or else NULL, and there are bytes to read. */
  GObject *place;
  GBytes *bytes;
  /* The file's name in messages, or NULL. */
  gchar *label;
  GTensorFileOptions *options;
  /* The values that the options had when the call began. */
  GtFileSettings settings;
  GtProgress *progress;
  /* For a save in one call: the tensors, on each of which the request has its own hold. */
  GTensorBundle *tensors;
} GtRequest;

/* The precondition of every call that takes these two. Either may be NULL. */
static inline gboolean
gt_is_options_and_cancellable (GTensorFileOptions *options, GCancellable *cancellable)
{
  return (options == NULL || GTENSOR_IS_FILE_OPTIONS (options))
         && (cancellable == NULL || G_IS_CANCELLABLE (cancellable));
}

/* With @is_async, progress is reported in the calling thread's main context. */
GtRequest *gt_request_new (GtLocation place, GTensorFileOptions *options, gboolean is_async);
void gt_request_free (GtRequest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GtRequest, gt_request_free)
