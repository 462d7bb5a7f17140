# frozen_string_literal: true

# Ranges between Integers that a Float can't hold.
module GTensor
  # C's linspace takes doubles, so such ends go to linspace_scalars.
  module ExactEnds
    def linspace(*arguments, **options)
      inexact = [*arguments, *options.values].grep(Integer).any? do |end_value|
        end_value.between?(-(2**63), (2**64) - 1) && end_value.to_f.to_i != end_value
      end
      return super unless inexact

      (is_a?(Device) ? self : Device.cpu).linspace_scalars(*arguments, **options)
    end
  end

  Device.prepend(ExactEnds)
  Tensor.singleton_class.prepend(ExactEnds)
  private_constant :ExactEnds
end
