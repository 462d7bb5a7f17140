# frozen_string_literal: true

# Ranges between Integers that a Float can't hold.
module GTensor
  # C's linspace and arange take doubles, so such ends go to the functions that take them exactly.
  module ExactEnds
    {linspace: :linspace_scalars, arange: :arange_int64}.each do |name, exact_name|
      define_method(name) do |*arguments, **options|
        inexact = [*arguments, *options.values].grep(Integer).any? do |end_value|
          end_value.between?(-(2**63), (2**64) - 1) && end_value.to_f.to_i != end_value
        end
        next super(*arguments, **options) unless inexact

        (is_a?(Device) ? self : Device.cpu).public_send(exact_name, *arguments, **options)
      end
    end
  end

  Device.prepend(ExactEnds)
  Tensor.singleton_class.prepend(ExactEnds)
  private_constant :ExactEnds
end
