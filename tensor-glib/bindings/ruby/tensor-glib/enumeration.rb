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
    # A single value is compared with each element, since no row of a matrix would equal it.
    {
      all?: -> { _1.all.item }, any?: -> { _1.any.item }, none?: -> { !_1.any.item },
      one?: -> { _1.count_nonzero.item == 1 }
    }.each do |name, answer|
      define_method(name) do |*pattern, &test|
        next answer.call(self) if pattern.empty? && !test
        next answer.call(eq(*pattern)) if single?(*pattern)
        next flatten.public_send(name, *pattern) if (pattern in [Range]) && ndim > 1

        super(*pattern, &as_test(test))
      end
    end

    def count(*value, &test)
      single?(*value) ? eq(*value).count_nonzero.item : super(*value, &as_test(test))
    end

    def find_index(*value, &test)
      if ndim > 1 && single?(*value)
        raise ArgumentError, "find_index: an element has #{ndim} indices; use eq(value).nonzero"
      end
      return enum_for(:find_index) if value.empty? && !test

      super(*value, &as_test(test))
    end

    def minmax = block_given? ? super : [min, max]

    def include?(value) = single?(value) ? eq(value).any? : super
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
      as_test: %i[chunk_while detect drop_while filter find find_all partition reject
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

    def single?(value = nil)
      value.is_a?(Tensor) ? value.ndim.zero? : (value in Numeric | true | false)
    end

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
