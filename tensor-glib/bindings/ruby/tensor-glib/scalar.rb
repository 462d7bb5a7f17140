# frozen_string_literal: true

require_relative "direct"

module GTensor
  # What Ruby adds to the introspected class.
  class Scalar
    # For the letter "n", Direct takes over a scalar and gives its number.
    VALUE = Direct.new("gtensor_scalar_copy", "no")
    private_constant :VALUE

    # Gives the exact value, as an Integer, a Float, a Complex, true or false.
    def value = VALUE.get(self)
  end
end
