#pragma once

/* The fields of a GTensorReader, for the three files that implement it. */

#include "io/input-file.h"

#include <pthread.h>
#include <tensor-glib/gtensor-reader.h>

struct _GTensorReader
{
  GObject parent_instance;
  GtInputFile *input;
  gchar *label;
  GTensorFileOptions *options;

  /* Held while the file is in use. It is recursive since a progress handler may call back. */
  pthread_mutex_t lock;
  gboolean is_reading;
  /* The reads that keep the file open, which include those that wait their turn. */
  GMutex users_lock;
  guint n_users;
  gboolean is_closed;
};

/* As gt_catalog_find(), and its message names the reader's file. */
const GtEntry *gt_reader_find (GtCall *call, GTensorReader *self, const gchar *name);
