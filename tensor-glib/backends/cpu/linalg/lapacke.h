#pragma once

/* LAPACKE, which is loaded on first use: a BLAS takes tens of megabytes, and starts threads. Only
 * its `_work` functions are used, which allocate nothing, and its integers have 32 bits. */

#include "core/types.h"
#include "runtime/call.h"

/* The first argument of most routines. */
#define GT_COLUMN_MAJOR 102

/* The routines of one element type. A member is NULL if that type has no such routine. */
typedef struct
{
  gint32 (*potrf) (gint order, gchar triangle, gint32 n, void *a, gint32 lda);
  gint32 (*geqrf) (
      gint order, gint32 m, gint32 n, void *a, gint32 lda, void *tau, void *work, gint32 lwork);
  /* orgqr or ungqr */
  gint32 (*form_q) (gint order,
                    gint32 m,
                    gint32 n,
                    gint32 k,
                    void *a,
                    gint32 lda,
                    const void *tau,
                    void *work,
                    gint32 lwork);

  /* For real types. */
  gint32 (*syevd) (gint order,
                   gchar job,
                   gchar triangle,
                   gint32 n,
                   void *a,
                   gint32 lda,
                   void *w,
                   void *work,
                   gint32 lwork,
                   gint32 *iwork,
                   gint32 liwork);
  gint32 (*real_geev) (gint order,
                       gchar left_job,
                       gchar right_job,
                       gint32 n,
                       void *a,
                       gint32 lda,
                       void *wr,
                       void *wi,
                       void *vl,
                       gint32 ldvl,
                       void *vr,
                       gint32 ldvr,
                       void *work,
                       gint32 lwork);
  gint32 (*real_gesdd) (gint order,
                        gchar job,
                        gint32 m,
                        gint32 n,
                        void *a,
                        gint32 lda,
                        void *s,
                        void *u,
                        gint32 ldu,
                        void *vt,
                        gint32 ldvt,
                        void *work,
                        gint32 lwork,
                        gint32 *iwork);
  gint32 (*bdsqr) (gint order,
                   gchar triangle,
                   gint32 n,
                   gint32 ncvt,
                   gint32 nru,
                   gint32 ncc,
                   void *d,
                   void *e,
                   void *vt,
                   gint32 ldvt,
                   void *u,
                   gint32 ldu,
                   void *c,
                   gint32 ldc,
                   void *work);
  gint32 (*bdsdc) (gint order,
                   gchar triangle,
                   gchar job,
                   gint32 n,
                   void *d,
                   void *e,
                   void *u,
                   gint32 ldu,
                   void *vt,
                   gint32 ldvt,
                   void *q,
                   gint32 *iq,
                   void *work,
                   gint32 *iwork);
  gint32 (*stedc) (gint order,
                   gchar job,
                   gint32 n,
                   void *d,
                   void *e,
                   void *z,
                   gint32 ldz,
                   void *work,
                   gint32 lwork,
                   gint32 *iwork,
                   gint32 liwork);
  gint32 (*larfg) (gint32 n, void *alpha, void *x, gint32 incx, void *tau);
  gint32 (*laswp) (gint order,
                   gint32 n,
                   void *a,
                   gint32 lda,
                   gint32 k1,
                   gint32 k2,
                   const gint32 *pivots,
                   gint32 incx);

  /* For complex types. */
  gint32 (*getrf) (gint order, gint32 m, gint32 n, void *a, gint32 lda, gint32 *pivots);
  gint32 (*getrs) (gint order,
                   gchar transpose,
                   gint32 n,
                   gint32 n_sides,
                   const void *a,
                   gint32 lda,
                   const gint32 *pivots,
                   void *b,
                   gint32 ldb);
  gint32 (*heevd) (gint order,
                   gchar job,
                   gchar triangle,
                   gint32 n,
                   void *a,
                   gint32 lda,
                   void *w,
                   void *work,
                   gint32 lwork,
                   void *rwork,
                   gint32 lrwork,
                   gint32 *iwork,
                   gint32 liwork);
  gint32 (*complex_geev) (gint order,
                          gchar left_job,
                          gchar right_job,
                          gint32 n,
                          void *a,
                          gint32 lda,
                          void *w,
                          void *vl,
                          gint32 ldvl,
                          void *vr,
                          gint32 ldvr,
                          void *work,
                          gint32 lwork,
                          void *rwork);
  gint32 (*complex_gesdd) (gint order,
                           gchar job,
                           gint32 m,
                           gint32 n,
                           void *a,
                           gint32 lda,
                           void *s,
                           void *u,
                           gint32 ldu,
                           void *vt,
                           gint32 ldvt,
                           void *work,
                           gint32 lwork,
                           void *rwork,
                           gint32 *iwork);
} GtLapacke;

/* By element type. They are set once gt_lapacke_load() has succeeded. */
extern GtLapacke gt_lapacke[GT_N_TYPES];

gboolean gt_lapacke_load (GtCall *call);

/* These bracket the routines that compute, once their operands and workspace are allocated. The
 * first fails with NO_MEMORY if the BLAS might not get the memory that it takes for itself. */
gboolean gt_lapacke_enter (GtCall *call);
void gt_lapacke_leave (void);

/* Between those, whether the BLAS would still get its memory after @size more bytes have gone. */
gboolean gt_lapacke_can_spare (gsize size);

/* Between those too: lets @n more threads compute, if the BLAS would get its memory for them. Each must
 * then be matched by a gt_lapacke_leave(). */
gboolean gt_lapacke_admit (guint n);

/* These bracket the work on one matrix, which exit() and fork() wait for. */
void gt_lapacke_begin_routine (void);
void gt_lapacke_end_routine (void);
