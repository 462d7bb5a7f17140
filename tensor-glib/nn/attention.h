#pragma once

/* The two ways to compute attention, on operands that attention.c has checked. */

#include "backends/jobs.h"
#include "core/tensor.h"

/* The tensors of attention, in the order of the job's inputs. The mask may be NULL. */
typedef enum
{
  GT_ATTENTION_QUERY,
  GT_ATTENTION_KEY,
  GT_ATTENTION_VALUE,
  GT_ATTENTION_MASK,
  GT_ATTENTION_N_OPERANDS,
} GtAttentionOperands;

/* In ordinary operations, which hold all the scores, but run on any device and have derivatives of any
 * order. The result is of the type that @parameters compute in, and has no names. */
GTensor *gt_compose_attention (GtCall *call,
                               GTensor *const *operands,
                               const GtAttentionParameters *parameters);

/* By the back end's kernels, into a tensor of @layout. Its type is @type, or if it requires a gradient,
 * the one that @parameters compute in. NULL if the call has failed or the back end declines. */
GTensor *gt_stream_attention (GtCall *call,
                              GTensor *const *operands,
                              const GtAttentionParameters *parameters,
                              GtType type,
                              GtLayout *layout);
