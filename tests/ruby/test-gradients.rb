# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor

# Gradients, against derivatives worked out by hand.
class TestGradients < Test::Unit::TestCase
  CUBE = GTensor.custom_gradient(->(gradient, result, x) { gradient * 3 * result / x }) { _1**3 }

  def leaf(values) = Tensor.from_array(values, :f64).tap { _1.requires_grad = true }

  test "a captured tensor doesn't lose its gradient silently" do
    weight = leaf(3)
    scale = GTensor.custom_gradient(->(gradient, _result, _x) { gradient * 3 }) { _1 * weight }
    assert_equal 3, GTensor.grad { scale.call(_1) }.call(2.0).item
    assert_raise_message(/captured a tensor/) { scale.call(leaf(2)).backward }
  end

  test "attributes" do
    x = leaf([1, 2])
    loss = (x * x).sum
    assert_equal [true, nil, false, true], [x.leaf?, x.grad, loss.leaf?, loss.requires_grad?]
    loss.backward(keep_graph: true)
    assert_equal [[2, 4]], loss.gradients([x], keep_graph: true).map(&:to_a)
    loss.backward(0.5)
    assert_equal [3, 6], x.grad.to_a
    x.grad = nil
    assert_nil x.grad
    assert_raise(GTensor::Error::Gradient) { loss.backward }
    assert_equal "#<GTensor::Tensor f64[2] requires_grad [1., 2.]>", x.inspect
    assert_equal [true, true], [x.dup.leaf?, x.dup.requires_grad?]
  end

  test "no_grad" do
    x = leaf([1, 2])
    assert_raise(GTensor::Error::Gradient) { x.subtract!(1) }
    assert_equal [0, 1], GTensor.no_grad { x.subtract!(1) }.to_a
    assert_raise(KeyError) { GTensor.no_grad { raise KeyError } }
    assert_true (x * 2).requires_grad?
  end

  test "grad nests" do
    functions = Enumerator.produce(->(x) { x**3 }) { GTensor.grad(&_1) }.take(6)
    assert_equal([12, 12, 6, 0, 0], functions.drop(1).map { _1.call(2).item })
    assert_equal 1, GTensor.grad { |x| x * GTensor.grad { |y| x + y }.call(x) }.call(1).item
  end

  test "argnums and containers" do
    both = GTensor.value_and_grad(argnums: [1, 0]) { |p, x, k:| ((p[:w] * x) + p[:b][0]).sum * k }
    value, (of_x, named) = both.call({w: Tensor[1.0, 2.0], b: [3]}, Tensor[5.0, 5.0], k: 2)
    assert_equal [42, [2, 4]], [value.item, of_x.to_a]
    assert_equal [[10, 10], 4], [named[:w].to_a, named[:b][0].item]
    assert_false value.requires_grad? || of_x.requires_grad?
    assert_raise_message(/not a single value/) { GTensor.grad { _1 }.call(Tensor[1.0, 2.0]) }
  end

  test "a rule of one's own, to second order" do
    assert_equal 12, GTensor.grad(&CUBE).call(2).item
    assert_in_delta 18, GTensor.grad(&GTensor.grad(&CUBE)).call(3).item, 1e-12
  end

  test "a rule gets every argument, and outlives collections" do
    a = leaf([1, 2])
    b = leaf(3)
    rule = ->(gradient, _, n, x, y, k:) { [nil, gradient * n * k * y, gradient * n * k * x] }
    loss = GTensor.custom_gradient(rule) { |n, x, y, k:| x * y * n * k }.call(2, a, b, k: 10).sum
    3.times { 50.times { CUBE.call(b) } && GC.start }
    loss.backward
    assert_equal [[60, 60], 60], [a.grad.to_a, b.grad.item]
  end

  test "what a rule raises reaches the caller" do
    x = leaf(1)
    broken = GTensor.custom_gradient(proc { raise KeyError, "lost" }, &:exp)
    assert_raise(KeyError.new("lost")) { (broken.call(x) + x).backward }
    assert_raise(KeyError.new("lost")) { GTensor.grad(&broken).call(1) }
    assert_nil x.grad
    assert_raise_message(/set no gradient/) { x.exp.with_gradient_rule([x]) { nil }.backward }
  end
end
