/* Includes the file that TEMPLATE names once for each type whose kind is in TEMPLATE_KINDS.
 * The template sees the macros below. */

#ifndef NAME
#include "core/types.h"

#define TRAIT(pick) GT_PASTE (GT_TRAITS_, TYPE_NAME) (pick)
#define TYPE GT_PASTE (GT_, TYPE_NAME)
#define KIND TRAIT (GT_PICK_KIND)
#define BITS TRAIT (GT_PICK_BITS)
#define T TRAIT (GT_PICK_ELEMENT)
#define PART TRAIT (GT_PICK_PART)
#define NAME(name) GT_PASTE (name##_, TYPE_NAME)
#endif

#define TYPE_NAME BOOL
#include "core/template/one-type.h"
#define TYPE_NAME I8
#include "core/template/one-type.h"
#define TYPE_NAME I16
#include "core/template/one-type.h"
#define TYPE_NAME I32
#include "core/template/one-type.h"
#define TYPE_NAME I64
#include "core/template/one-type.h"
#define TYPE_NAME U8
#include "core/template/one-type.h"
#define TYPE_NAME U16
#include "core/template/one-type.h"
#define TYPE_NAME U32
#include "core/template/one-type.h"
#define TYPE_NAME U64
#include "core/template/one-type.h"
#define TYPE_NAME F16
#include "core/template/one-type.h"
#define TYPE_NAME BF16
#include "core/template/one-type.h"
#define TYPE_NAME F32
#include "core/template/one-type.h"
#define TYPE_NAME F64
#include "core/template/one-type.h"
#define TYPE_NAME C64
#include "core/template/one-type.h"
#define TYPE_NAME C128
#include "core/template/one-type.h"

#undef TEMPLATE
#undef TEMPLATE_KINDS
