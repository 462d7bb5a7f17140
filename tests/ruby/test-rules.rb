# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor

# Backward rules of one's own, and the garbage collector.
class TestRules < Test::Unit::TestCase
  def leaf(values) = Tensor.from_array(values, :f64).tap { _1.requires_grad = true }

  def scaled(input, factor)
    GTensor.custom_gradient(->(gradient, _result, _x) { gradient * factor }, &:round).call(input)
  end

  # Unlike GC.compact, this moves every object that can be moved.
  def move_everything
    growth = RUBY_VERSION < "3.2" ? :double_heap : :expand_heap
    GC.verify_compaction_references(growth => true, toward: :empty)
  end

  test "compaction between the passes" do
    x = leaf([1, 2])
    loss = scaled(scaled(x, 3), 5).sum
    GC.compact
    move_everything
    loss.backward
    assert_equal [15, 15], x.grad.to_a
  end

  test "compaction inside a rule" do
    x = leaf([1, 2])
    rule = ->(gradient, _result, input) { GC.compact && (gradient * input) }
    GTensor.custom_gradient(rule, &:round).call(scaled(x, 3)).sum.backward
    assert_equal [3, 6], x.grad.to_a
  end

  test "a collection at every allocation" do
    x = leaf([1, 2])
    2.times do |round|
      # The first round loads what is loaded lazily. Flag 1 keeps the collections minor, and quick.
      GC.stress = round.positive? && 1
      scaled(x, 3).sum.backward
    ensure
      GC.stress = false
    end
    assert_equal [6, 6], x.grad.to_a
  end
end
