# frozen_string_literal: true

# Errors that name the method to use.
module GTensor
  # The error for a method that Numo, NumPy or Array has under another name says what to write.
  module Advice
    METHODS = {
      "Tensor.concat([x, y], axis)" => %i[append concatenate hstack vstack push],
      "Tensor.arange(n).reshape(shape)" => %i[seq indgen],
      "GTensor::Generator.new(seed).uniform(shape)" => %i[rand],
      "GTensor::Generator.new(seed).normal(shape)" => %i[rand_norm],
      "a method that writes in place, such as add!" => %i[inplace inplace!],
      "argmax" => %i[max_index], "argmin" => %i[min_index], "argsort" => %i[sort_index],
      "assign(source)" => %i[store], "astype(type)" => %i[cast_to to],
      "count_nonzero" => %i[count_true], "cumulative_prod(axis)" => %i[cumprod],
      "cumulative_sum(axis)" => %i[cumsum], "dtype.item_size" => %i[element_size itemsize],
      "cumulative_max(axis)" => %i[cummax], "cumulative_min(axis)" => %i[cummin],
      "expand_dims(axis)" => %i[unsqueeze], "flatten" => %i[ravel], "flip" => %i[reverse],
      "inv" => %i[inverse], "max - min" => %i[ptp], "ndim" => %i[rank dim],
      "permute_dims(axes)" => %i[permute swapaxes], "pow(y)" => %i[power],
      "quantile(percent / 100.0)" => %i[percentile], "reshape(shape)" => %i[reshape! view],
      "round" => %i[rint], "size * dtype.item_size" => %i[byte_size nbytes],
      "size for the elements, or shape[0]" => %i[length total], "size.zero?" => %i[empty?],
      "std(ddof: 1)" => %i[stddev], "to_a" => %i[tolist], "to_a.join" => %i[join],
      "to_bytes" => %i[to_binary], "transpose" => %i[T t], "unique_values" => %i[unique],
      "vecdot(y)" => %i[mulsum inner], "vector_norm or matrix_norm" => %i[norm],
      "x[-1]" => %i[last], "item" => %i[extract], "find_index" => %i[index],
      "item, and then that method" => %i[times upto downto step succ pred gcd lcm digits integer?],
      "to_a.sample" => %i[sample], "GTensor.save" => %i[to_csv]
    }.flat_map { |advice, names| names.product([advice]) }.to_h.freeze

    private

    def method_missing(name, *)
      advice = METHODS[name] or return super

      raise NoMethodError.new("undefined method `#{name}' for a tensor; use #{advice}", name)
    end

    def respond_to_missing?(*) = super # rubocop:disable Lint/UselessMethodDefinition
  end

  Tensor.include(Advice)
  private_constant :Advice
end
