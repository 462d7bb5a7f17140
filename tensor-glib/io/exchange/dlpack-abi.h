#pragma once

/* The binary interface of DLPack 1. This header is never installed. */

#include <glib.h>

enum
{
  GT_DLPACK_MAJOR = 1,
  GT_DLPACK_MINOR = 0,
};

/* Devices. The last two are ordinary memory that a GPU's driver has pinned. */
enum
{
  GT_DLPACK_CPU = 1,
  GT_DLPACK_CUDA_HOST = 3,
  GT_DLPACK_ROCM_HOST = 11,
};

/* Type codes. */
enum
{
  GT_DLPACK_INT = 0,
  GT_DLPACK_UINT = 1,
  GT_DLPACK_FLOAT = 2,
  GT_DLPACK_BFLOAT = 4,
  GT_DLPACK_COMPLEX = 5,
  GT_DLPACK_BOOL = 6,
};

/* Flags. */
enum
{
  GT_DLPACK_READ_ONLY = 1 << 0,
  GT_DLPACK_IS_COPIED = 1 << 1,
};

typedef struct
{
  gpointer data;
  gint32 device_type;
  gint32 device_id;
  gint32 rank;
  guint8 type_code;
  guint8 type_bits;
  guint16 type_lanes;
  gint64 *shape;
  /* In elements. NULL means row-major. */
  gint64 *strides;
  guint64 byte_offset;
} GtDlpackArray;

typedef struct DLManagedTensor GtDlpackLegacy;
typedef struct DLManagedTensorVersioned GtDlpackVersioned;

struct DLManagedTensor
{
  GtDlpackArray array;
  gpointer context;
  void (*deleter) (GtDlpackLegacy *self);
};

struct DLManagedTensorVersioned
{
  guint32 major;
  guint32 minor;
  gpointer context;
  void (*deleter) (GtDlpackVersioned *self);
  /* Another major version may lay out the rest differently. */
  guint64 flags;
  GtDlpackArray array;
};

/* These call the deleter, which a producer may leave out. */

static inline void
gt_dlpack_delete_legacy (gpointer managed)
{
  GtDlpackLegacy *self = managed;

  if (self->deleter != NULL)
    self->deleter (self);
}

static inline void
gt_dlpack_delete_versioned (gpointer managed)
{
  GtDlpackVersioned *self = managed;

  if (self->deleter != NULL)
    self->deleter (self);
}
