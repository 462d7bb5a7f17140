# frozen_string_literal: true

module GTensor
  # Enumerable over the first axis. The library's sum, min, max, sort and take stay in front of
  # Enumerable's, except when given a block.
  class Tensor
    include Enumerable

    # Yields a view of each slice along an axis.
    def each(axis: 0)
      return to_enum(:each, axis:) { shape[axis.is_a?(Integer) ? axis : find_axis(axis)] } unless
        block_given?

      iterator = iterate_axis(axis)
      while (view = iterator.next_value)
        yield view
      end
      self
    end

    # Every tensor is truthy and none equals a number, so Enumerable would answer these wrongly.
    def all?(*pattern) = block_given? || pattern.any? ? super : all.item
    def any?(*pattern) = block_given? || pattern.any? ? super : any.item
    def none?(*pattern) = block_given? || pattern.any? ? super : !any.item
    def one?(*pattern) = block_given? || pattern.any? ? super : count_nonzero.item == 1
    def minmax = block_given? ? super : [min, max]
    def include?(value) = (value in Numeric | true | false) ? eq(value).any? : super
    alias member? include?
  end
end
