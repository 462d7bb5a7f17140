/* OpenCL's atomics have other names for 64 bits than for 32. */

T gt_atomic_add_T (SPACE T *a, T b) { return atom_add (a, b); }
T gt_atomic_min_T (SPACE T *a, T b) { return atom_min (a, b); }
T gt_atomic_max_T (SPACE T *a, T b) { return atom_max (a, b); }
T gt_atomic_and_T (SPACE T *a, T b) { return atom_and (a, b); }
T gt_atomic_or_T (SPACE T *a, T b) { return atom_or (a, b); }
T gt_atomic_xor_T (SPACE T *a, T b) { return atom_xor (a, b); }
U gt_atomic_swap_bits_T (SPACE T *a, U b, U c) { return atom_cmpxchg ((SPACE U *) a, b, c); }
U gt_atomic_exchange_bits_T (SPACE T *a, U b) { return atom_xchg ((SPACE U *) a, b); }
