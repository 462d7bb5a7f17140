# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor

# Operators, against Ruby's own on numbers.
class TestOperators < Test::Unit::TestCase
  LEFT = [7, -3, 12].freeze
  RIGHT = [2, 5, 3].freeze

  %i[+ - * % ** & | ^ << >> < <= > >=].each do |operator|
    test "operator #{operator}" do
      expected = LEFT.zip(RIGHT).map { |a, b| a.send(operator, b) }
      assert_equal expected, Tensor[*LEFT].send(operator, Tensor[*RIGHT]).to_a
      assert_equal expected, Tensor[*LEFT].send(operator, RIGHT).to_a
      assert_equal LEFT.map { _1.send(operator, 2) }, Tensor[*LEFT].send(operator, 2).to_a
      # Integer's shifts call to_int, not coerce.
      next if operator in :<< | :>>

      assert_equal RIGHT.map { 3.send(operator, _1) }, 3.send(operator, Tensor[*RIGHT]).to_a
    end
  end

  test "a 0-d integer stands for an Integer" do
    assert_equal [12, :b], [3 << Tensor[1, 2].max, %i[a b c][Tensor[*RIGHT].argmax]]
    assert_include assert_raise(TypeError) { 3 << Tensor[1, 2] }.message, "Tensor[3] << tensor"
    assert_raise(TypeError) { [1][Tensor[0.5].max] }
  end

  test "division and unary operators" do
    assert_equal [[3.5, -1.5, 6.0], [0.5, 0.2]], [Tensor[*LEFT] / 2, 1 / Tensor[2, 5]].map(&:to_a)
    %i[-@ +@ ~].each { |name| assert_equal LEFT.map(&name), Tensor[*LEFT].send(name).to_a }
  end

  test "numbers take the tensor's type" do
    halves = Tensor[1, 2, data_type: :f16]
    [2.5 * halves, halves + 1, 0.5r * halves].each { assert_equal "f16", _1.value_data_type.name }
    assert_equal [2i], (1i * Tensor[2.0]).to_a
    assert_equal (2**64) - 1, (Tensor[0, data_type: :ui64] + ((2**64) - 1)).item
    assert_equal halves + (2.0**64), halves + (2**64)
    assert_raise(GTensor::Error::Overflow) { Tensor[1] + (2**64) }
    [nil, "1"].each { |stranger| assert_raise(TypeError) { halves + stranger } }
  end

  test "equality is of whole tensors" do
    assert_equal([true, false, false], [Tensor[1, 2], Tensor[1, 3], 1].map { Tensor[1, 2] == _1 })
  end

  test "in place" do
    matrix = Tensor[[1.0, 4.0], [9.0, 16.0]]
    assert_same matrix, matrix.sqrt!
    matrix[1].add!(10)
    assert_equal [[1, 2], [13, 14]], matrix.to_a
  end
end

# Brackets, against Array's.
class TestIndexing < Test::Unit::TestCase
  ENDS = [nil, *-5..4].freeze

  def grid = Tensor[[0, 1, 2], [3, 4, 5], names: %i[y x]]

  test "ranges" do
    items = [*10..14]
    ENDS.product(ENDS, [true, false]).each do |first, last, exclusive|
      range = Range.new(first, last, exclusive)
      assert_equal items[range], Tensor[*items][range].to_a, range.inspect
      next unless first

      assert_equal items[range].each_slice(2).map(&:first), Tensor[*items][range % 2].to_a
    end
  end

  test "backwards" do
    {(3..0) % -1 => [3, 2, 1, 0], (3...0) % -1 => [3, 2, 1], (-1..) % -2 => [4, 2, 0],
     (..2) % -1 => [4, 3, 2]}.each do |steps, expected|
      assert_equal expected, Tensor[0, 1, 2, 3, 4][steps].to_a
    end
  end

  test "other entries" do
    assert_equal [5, [1, 4]], [grid[-1, 2].item, grid[:ellipsis, 1].to_a]
    assert_equal [[2, 1, 3], [0, 3]], [grid[0.., :new_axis].shape, grid[[]].shape]
    assert_equal [[2, 3], [4, 5]], [grid[[0, 1], [2, 0]].to_a, grid[grid > 3].to_a]
    assert_equal [[2, 5], [4, 5]], [grid[x: 2].to_a, grid[x: 1.., y: 1].to_a]
  end

  test "assignment" do
    target = grid
    target[0, 1..] = [10, 20]
    target[target.eq(4)] = -1
    target[{x: 0}] = 7
    assert_equal [[7, 10, 20], [7, -1, 5]], target.to_a
  end

  test "bad entries" do
    [1.5, nil, "a", 0.5..2].each { |entry| assert_raise(TypeError) { grid[entry] } }
    assert_raise(GTensor::Error::Index) { grid[2] }
    assert_raise(RangeError) { grid[2**64] }
    assert_raise(GTensor::Error::Name) { grid[z: 0] }
  end
end

