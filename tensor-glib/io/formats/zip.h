#pragma once

/* As much of the zip format as .npz needs: stored and deflated members, and zip64. Deflate and
 * the checksum are zlib's.
 *
 * libzip isn't used, since documented features would be lost:
 *
 *   - It writes all members within zip_close(), and seeks back to complete each one's header. A
 *     writer is given one tensor at a time, and may be writing to a pipe.
 *   - Version 1.7 refuses a whole archive in which a name that is marked as UTF-8 has a control
 *     character. This library marks every name so, and a tensor may have any name.
 *   - It doesn't tell where a member's bytes lie, which mapping and the check for overlap need. */

#include "io/formats/elements.h"

#define GT_ZIP_STORED 0
#define GT_ZIP_DEFLATED 8

typedef struct
{
  guint method;
  gboolean is_encrypted;
  guint32 checksum;
  /* The member's size before and after compression. */
  gint64 size;
  gint64 stored_size;
  /* Where in the archive the member's local header starts, and where its data does. */
  gint64 header_offset;
  gint64 offset;
} GtZipMember;

gboolean gt_zip_sniff (const guint8 *head, gsize size);

typedef gboolean (*GtZipFunc) (GtCall *call,
                               GtSource *archive,
                               const gchar *name,
                               const GtZipMember *member,
                               GtCatalog *catalog);

/* Calls @func for each member in the directory, once its data is known to lie within the file. */
gboolean gt_zip_each_member (GtCall *call, GtSource *source, GtZipFunc func, GtCatalog *catalog);

/* These write what comes before and after a member's data. The first needs the method and the size,
 * and the checksum if it is stored; the second needs the checksum. They fill in the rest. */
gboolean gt_zip_begin_member (GtCall *call, GtSink *sink, const gchar *name, GtZipMember *member);
gboolean gt_zip_end_member (GtCall *call, GtSink *sink, GtZipMember *member);

/* After the last member comes a record for each, starting at @start, and then the end. */
gboolean
gt_zip_write_record (GtCall *call, GtSink *sink, const gchar *name, const GtZipMember *member);
gboolean gt_zip_write_end (GtCall *call, GtSink *sink, gint64 start, gint64 n_members);
