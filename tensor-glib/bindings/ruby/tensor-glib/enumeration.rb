# frozen_string_literal: true

require_relative "slices"

module GTensor
  # Enumerable over the first axis. The library's sum, min, max, sort and take stay in front of
  # Enumerable's, except when given a block.
  class Tensor
    include Enumerable

    # Yields a view of each slice along an axis, or a copy of each element of a vector.
    def each(axis: 0)
      return Slices.new(self, axis) unless block_given?

      iterator = iterate_axis(axis)
      while (view = iterator.next_value)
        yield view
      end
      self
    end

    # Enumerable#zip calls this method on each of its arguments.
    def to_enum(method = :each, *arguments, **keywords)
      method == :each && arguments.empty? && !block_given? ? each(**keywords) : super
    end
    alias enum_for to_enum

    # Every tensor is truthy, so Enumerable's own all? and its like would give wrong answers.
    def all?(*pattern, &test) = test || pattern.any? ? super(*pattern, &as_test(test)) : all.item
    def any?(*pattern, &test) = test || pattern.any? ? super(*pattern, &as_test(test)) : any.item
    def none?(*pattern, &test) = test || pattern.any? ? super(*pattern, &as_test(test)) : !any.item

    def one?(*pattern, &test)
      test || pattern.any? ? super(*pattern, &as_test(test)) : count_nonzero.item == 1
    end

    def count(*value, &test) = super(*value, &as_test(test))
    def minmax = block_given? ? super : [min, max]

    def include?(value)
      is_single = value.is_a?(Tensor) ? value.n_dimensions.zero? : (value in Numeric | true | false)
      is_single ? eq(value).any? : super
    end
    alias member? include?

    # A Hash tells tensors apart by identity, so these compare their values instead.
    def uniq = super { |slice| as_key(block_given? ? yield(slice) : slice) }
    def tally(*counts) = to_a.tally(*counts)

    def lazy = each.lazy

    # An Array pattern matches the slices. A 0-d tensor has none.
    def deconstruct = ndim.zero? ? [] : each.to_a

    # Without a block, each of these gives an Enumerator. Enumerable would take the size of that
    # from the tensor's, which counts elements and not slices.
    {
      as_test: %i[chunk_while detect drop_while filter find find_all find_index partition reject
                  select slice_after slice_before slice_when take_while],
      as_keyed: %i[chunk group_by],
      as_given: %i[collect collect_concat cycle each_cons each_entry each_slice each_with_index
                   each_with_object filter_map flat_map map max_by min_by minmax_by reverse_each
                   sort_by]
    }.each do |adapter, names|
      names.each do |name|
        define_method(name) do |*arguments, &block|
          next super(*arguments, &send(adapter, block)) if block

          plain = each.public_send(name, *arguments)
          next plain if !plain.is_a?(Enumerator) || name.start_with?("slice_")

          enum_for(name, *arguments) { plain.size }
        end
      end
    end

    private

    def as_given(block) = block
    def as_keyed(block) = proc { |*slices| as_key(block.call(*slices)) }

    # A block that tests a slice, such as { _1.eq(2) }, gives a tensor, not true or false.
    def as_test(block)
      block && proc do |*slices|
        answer = block.call(*slices)
        next answer unless answer.is_a?(Tensor)
        next answer.any? if answer.size == 1

        raise ArgumentError, "a tensor of #{answer.size} elements is neither true nor false: " \
                             "use all? or any?"
      end
    end

    def as_key(value)
      return value unless value.is_a?(Tensor)

      value.n_dimensions.zero? ? value.item : value.to_a
    end
  end
end
