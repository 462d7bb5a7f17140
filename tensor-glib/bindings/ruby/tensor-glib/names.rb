# frozen_string_literal: true

require_relative "direct"

module GTensor
  # Finds the type, the device or the axis that a name stands for.
  module Names
    FIND_AXIS = Direct.new("gtensor_find_axis", "itz")
    CLASS_TYPES = {Integer => :i64, Float => :f64, Complex => :c128}.compare_by_identity.freeze

    @types = {}

    class << self
      def data_type(value, function)
        case value
        when Symbol, String then @types[value] ||= DataType.from_name(value)
        when DataType then value
        else data_type(CLASS_TYPES[value] || refuse(value, "DataType", function), function)
        end
      end

      # Whether the value is meant as a data type.
      def type?(value) = !value.is_a?(Array) && (value in Symbol | DataType | String | Class)

      def device(value, function)
        case value
        when Device then value
        when Symbol, String then Device.from_name(value)
        else refuse(value, "Device", function)
        end
      end

      def axis(name, tensor)
        text = name.is_a?(Symbol) ? name.name : name
        # Any other text may need converting to UTF-8.
        return tensor.find_axis(name) unless text.is_a?(String) && text.ascii_only?

        FIND_AXIS.call(tensor, [text])
      end

      # To an Array, 1..-1 is all but the first, yet the Range's own Integers are none at all.
      def axes(range, function)
        return range.to_a if plain_range?(range)

        raise ArgumentError, "#{function}: #{range.inspect} isn't a range of axes; give both " \
                             "ends, counted from the same side, as in 1...x.ndim"
      end

      private

      def plain_range?(range)
        [range.begin, range.end].all?(Integer) && range.size <= MAX_DIMENSIONS &&
          !(range.begin.negative? ? range.cover?(0) : range.end.negative?)
      end

      def refuse(value, kind, function)
        raise TypeError, "#{function}: expected a #{kind} or its name, but found #{value.class}"
      end
    end
  end
  private_constant :Names
end
