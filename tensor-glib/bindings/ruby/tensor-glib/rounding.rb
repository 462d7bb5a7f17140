# frozen_string_literal: true

# Rounding to a number of digits.
module GTensor
  # Ruby's round, floor, ceil and truncate, which take a number of decimal digits. Each element is
  # rounded, and the result is a tensor of the same type.
  #
  # The library rounds only to the nearest decimal. The other ways choose between the decimals on
  # either side of an element. Those are compared with it in its own type, so that, as in Ruby,
  # 0.29.floor(2) is 0.29 although that float is a little less.
  module Rounding
    # As in the library and NumPy, and unlike in Ruby, halves go to even by default.
    def round(digits = nil, half: :even, decimals: digits)
      case half
      when :even then decimals ? round_decimals(decimals) : super()
      when :up then round_half(decimals || 0, half, gt(0))
      when :down then round_half(decimals || 0, half, lt(0))
      else raise ArgumentError, "round: half is :even, :up or :down, not #{half.inspect}"
      end
    end

    def floor(digits = 0) = digits.eql?(0) ? super() : choose_decimal(digits, :floor) { false }
    def ceil(digits = 0) = digits.eql?(0) ? super() : choose_decimal(digits, :ceil) { true }
    def truncate(digits = 0) = digits.eql?(0) ? trunc : choose_decimal(digits, :truncate) { lt(0) }

    private

    def round_half(digits, half, half_rises)
      choose_decimal(digits, ->(ratio) { ratio.round(half:) }) do |low, step|
        if dtype.float?
          eq((low + (step / 2)).round(digits + 1)).where(half_rises, lt(round(digits)))
        else
          # The point halfway may be out of the type's range.
          half_rises.where((self - low).ge(step / 2), (self - low).gt(step / 2))
        end
      end
    end

    # The block is given the decimals below the elements, and the step from one decimal to the next.
    # It says where to take the decimal above. `way` rounds a Rational to an Integer alike.
    def choose_decimal(digits, way, &)
      raise TypeError, "digits are an Integer, not #{digits.class}" unless digits.is_a?(Integer)
      return choose_float(digits, 10.0**-digits, &) if dtype.float? || dtype.complex?

      # No integer has 40 digits.
      digits.negative? ? choose_integer(10**[-digits, 40].min, way, &) : copy
    end

    def choose_float(digits, step)
      nearest = round(digits)
      # A step that is finer than the type's own is lost, so the element itself is a bound.
      low = nearest.gt(self).where((nearest - step).round(digits).minimum(detach), nearest)
      high = nearest.lt(self).where((nearest + step).round(digits).maximum(detach), nearest)
      Values.tensor(yield(low, step), "round").where(high, low)
    end

    def choose_integer(step, way)
      return round_to_zero(step, way) if dtype.is_a?(IntegerDataType) && step > dtype.max.value

      low = self - (self % step)
      rises = ne(low) & yield(low, step)
      result = rises.where(low + step, low)
      rises.where(result.lt(self), result.gt(self)).any? ? refuse_step(step) : result
    end

    # For a step of which the type holds no multiple but 0.
    def round_to_zero(step, way)
      ends = size.zero? ? [] : minmax.map { Rational(_1.item, step) }
      ends.map(&way).all?(0) ? self * 0 : refuse_step(step)
    end

    def refuse_step(step)
      raise RangeError, "rounding to a multiple of #{step} leaves the range of #{dtype}"
    end
  end

  Tensor.prepend(Rounding)
  private_constant :Rounding
end
