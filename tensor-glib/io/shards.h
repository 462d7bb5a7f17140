#pragma once

/* A model that is split over several safetensors files, its shards. Its index is a JSON file such as
 * model.safetensors.index.json, whose "weight_map" gives each tensor's shard:
 *
 *   {"metadata": {"total_size": 24}, "weight_map": {"w": "model-00001-of-00002.safetensors", ...}}
 *
 * An open index is a GtInputFile that lists the tensors of all its shards, and keeps those open. */

#include "io/input-file.h"

/* Whether @content is an index, if it is to be read as @format. */
gboolean gt_is_shard_index (GtCall *call, GtSource *content, GTensorFormat format);

/* Sets the format and the shards of @self, and fills its catalog. */
gboolean
gt_open_shards (GtCall *call, GtInputFile *self, GtSource *content, const GtRequest *request);

/* These take an entry of that catalog. */
GTensor *gt_read_from_shard (GtCall *call, GtInputFile *self, const GtEntry *entry);
GTensor *gt_map_from_shard (GtCall *call, const GtEntry *entry);
