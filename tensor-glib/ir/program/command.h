#pragma once

/* The body of a checked program: a flat list, in which blocks are marked by their first and last
 * commands. A command that gives a value is known by its position, and sets it nowhere else. As in
 * a typed graph, every conversion is a command of its own. Indices are i64. */

#include "ir/program/faults.h"
#include "ir/program/program.h"

#define GT_NO_COMMAND G_MAXUINT

/* Each says what its code and its operands are. */
typedef enum
{
  GT_COMMAND_CONSTANT,
  GT_COMMAND_UNIFORM,
  GT_COMMAND_LENGTH,
  GT_COMMAND_ID,       /* a GtId */
  GT_COMMAND_APPLY,    /* a GtOp; its operands */
  GT_COMMAND_CAST,     /* the value */
  GT_COMMAND_BITCAST,  /* the value */
  GT_COMMAND_LOAD,     /* the index */
  GT_COMMAND_ATOMIC,   /* a GtAtomic; the index, and one or two values */
  GT_COMMAND_VARIABLE, /* its first value */
  GT_COMMAND_READ,     /* the variable */
  GT_COMMAND_LOOP,     /* the start, stop and step; its value is the counter */
  /* The rest give no value. */
  GT_COMMAND_ASSIGN, /* the variable and the value */
  GT_COMMAND_STORE,  /* the index and the value */
  GT_COMMAND_IF,     /* the condition */
  GT_COMMAND_ELSE,
  GT_COMMAND_END,
  GT_COMMAND_BARRIER,
  GT_COMMAND_RETURN,
  GT_COMMAND_BREAK,    /* the loop */
  GT_COMMAND_CONTINUE, /* the loop */
} GtCommandKind;

typedef struct
{
  GtCommandKind kind;
  gint code;
  GtType type;
  gint n_operands;
  guint operands[GT_MAX_ARITY];
  /* The position of its buffer, or the axis of an id. */
  guint target;
  /* The innermost if or loop that it is in, as an else and an end are too, or GT_NO_COMMAND. */
  guint parent;
  GtElement constant;
  GtPlace place;
  /* What the text called it, or NULL. */
  const gchar *name;
} GtCommand;

static inline GtCommand *
gt_program_command (const GtProgram *self, guint position)
{
  return &g_array_index (self->code, GtCommand, position);
}

static inline const GtBuffer *
gt_command_buffer (const GtProgram *program, const GtCommand *self)
{
  return gt_interface_buffer (&program->interface, self->target);
}

static inline gboolean
gt_command_has_value (const GtCommand *self)
{
  return self->kind < GT_COMMAND_ASSIGN;
}

/* A program with no commands yet. */
GtProgram *gt_program_new (const GtInterface *interface);

/* Notes each barrier that some invocations of a workgroup may reach and others not. */
void gt_check_uniformity (const GtProgram *program, GtFaults *faults);

/* Drops the commands that no store, atomic, barrier or return depends on. */
void gt_remove_dead_code (GtProgram *program);
