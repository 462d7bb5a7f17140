# frozen_string_literal: true

require_relative "expression"
require_relative "comparison"

# Operators, which tensors and expressions share.
module GTensor
  {
    "+": :add, "-": :subtract, "*": :multiply, "/": :divide, "%": :remainder, "**": :pow,
    "&": :bitwise_and, "|": :bitwise_or, "^": :bitwise_xor, "<<": :bitwise_left_shift,
    ">>": :bitwise_right_shift, "-@": :negative, "+@": :positive, "~": :bitwise_invert
  }.each { |operator, name| [Tensor, Expression].each { _1.alias_method(operator, name) } }

  # Operators and indexing.
  class Tensor
    # Ruby's += makes a new tensor. These write to the receiver: add!, sqrt! and so on.
    Operation.names.each do |name|
      define_method("#{name}!") { |*operands| Tensor.call(name, [self, *operands], self) }
    end

    # Lets a number stand on the left of an operator.
    def coerce(number) = [Values.tensor(number, "coerce"), self]

    # Indexes as NumPy does, by Integers, Ranges, stepped Ranges, Arrays, tensors, :new_axis and
    # :ellipsis, or by a Hash from names of axes to such entries.
    def [](*entries) = read_at(entries)

    def []=(*entries, values)
      write_at(entries, values)
    end
  end
end
