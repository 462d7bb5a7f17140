/* The calls of the workload that are written out. One that GIVES has results, and one that WRITES changes
 * the state of its trial.
 *
 * Every operation that gtensor_call() can run joins the workload by itself, with its defaults, unless a
 * row here has its name. So a row is needed only for other operations, or for other arguments. */

/* Making and copying */
GIVES (ones, gtensor_ones (TYPE, SHAPE (in->setting.n_rows, N_COLUMNS), error))
GIVES (empty_like, assign_to_empty (in->a, error))
GIVES (full_like, gtensor_full_like (in->a, NULL, number (loans, 1), error))
GIVES (eye, gtensor_eye (TYPE, N_COLUMNS, N_COLUMNS + 1, 1, error))
GIVES (arange, gtensor_arange (TYPE, 0, 100, 3, error))
GIVES (linspace, gtensor_linspace (TYPE, 0, 1, in->setting.n_rows, TRUE, error))
GIVES (uniform,
       gtensor_generator_uniform (
           trial->generator, TYPE, SHAPE (in->setting.n_rows, N_COLUMNS), 0, 1, error))
GIVES (truncated_normal,
       gtensor_generator_truncated_normal (
           trial->generator, TYPE, SHAPE (N_COLUMNS), 0, 1, -2, 2, error))
GIVES (orthogonal, gtensor_generator_orthogonal (trial->generator, TYPE, SHAPE (3, 4), 1, error))
GIVES (normal,
       gtensor_generator_normal (
           trial->generator, TYPE, SHAPE (in->setting.n_rows, N_COLUMNS), 0, 1, error))
GIVES (integers,
       gtensor_generator_integers (
           trial->generator, TYPE, SHAPE (in->setting.n_rows, N_COLUMNS), 0, 100, error))
GIVES (permutation, gtensor_generator_permutation (trial->generator, in->setting.n_rows, error))
GIVES (logspace, gtensor_logspace (TYPE, 0, 2, in->setting.n_rows, TRUE, 10, error))
GIVES (choice,
       gtensor_generator_choice (trial->generator,
                                 1000 * in->setting.n_rows,
                                 SHAPE (in->setting.n_rows),
                                 FALSE,
                                 NULL,
                                 error))
GIVES (choice_by_weight,
       gtensor_generator_choice (
           trial->generator, in->setting.n_rows, SHAPE (3), TRUE, in->labels, error))
GIVES (choice_of_distinct,
       gtensor_generator_choice (
           trial->generator, in->setting.n_rows, SHAPE (1), FALSE, in->labels, error))
GIVES (categorical, gtensor_generator_categorical (trial->generator, in->a, 1, NULL, 0, error))
GIVES (round_decimals, gtensor_round_decimals (in->a, -1, error))
GIVES (copy, gtensor_copy (in->a, GTENSOR_ORDER_COLUMN_MAJOR, error))
GIVES (to_half, gtensor_astype (in->a, GTENSOR_F16, error))
GIVES (to_byte, gtensor_astype (in->a, GTENSOR_UI8, error))
GIVES (to_complex, gtensor_astype (in->a, GTENSOR_C128, error))
GIVES (bytes, through_bytes (in->a, error))
GIVES (doubles, through_doubles (in->a, error))
GIVES (variant, through_variant (in->a, error))
GIVES (dlpack, through_dlpack (in->a, error))
GIVES (arrow, through_arrow (in->a, error))
GIVES (arrow_vector, through_arrow (in->row, error))

/* Views and arranging */
GIVES (slice_axis, gtensor_slice_axis (in->a, 0, 4, 0, -2, error))
GIVES (reshape, gtensor_reshape (in->a, SHAPE (N_COLUMNS, -1), error))
GIVES (moveaxis, gtensor_moveaxis (in->images, AXES (0), AXES (-1), error))
GIVES (diagonal, gtensor_diagonal (in->square, 1, 1, 2, error))
GIVES (broadcast_to, gtensor_broadcast_to (in->row, SHAPE (3, N_COLUMNS), error))
GIVES (sliding_window, gtensor_sliding_window (in->a, 1, 3, 2, error))
GIVES (rename, gtensor_rename (in->a, NAMES ("row", "column"), error))
GIVES (iterate, last_row (in->images, error))
GIVES (concat, gtensor_concat (TENSORS (in->a, in->b, in->a), 1, error))
GIVES (stack, gtensor_stack (TENSORS (in->a, in->b), -1, error))
GIVES (unstack, last_of (gtensor_unstack (in->a, 1, NULL, error)))
GIVES (split, last_of (gtensor_split (in->a, SHAPE (1, 3), 1, NULL, error)))
GIVES (
    meshgrid,
    last_of (gtensor_meshgrid (TENSORS (in->row, in->row), GTENSOR_GRID_INDEXING_XY, NULL, error)))
