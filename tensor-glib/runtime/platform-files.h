#pragma once

/* What loading and saving need of the operating system beyond POSIX. */

#include <glib.h>

/* A new file in @folder that vanishes unless it is given a name, or -1 if there can be none. */
gint gt_platform_open_nameless (const gchar *folder, guint mode);
gboolean gt_platform_name_file (gint fd, const gchar *path);

/* Sets disk space aside without changing the file's size. Gives 0 or a value of errno. */
gint gt_platform_reserve_space (gint fd, gint64 offset, gint64 size);

/* Writes to reserved space within a file through a mapping, which needs no lock on the file. FALSE
 * if that isn't safe or possible here. */
gboolean gt_platform_write_mapped (gint fd, gint64 offset, gconstpointer data, gsize size);

/* Gives @fd the access control list of @path, or none if that has none. */
void gt_platform_copy_access_list (const gchar *path, gint fd);

/* The same for the extended attributes that users set, such as a file manager's tags. */
void gt_platform_copy_user_attributes (const gchar *path, gint fd);

/* A file that lives in memory alone, or -1. */
gint gt_platform_open_in_memory (void);

/* Has the disk start on part of a file, and waits only for room in its queue. It is a hint: the
 * next fsync() still has to be made, and reports any error. */
void gt_platform_start_write_back (gint fd, gint64 offset, gint64 size);

/* An advisory lock that only saves take, between threads and processes alike. Gives FALSE only if
 * another save holds it: the locks of other programs, and of the caller, are passed over. */
gboolean gt_platform_try_lock_for_saving (gint fd);
void gt_platform_unlock_for_saving (gint fd);

/* In one step, makes @fd stand for the file of @copy. Gives 0 or a value of errno. */
gint gt_platform_redirect (gint fd, gint copy);

/* The same for @size bytes of a private mapping, which @copy has at @offset. What the process has
 * written to the pages is kept. */
gint gt_platform_remap (gchar *pages, gsize size, gboolean is_writable, gint copy, gint64 offset);