# Keywords and defaults.
class TestKeywords < Test::Unit::TestCase
  def grid = Tensor[[3, 1, 2], [6, 5, 4], names: %i[y x]]

  test "axes by name" do
    assert_equal [[9, 6, 6], [6, 15]], [grid.sum(axis: :y).to_a, grid.sum(axis: "x").to_a]
    assert_equal [[21]], grid.sum(axes: [:y, 1], keep_dimensions: true).to_a
    assert_equal [[[6]], 6], [grid.max(keep_dimensions: true).to_a, grid.max(axis: nil).item]
    assert_equal [1.0, 1.0], grid.var(axis: :x, correction: 1).to_a
    assert_equal [2, 6], Tensor.concat([grid, grid], axis: :x).shape
    assert_equal [[1], [5]], grid.split([1, 2], axis: :x)[1].to_a
  end

  test "defaults" do
    assert_equal [[1, 2, 3], [4, 5, 6]], grid.sort.to_a
    assert_equal [[[3], [6]], [[0], [0]]], grid.top_k(1).map(&:to_a)
    assert_equal [[3, 2, 2], [6, 5, 4]], grid.clip(low: 2).to_a
    assert_equal Tensor[0.0, 1.0, 2.0], Tensor.arange(stop: 3)
    assert_equal Tensor[7, 7, data_type: :i8], Tensor.full(:i8, 2, 7)
    image = Tensor.arange(stop: 9).reshape([1, 3, 3])
    assert_equal [[[24]]], image.conv2d(Tensor.ones(shape: [1, 1, 2, 2])).max_pool2d(2).to_a
    assert_raise(ArgumentError) { grid.astype }
  end

  test "names and settings" do
    assert_equal [%w[y x], "i64", "#<GTensor::Device cpu>"],
                 [grid.names, grid.data_type.to_s, grid.device.inspect]
    GTensor.n_threads = 3
    assert_equal 3, GTensor.n_threads
  ensure
    GTensor.n_threads = 0
  end

  test "mistakes" do
    {-> { grid.sum(axle: 0) } => "axle", -> { grid.sort(0, axis: 1) } => "twice",
     -> { grid.reshape } => "shape is missing", -> { grid.flatten(0) } => "given 1",
     -> { grid.pad([0] * 4, 99) } => ":reflect"}.each do |attempt, fragment|
      assert_include assert_raise(ArgumentError, &attempt).message, fragment
    end
    assert_raise(TypeError) { grid.reshape([1.5, 4]) }
    assert_raise(TypeError) { Tensor.concat([grid, nil]) }
    assert_raise(TypeError) { grid.quantile("x") }
    assert_raise(TypeError) { Tensor.new(:i8, "ab", [1.5]) }
    assert_raise(RangeError) { Tensor.literal_uint64(-1) }
    assert_raise(RangeError) { GTensor::Generator.new(-1) }
    assert_raise(NoMethodError) { grid.sum.to_scalar.free }
  end
end

# What any Ruby object or collection does.
class TestProtocols < Test::Unit::TestCase
  def grid = Tensor[[3, 1], [2, 4], names: %i[y x]]

  test "Enumerable" do
    assert_equal [[4, 6], [5, 5]], [grid.map { _1.sum.item }, grid.each(axis: :x).map do
                                                                _1.sum.to_i
                                                              end]
    assert_equal [2, [3, 1]], [grid.each.size, grid.first.to_a]
    assert_equal [2, 4], grid.min_by { _1[0].item }.to_a
    assert_equal(5, grid.sum { |row| row[0].item })
  end

  test "the library's methods come first" do
    assert_equal [10, 1, 4, 1, 4], [grid.sum, grid.min, grid.max, *grid.minmax].map(&:item)
    assert_equal [[1, 3], [4, 2]], grid.take([1, 0], axis: :x).to_a
    assert_raise(ArgumentError) { grid.take(1) }
  end

  test "predicates look at elements" do
    mask = grid > 3
    assert_equal [false, true, false, true], [mask.all?, mask.any?, mask.none?, mask.one?]
    assert_equal [true, false], [grid.include?(4), grid.include?(5)]
    assert_true(grid.all? { |row| row.size == 2 })
  end

  test "inspect" do
    assert_equal "#<GTensor::Tensor i64[y: 2, x: 2]\n[[3, 1],\n [2, 4]]>", grid.inspect
    assert_equal "#<GTensor::Tensor i64[1] released>", Tensor[1].tap(&:release).inspect
  end

  %i[dup clone].each do |name|
    test name.to_s do
      original = grid
      copy = original.send(name)
      copy[0] = 0
      assert_equal [grid, [[0, 0], [2, 4]], %w[y x]], [original, copy.to_a, copy.dimension_names]
    end
  end

  test "arrays of tensors are owned once, and their errors are raised" do
    parts = grid.unstack
    GC.start
    assert_equal [[1, 1], [[3, 1], [2, 4]]], [parts.map(&:ref_count), parts.map(&:to_a)]
    assert_equal [], Tensor.broadcast_arrays([])
    assert_include assert_raise(GTensor::Error::Axis) { grid.unstack(5) }.message, "5"
  end

  test "shared objects survive a lazy sweep" do
    20.times do
      GTensor::DataType.from_name("i16")
      GC.start(immediate_sweep: false)
      type = GTensor::DataType.from_name("i16")
      GC.start
      assert_equal [0], Tensor.zeros(type, [1]).to_a
    end
  end

  test "a scope keeps what its block returns" do
    dropped = kept = nil
    result = GTensor::Scope.open do |scope|
      dropped = grid
      kept = scope.keep(dropped + 1)
      {rows: [dropped[0]]}.tap { _1[:self] = _1 }
    end
    assert_equal [true, false, [3, 1]], [dropped.released?, kept.released?, result[:rows][0].to_a]
  end

  test "a scope closes on an error" do
    made = nil
    assert_raise(GTensor::Error::Index) { GTensor::Scope.open { (made = grid)[9] } }
    assert_true made.released?
  end
end
