# frozen_string_literal: true

require_relative "direct"
require_relative "fibers"
require_relative "native"

module GTensor
  # Turns plain Ruby values into the library's objects.
  module Values
    # Raised when an Expression is passed where a tensor is expected. Function catches it, and
    # builds an expression instead.
    class Symbolic < TypeError; end

    NEW_BYTES = Native.function("g_bytes_new", %i[voidp size_t], :uintptr_t)
    # Ruby may keep a shorter String's bytes inside the object, which compaction moves.
    LONG_STRING = 4096
    BIG = ->(value) { value.is_a?(Integer) && !value.between?(-(2**63), (2**64) - 1) }
    # Direct makes the literal as an argument, and this function gives it back.
    LITERAL = Direct.new("g_object_ref", "Ot")

    class << self
      # Whether Direct takes this number as it is, for a tensor or a scalar.
      def plain?(value) = value.is_a?(Float) || (value.is_a?(Integer) && value.bit_length < 64)

      def tensor(value, function)
        return literal(value) if plain?(value)

        case value
        when Tensor then value
        when Array then Tensor.from_array(value)
        when BIG then join(value) { tensor(_1, function) }
        when Expression
          raise Symbolic, "#{function}: only elementwise operations, casts and reductions fuse"
        else
          kind, *parts = split(value, function)
          Tensor.public_send("literal_#{kind}", *parts)
        end
      end

      # Makes literals of the numbers in a converted argument, which may be a list.
      def box_literals(value)
        return value.map { box_literals(_1) } if value.is_a?(Array)

        plain?(value) ? literal(value) : value
      end

      def expression(value, function)
        case value
        when Expression then value
        when Tensor, Array then Fused.capture(tensor(value, function))
        when BIG then join(value) { expression(_1, function) }
        else Expression.literal(scalar(value, function))
        end
      end

      def scalar(value, function)
        return value if value.is_a?(Scalar)

        kind, *parts = split(value, function)
        Scalar.public_send("from_#{kind}", *parts)
      end

      def bytes(data, function)
        return data if data.is_a?(GLib::Bytes)
        unless data.is_a?(String)
          raise TypeError, "#{function}: expected a String or GLib::Bytes, but found #{data.class}"
        end
        return GLib::Bytes.new(data) if data.bytesize >= LONG_STRING

        Native.take_boxed(GLib::Bytes, NEW_BYTES.call(data, data.bytesize))
      end

      # A GLib::Bytes that Ruby made points into a String, which C can't keep alive.
      def lasting_bytes(data, function)
        data = bytes(data, function)
        copy = Tensor.from_bytes(:ui8, data, [data.size])
        copy.buffer.tap { copy.release }
      end

      private

      def literal(number)
        Fibers.enter
        LITERAL.get(number)
      end

      # An Integer that is past 64 bits, from literals that aren't. Their arithmetic is exact.
      def join(value)
        places = (value.bit_length / 64 * 64).step(0, -64)
        places.reduce(yield(value.negative? ? -1 : 0)) do |joined, place|
          joined.bitwise_left_shift(64).bitwise_or(yield(value[place, 64]))
        end
      end

      def split(value, function)
        case value
        when true, false then [:boolean, value]
        when Integer then [integer_kind(value, function), value]
        when Complex then [:complex, *value.rect.map(&:to_f)]
        when Numeric then [:double, value.to_f]
        else raise TypeError, "#{function}: expected a number, but found #{value.class}"
        end
      end

      def integer_kind(value, function)
        return :int64 if value.bit_length < 64
        return :uint64 if value.positive? && value.bit_length == 64

        raise RangeError, "#{function}: #{value} doesn't fit in 64 bits; pass a Float"
      end
    end
  end
  private_constant :Values
end
