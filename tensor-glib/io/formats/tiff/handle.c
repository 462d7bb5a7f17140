/* Opens libtiff on our own read and write functions, and turns its complaints into errors. */

#include "io/formats/tiff/handle.h"
#include "runtime/quote.h"

#include <errno.h>
#include <stdio.h>

/* Giving 1 keeps libtiff from also calling the process's handler, which prints. */
G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  GtTiffHandle *self = data;

  /* libtiff has no codes for its errors, but it reports a failed malloc() at once. */
  self->is_out_of_memory |= errno == ENOMEM;
  if (self->complaint.text[0] == '\0')
    g_vsnprintf (self->complaint.text, sizeof self->complaint.text, format, arguments);
  return 1;
}

/* Where data ends early, the JPEG and fax decoders make up the missing pixels and only warn. */
G_GNUC_PRINTF (4, 0)
static int
on_warning (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  GtTiffHandle *self = data;
  GtText warning;

  self->is_out_of_memory |= errno == ENOMEM;
  g_vsnprintf (warning.text, sizeof warning.text, format, arguments);
  if (self->complaint.text[0] == '\0'
      && (strcasestr (warning.text, "premature") != NULL
          || strstr (warning.text, "Improper JPEG strip") != NULL))
    self->complaint = warning;
  return 1;
}

static toff_t
seek (thandle_t data, toff_t offset, int whence)
{
  GtTiffHandle *self = data;
  guint64 position = offset;

  if (whence != SEEK_SET)
    position += whence == SEEK_CUR ? self->position : self->size;
  if (position > G_MAXINT64 / 2)
    return (toff_t) -1;
  self->position = (gint64) position;
  return position;
}

static toff_t
get_size (thandle_t data)
{
  return ((const GtTiffHandle *) data)->size;
}

static int
close_nothing (thandle_t data)
{
  return 0;
}

gboolean
gt_tiff_open (GtTiffHandle *self,
              const gchar *mode,
              TIFFReadWriteProc read,
              TIFFReadWriteProc write,
              gint64 max_allocation)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();

  if (options == NULL)
    return gt_fail (self->call, NO_MEMORY, "there is no memory for libtiff");
  TIFFOpenOptionsSetErrorHandlerExtR (options, on_error, self);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_warning, self);
  TIFFOpenOptionsSetMaxSingleMemAlloc (options, (tmsize_t) MIN (max_allocation, G_MAXSSIZE));
  errno = 0;
  self->tiff = TIFFClientOpenExt ("the file", mode, self, read, write, seek, close_nothing,
                                  get_size, NULL, NULL, options);
  TIFFOpenOptionsFree (options);
  return self->tiff != NULL ? !self->call->failed : gt_tiff_fail (self);
}

void
gt_tiff_close (GtTiffHandle *self)
{
  g_clear_pointer (&self->tiff, TIFFCleanup);
}

gboolean
gt_tiff_fail (GtTiffHandle *self)
{
  g_autofree gchar *complaint = gt_escape_controls (self->complaint.text);

  if (self->is_out_of_memory)
    return gt_fail (self->call, NO_MEMORY, "there is no memory for libtiff");
  return gt_fail (self->call, FORMAT, "libtiff fails on the tiff image: %s",
                  complaint[0] != '\0' ? complaint : "it is damaged");
}
