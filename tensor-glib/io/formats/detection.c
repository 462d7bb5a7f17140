/* The table of formats, and the ways to choose from it. */

#include "io/formats/format.h"

/* Those with the surest signatures come first. */
static const GtFormat *const formats[] = {
  &gt_npy_format, &gt_safetensors_format, &gt_npz_format, &gt_arrow_format,
  &gt_idx_format, &gt_image_format,       &gt_csv_format,
};

static GtText
list_formats (gboolean by_extension)
{
  GtText list = { "" };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      if (i > 0)
        g_strlcat (list.text, by_extension ? " " : ", ", sizeof list.text);
      g_strlcat (list.text, by_extension ? formats[i]->extensions : formats[i]->name,
                 sizeof list.text);
    }
  return list;
}

const GtFormat *
gt_format_from_id (GtCall *call, GTensorFormat id)
{
  /* This only chooses among the codecs of images. */
  if (id == GTENSOR_FORMAT_TIFF)
    return &gt_image_format;
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i]->id == id)
      return formats[i];
  return gt_fail_null (call, INVALID_ARGUMENT, "there is no format number %d", id);
}

const GtFormat *
gt_format_from_content (GtCall *call, GtSource *source)
{
  guint8 head[GT_SNIFF_SIZE];
  gint64 size = gt_source_peek (call, source, 0, head, 8);

  /* One of these may follow another down a pipe, and a longer look would take from the next. */
  if (size > 0 && gt_npy_format.sniff (head, size))
    return &gt_npy_format;
  if (size > 0 && gt_arrow_format.sniff (head, size))
    return &gt_arrow_format;

  size = gt_source_peek (call, source, 0, head, sizeof head);
  if (size < 0)
    return NULL;
  if (size == 0)
    return gt_fail_null (call, FORMAT, "the file is empty");
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i]->sniff (head, size))
      return formats[i];
  if (size > 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5)
    return gt_fail_null (call, FORMAT, "this is a Python pickle, which only Python can run");
  return gt_fail_null (call, FORMAT, "the content is in none of the known formats (%s)",
                       list_formats (FALSE).text);
}

const GtFormat *
gt_format_from_file_name (GtCall *call, const gchar *file_name)
{
  if (file_name == NULL)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "there is no file name to tell the format from; set one in the options");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_auto (GStrv) extensions = g_strsplit (formats[i]->extensions, " ", -1);

      for (gchar **each = extensions; *each != NULL; each++)
        if (g_str_has_suffix (file_name, *each))
          return formats[i];
    }
  return gt_fail_null (call, INVALID_ARGUMENT,
                       "the name ends in none of %s; change it, or set a format in the options",
                       list_formats (TRUE).text);
}
