# frozen_string_literal: true

require_relative "direct"

module GTensor
  # Turns what stands between Ruby's brackets into the Array from which Direct makes a Subscript.
  # Each of its entries is an Integer, a tensor, [start, stop, step], NEW_AXIS, ELLIPSIS, or an
  # Array whose one item is a short Array of Integers.
  module Subscripts
    NEW_AXIS = true
    ELLIPSIS = false
    MAX_INDICES = 64
    LAST = (2**63) - 1
    FIRST = -(2**63)
    # Numo's spellings, and what !, == and != give where a mask was meant.
    ADVICE = {
      true => "0.. for a whole axis, or for a mask x.ne(y) in place of x != y",
      false => "~mask in place of !mask, x.eq(y) in place of x == y, or :ellipsis for other axes",
      :* => "0.. for a whole axis", :all => "0.. for a whole axis",
      :rest => ":ellipsis", :new => ":new_axis", nil => ":new_axis"
    }.compare_by_identity.freeze
    # Direct makes the Subscript as an argument, and this function gives it back.
    BOX = Direct.new("g_object_ref", "Ox")

    class << self
      def convert(entries, tensor)
        return entries.is_a?(Subscript) ? entries : convert([entries], tensor) unless
          entries.is_a?(Array)

        entries = by_position(entries[0], tensor) if entries[0].is_a?(Hash) && entries.size == 1
        entries.map { |entry| convert_entry(entry) }
      end

      def box(converted) = converted.is_a?(Subscript) ? converted : BOX.get(converted)

      private

      def by_position(named, tensor)
        entries = Array.new(tensor.n_dimensions, 0..)
        named.each do |name, entry|
          raise ArgumentError, "index: #{entry} can't index the axis #{name}" if entry in Symbol

          entries[Names.axis(name, tensor)] = entry
        end
        entries
      end

      def convert_entry(entry)
        case entry
        when Integer then check_size(entry)
        when Range then slice(entry, 1)
        when Tensor then entry
        when Array then indices(entry)
        else convert_rare_entry(entry)
        end
      end

      def convert_rare_entry(entry)
        case entry
        when Enumerator::ArithmeticSequence then slice(entry, check_size(bound(entry.step, entry)))
        when :new_axis then NEW_AXIS
        when :ellipsis then ELLIPSIS
        else refuse(entry)
        end
      end

      def indices(list)
        short = list.size <= MAX_INDICES && list.all? { _1.is_a?(Integer) && _1.bit_length < 64 }
        short ? [list] : Tensor.from_array(list)
      end

      def refuse(entry)
        advice = ADVICE[entry]&.then { "; write #{_1}" }
        raise TypeError, "index: #{entry.inspect} isn't an index#{advice}"
      end

      def check_size(index)
        index.bit_length < 64 ? index : raise(RangeError, "index: #{index} doesn't fit in 64 bits")
      end

      def slice(range, step)
        edge = step.negative? ? LAST : FIRST
        [range.begin ? fit(bound(range.begin, range)) : edge, stop(range, step), step]
      end

      def stop(range, step)
        beyond = step.negative? ? FIRST : LAST
        last = range.end or return beyond
        last = bound(last, range)
        return fit(last) if range.exclude_end?

        # An inclusive end becomes an exclusive one by moving it one step on. For -1 going up, or 0
        # going down, that would wrap round to the other end of the axis, so a bound beyond every
        # axis is used.
        edge = step.negative? ? 0 : -1
        last == edge ? beyond : fit(last + (step <=> 0))
      end

      def bound(value, range)
        return value if value.is_a?(Integer)
        return value.to_int if value.is_a?(Tensor)

        raise TypeError, "index: #{range.inspect} isn't a range of integers"
      end

      def fit(position) = position.bit_length < 64 ? position : position.clamp(FIRST, LAST)
    end
  end
  private_constant :Subscripts
end