GIVES (tile, gtensor_tile (in->a, SHAPE (2, 1, 2), error))
GIVES (repeat, gtensor_repeat (in->square, LEND (gtensor_literal_int64 (2)), 1, error))
GIVES (repeat_each, gtensor_repeat (in->labels, in->labels, 0, error))
GIVES (roll, gtensor_roll (in->a, 3, error))
GIVES (roll_axes, gtensor_roll_axes (in->a, SHAPE (1, -2), AXES (0, 1), error))
GIVES (pad, gtensor_pad (in->a, SHAPE (1, 2, 3, 4), GTENSOR_PAD_MODE_CONSTANT, NULL, error))
GIVES (pad_reflect, gtensor_pad (in->a, SHAPE (1, 2, 3, 30), GTENSOR_PAD_MODE_REFLECT, NULL, error))
GIVES (tril, gtensor_tril (in->a, 1, error))

/* Curves, and statistics that take weights or have no default axis */
GIVES (
    interp,
    gtensor_interp (in->a, in->row, in->row, NULL, NULL, LEND (gtensor_literal_int64 (3)), error))
GIVES (polyval, gtensor_polyval (in->row, in->a, error))
GIVES (polyfit, gtensor_polyfit (in->labels, in->a, 1, NULL, error))
GIVES (cov, gtensor_cov (in->a, 0, 1, in->labels, NULL, error))
GIVES (corrcoef, gtensor_corrcoef (in->a, 0, error))
GIVES (average, gtensor_average_axes (in->a, in->labels, AXES (0), FALSE, error))
GIVES (cumulative_max, gtensor_cumulative_max (in->a, 0, error))
GIVES (kron, gtensor_kron (in->row, in->square, error))
GIVES (cond, gtensor_cond (in->square, GTENSOR_MATRIX_NORM_FROBENIUS, error))
GIVES (digitize, digitize_by_sorted (in->a, in->row, error))
GIVES (unravel_index,
       last_of (gtensor_unravel_index (in->places, SHAPE (2, N_COLUMNS), NULL, error)))

/* Indexing and sorting */
GIVES (take, gtensor_take (in->row, in->labels, 0, error))
GIVES (nonzero, last_of (gtensor_nonzero (in->a, NULL, error)))
GIVES (one_hot, gtensor_one_hot (in->labels, N_COLUMNS, TYPE, error))
GIVES (read_at, gtensor_read_at (in->a, subscript_of (loans, in->labels), error))
GIVES (sort, gtensor_sort (in->a, 0, FALSE, error))
GIVES (argsort, gtensor_argsort (in->a, 1, TRUE, error))
GIVES (top_k, gtensor_top_k (in->a, 2, 0, TRUE, OUT (1), error))
GIVES (searchsorted, sort_and_search (in->row, in->a, error))
GIVES (unique_all, gtensor_unique_all (in->a, OUT (1), OUT (2), OUT (3), error))

/* Reductions and statistics */
GIVES (sum_rows, gtensor_sum_axes (in->a, AXES (1), FALSE, error))
GIVES (sum_columns, gtensor_sum_axes (in->a, AXES (0), TRUE, error))
GIVES (prod, gtensor_prod_axes (in->a, AXES (1), FALSE, error))
GIVES (mean, gtensor_mean_axes (in->images, AXES (0, 2), FALSE, error))
GIVES (max, gtensor_max_axes (in->a, AXES (0), FALSE, error))
GIVES (argmax, gtensor_argmax_axes (in->a, AXES (0), FALSE, error))
GIVES (all, gtensor_all_axes (in->a, AXES (1), FALSE, error))
GIVES (std, gtensor_std_axes (in->a, 1, AXES (0), FALSE, error))
GIVES (logsumexp, gtensor_logsumexp_axes (in->a, AXES (1), FALSE, error))
GIVES (quantiles,
       gtensor_quantiles_axes (in->a, (const gdouble[]){ 0.1, 0.75 }, 2, AXES (0), TRUE, error))
