#pragma once

/* A line on standard error that is redrawn in place. There is none unless that is a terminal. */

#include <tensor-glib/tensor-glib.h>

/* Shows the progress of the calls that are given @options. @verb is static. */
void progress_follow (GTensorFileOptions *options, const gchar *verb);
void progress_unfollow (GTensorFileOptions *options);
void progress_erase (void);
