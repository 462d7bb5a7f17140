#include "ir/program/program.h"

#include "ir/cache.h"
#include "ir/program/command.h"
#include "ir/program/listing.h"

#include <string.h>

GtProgram *
gt_program_new (const GtInterface *interface)
{
  GtProgram *self = g_atomic_rc_box_new0 (GtProgram);

  self->serial = gt_next_serial ();
  self->interface = *interface;
  g_array_ref (interface->buffers);
  self->code = g_array_new (FALSE, FALSE, sizeof (GtCommand));
  self->names = g_string_chunk_new (256);
  return self;
}

GtProgram *
gt_program_ref (GtProgram *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_program (gpointer data)
{
  GtProgram *self = data;

  g_string_chunk_free (self->names);
  g_array_unref (self->code);
  g_array_unref (self->interface.buffers);
}

void
gt_program_unref (GtProgram *self)
{
  g_atomic_rc_box_release_full (self, clear_program);
}

static GtProgram *
compile_own_text (GtCall *call, const gchar *text)
{
  g_auto (GtFaults) faults;
  g_autoptr (GtListing) listing = NULL;
  GtProgram *self;

  gt_faults_init (&faults);
  listing = gt_listing_parse (&faults, text, TRUE);
  self = listing != NULL ? gt_listing_lower (listing, &faults, TRUE) : NULL;
  gt_faults_report (&faults, call);
  return self;
}

GtProgram *
gt_program_from_own_text (GtCall *call, const gchar *text)
{
  g_auto (GtKey) key;
  GtProgram *self;

  gt_key_init (&key, GT_CACHED_OWN_PROGRAM);
  if (call->failed)
    return NULL;
  gt_key_append (&key, text, strlen (text));
  self = gt_cache_look_up (&key);
  if (self == NULL && (self = compile_own_text (call, text)) != NULL)
    gt_cache_insert (&key, self, (GDestroyNotify) gt_program_unref,
                     sizeof (GtCommand) * self->code->len);
  return self;
}
