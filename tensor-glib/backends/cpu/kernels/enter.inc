/* Calls one type's instance of a template's `enter`, which puts its kernels in the table. */
NAME (enter) (kernels);
