# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor
Expression = GTensor::Expression

# Formulas, against Ruby's own arithmetic and eager calls.
class TestExpressions < Test::Unit::TestCase
  X = Tensor[[1.5, -2, 3], [0.25, 5, -6.5], names: %i[row column]]

  test "evaluate" do
    assert_equal [3.5, 6.0], GTensor.evaluate("2*a + b/c", a: Tensor[1, 2], b: [3, 4], c: 2).to_a
    assert_equal 7.divmod(2), GTensor.evaluate("größe // 2, größe % 2", {"größe" => 7}).map(&:item)
    assert_equal [-1], GTensor.evaluate(Expression.parse("-formula"), formula: [1]).to_a
    assert_raise_message(/column 1: unknown input 'bais'; did you mean 'bias'/) do
      GTensor.evaluate("bais", bias: 1)
    end
    assert_raise(ArgumentError) { GTensor.evaluate("1\0 + 2") }
  end

  test "on another thread" do
    results = []
    Tensor.evaluate_async("x + 1", [:x], [2]) { results[0] = Tensor.evaluate_finish(_2) }
    Tensor.evaluate_all_async("x, -x", [:x], [2]) { results[1] = Tensor.evaluate_all_finish(_2) }
    GLib::MainContext.default.iteration(true) until results.compact.size == 2
    assert_equal [3, 2, -2], results.flatten.map(&:item)
  end

  test "cancelling" do
    cancellable = Gio::Cancellable.new.tap(&:cancel)
    assert_raise_message(/cancel/i) { GTensor.evaluate("x + 1", {x: X}, cancellable) }
  end

  test "operators build what text does" do
    x = Expression.input(:x)
    built = ((2 * x) - (-x**3)).sum(axis: [0, :column], keep_dimensions: true).astype(:f32) < 1.5
    text = "f32(sum(2*x - -x**3, axis=(0, 'column'), keepdims=true)) < 1.5"
    assert_equal Expression.parse(text), built
    assert_equal "#<GTensor::Expression exp(x)>", x.exp.inspect
    assert_raise_message(/holds no tensors/) { x + X }
  end

  test "fused equals eager" do
    [
      ->(x) { (1 / x) + x.clip(0) + x.clip(nil, 1) + x.clip(-1, 2) },
      ->(x) { x.gt(0).where(x.exp, 2) - x.max(axis: :column, keep_dimensions: true) },
      ->(x) { {low: x.min, others: [x.argmax(axis: 0), x.var(axis: 0, correction: 1)]} },
      ->(x) { X.hypot(GTensor.fuse { _1 * 2 }.call(x)) + [1, 2, 3] }
    ].each { |function| assert_equal function.call(X), GTensor.fuse(&function).call(X) }
  end

  test "numbers need no new trace, and keywords do" do
    count = 0
    total = GTensor.fuse { |x, rate, axis:| (count += 1) && (x * rate).sum(axis:) }
    [[0.5, 0], [2, 0], [0.25, 1], [4.0, 1]].each do |rate, axis|
      assert_equal (X * rate).sum(axis:), total.call(X, rate, axis:)
    end
    assert_equal 2, count
  end

  test "a mutable keyword is read at each call" do
    gains = [{value: 1}]
    scale = GTensor.fuse { |x, by:| x * by[0][:value] }
    [2, 3.5, 2].each do |gain|
      gains[0][:value] = gain
      assert_equal X * gain, scale.call(X, by: gains)
    end
  end

  test "captured tensors are never stale" do
    weights = Tensor[1.0, 2.0]
    scale = GTensor.fuse { |x| (weights + 1) * x }
    assert_equal([4, 6], GTensor::Scope.open { scale.call(2).to_a })
    weights.add!(1)
    assert_equal [6, 8], scale.call(2).to_a
  end

  test "what can't be traced" do
    assert_raise_message(/to branch, use where/) { GTensor.fuse { (_1 > 1).all? }.call(X) }
    assert_raise_message(/matmul: only elementwise/) { GTensor.fuse { X.matmul(_1) }.call(X) }
  end
end
