# frozen_string_literal: true

module GTensor
  # What Ruby adds to the introspected class.
  class Scalar
    # Gives the exact value, as an Integer, a Float, a Complex, true or false.
    def value
      case data_type
      when BooleanDataType then boolean?
      when IntegerDataType then data_type.uint? ? uint64 : int64
      when ComplexDataType then Complex.rect(double, imag)
      else double
      end
    end
  end
end
