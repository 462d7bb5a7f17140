# frozen_string_literal: true

require_relative "elements"

module GTensor
  # Converts between tensors and nested Arrays.
  module NestedArrays
    class << self
      def to_tensor(data, data_type)
        data_type = Names.data_type(data_type, "from_array") unless data_type.nil?
        shape = find_shape(data)
        # Arrays that repeat one row can describe more elements than fit in memory. This trial
        # allocation then fails at once, before they are flattened.
        Tensor.empty(:f64, shape).release if shape.reduce(1) { _1 * [_2, 1].max } >= Elements::FEW
        values = flatten(data, shape)
        small = Elements.to_small_tensor(values, shape) unless data_type
        small || Elements.to_tensor(values, shape, data_type)
      end

      def from_tensor(tensor)
        shape = tensor.shape
        return Elements.from_tensor(tensor) if shape.size < 2

        (shape.size - 1).downto(1).reduce(Elements.from_tensor(tensor)) do |items, axis|
          Array.new(shape.take(axis).reduce(:*)) { |i| items[i * shape[axis], shape[axis]] }
        end
      end

      private

      def find_shape(data)
        shape = []
        while data.is_a?(Array)
          if shape.size == MAX_DIMENSIONS
            raise ArgumentError,
                  "from_array: the arrays contain themselves or are more than #{shape.size} deep"
          end
          shape << data.size
          data = data.first
        end
        shape
      end

      def flatten(data, shape)
        return data if shape.size == 1 && data.none?(Array)

        values = shape.each_with_index.reduce([data]) do |rows, (length, axis)|
          rows.each_with_object([]) { |row, items| items.concat(check_row(row, length, axis)) }
        end
        return values if values.none?(Array)

        raise ArgumentError, "from_array: ragged arrays: found an array where a number belongs"
      end

      def check_row(row, length, axis)
        found = row.is_a?(Array) ? row.size : row.class
        return row if found == length

        raise ArgumentError,
              "from_array: ragged arrays: axis #{axis} has length #{length}, but found #{found}"
      end
    end
  end
  private_constant :NestedArrays
end