GIVES (cumulative_sum, gtensor_cumulative_sum (in->a, 0, TRUE, error))
GIVES (cumulative_prod, gtensor_cumulative_prod (in->a, 1, FALSE, error))
GIVES (diff, gtensor_diff (in->a, 0, 2, error))
GIVES (clip, gtensor_clip (in->a, in->b, in->row, error))
GIVES (allclose, gtensor_allclose (in->a, in->b, 0.1, 0.1, TRUE, error))
GIVES (histogram, gtensor_histogram (in->a, 5, in->b, OUT (1), error))
GIVES (histogram_with_edges, sort_and_count (in->row, in->a, error))
GIVES (bincount, gtensor_bincount (in->labels, NULL, 3, error))

/* Products and linear algebra */
GIVES (matmul, gtensor_matmul (in->a, in->square, error))
GIVES (matvec, gtensor_matmul (in->a, in->row, error))
GIVES (vecdot, gtensor_vecdot (in->a, in->b, 0, error))
GIVES (outer, gtensor_outer (in->row, in->row, error))
GIVES (tensordot, gtensor_tensordot_axes (in->a, in->b, AXES (0), AXES (0), error))
GIVES (trace, gtensor_trace (in->square, 0, error))
GIVES (cross, gtensor_cross (in->filters, in->filters, -1, error))
GIVES (einsum, gtensor_einsum ("ij,bjk,k->bi", TENSORS (in->a, in->square, in->row), error))
GIVES (slogdet, gtensor_slogdet (in->square, OUT (1), error))
GIVES (solve, gtensor_solve (in->square, in->row, error))
GIVES (matrix_power, gtensor_matrix_power (in->square, -3, error))
GIVES (vector_norm, gtensor_vector_norm (in->a, 3, error))
GIVES (matrix_norm, gtensor_matrix_norm (in->a, GTENSOR_MATRIX_NORM_MAX_ROW_SUM, FALSE, error))
GIVES (cholesky, gtensor_cholesky (in->square, TRUE, error))
GIVES (qr, gtensor_qr (in->a, FALSE, OUT (1), error))
GIVES (eigh, gtensor_eigh (in->square, OUT (1), error))
GIVES (eig, gtensor_eig (in->square, OUT (1), error))
GIVES (svd, gtensor_svd (in->square, FALSE, OUT (1), OUT (2), error))
GIVES (matrix_rank, gtensor_matrix_rank (in->a, NULL, error))
GIVES (pinv, gtensor_pinv (in->square, NULL, error))
GIVES (lstsq, gtensor_lstsq (in->a, in->b, NULL, OUT (1), OUT (2), OUT (3), error))

/* Expressions */
GIVES (formula, evaluate ("where(a > b, 2 * a + b, row - 1)", in, error))
GIVES (formula_of_rows,
       evaluate ("e = exp(a - max(a, axis=1, keepdims=true)); e / sum(e, axis=1, keepdims=true)",
                 in,
                 error))
GIVES (formula_of_columns,
       evaluate ("c = a - mean(a, axis=0); argmax(b), c * row / std(a)", in, error))
GIVES (replay, replay (in, error))
GIVES (value_and_gradients, differentiate (in->a, error))
GIVES (interpret, interpret ("a * b, sum(a * b - row, axis=0)", in, error))

/* Neural networks */
GIVES (log_softmax, gtensor_log_softmax (in->a, 0, error))
GIVES (linear,
       gtensor_linear (in->a, LEND (gtensor_index_axis (in->square, 0, 0, NULL)), in->row, error))
GIVES (embedding,
       gtensor_embedding (in->labels, LEND (gtensor_index_axis (in->square, 0, 1, NULL)), error))
GIVES (dropout, gtensor_dropout (in->a, 0.5, trial->generator, error))
GIVES (attention,
       gtensor_scaled_dot_product_attention (
           in->a, in->square, in->square, in->mask, TRUE, NULL, 0.25, trial->generator, error))
