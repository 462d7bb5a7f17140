# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor

# Methods that users know from Numo and NumPy mean the same here, or raise.
class TestPositionalArguments < Test::Unit::TestCase
  def setup = @x = Tensor[[1.0, 3], [5, 11], names: %i[y x]]

  test "linspace keeps every digit of an Integer" do
    last = (2**53) + 1
    assert_equal [0, last], Tensor.linspace(:i64, 0, last, 2).to_a
    assert_equal [0, last], GTensor::Device.cpu.linspace(:i64, 0, stop: last, n_values: 2).to_a
  end

  test "std and var go along an axis" do
    {
      ->(x) { x.std(0) } => [2, 4], ->(x) { x.var(1) } => [1, 9], ->(x) { x.var(:x) } => [1, 9],
      ->(x) { x.var(-1, correction: 1) } => [2, 18], ->(x) { x.var(0, 1) } => [14],
      ->(x) { x.var([0], keep_dimensions: true) } => [[4, 16]], ->(x) { x.var(nil) } => [14],
      ->(x) { x.var(correction: 2) } => [28]
    }.each do |call, expected|
      assert_equal [expected] * 2, [call.call(@x).to_a, GTensor.fuse(&call).call(@x).to_a]
    end
  end

  test "a call that would mean something else is refused" do
    [[:std, 1.0], [:var, true], [:split, 2], [:sort, 0, :stable], [:argsort, 0, 1]].each do |call|
      assert_raise(TypeError) { @x.public_send(*call) }
    end
    assert_raise(ArgumentError) { @x.std(0, axis: 1) }
    assert_raise(ArgumentError) { @x.diff(1, 0) }
    assert_raise(ArgumentError) { Tensor.ones(shape: [3, 3, 3]).diff(2) }
    assert_equal [[[4, 8]], [[2], [6]]], [@x.diff(0).to_a, @x.diff(1).to_a]
  end

  test "a tensor is never read as a plain number" do
    s = Tensor[1.0].sum.tap { _1.requires_grad = true }
    [
      -> { Tensor.full(:f64, [3], s) }, -> { Tensor.linspace(:f64, s, 2, 3) }, -> { Tensor[s, s] },
      -> { Tensor.arange(:f64, s, 3) }, -> { GTensor::Generator.new(1).normal(:f64, [2], s) },
      -> { @x.pad([1] * 4, value: s) }, -> { @x.layer_norm(epsilon: s) },
      -> { Tensor.from_doubles([s], [1]) }, -> { GTensor.fuse { _1.var(correction: s) }.call(@x) }
    ].each { |call| assert_raise(TypeError, &call) }
  end

  test "an unknown or read-only attribute can't be set" do
    @x.requires_grad = true
    [@x, GTensor::Optimizer.sgd([@x]), GTensor::Generator.new(1)].each do |object|
      %i[data= shape= names= require_grad= lr= size=].each do |setter|
        assert_raise(NoMethodError) { object.public_send(setter, 1) }
      end
    end
  end
end

# == and <=> beside plain Ruby values.
class TestEquality < Test::Unit::TestCase
  test "a 0-d tensor equals its number, on either side" do
    total = Tensor[10, 12].sum
    [22, 22.0, 22r, Complex(22, 0)].each do |number|
      assert_equal [true, true, false], [total == number, number == total, total != number]
    end
    [21, 22.5, 2**70, nil, true, "22", [22]].each { assert_not_equal total, _1 }
    assert_equal Tensor[0.1, data_type: :f32].sum, 0.1
    assert_equal Tensor[true].all, true
    assert_not_equal Tensor[(2**53) + 1].sum, 2.0**53
    assert_not_equal Tensor[Float::NAN].sum, Float::NAN
  end

  test "any other tensor equals its Arrays" do
    assert_equal Tensor[[0.1, 2], data_type: :f32], [[0.1, 2]]
    [[1], [[1, 2]], [1, 3], [1, "2"], [1, [2]], 1].each { assert_not_equal Tensor[1.0, 2], _1 }
  end

  test "types and devices equal their names" do
    x = Tensor[1.0]
    [:f64, "f64", :float64].each { assert_equal x.data_type, _1 }
    [:f32, :nonsense, nil, 3].each { assert_not_equal x.data_type, _1 }
    [:cpu, "cpu", GTensor::Device.cpu].each { assert_equal x.device, _1 }
    [:cuda, nil].each { assert_not_equal x.device, _1 }
  end
end

# Enumerable, against the same call on Arrays.
class TestEnumerable < Test::Unit::TestCase
  ROWS = [[5, 1], [2, 2], [5, 1]].freeze
  VALUES = [3, 1, 4, 1, 5].freeze

  def plain(value)
    case value
    when Tensor then value.n_dimensions.zero? ? value.item : value.to_a
    when Hash then value.transform_values { plain(_1) }
    when Enumerable then value.map { plain(_1) }
    else value
    end
  end

  test "enumerators count slices" do
    calls = [[:each_slice, 2], [:each_cons, 2], [:cycle, 2], [:each_with_object, 0]]
    calls += %i[each_with_index each_entry map flat_map select reject filter_map group_by partition
                sort_by min_by reverse_each lazy find chunk]
    calls.each do |call|
      assert_equal ROWS.each.public_send(*call).size, Tensor[*ROWS].public_send(*call).size, call
    end
    assert_equal ROWS.each_with_index.to_a, plain(Tensor[*ROWS].each_with_index.to_a)
    assert_equal [0, 1, 2], Tensor[*ROWS].map.with_index { _2 }
  end

  test "a block may answer with a tensor" do
    %i[select reject find find_index count partition take_while drop_while all? any? none? one?
       group_by chunk uniq slice_before slice_after].each do |name|
      assert_equal plain(VALUES.public_send(name) { _1 > 2 }),
                   plain(Tensor[*VALUES].public_send(name) { _1 > 2 }), name
    end
    %i[slice_when chunk_while].each do |name|
      assert_equal VALUES.public_send(name) { _1 > _2 }.to_a,
                   plain(Tensor[*VALUES].public_send(name) { _1 > _2 })
    end
    assert_equal [3, 4], plain(Tensor[*VALUES].select.with_index { |x, i| (x > 2) & (i < 3) })
    assert_raise(ArgumentError) { Tensor[*ROWS].select { _1 > 2 } }
  end

  test "slices are compared by value" do
    [[:uniq], [:tally], [:count, 1], [:find_index, 4], [:grep, 2..4], [:grep_v, 1]].each do |call|
      assert_equal VALUES.public_send(*call), plain(Tensor[*VALUES].public_send(*call)), call
    end
    x = Tensor[*ROWS]
    assert_equal [ROWS.uniq, ROWS.tally, ROWS.min_by(&:sum), ROWS.sort_by(&:sum)],
                 plain([x.uniq, x.tally, x.min_by(&:sum), x.sort_by(&:sum)])
    assert_equal [true, false], [x.include?([2, 2]), x.include?([2, 1])]
  end
end
