# frozen_string_literal: true

module GTensor
  # Turns what stands between Ruby's brackets into a Subscript.
  module Subscripts
    LAST = (2**63) - 1
    FIRST = -(2**63)

    class << self
      def from(entries, tensor)
        return entries if entries.is_a?(Subscript)

        entries = [entries] unless entries.is_a?(Array)
        entries = by_position(entries.first, tensor) if entries in [Hash]
        Subscript.new.tap { |subscript| entries.each { |entry| add(subscript, entry) } }
      end

      private

      def by_position(named, tensor)
        entries = Array.new(tensor.n_dimensions) { 0.. }
        named.each do |name, entry|
          raise ArgumentError, "index: #{entry} can't index the axis #{name}" if entry in Symbol

          entries[tensor.find_axis(name)] = entry
        end
        entries
      end

      def add(subscript, entry)
        case entry
        when Integer then subscript.add_index(entry)
        when Range, Enumerator::ArithmeticSequence then add_range(subscript, entry)
        when [] then subscript.add_tensor(Tensor.from_array([], :i64))
        when Tensor, Array then subscript.add_tensor(entry)
        when :new_axis then subscript.add_new_axis
        when :ellipsis then subscript.add_ellipsis
        else raise TypeError, "index: #{entry.inspect} isn't an index"
        end
      end

      def add_range(subscript, range)
        step = range.is_a?(Range) ? 1 : range.step
        unless [range.begin, range.end, step].compact.all?(Integer)
          raise TypeError, "index: #{range.inspect} isn't a range of integers"
        end

        start = range.begin || (step.negative? ? LAST : FIRST)
        subscript.add_slice(start.clamp(FIRST, LAST), stop(range, step).clamp(FIRST, LAST), step)
      end

      def stop(range, step)
        return range.end if range.end && range.exclude_end?

        # An inclusive end becomes an exclusive one by moving it one step on. For -1 going up, or 0
        # going down, that would wrap round to the other end of the axis, so a bound beyond every
        # axis is used.
        edge, beyond = step.negative? ? [0, FIRST] : [-1, LAST]
        range.end.nil? || range.end == edge ? beyond : range.end + (step <=> 0)
      end
    end
  end
  private_constant :Subscripts
end
