# frozen_string_literal: true

# A tensor as a number.
module GTensor
  # What Ruby expects of a number. A question needs a tensor of one element, and gives a plain
  # answer. Arithmetic takes any tensor and gives one, so that no gradient is lost.
  class Tensor
    # The operators < <= > >= are not Comparable's: see comparison.rb.
    include Comparable

    %i[zero? positive? negative? finite? infinite? even? odd?].each do |question|
      define_method(question) { only_element(question).public_send(question) }
    end

    def nonzero? = (self unless only_element(:nonzero?).zero?)
    def nan? = only_element(:nan?).then { |number| !number.finite? && !number.infinite? }

    def between?(low, high)
      only_element(:between?)
      (ge(low) & le(high)).item
    end

    def to_r = item.to_r
    def to_c = item.to_c

    # Integer#fdiv calls this through coerce, and makes a Float of the result.
    def fdiv(other)
      return divide(other) unless literal? && other.is_a?(Tensor) && other.requires_grad?

      raise TypeError, "fdiv would lose the gradient; use /"
    end

    private

    def only_element(question)
      return item if size == 1

      raise ArgumentError, "#{question} needs one element, not shape #{shape}; compare the " \
                           "elements, and then ask all? or any?, as in x.eq(0).all? or x.isnan.any?"
    end
  end

  # Ruby's names for operations, which tensors and expressions share.
  module RubyNames
    def div(other) = floor_divide(other)
    def quo(other) = divide(other)
    def modulo(other) = remainder(other)
    def divmod(other) = [floor_divide(other), remainder(other)]

    # As clip, with two bounds or a Range.
    def clamp(*bounds)
      return clip(*bounds) if bounds.size == 2
      unless (bounds in [Range]) && !(bounds.first.exclude_end? && bounds.first.end)
        raise ArgumentError, "clamp: expected two bounds, or a Range that includes its end"
      end

      clip(bounds.first.begin, bounds.first.end)
    end
  end

  [Tensor, Expression].each { _1.include(RubyNames) }
  private_constant :RubyNames
end
