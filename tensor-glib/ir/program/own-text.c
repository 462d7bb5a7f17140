/* Compiles the library's own kernel programs, through the cache. */

#include "ir/cache.h"
#include "ir/program/command.h"
#include "ir/program/listing.h"

#include <string.h>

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
