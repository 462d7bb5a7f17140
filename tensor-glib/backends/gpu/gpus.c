#include "backends/gpu/gpus.h"

#include "backends/gpu/backend.h"
#include "backends/gpu/memory.h"
#include "runtime/allocator.h"

#include <pthread.h>
#include <string.h>

typedef struct
{
  const GtDriver *driver;
  /* NULL until the driver has answered, and constant from then on. */
  GPtrArray *gpus;
  /* Why there are none. */
  GError *error;
} Family;

static Family families[] = { { .driver = &gt_cuda_driver }, { .driver = &gt_opencl_driver } };
static GMutex listing_lock;

static void
trim_all (void)
{
  gt_visit_open_gpus (gt_gpu_trim);
}

static void
lose_all (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    gt_gpus_are_lost |= families[i].gpus != NULL && families[i].gpus->len > 0;
  /* Another thread of the parent may have been in the middle of loading one. */
  if (g_mutex_trylock (&listing_lock))
    g_mutex_unlock (&listing_lock);
  else
    gt_gpus_are_lost = TRUE;
}

static gpointer
install_hooks (gpointer data)
{
  pthread_atfork (NULL, NULL, lose_all);
  __atomic_store_n (&gt_trim_devices, trim_all, __ATOMIC_RELAXED);
  return NULL;
}

static void
make_device (GtGpu *gpu, const GtDriver *driver, guint index)
{
  GTensorDevice *device =
      gt_device_new (g_strdup_printf ("%s:%u", driver->name, index), &gt_gpu_backend);

  device->description = gpu->description;
  device->memory_size = gpu->memory_size;
  device->types &= ~(1U << GT_C64 | 1U << GT_C128 | (gpu->has_f64 ? 0 : 1U << GT_F64));
  device->gpu = gpu;
  gpu->driver = driver;
  gpu->device = device;
}

/* The message of a driver's error, without the driver's name in front. */
static const gchar *
get_reason (const Family *family, const GError *error)
{
  return error->message + strlen (family->driver->name) + strlen (": ");
}

static void
ask_driver (GtCall *call, Family *family)
{
  g_autoptr (GPtrArray) gpus = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  family->driver->list (GT_CALL (family->driver->name, &error), gpus);
  /* There may be room another time, so this answer isn't kept. `gtensor devices` looks for these
   * words. */
  if (g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY))
    {
      gt_report (call, GTENSOR_ERROR_NO_MEMORY, "%s can't be used: %s", family->driver->name,
                 get_reason (family, error));
      return;
    }
  for (guint i = 0; i < gpus->len; i++)
    make_device (gpus->pdata[i], family->driver, i);
  family->error = g_steal_pointer (&error);
  g_atomic_pointer_set (&family->gpus, g_ptr_array_ref (gpus));
}

/* NULL if the driver can no longer be asked, or with an error if there is no room to load it. */
static const GPtrArray *
get_gpus (GtCall *call, Family *family)
{
  static GOnce once = G_ONCE_INIT;
  const GPtrArray *gpus;

  if (gt_gpus_are_lost)
    return family->gpus;

  g_once (&once, install_hooks, NULL);
  g_mutex_lock (&listing_lock);
  if (family->gpus == NULL)
    ask_driver (call, family);
  gpus = family->gpus;
  g_mutex_unlock (&listing_lock);
  return gpus;
}

void
gt_gpus_list (GPtrArray *devices)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families) && !gt_gpus_are_lost; i++)
    {
      const GPtrArray *gpus = get_gpus (GT_CALL ("", NULL), &families[i]);

      for (guint j = 0; gpus != NULL && j < gpus->len; j++)
        if (((GtGpu *) gpus->pdata[j])->obstacle == NULL)
          g_ptr_array_add (devices, ((GtGpu *) gpus->pdata[j])->device);
    }
}

static GTensorDevice *
find_in (GtCall *call, Family *family, const gchar *name)
{
  const GPtrArray *gpus = get_gpus (call, family);

  if (gpus == NULL)
    {
      gt_check_not_lost (call, name);
      return NULL;
    }
  for (guint i = 0; i < gpus->len; i++)
    {
      const GtGpu *gpu = gpus->pdata[i];

      if (!g_str_equal (name, gpu->device->name) && !g_str_equal (name, family->driver->name))
        continue;
      /* `gtensor devices` looks for these words. */
      if (gpu->obstacle != NULL)
        return gt_fail_null (call, NOT_SUPPORTED, "%s (%s) can't be used: %s", gpu->device->name,
                             gpu->description, gpu->obstacle);
      return gpu->device;
    }
  if (family->error != NULL)
    return gt_fail_null (call, NOT_SUPPORTED, "there is no device '%s': %s", name,
                         get_reason (family, family->error));
  return gt_fail_null (call, NOT_SUPPORTED, "there is no device '%s': %s has %u, counted from 0",
                       name, family->driver->name, gpus->len);
}

GTensorDevice *
gt_gpus_find (GtCall *call, const gchar *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    if (g_str_has_prefix (name, families[i].driver->name)
        && strcspn (name, ":") == strlen (families[i].driver->name))
      return find_in (call, &families[i], name);
  return gt_fail_null (call, NOT_SUPPORTED,
                       "there is no device '%s'; names are like cpu, cuda:0 and opencl:0", name);
}