GIVES (layer_norm, gtensor_layer_norm (in->a, in->row, in->row, 1e-5, NULL, 0, error))
GIVES (rms_norm, gtensor_rms_norm (in->a, in->row, 1e-5, NULL, 0, error))
GIVES (batch_norm, gtensor_batch_norm (in->a, NULL, NULL, in->row, in->row, TRUE, 0.1, 1e-5, error))
GIVES (cross_entropy,
       gtensor_cross_entropy (in->a, in->labels, -1, GTENSOR_LOSS_REDUCTION_MEAN, error))
GIVES (cross_entropy_full,
       gtensor_cross_entropy_full (
           in->a, in->labels, -1, GTENSOR_LOSS_REDUCTION_SUM, in->row, 0, 0.1, error))
GIVES (binary_cross_entropy,
       gtensor_binary_cross_entropy (in->filters, in->filters, GTENSOR_LOSS_REDUCTION_MEAN, error))
GIVES (logistic_loss,
       gtensor_binary_cross_entropy_with_logits (in->a, in->b, GTENSOR_LOSS_REDUCTION_NONE, error))
GIVES (conv1d,
       gtensor_conv1d (LEND (gtensor_index_axis (in->images, 2, 0, NULL)),
                       LEND (gtensor_index_axis (in->filters, 2, 0, NULL)),
                       NULL,
                       2,
                       1,
                       2,
                       1,
                       error))
GIVES (conv2d,
       gtensor_conv2d (in->images, in->filters, NULL, SHAPE (1), SHAPE (1), SHAPE (1), 1, error))
GIVES (conv2d_grouped,
       gtensor_conv2d (in->images,
                       LEND (gtensor_slice_axis (in->filters, 1, 0, 2, 1, NULL)),
                       NULL,
                       SHAPE (2, 1),
                       SHAPE (0, 2),
                       SHAPE (1, 2),
                       2,
                       error))
GIVES (pinv_of_a_batch, gtensor_pinv (in->filters, NULL, error))
GIVES (max_pool2d,
       gtensor_max_pool2d (in->images, SHAPE (2), SHAPE (2), SHAPE (1), SHAPE (1), TRUE, error))
GIVES (avg_pool2d,
       gtensor_avg_pool2d (in->images, SHAPE (3), SHAPE (2), SHAPE (1), FALSE, FALSE, error))
GIVES (resize_bilinear, gtensor_resize_bilinear (in->images, 7, 4, FALSE, error))

/* Writing, where possible from the target's own memory */
WRITES (fill, gtensor_fill (trial->target, number (loans, 1), error))
WRITES (assign, gtensor_assign (trial->target, LEND (gtensor_flip (trial->target, NULL)), error))
WRITES (call_into,
        drop (gtensor_call ("maximum",
                            TENSORS (in->b, LEND (gtensor_flip (trial->target, NULL))),
                            trial->target,
                            error)))
WRITES (put_along_axis, gtensor_put_along_axis (trial->target, in->places, trial->target, 1, error))
WRITES (put_masked,
        gtensor_put_masked (trial->target, in->mask, LEND (gtensor_literal_boolean (TRUE)), error))
WRITES (write_at,
        gtensor_write_at (trial->target,
                          subscript_of (loans, in->labels),
                          LEND (gtensor_literal_boolean (TRUE)),
                          error))
WRITES (add_at,
        gtensor_add_at (trial->target,
                        subscript_of (loans, in->mask),
                        LEND (gtensor_literal_boolean (TRUE)),
                        error))
WRITES (launch, launch (trial, in, error))
WRITES (running_statistics,
        drop (gtensor_batch_norm (
            in->a, trial->mean, trial->variance, in->row, in->row, TRUE, 0.1, 1e-5, error)))
WRITES (set_grad, gtensor_set_grad (trial->parameters[1], in->mask, error))
WRITES (backward, gtensor_backward (trial->loss, NULL, FALSE, error))
WRITES (step, gtensor_optimizer_step (trial->optimizer, error))
WRITES (clip_grad_norm,
        gtensor_clip_grad_norm (trial->parameters, 2, 0.5, 2, error) > 0 || *error == NULL)
WRITES (set_state, gtensor_optimizer_set_state (trial->optimizer, trial->checkpoint, error))
