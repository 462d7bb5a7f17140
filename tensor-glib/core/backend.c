/* Finds and runs a back end's kernel for a job. */

#include "core/backend.h"

#include <string.h>

/* The linker merges equal string literals, so comparing the pointers usually spares the strcmp(). */
gboolean
gt_run_from_table (GtCall *call, const GtNamedKernel *kernels, const GtJob *job)
{
  for (; kernels->name != NULL; kernels++)
    if (kernels->name == job->name
        || (kernels->name[0] == job->name[0] && strcmp (kernels->name, job->name) == 0))
      return kernels->run (call, job);
  return FALSE;
}

gboolean
gt_run_primitive (GtCall *call, const GtBackend *backend, const GtJob *job)
{
  return backend->run (call, job)
         || gt_fail (call, NOT_SUPPORTED, "the device has no kernel for '%s'", job->name);
}
