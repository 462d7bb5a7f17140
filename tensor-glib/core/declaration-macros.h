#pragma once

/* What GT_DECLARE expands to. Include core/declaration.h, which shows how to use it. */

/* clang-format off */

#define GT_DECLARE_GIVING(kind, op, list, ...)                                                     \
  static GT_TYPE_OF (kind)                                                                         \
  define_##op (GtCall *call, const GtInvocation *invocation GT_EACH (GT_AS_FORMAL, list));         \
  static GtArgument                                                                                \
  unpack_##op (GtCall *call, const GtInvocation *invocation)                                       \
  {                                                                                                \
    return (GtArgument){ .kind = define_##op (call, invocation GT_EACH (GT_AS_ACTUAL, list)) };    \
  }                                                                                                \
  static void                                                                                      \
  set_defaults_##op (GtArgument *arguments)                                                        \
  {                                                                                                \
    GT_EACH (GT_AS_DEFAULT, list)                                                                  \
  }                                                                                                \
  static const GtParameter parameters_##op[] = { GT_EACH (GT_AS_ROW, list) { 0 } };                \
  const GtDeclaration gt_##op##_declaration = {                                                    \
    #op, parameters_##op, GT_KIND_##kind, unpack_##op, .set_defaults = set_defaults_##op,          \
    __VA_ARGS__                                                                                    \
  };                                                                                               \
  G_GNUC_UNUSED static GT_TYPE_OF (kind)                                                           \
  invoke_##op (GtCall *call GT_EACH (GT_AS_FORMAL, list))                                          \
  {                                                                                                \
    const GtDeclaration *gt_declaration = &gt_##op##_declaration;                                  \
    GtArgument gt_arguments[] = { GT_EACH (GT_AS_ARGUMENT, list) };                                \
    GtTensorsSeen gt_seen = { NULL, FALSE };                                                       \
    GT_EACH (GT_AS_CHECK, list)                                                                    \
    return gt_run_definition (call, gt_declaration, gt_arguments, &gt_seen).kind;                  \
  }                                                                                                \
  G_GNUC_UNUSED static GT_TYPE_OF (kind)                                                           \
  enter_##op (GtCall *call GT_EACH (GT_AS_FORMAL, list))                                           \
  {                                                                                                \
    if (G_LIKELY (gt_ref_scope_at (call->error) == NULL))                                          \
      return invoke_##op (call GT_EACH (GT_AS_NAME, list));                                        \
    return gt_invoke_in_scope (call, &gt_##op##_declaration,                                       \
                               (GtArgument[]){ GT_EACH (GT_AS_ARGUMENT, list) }).kind;             \
  }                                                                                                \
  static GT_TYPE_OF (kind)                                                                         \
  define_##op (GtCall *call, const GtInvocation *invocation GT_EACH (GT_AS_FORMAL, list))

#define GT_TYPE_OF(kind) __typeof__ (((GtArgument *) NULL)->kind)

/* Each of these spells parameter number @i in one way. Any argument after @name is its default. */
#define GT_AS_FORMAL(i, kind, name, ...) , GT_TYPE_OF (kind) name
#define GT_AS_NAME(i, kind, name, ...) , name
#define GT_AS_ACTUAL(i, kind, name, ...) , invocation->arguments[i].kind
#define GT_AS_ARGUMENT(i, kind, name, ...) { .kind = name },
#define GT_AS_CHECK(i, ...)                                                                        \
  gt_take_argument (call, &gt_declaration->parameters[i], &gt_arguments[i], &gt_seen);
#define GT_AS_DEFAULT(i, kind, name, ...) __VA_OPT__ (arguments[i].kind = __VA_ARGS__;)
#define GT_AS_ROW(i, kind, name, ...)                                                              \
  { GT_KIND_##kind, #name, FALSE __VA_OPT__ (|| TRUE),                                             \
    FALSE __VA_OPT__ (|| _Generic ((__VA_ARGS__), void *: TRUE, default: FALSE)) },

/* Applies @f to each parameter in @list. A macro can't recurse, so each place has its own. */
#define GT_EACH(f, list) GT_EACH_OF (f, GT_UNWRAP list)
#define GT_EACH_OF(...) GT_FROM_0 (__VA_ARGS__)
#define GT_UNWRAP(...) __VA_ARGS__
#define GT_ONE(f, ...) f (__VA_ARGS__)
#define GT_FROM_0(f, p, ...) GT_ONE (f, 0, GT_UNWRAP p) __VA_OPT__ (GT_FROM_1 (f, __VA_ARGS__))
#define GT_FROM_1(f, p, ...) GT_ONE (f, 1, GT_UNWRAP p) __VA_OPT__ (GT_FROM_2 (f, __VA_ARGS__))
#define GT_FROM_2(f, p, ...) GT_ONE (f, 2, GT_UNWRAP p) __VA_OPT__ (GT_FROM_3 (f, __VA_ARGS__))
#define GT_FROM_3(f, p, ...) GT_ONE (f, 3, GT_UNWRAP p) __VA_OPT__ (GT_FROM_4 (f, __VA_ARGS__))
#define GT_FROM_4(f, p, ...) GT_ONE (f, 4, GT_UNWRAP p) __VA_OPT__ (GT_FROM_5 (f, __VA_ARGS__))
#define GT_FROM_5(f, p, ...) GT_ONE (f, 5, GT_UNWRAP p) __VA_OPT__ (GT_FROM_6 (f, __VA_ARGS__))
#define GT_FROM_6(f, p, ...) GT_ONE (f, 6, GT_UNWRAP p) __VA_OPT__ (GT_FROM_7 (f, __VA_ARGS__))
#define GT_FROM_7(f, p, ...) GT_ONE (f, 7, GT_UNWRAP p) __VA_OPT__ (GT_FROM_8 (f, __VA_ARGS__))
#define GT_FROM_8(f, p, ...) GT_ONE (f, 8, GT_UNWRAP p) __VA_OPT__ (GT_FROM_9 (f, __VA_ARGS__))
#define GT_FROM_9(f, p) GT_ONE (f, 9, GT_UNWRAP p)

/* clang-format on */
