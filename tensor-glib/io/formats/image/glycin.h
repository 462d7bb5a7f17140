#pragma once

/* Newer builds of GdkPixbuf hand every image to glycin, which starts threads that it keeps. It
 * aborts or hangs if it can't start one, and hangs in a forked child, which lacks them. */

#include "runtime/call.h"

/* To be called just before GdkPixbuf decodes or encodes. Fails unless there is room for the @size
 * bytes that the codec needs, and, where glycin is there, unless this process is fit for it. */
gboolean gt_check_codec_usable (GtCall *call, gboolean encodes, gsize size);
