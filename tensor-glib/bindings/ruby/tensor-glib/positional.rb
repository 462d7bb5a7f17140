# frozen_string_literal: true

require_relative "expression"

# Arguments that are given by position.
module GTensor
  # The methods whose C arguments would mislead someone who knows the name from Numo or NumPy. Each
  # takes positional arguments as those do, or refuses a call that could be meant either way.
  module Positional
    # The positional arguments of std and var are axes.
    module Spread
      %i[std var].each do |name|
        define_method(name) do |*axes, **options|
          next super(**options) if axes.compact.empty?
          raise ArgumentError, "#{name}: axis is given twice" if options.slice(:axis, :axes).any?
          unless axes.flatten.all? { _1 in Integer | Symbol | String }
            raise TypeError, "#{name}: #{axes} are no axes; give a correction as correction:"
          end

          super(axis: axes.flatten, **options)
        end
      end
    end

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

    # NumPy has the name of an algorithm after the axis, and Numo more axes. Both would be truthy.
    %i[sort argsort].each do |name|
      define_method(name) do |*arguments, **options, &block|
        unless arguments[1] in true | false | nil
          raise TypeError, "#{name}: descending is true or false, not #{arguments[1].inspect}"
        end

        super(*arguments, **options, &block)
      end
    end

    private

    def misreadable_diff?(first, second = nil)
      return first != second && second < n_dimensions if second

      first < n_dimensions && n_dimensions > 2
    end
  end

  Tensor.prepend(Positional, Positional::Spread)
  Expression.prepend(Positional::Spread)
  private_constant :Positional
end
