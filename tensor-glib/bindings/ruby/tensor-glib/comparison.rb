# frozen_string_literal: true

# The operators < <= > >=, which compare a 0-d tensor as they do a number.
module GTensor
  # Only false and nil fail a condition, so `if loss < 0.1` would always hold if that gave a tensor.
  class Tensor
    {"<": :lt, "<=": :le, ">": :gt, ">=": :ge}.each do |operator, name|
      Expression.alias_method(operator, name)
      module_eval <<~RUBY, __FILE__, __LINE__ + 1
        # def <(other)
        #   result = lt(other)
        #   result.is_a?(Tensor) && result.ndim.zero? ? result.item : result
        # end
        def #{operator}(other)
          result = #{name}(other)
          result.is_a?(Tensor) && result.ndim.zero? ? result.item : result
        end
      RUBY
    end
  end

  # Lets a condition be written in one way, whether a comparison gave a mask or true or false.
  # Ruby's own `true & mask` would be true, whatever the mask holds.
  module TruthValue
    def item = self
    alias all? item
    alias any? item

    # These serve the whole program, and another Ractor can't call what define_method made.
    def &(other) = (other in Tensor | Expression) ? other & self : super
    def |(other) = (other in Tensor | Expression) ? other | self : super
    def ^(other) = (other in Tensor | Expression) ? other ^ self : super
  end

  [TrueClass, FalseClass].each { _1.prepend(TruthValue) }
  private_constant :TruthValue
end
