# frozen_string_literal: true

require_relative "expression"

# Operators, which tensors and expressions share.
module GTensor
  {
    "+": :add, "-": :subtract, "*": :multiply, "/": :divide, "%": :remainder, "**": :pow,
    "&": :bitwise_and, "|": :bitwise_or, "^": :bitwise_xor, "<<": :bitwise_left_shift,
    ">>": :bitwise_right_shift, "<": :lt, "<=": :le, ">": :gt, ">=": :ge,
    "-@": :negative, "+@": :positive, "~": :bitwise_invert
  }.each { |operator, name| [Tensor, Expression].each { _1.alias_method(operator, name) } }

  # Operators and indexing. == compares whole tensors; eq and ne compare elements.
  class Tensor
    # C compares this many elements in about a millisecond.
    EQUALITY_PIECE = 1 << 20
    private_constant :EQUALITY_PIECE

    alias equal_at_once ==
    private :equal_at_once

    # C's comparison has no error to be cancelled with, so large tensors go to it in pieces.
    def ==(other)
      return equal_at_once(other) unless size > EQUALITY_PIECE && comparable?(other)

      halves_along(axis = outermost_axis).zip(other.halves_along(axis)).all? { _1 == _2 }
    end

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

    protected

    def halves_along(axis) = detach.split([shape[axis] / 2], axis:)

    private

    def comparable?(other)
      other.is_a?(Tensor) && other.shape == shape && !released? && !other.released?
    end

    def outermost_axis = shape.each_index.select { shape[_1] > 1 }.max_by { strides[_1].abs }
  end
end
