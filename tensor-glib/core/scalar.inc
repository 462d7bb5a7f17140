static GTensorScalar
NAME (load) (gconstpointer element)
{
  GTensorScalar scalar = { .type = TYPE };
  T value;

  memcpy (&value, element, sizeof value);
#if KIND == GT_BOOLEAN
  scalar.value.boolean = NAME (gt_load) (value);
#elif KIND == GT_SIGNED
  scalar.value.int64 = (gint64) value;
#elif KIND == GT_UNSIGNED
  scalar.value.uint64 = value;
#elif KIND == GT_COMPLEX
  scalar.value.complex128 = value;
#else
  scalar.value.real = NAME (gt_load) (value);
#endif
  return scalar;
}

static void
NAME (store) (const GTensorScalar *self, gpointer element)
{
  T value;

  switch (gt_type_widest (self->type))
    {
    case GT_BOOL:
      value = GT_CAST (TYPE_NAME, self->value.boolean);
      break;
    case GT_I64:
      value = GT_CAST (TYPE_NAME, self->value.int64);
      break;
    case GT_U64:
      value = GT_CAST (TYPE_NAME, self->value.uint64);
      break;
    case GT_F64:
      value = GT_CAST (TYPE_NAME, self->value.real);
      break;
    default:
      value = GT_CAST (TYPE_NAME, self->value.complex128);
    }
  memcpy (element, &value, sizeof value);
}
