# frozen_string_literal: true

require_relative "slices"

module GTensor
  # Enumerable over the first axis. The library's sum, min, max, sort and take stay in front of
  # Enumerable's, except when given a block.
  class Tensor
    include Enumerable

    # Yields a view of each slice along an axis.
    def each(axis: 0)
      return Slices.new(self, axis) unless block_given?

      iterator = iterate_axis(axis)
      while (view = iterator.next_value)
        yield view
      end
      self
    end

    # Enumerable#zip asks this of its arguments.
    def to_enum(method = :each, *arguments, **keywords)
      method == :each && arguments.empty? && !block_given? ? each(**keywords) : super
    end
    alias enum_for to_enum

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
