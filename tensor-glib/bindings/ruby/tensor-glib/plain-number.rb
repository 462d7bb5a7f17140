# frozen_string_literal: true

# The plain numbers of a fused block.
module GTensor
  # An expression that is made of plain numbers alone. It knows its value in the call being traced,
  # so that operators between such numbers mean what they mean in Ruby: 7 / 2 is 3, and a comparison
  # gives true or false.
  module PlainNumber
    def self.mark(expression, value) = expression.extend(self).tap { _1.plain_value = value }
    def self.value_of(operand) = operand.is_a?(self) ? operand.plain_value : operand

    attr_accessor :plain_value

    %i[+ - * % ** & | ^ << >>].each do |operator|
      define_method(operator) do |other|
        next super(other) unless other in Numeric | PlainNumber

        value = plain_value.public_send(operator, PlainNumber.value_of(other))
        PlainNumber.mark(super(other), value)
      end
    end

    %i[-@ +@ ~ abs].each do |operator|
      define_method(operator) { PlainNumber.mark(super(), plain_value.public_send(operator)) }
    end

    # A number's other methods, such as round, give plain values.
    OPERATORS = %i[+ - * / % ** & | ^ << >> -@ +@ ~ abs == < <= > >= <=> coerce].freeze
    OTHERS = (Integer.instance_methods | Float.instance_methods) - Object.instance_methods
    (OTHERS - OPERATORS + %i[eql? hash]).each do |name|
      define_method(name) do |*arguments, **keywords, &block|
        values = arguments.map { PlainNumber.value_of(_1) }
        next super(*arguments) if values.any? { _1 in Tensor | Expression }

        Fused.trace&.reusable = false
        plain_value.public_send(name, *values, **keywords, &block)
      end
    end

    %i[== < <= > >= <=>].each do |operator|
      define_method(operator) do |other|
        next super(other) unless Fused.trace && (other in Numeric | PlainNumber)

        Fused.trace.reusable = false
        plain_value.public_send(operator, PlainNumber.value_of(other))
      end
    end

    def /(other)
      return super unless Fused.trace && (other in Numeric | PlainNumber)

      # The next call may bring Floats in place of Integers.
      Fused.trace.reusable = false unless other.is_a?(Float)
      value = plain_value / PlainNumber.value_of(other)
      PlainNumber.mark(value.is_a?(Integer) ? floor_divide(other) : super, value)
    end

    def coerce(number) = [PlainNumber.mark(super.first, number), self]
  end
  private_constant :PlainNumber
end
