#pragma once

/* A mutex that is safe across fork(). */

#include <glib.h>
#include <pthread.h>

/* Gives a file a mutex of its own, as take_lock() and drop_lock(). fork() holds it meanwhile, so a
 * child finds it free and what it guards whole. Take no other such lock while holding one, since
 * fork() takes them all in an order that nobody chose. */
#define GT_DEFINE_FILE_LOCK                                                                        \
  static GMutex file_lock;                                                                         \
  static void take_lock (void) { g_mutex_lock (&file_lock); }                                      \
  static void drop_lock (void) { g_mutex_unlock (&file_lock); }                                    \
  __attribute__ ((constructor)) static void hold_lock_across_forks (void)                          \
  {                                                                                                \
    pthread_atfork (take_lock, drop_lock, drop_lock);                                              \
  }
