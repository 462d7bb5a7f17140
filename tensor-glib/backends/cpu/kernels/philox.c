/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw: "Parallel random numbers: as easy as 1, 2, 3". */

#include "backends/cpu/kernels/isa.h"

static void
philox (uint32_t *words, uint64_t key, uint64_t stream, uint64_t first, int64_t n)
{
  for (int64_t i = 0; i < n; i++)
    {
      uint32_t a = (uint32_t) (first + i);
      uint32_t b = (uint32_t) ((first + i) >> 32);
      uint32_t c = (uint32_t) stream;
      uint32_t d = (uint32_t) (stream >> 32);

#pragma GCC unroll 10
      for (uint32_t round = 0; round < 10; round++)
        {
          uint64_t from_a = (uint64_t) a * 0xd2511f53;
          uint64_t from_c = (uint64_t) c * 0xcd9e8d57;

          a = (uint32_t) (from_c >> 32) ^ b ^ ((uint32_t) key + round * 0x9e3779b9);
          b = (uint32_t) from_c;
          c = (uint32_t) (from_a >> 32) ^ d ^ ((uint32_t) (key >> 32) + round * 0xbb67ae85);
          d = (uint32_t) from_a;
        }
      words[4 * i] = a;
      words[4 * i + 1] = b;
      words[4 * i + 2] = c;
      words[4 * i + 3] = d;
    }
}

void
ISA (gt_add_philox) (GtKernels *kernels)
{
  kernels->philox = philox;
}
