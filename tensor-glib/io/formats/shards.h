#pragma once

/* A model that is split over several safetensors files, its shards. Its index is a JSON file
 * such as model.safetensors.index.json, whose "weight_map" gives each tensor's shard:
 *
 *   {"metadata": {"total_size": 24}, "weight_map": {"w": "model-00001-of-00002.safetensors", ...}}
 *
 * An index is listed as one safetensors file, whose entries each point to the source of a shard. */

#include "io/formats/format.h"

/* Whether @content is an index, if it is to be read as @format. */
gboolean gt_is_shard_index (GtCall *call, GtSource *content, GTensorFormat format);

/* Lists the tensors and metadata of the index in @content, which was opened from @place. The
 * shards are opened, and added to the catalog's sources. */
gboolean gt_list_shards (
    GtCall *call, GtSource *content, GObject *place, GtProgress *progress, GtCatalog *catalog);
