/* One thread's part in measuring the machine. limits.py builds it for the processor at hand. */

#include <stdint.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_SIZE 64
#define STREAM _mm512_stream_ps
#elif defined(__AVX__)
#include <immintrin.h>
#define VECTOR_SIZE 32
#define STREAM _mm256_stream_ps
#else
#define VECTOR_SIZE 16
#define STREAM(to, value) (*(Vector *) (to) = (value))
#endif

typedef float Vector __attribute__ ((vector_size (VECTOR_SIZE)));

/* Enough independent sums to hide the latency of a multiply-add, and few enough for registers. */
#define N_CHAINS 12
/* Several streams keep more reads from memory in flight than one does. */
#define N_STREAMS 4

static volatile Vector sink;

/* Each gives the bytes moved, or the operations done. */
int64_t read_memory (const Vector *data, int64_t size, int64_t n_passes);
int64_t copy_memory (Vector *data, int64_t size, int64_t n_passes);
int64_t stream_memory (Vector *data, int64_t size, int64_t n_passes);
int64_t multiply_add (const Vector *data, int64_t size, int64_t n_passes);

int64_t
read_memory (const Vector *data, int64_t size, int64_t n_passes)
{
  int64_t n = size / VECTOR_SIZE / N_STREAMS / 2 * 2;
  Vector sums[2 * N_STREAMS] = { 0 };

  for (int64_t pass = 0; pass < n_passes; pass++)
    for (int64_t i = 0; i < n; i += 2)
      for (int j = 0; j < 2 * N_STREAMS; j++)
        sums[j] += data[j / 2 * n + i + j % 2];
  for (int j = 0; j < 2 * N_STREAMS; j++)
    sink = sums[j];
  return n * N_STREAMS * VECTOR_SIZE * n_passes;
}

int64_t
copy_memory (Vector *data, int64_t size, int64_t n_passes)
{
  int64_t n = size / VECTOR_SIZE / 2;

  for (int64_t pass = 0; pass < n_passes; pass++)
    {
      for (int64_t i = 0; i < n; i++)
        data[n + i] = -data[i];
      __asm__ volatile("" ::: "memory");
    }
  return 2 * n * VECTOR_SIZE * n_passes;
}

int64_t
stream_memory (Vector *data, int64_t size, int64_t n_passes)
{
  int64_t n = size / VECTOR_SIZE / 2;

  for (int64_t pass = 0; pass < n_passes; pass++)
    {
      for (int64_t i = 0; i < n; i++)
        STREAM ((float *) &data[n + i], data[i]);
      __asm__ volatile("" ::: "memory");
    }
  return 2 * n * VECTOR_SIZE * n_passes;
}

int64_t
multiply_add (const Vector *data, int64_t size, int64_t n_passes)
{
  const int64_t n_steps = 1024;
  Vector factor = data[N_CHAINS];
  Vector chains[N_CHAINS];

  for (int j = 0; j < N_CHAINS; j++)
    chains[j] = data[j];
  for (int64_t i = 0; i < n_passes * n_steps; i++)
    for (int j = 0; j < N_CHAINS; j++)
      chains[j] += chains[j] * factor;
  for (int j = 0; j < N_CHAINS; j++)
    sink = chains[j];
  return n_passes * n_steps * N_CHAINS * 2 * (VECTOR_SIZE / 4);
}
