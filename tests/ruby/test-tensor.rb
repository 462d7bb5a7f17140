# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

# Short ways to make tensors.
module Makers
  def type(name) = GTensor::DataType.from_name(name)
  def from_array(data, name = nil) = GTensor::Tensor.from_array(data, name && type(name))
  def tensor(*layout) = GTensor::Tensor.new(type("i8"), "abcdef", *layout)
end

# Nested Arrays in and out.
class TestNestedArrays < Test::Unit::TestCase
  include Makers

  INTEGERS = {8 => "c", 16 => "s", 32 => "l", 64 => "q"}.flat_map do |bits, code|
    [["i#{bits}", [[-(2**(bits - 1)), (2**(bits - 1)) - 1], code]],
     ["ui#{bits}", [[0, (2**bits) - 1], code.upcase]]]
  end.to_h.freeze

  # The values, and the directive and the numbers that Array#pack makes their bytes from.
  SAMPLES = INTEGERS.merge(
    "bool" => [[true, false], "C", [1, 0]],
    "f16" => [[1.5, -2.0], "S", [0x3e00, 0xc000]],
    "bf16" => [[1.5, -2.0], "S", [0x3fc0, 0xc000]],
    "f32" => [[0.25, -Float::INFINITY], "f"],
    "f64" => [[0.1, 1e300], "d"],
    "c64" => [[Complex(1.0, 2.0), Complex(3.0, -4.0)], "f", [1, 2, 3, -4]],
    "c128" => [[Complex(0.1, 2.0), Complex(3.0, -4.0)], "d", [0.1, 2, 3, -4]]
  ).freeze

  SAMPLES.each do |name, (values, code, parts)|
    test "#{name} both ways" do
      bytes = (parts || values).pack("#{code}*")
      assert_equal bytes, from_array(values, name).to_bytes(:row_major).to_s.b
      assert_equal values.inspect, GTensor::Tensor.new(type(name), bytes, [2]).to_a.inspect
    end
  end

  INTEGERS.each do |name, ((low, high), _)|
    test "range of #{name}" do
      [low - 1, high + 1].each do |value|
        error = assert_raise(RangeError) { from_array([0, value], name) }
        assert_equal "from_array: #{value} is out of range for #{name}", error.message
      end
    end
  end

  test "inferred types" do
    {[true] => "bool", [true, 2] => "i64", [2**63] => "ui64", [1, 0.5r] => "f64", [] => "f64",
     [1, 2i] => "c128"}.each do |data, name|
      assert_equal name, from_array(data).value_data_type.name
    end
  end

  test "conversions" do
    assert_equal [1, -1, (2**62) + 1], from_array([1.9, -1.9, (2**62) + 1], "i64").to_a
    assert_equal [1e30, 1.0], from_array([10**30, true], "f64").to_a
    assert_equal [false, true], from_array([0, -2], "bool").to_a
  end

  test "shapes" do
    assert_equal [[], [7]], [from_array(7).shape, from_array(7).to_a]
    {[] => [0], [[], []] => [2, 0], [[[1], [2]], [[3], [4]]] => [2, 2, 1]}.each do |data, shape|
      assert_equal [shape, data], [from_array(data, "i8").shape, from_array(data, "i8").to_a]
    end
    assert_equal [[1, 3], [2, 4]], from_array([[1, 2], [3, 4]]).transpose.to_a
  end

  test "bad arrays" do
    cycle = []
    cycle << cycle << cycle
    [[[1, 2], [3]], [[1], 2], [1, [2]], cycle].each do |data|
      assert_raise(ArgumentError) { from_array(data) }
    end
    [[1, "2"], nil, [1i]].each { |data| assert_raise(TypeError) { from_array(data, "f64") } }
    [[2**64], [-1, 2**63]].each { |data| assert_raise(RangeError) { from_array(data) } }
    assert_raise(RangeError) { from_array([Float::NAN], "i32") }
    assert_raise(TypeError) { GTensor::Tensor.from_array([1], 32) }
  end

  test "to_s" do
    assert_equal "[[ 1, 20],\n [ 3,  4]]", from_array([[1, 20], [3, 4]]).to_s
  end
end

# Tensor.new mustn't point into memory that Ruby owns.
class TestNew < Test::Unit::TestCase
  include Makers

  SIZE = 100_000

  {"String" => :itself.to_proc, "frozen String" => :freeze.to_proc,
   "GLib::Bytes" => ->(text) { GLib::Bytes.new(text.freeze) }}.each do |name, wrap|
    test "outlives its #{name}" do
      tensors = (1..50).map { |n| GTensor::Tensor.new(type("i8"), wrap[n.chr * SIZE], [SIZE]) }
      GC.start
      Array.new(100) { "\0" * SIZE }
      assert_equal((1..50).map { |n| [n * SIZE] }, tensors.map { |each| each.sum.to_a })
    end
  end

  test "ignores later changes" do
    text = "\1" * SIZE
    ones = GTensor::Tensor.new(type("i8"), text, [SIZE])
    text.setbyte(0, 9)
    assert_equal [SIZE], ones.sum.to_a
  end

  test "keeps strides and names" do
    columns = tensor([2, 3], [1, 2], %w[y x])
    assert_equal [["ace".bytes, "bdf".bytes], %w[y x]], [columns.to_a, columns.dimension_names]
    assert_equal [], GTensor::Tensor.new(type("f32"), "", [0]).to_a
  end
end

# Each kind of bad input is an exception.
class TestErrors < Test::Unit::TestCase
  include Makers

  {
    "short buffer" => [:Shape, "7", -> { tensor([7]) }],
    "overflow" => [:Overflow, (2**40).to_s, -> { tensor([2**40, 2**40]) }],
    "negative dimension" => [:Shape, "-2", -> { tensor([-2]) }],
    "count of strides" => [:Shape, "2", -> { tensor([6], [1, 1]) }],
    "count of names" => [:Name, "2", -> { tensor([6], nil, %w[a b]) }],
    "axis" => [:Axis, "3", -> { tensor([6]).sum_axes([3], false) }],
    "index" => [:Index, "9", -> { tensor([6]).get_element([9]) }],
    "broadcast" => [:Shape, "[4]", -> { tensor([6]).add(tensor([4])) }],
    "type name" => [:Type, "f24", -> { type("f24") }],
    "immutable" => [:ReadOnly, "read-only", -> { tensor([6]).assign(tensor([1])) }],
    "released" => [:Released, "released", -> { tensor([6]).tap(&:release).to_a }],
    "allocation" => [:NoMemory, (2**50).to_s, -> { GTensor::Tensor.zeros(type("i8"), [2**50]) }]
  }.each do |name, (code, fragment, attempt)|
    test name do
      error = assert_raise(GTensor::Error.const_get(code)) { instance_exec(&attempt) }
      assert_include error.message, fragment
    end
  end
end
