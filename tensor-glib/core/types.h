#pragma once

/* The element types as plain C. Kernels include this, so it must not include GLib. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Kinds are bits, and macros, so that both code and templates can test for a set of them. Their
 * order is the order of promotion. */
#define GT_BOOLEAN 1
#define GT_UNSIGNED 2
#define GT_SIGNED 4
#define GT_HALF 8
#define GT_REAL 16
#define GT_COMPLEX 32
#define GT_INTEGER (GT_SIGNED | GT_UNSIGNED)
#define GT_FLOAT (GT_HALF | GT_REAL)
#define GT_INEXACT (GT_FLOAT | GT_COMPLEX)
#define GT_ANY_KIND (GT_BOOLEAN | GT_INTEGER | GT_INEXACT)

/* Kind, width in bits, how an element is stored, and how one part of it is: the unsigned twin of
 * an integer, the real part of a complex number. */
#define GT_TRAITS_BOOL(f) f (GT_BOOLEAN, 8, uint8_t, uint8_t)
#define GT_TRAITS_I8(f) f (GT_SIGNED, 8, int8_t, uint8_t)
#define GT_TRAITS_I16(f) f (GT_SIGNED, 16, int16_t, uint16_t)
#define GT_TRAITS_I32(f) f (GT_SIGNED, 32, int32_t, uint32_t)
#define GT_TRAITS_I64(f) f (GT_SIGNED, 64, int64_t, uint64_t)
#define GT_TRAITS_U8(f) f (GT_UNSIGNED, 8, uint8_t, uint8_t)
#define GT_TRAITS_U16(f) f (GT_UNSIGNED, 16, uint16_t, uint16_t)
#define GT_TRAITS_U32(f) f (GT_UNSIGNED, 32, uint32_t, uint32_t)
#define GT_TRAITS_U64(f) f (GT_UNSIGNED, 64, uint64_t, uint64_t)
#define GT_TRAITS_F16(f) f (GT_HALF, 16, uint16_t, uint16_t)
#define GT_TRAITS_BF16(f) f (GT_HALF, 16, uint16_t, uint16_t)
#define GT_TRAITS_F32(f) f (GT_REAL, 32, float, float)
#define GT_TRAITS_F64(f) f (GT_REAL, 64, double, double)
#define GT_TRAITS_C64(f) f (GT_COMPLEX, 64, float _Complex, float)
#define GT_TRAITS_C128(f) f (GT_COMPLEX, 128, double _Complex, double)

#define GT_PICK_KIND(kind, bits, element, part) kind
#define GT_PICK_BITS(kind, bits, element, part) bits
#define GT_PICK_ELEMENT(kind, bits, element, part) element
#define GT_PICK_PART(kind, bits, element, part) part

/* In the order of GTensorValueType. */
/* clang-format off */
#define GT_EACH_TYPE(f) \
  f (BOOL) f (I8) f (I16) f (I32) f (I64) f (U8) f (U16) f (U32) f (U64) \
  f (F16) f (BF16) f (F32) f (F64) f (C64) f (C128)

#define GT_TYPE_ENUMERATOR(name) GT_##name,
typedef enum
{
  GT_EACH_TYPE (GT_TYPE_ENUMERATOR)
  GT_N_TYPES
} GtType;
/* clang-format on */

#define GT_MAX_RANK 64
#define GT_MAX_ITEM_SIZE 16

#define GT_PASTE_EXPANDED(a, b) a##b
#define GT_PASTE(a, b) GT_PASTE_EXPANDED (a, b)

/* A loop vectorises only when everything that it calls is inlined. An unoptimised or sanitized build
 * vectorises nothing, and would take minutes over the inlining. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define GT_INLINE static inline __attribute__ ((always_inline, unused))
#else
#define GT_INLINE static inline __attribute__ ((unused))
#endif

GT_INLINE int
gt_type_kind (GtType type)
{
#define GT_KIND_ENTRY(name) GT_TRAITS_##name (GT_PICK_KIND),
  static const uint8_t kinds[] = { GT_EACH_TYPE (GT_KIND_ENTRY) };

  return kinds[type];
}

GT_INLINE int64_t
gt_type_size (GtType type)
{
#define GT_SIZE_ENTRY(name) GT_TRAITS_##name (GT_PICK_BITS) / 8,
  static const uint8_t sizes[] = { GT_EACH_TYPE (GT_SIZE_ENTRY) };

  return sizes[type];
}

GT_INLINE bool
gt_type_is (GtType type, int kinds)
{
  return (gt_type_kind (type) & kinds) != 0;
}

/* The type of the real part of a complex type; any other type itself. */
GT_INLINE GtType
gt_type_real (GtType type)
{
  return type == GT_C64 ? GT_F32 : type == GT_C128 ? GT_F64 : type;
}

/* The type that arithmetic on @type is done in. */
GT_INLINE GtType
gt_type_arithmetic (GtType type)
{
  return gt_type_is (type, GT_HALF) ? GT_F32 : type;
}

/* The widest type of the same kind, which holds every value of @type. */
GT_INLINE GtType
gt_type_widest (GtType type)
{
  switch (gt_type_kind (type))
    {
    case GT_BOOLEAN:
      return GT_BOOL;
    case GT_SIGNED:
      return GT_I64;
    case GT_UNSIGNED:
      return GT_U64;
    case GT_COMPLEX:
      return GT_C128;
    default:
      return GT_F64;
    }
}
