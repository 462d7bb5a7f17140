# To match identifier-filter.sed, the scanner is shown gtensor_tensor_* for gtensor_*. Other classes
# are found by their get_type functions, so only what belongs to the namespace is listed here.
/^gtensor_error_/b
/^gtensor_b\{0,1\}float16_\(from\|to\)_/b
/^gtensor_[gs]et_n_threads$/b
/^gtensor_[gs]et_cache_/b
/^gtensor_trim_cache$/b
/^gtensor_set_interrupt_func$/b
/^gtensor_get_memory_in_use$/b
/^gtensor_\(set\|is\)_grad_enabled$/b
/^gtensor_take_rule_token$/b
/^gtensor_get_instruction_set$/b
/^gtensor_scalar_/b
s/^gtensor_/gtensor_tensor_/
