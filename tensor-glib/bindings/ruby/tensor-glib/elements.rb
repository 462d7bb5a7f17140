# frozen_string_literal: true

require_relative "direct"
require_relative "packing"

module GTensor
  # Converts between tensors and flat Arrays. Elements cross as the widest type of their kind, and
  # the library converts them.
  module Elements
    DIRECTIVES = {"bool" => "C", "i64" => "q", "ui64" => "Q", "f64" => "d", "c128" => "d"}.freeze
    WIDEST = {
      "boolean" => "bool",
      "signed-integer" => "i64",
      "unsigned-integer" => "ui64",
      "floating-point" => "f64",
      "complex" => "c128"
    }.freeze
    TRUTH_VALUES = {false => 0, true => 1}.compare_by_identity.freeze
    # Packing costs more than it saves for fewer elements than this, which also need no report to
    # the collector. They go through these functions where they can.
    FEW = Memory::FEW_ELEMENTS
    FROM_DOUBLES = Direct.new("gtensor_from_doubles", "ODS", method: false)
    FROM_INT64S = Direct.new("gtensor_from_int64s", "OQS", method: false)
    TO_DOUBLES = Direct.new("gtensor_to_doubles", "Dt#")
    TO_INT64S = Direct.new("gtensor_to_int64s", "Qt#")
    CPU = Device.cpu

    class << self
      # Gives nil unless the values are a few Integers or Floats, with no type asked for.
      def to_small_tensor(values, shape)
        return unless values.size.between?(1, FEW - 1) && values.all? { Values.plain?(_1) }

        Fibers.enter
        (values.all?(Integer) ? FROM_INT64S : FROM_DOUBLES).call(nil, [values, shape])
      end

      def to_tensor(values, shape, data_type)
        kind = find_kind(values)
        values = values.map { |value| TRUTH_VALUES.fetch(value, value) }
        values, kind = adapt(values, kind, data_type) if data_type
        return pack(values, kind, shape, data_type) unless kind == "i64"

        pack_integers(values, shape, data_type)
      end

      def from_tensor(tensor)
        if tensor.size < FEW && tensor.device.equal?(CPU)
          case tensor.value_data_type
          when FloatingPointDataType then return TO_DOUBLES.get(tensor)
          when Int64DataType, Int32DataType then return TO_INT64S.get(tensor)
          end
        end
        unpack(tensor)
      end

      private

      def unpack(tensor)
        kind = WIDEST.fetch(tensor.value_data_type.category.nick)
        # The elements move to the CPU before they are widened, since a GPU may lack the wide type.
        fetched = tensor.to_device(Device.cpu)
        wide = fetched.astype(kind)
        fetched.release
        values = Packing.unpack(wide.to_bytes(:row_major).to_s.b, DIRECTIVES[kind])
        wide.release
        case kind
        when "bool" then values.map(&:positive?)
        when "c128" then values.each_slice(2).map { |real, imag| Complex.rect(real, imag) }
        else values
        end
      end

      def find_kind(values)
        numbers = values.grep_v(true).grep_v(false)
        return values.empty? ? "f64" : "bool" if numbers.empty?
        return "i64" if numbers.all?(Integer)

        strangers = numbers.grep_v(Numeric)
        return numbers.all?(&:real?) ? "f64" : "c128" if strangers.empty?

        refuse(strangers.first)
      end

      def refuse(value)
        advice = "; to join tensors, use Tensor.stack" if value.is_a?(Tensor)
        raise TypeError, "from_array: expected a number, but found #{value.class}#{advice}"
      end

      def adapt(values, kind, data_type)
        if kind == "c128" && !data_type.complex?
          raise TypeError, "from_array: #{data_type.name} can't hold a complex number"
        end
        return [values, kind] unless kind == "f64" && data_type.is_a?(IntegerDataType)

        [values.map { |value| value.finite? ? value.to_i : out_of_range(value, data_type) }, "i64"]
      end

      def pack_integers(values, shape, data_type)
        ends = values.minmax.compact
        kind = integer_kind(ends)
        data_type ||= DataType.from_name(kind || "i64")
        check_range(ends, data_type) unless data_type.bool?
        pack(values, kind || "f64", shape, data_type)
      end

      def integer_kind(ends)
        return "i64" if ends.all? { |value| value.bit_length < 64 }

        "ui64" if ends.all? { |value| value >= 0 && value.bit_length <= 64 }
      end

      def check_range(ends, data_type)
        low, high = [data_type.min, data_type.max].map(&:value)
        ends.each { |value| out_of_range(value, data_type) unless value.between?(low, high) }
      end

      def out_of_range(value, data_type)
        raise RangeError, "from_array: #{value} is out of range for #{data_type.name}"
      end

      def pack(values, kind, shape, data_type)
        values = values.flat_map(&:rect) if kind == "c128"
        wide = Tensor.from_bytes(kind, Packing.pack(values, DIRECTIVES[kind]), shape)
        data_type ? wide.astype(data_type).tap { wide.release } : wide
      end
    end
  end
  private_constant :Elements
end
