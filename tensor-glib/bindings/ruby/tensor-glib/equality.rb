# frozen_string_literal: true

# Comparing the library's objects with each other and with plain Ruby values.
module GTensor
  # == compares whole tensors; eq and ne compare elements.
  class Tensor
    # C compares this many elements in about a millisecond.
    EQUALITY_PIECE = 1 << 20
    EQUAL = Direct.new("gtensor_equal", "btt")
    private_constant :EQUALITY_PIECE, :EQUAL

    remove_method :==

    # A 0-d tensor equals its number, and any other the nested Arrays of its numbers.
    #
    # C's comparison has no error to be cancelled with, so large tensors go to it in pieces.
    def ==(other)
      return (other in Numeric | Array | true | false) && holds?(other) unless other.is_a?(Tensor)
      return EQUAL.call(self, [other]) unless size > EQUALITY_PIECE && comparable?(other)

      halves_along(axis = outermost_axis).zip(other.halves_along(axis)).all? { _1 == _2 }
    end

    # Orders 0-d tensors as their numbers, for sort_by, max_by, Ranges and the like.
    def <=>(other)
      return super unless n_dimensions.zero?

      item <=> (other.is_a?(Tensor) && other.n_dimensions.zero? ? other.item : other)
    end

    protected

    def halves_along(axis) = detach.split([shape[axis] / 2], axis:)

    private

    # Plain numbers are first rounded to the tensor's float type, as they are beside any operator.
    def holds?(plain)
      return false if released? || (plain.is_a?(Array) ? plain.size : nil) != shape.first

      data_type.float? || data_type.complex? ? holds_rounded?(plain) : Array(plain) == to_a
    rescue ArgumentError, RangeError, TypeError
      false
    end

    def holds_rounded?(plain)
      plain.is_a?(Array) ? Tensor.from_array(plain, data_type).to_a == to_a : eq(plain).item
    end

    def comparable?(other)
      other.shape == shape && !released? && !other.released?
    end

    def outermost_axis = shape.each_index.select { shape[_1] > 1 }.max_by { strides[_1].abs }
  end

  # A data type equals its names, such as :f64 and "float64".
  class DataType
    alias equal_to_type ==
    private :equal_to_type

    def ==(other)
      equal_to_type((other in Symbol | String) ? DataType.from_name(other) : other)
    rescue GTensor::Error, ArgumentError
      false
    end
  end

  # A device equals its names, such as :cpu.
  class Device
    alias equal_to_device ==
    private :equal_to_device

    def ==(other)
      return equal_to_device(other) unless other in Symbol | String

      # Looking up a GPU's name loads its driver. The CPU needs no lookup to compare names.
      name == "cpu" ? other.to_s == "cpu" : equal_to_device(Device.from_name(other))
    rescue GTensor::Error, ArgumentError
      false
    end
  end
end
