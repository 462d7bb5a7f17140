# frozen_string_literal: true

# Arguments that are given by position.
module GTensor
  # The methods whose C arguments would mislead someone who knows the name from Numo or NumPy. Each
  # takes positional arguments as those do, or refuses a call that could be meant either way.
  module Positional
    # Elsewhere a lone Integer is a number of parts.
    def split(*arguments, **options)
      return super unless arguments.first.is_a?(Integer)

      raise TypeError, "split: to cut at an index, write split([#{arguments.first}]); " \
                       "for that many parts, use split_evenly"
    end

    # Elsewhere the order comes first, and the axis is the last one unless it is given.
    def diff(*arguments, **options)
      if options.empty? && (arguments in [1..] | [1.., 0...]) && misreadable_diff?(*arguments)
        raise ArgumentError, "diff: #{arguments.first} could be the axis or the order; " \
                             "give it as axis: or order:"
      end

      super
    end

    # Enumerable's take(2) gives the first two slices.
    def take(*arguments, **options)
      return super unless options.empty? && (arguments in [Integer])

      raise ArgumentError, "take: for the first slices, write first(#{arguments.first}); " \
                           "for one index, give its axis too"
    end

    # In PyTorch and pandas, the condition is the first argument.
    def where(*arguments, **options)
      return super unless condition_first?(*arguments.first(2)) && !dtype.bool?

      raise ArgumentError, "where: the tensor is the condition; write mask.where(x, y)"
    end

    # NumPy's take a second variable.
    %i[cov corrcoef].each do |name|
      define_method(name) do |*arguments, **options|
        next super(*arguments, **options) unless arguments.first in Tensor | Array

        raise TypeError, "#{name}: the first argument is an axis; for two variables, write " \
                         "Tensor.stack([x, y]).#{name}"
      end
    end

    # Given axes, it puts them in that order.
    def transpose(*axes, **options)
      axes.empty? && options.empty? ? super() : permute_dims(*axes, **options)
    end

    private

    # Comparing a 0-d tensor gives true or false.
    def condition_first?(first = nil, second = nil)
      return first.dtype.bool? if first.is_a?(Tensor)

      (first in true | false) && !(second in true | false) && ndim.zero?
    end

    def misreadable_diff?(first, second = nil)
      return first != second && second < n_dimensions if second

      first < n_dimensions && n_dimensions > 2
    end
  end

  Tensor.prepend(Positional)
  private_constant :Positional
end
