/* Philox4x32-10, with an invocation for each counter, and the same bits as on the CPU. */

#include "backends/gpu/launch.h"

#define PHILOX                                                                                     \
  "var a = ui32(item); var b = ui32(ui64(item) >> 32)\n"                                           \
  "var c = ui32(stream); var d = ui32(stream >> 32)\n"                                             \
  "for turn in range(10):\n"                                                                       \
  "  let from_a = ui64(a) * 0xd2511f53\n"                                                          \
  "  let from_c = ui64(c) * 0xcd9e8d57\n"                                                          \
  "  a = ui32(from_c >> 32) ^ b ^ (ui32(key) + ui32(turn) * 0x9e3779b9)\n"                         \
  "  c = ui32(from_a >> 32) ^ d ^ (ui32(key >> 32) + ui32(turn) * 0xbb67ae85)\n"                   \
  "  b = ui32(from_c); d = ui32(from_a)\n"                                                         \
  "let at = i64(item) * item_size\n"

#define FRACTION_F32(word, at)                                                                     \
  "if at + " at " < end: target[at + " at "] = f32(" word " >> 8) / 16777216\n"
#define FRACTION_F64(low, high, at)                                                                \
  "if at + " at " < end: target[at + " at "] = f64((ui64(" high ") << 32 | " low                   \
  ") >> 11) / 9007199254740992\n"

static const gchar f32_body[] = PHILOX FRACTION_F32 ("a", "0") FRACTION_F32 ("b", "4")
    FRACTION_F32 ("c", "8") FRACTION_F32 ("d", "12");
static const gchar f64_body[] = PHILOX FRACTION_F64 ("a", "b", "0") FRACTION_F64 ("c", "d", "8");

/* The whole part of the bound times the 128-bit fraction, by long multiplication. */
#define MULTIPLY_WORD(word)                                                                        \
  "lower = (carry & 0xffffffff) + " word " * (bound & 0xffffffff)\n"                               \
  "carry = (lower >> 32) + (carry >> 32) + " word " * (bound >> 32)\n"

static const gchar integer_body[] =
    PHILOX "var carry: ui64 = 0; var lower: ui64 = 0\n" MULTIPLY_WORD ("a") MULTIPLY_WORD ("b")
        MULTIPLY_WORD ("c")
            MULTIPLY_WORD ("d") "target[at] = where(bound == 0, ui64(d) << 32 | c, carry)\n";

gboolean
gt_gpu_random (GtCall *call, const GtJob *job)
{
  const GtRandomParameters *drawing = job->parameters;
  const GtArray *out = job->outputs;
  gint64 size = gt_array_size (out) * gt_type_size (out->type);
  gint64 item_size = out->type == GT_U64 ? 8 : 16;
  g_auto (GtLaunch) launch;

  gt_launch_init (&launch, gt_array_gpu (out), TRUE);
  gt_launch_add_output (&launch, GT_NAME ("target"), out);
  gt_launch_add_number (&launch, "key", GT_U64, GT_UINT64 (drawing->key));
  gt_launch_add_number (&launch, "stream", GT_U64, GT_UINT64 (drawing->stream));
  gt_launch_add_number (&launch, "bound", GT_U64, GT_UINT64 (drawing->bound));
  gt_launch_add_index (&launch, "item_size", item_size);
  gt_launch_add_index (&launch, "end", size);
  return gt_launch_for_each (call, &launch, gt_divide_up (size, item_size),
                             out->type == GT_F32   ? f32_body
                             : out->type == GT_F64 ? f64_body
                                                   : integer_body);
}
