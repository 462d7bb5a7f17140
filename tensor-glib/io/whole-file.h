#pragma once

/* Loading or saving all of a file in one call. A single tensor travels as a bundle in which its
 * name is empty.
 *
 * For example, gtensor_load ("a.npy.gz") takes these steps:
 *
 *   files.c               checks its arguments, and calls gt_load()
 *   request.c             copies the options
 *   input-file.c          opens a source, sees the signature of gzip, and adds an inflater
 *   formats/detection.c   finds the format that knows the first bytes
 *   formats/npy.c         lists the header into a catalog, as one entry
 *   formats/elements.c    reads that entry's bytes into a tensor
 *
 * A save goes the other way: output-file.c gives the format a sink, and commits it at the end. */

#include "io/request.h"

/* With @wants_one, the file must have just one tensor. */
GTensorBundle *gt_load (GtLocation place,
                        GTensorFileOptions *options,
                        gboolean wants_one,
                        GCancellable *cancellable,
                        GError **error);
void gt_load_async (gpointer object,
                    GTensorFileOptions *options,
                    gboolean wants_one,
                    GCancellable *cancellable,
                    GAsyncReadyCallback callback,
                    gpointer user_data);
GTensorBundle *gt_load_finish (GAsyncResult *result, gboolean wants_one, GError **error);

/* @content is a GTensor or a GTensorBundle. @object is a GFile or a stream. */
gboolean gt_save (gpointer content,
                  GtLocation place,
                  GTensorFileOptions *options,
                  GCancellable *cancellable,
                  GError **error);
GBytes *gt_save_bytes (gpointer content,
                       GTensorFileOptions *options,
                       GCancellable *cancellable,
                       GError **error);
void gt_save_async (gpointer content,
                    gpointer object,
                    GTensorFileOptions *options,
                    GCancellable *cancellable,
                    GAsyncReadyCallback callback,
                    gpointer user_data);
gboolean gt_save_finish (GAsyncResult *result, GError **error);
