# frozen_string_literal: true

# Operators between the plain numbers of a fused block.
module GTensor
  # In a fused block, operators between plain numbers mean what they mean in Ruby: 7 / 2 is 3, and a
  # comparison gives true or false.
  module PlainOperators
    %i[+ - * % ** & | ^ << >>].each do |operator|
      define_method(operator) do |other|
        a, b = plain_values(other)
        b ? note(super(other), a.public_send(operator, b)) : super(other)
      end
    end

    %i[-@ +@ ~ abs].each do |operator|
      define_method(operator) do
        a, = plain_values(0)
        a ? note(super(), a.public_send(operator)) : super()
      end
    end

    %i[== < <= > >=].each do |operator|
      define_method(operator) do |other|
        a, b = plain_values(other)
        return super(other) unless b

        Fused.trace.reusable = false
        a.public_send(operator, b)
      end
    end

    def /(other)
      a, b = plain_values(other)
      return super unless b

      # The next call may bring Floats in place of Integers.
      Fused.trace.reusable = false unless other.is_a?(Float)
      note([a, b].all?(Integer) ? floor_divide(other) : super, a / b)
    end

    def coerce(number) = super.tap { |left, _| note(left, number) if Fused.trace }

    private

    def plain_values(other)
      numbers = Fused.trace&.numbers or return
      values = [numbers[self], other.is_a?(Numeric) ? other : numbers[other]]
      values if values.all?
    end

    def note(expression, value) = expression.tap { Fused.trace.numbers[_1] = value }
  end
  private_constant :PlainOperators

  Expression.prepend(PlainOperators)
end
