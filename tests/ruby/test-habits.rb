# frozen_string_literal: true

require "json"
require "test/unit"
require "tensor-glib"
require "yaml"

Tensor = GTensor::Tensor

# Axes come first and options by name, as in Python and Numo.
class TestAxesAndOptions < Test::Unit::TestCase
  def setup = @x = Tensor[[1.0, 2, 3], [4, 5, 9], names: %i[batch class]]

  test "reductions, eager and fused" do
    {
      -> { _1.sum(0) } => [5, 7, 12], -> { _1.mean(-1) } => [2, 6], -> { _1.argmax(1) } => [2, 2],
      -> { _1.sum([0, 1]) } => [24], -> { _1.sum(1, :batch) } => [24], -> { _1.sum(0..1) } => [24],
      -> { _1.max("batch") } => [4, 5, 9], -> { _1.sum(axis: 1, keepdims: true) } => [[6], [18]],
      -> { _1.var(0, ddof: 1) } => [4.5, 4.5, 18], -> { _1.min(nil, keepdims: true) } => [[1]],
      -> { (_1 + 0.5).sum(1, dtype: :i32) } => [6, 18]
    }.each do |call, expected|
      assert_equal [expected] * 2, [call.call(@x).to_a, GTensor.fuse(&call).call(@x).to_a]
    end
  end

  test "a Range of axes that an Array would read another way is refused" do
    [0..-1, 1..-1, -2..1, (1..), 0..(2**40)].each do |axes|
      sum = -> { _1.sum(axes) }
      [sum, GTensor.fuse(&sum)].each do |call|
        assert_raise_message(/isn't a range of axes/) { call.call(@x) }
      end
    end
    assert_equal [24, 24], [@x.sum(-2..-1).item, @x.sum(-2...0).item]
  end

  test "dtype is the type of the result" do
    sum = -> { _1.sum(0, dtype: :i32) }
    assert_equal [Tensor[5, 7, 12, dtype: :i32]] * 2, [sum.call(@x), GTensor.fuse(&sum).call(@x)]
  end

  test "every function with a twin for axes takes an axis" do
    methods = GObjectIntrospection::Repository.default.find("GTensor", "Tensor").methods
    twins = methods.select { |info| info.in_args.any? { _1.name == "keep_dimensions" } }
                   .map(&:name).grep(/_axes\z/)
    assert_operator twins.size, :>, 20
    leading = {"quantile_axes" => [0.5], "quantiles_axes" => [[0.5]], "vector_norm_axes" => [1],
               "average_axes" => [@x]}
    twins.each do |twin|
      first = leading.fetch(twin, [])
      assert_equal @x.public_send(twin, *first, axes: [1], keep_dimensions: true),
                   @x.public_send(twin.delete_suffix("_axes"), *first, 1, keepdims: true), twin
    end
  end

  test "other arguments keep their places" do
    assert_equal [24, [6, 18]], [@x.vector_norm(1).item, @x.vector_norm(1, 1).to_a]
    assert_equal [[3, 1, 2], [9, 4, 5]], @x.roll(1, :class).to_a
    assert_equal [11], Tensor[1, 2].tensordot([3, 4], 1).to_a
    assert_equal [2, 6.5], @x.average(1, weights: [[1, 2, 1], [1, 0, 1]]).to_a
    assert_equal [1, 3], Tensor[1, 2].cumulative_sum.to_a
  end

  test "options for training" do
    logits = Tensor[[0.0, Math.log(3)], [5, 1]]
    assert_in_delta Math.log(4), logits.cross_entropy([0, 1], ignore_index: 1).item, 1e-12
    weight = Tensor[3.0, 4].tap { _1.requires_grad = true }
    (weight.square.sum / 2).backward
    assert_equal 5.0, Tensor.clip_grad_norm([weight], max_norm: 1)
    assert_in_delta 1, weight.grad.vector_norm.item, 1e-5
    assert_raise_message(/shape comes first/) { GTensor::Generator.new(1).orthogonal(3, 3) }
  end

  test "shapes need no brackets, and a type may be anywhere or nowhere" do
    assert_equal [[3, 2]] * 3,
                 [@x.reshape(3, 2), @x.transpose(1, 0), Tensor.ones(3, 2)].map(&:shape)
    [[:i32, [2]], [[2], "int32"], [2, :i32]].each do |arguments|
      assert_equal Tensor[0, 0, dtype: :i32], Tensor.zeros(*arguments)
    end
    assert_equal [[0, 2, 4], [1, 2]], [Tensor.arange(5, step: 2).to_a, Tensor.arange(1, 3).to_a]
    assert_equal Tensor[[1, 0], [0, 1]], Tensor.eye(2, dtype: Integer)
    draw = ->(*arguments) { GTensor::Generator.new(1).kaiming_normal(*arguments) }
    assert_equal draw.call(:f64, [2, 3], 1, :out), draw.call([2, 3], 1, :out)
    assert_equal [:f64, 2], [@x.dtype.name.to_sym, @x.ndim]
  end

  test "a few elements and many are converted alike" do
    [63, 64, 65, 255, 256].each do |count|
      integers = Array.new(count) { (2**62) - _1 }
      mixed = Array.new(count) { _1.even? ? _1 + 0.5 : _1 }
      assert_equal [integers, mixed], [Tensor[*integers].to_a, Tensor[*mixed].to_a]
      assert_equal %w[i64 f64], [Tensor[*integers].dtype.name, Tensor[*mixed].dtype.name]
      assert_equal mixed.reverse, Tensor[*mixed][[*0...count].reverse].to_a
    end
  end

  test "a call that could be misread says what to write" do
    {
      -> { @x.sum(0, true) } => "keep_dimensions:", -> { @x.std(1.0) } => "correction:",
      -> { @x.sum(0, keepdims: 0) } => "true or false", -> { @x.sum(0, axis: 1) } => "twice",
      -> { @x.std(ddof: 1, correction: 1) } => "twice", -> { @x[0].take(2) } => "first(2)",
      -> { @x.cumsum } => "cumulative_sum", -> { @x[true, 0] } => "0..",
      -> { @x.argmax(dtype: :i32) } => "unknown", -> { @x.cumulative_sum } => "axis is missing",
      -> { GTensor::Generator.new(1).normal(0, 1) } => "shape comes first"
    }.each do |call, advice|
      assert_include assert_raise_kind_of(StandardError, &call).message, advice
    end
  end
end

# The operators < <= > >=, and what they give.
# rubocop:disable Style/NumericPredicate
class TestComparison < Test::Unit::TestCase
  def setup = @x = Tensor[[1.0, 2, 3], [4, 5, 9]]

  test "other Ractors keep the operators of true and false" do
    Warning[:experimental] = false
    assert_equal [false, true, true], Ractor.new { [true & false, false | true, true ^ false] }.take
  end

  test "a 0-d tensor compares as its number does" do
    total = @x.sum
    assert_equal [false, true, true, false], [total < 24, total <= 24, total > @x.max, total < 0.5]
    assert_equal [1, 2], 1.upto(@x.argmax(1).max).to_a
    assert_equal [[1], [true]], [(total.reshape(1) > 0).shape, total.gt(0).reshape(1).to_a]
    assert_equal [true, false], [(total > 0).item, (total < 0).any?]
    mask = @x[0] > 1
    assert_equal [[false, true, true], [true, false, false]],
                 [((total > 0) & mask).to_a, ((total > 0) ^ mask).to_a]
    assert_equal [false, true, true], [true & nil, false | 1, true ^ false]
  end
end
# rubocop:enable Style/NumericPredicate

# A tensor beside Ruby's own numbers.
class TestAsNumber < Test::Unit::TestCase
  def number(value, dtype = nil) = Tensor.from_array(value, dtype)

  test "questions" do
    [-1.5, 0.0, Float::NAN, -Float::INFINITY].each do |value|
      %i[zero? positive? negative? finite? infinite? nan?].each do |question|
        assert_equal value.public_send(question), number(value).public_send(question), question
      end
    end
    assert_equal [true, false, true],
                 [number(3).odd?, number(3).between?(4, 5), number(3).between?(3, 3)]
    assert_raise_message(/all\? or any\?/) { Tensor[0, 0].zero? }
  end

  test "ordering, coercion and formats" do
    numbers = [number(2.5), 7, number(-1)]
    assert_equal [[-1, 2.5, 7], [-1, 7]], [numbers.sort.map(&:to_f), numbers.minmax.map(&:to_f)]
    assert_equal [2, 3], Tensor[1, 5].clamp(2..3).to_a
    assert_equal 7.divmod(-2), 7.divmod(number(-2)).map(&:item)
    assert_equal [2.5, 2, 5r / 2], [Float(numbers[0]), Integer(numbers[0]), Rational(numbers[0])]
    assert_equal %w[2.50 4.0 0.1 101],
                 [format("%.2f", numbers[0]), number(4.0).to_s, number(0.1, :f32).to_s,
                  number(5).to_s(2)]
    assert_equal [1, 2], Tensor[1, 2, 3][0..number(1)].to_a
  end

  # The decimals are exact as Rationals, and Ruby rounds those exactly.
  test "rounding" do
    random = Random.new(1)
    decimals = Array.new(150) { Rational(random.rand(-99_999..99_999), 10**random.rand(4)) }
    decimals += [0.29r, -2.675r, 2.5r, -0.5r, 250r, 0r]
    ways = [[:floor, {}], [:ceil, {}], [:truncate, {}], [:round, {half: :up}],
            [:round, {half: :down}]]
    ways.product([-2, 0, 1, 2], %i[f64 f32 i32]) do |(name, options), digits, dtype|
      values = dtype == :i32 ? decimals.map(&:to_i) : decimals
      assert_equal number(values.map { _1.public_send(name, digits, **options) }, dtype),
                   number(values, dtype).public_send(name, digits, **options), [name, digits, dtype]
    end
    assert_equal [[2, 4], [2.57]], [Tensor[2.5, 3.5].round.to_a, Tensor[2.567].round(2).to_a]
  end

  test "rounding at the limit of a type's digits" do
    assert_operator number(8696, :f16).floor(-1), :<=, 8696
    assert_operator number(9.805, :f16).ceil(2), :>=, number(9.805, :f16)
    assert_operator number(6_792_904_276.37219).floor(7), :<=, 6_792_904_276.37219
    assert_equal [0, 0], Tensor[1.5, -1.5, dtype: :f16].round(-5, half: :up).to_a
    assert_equal [-60_000], number(-61_000, :f16).round(-4, half: :down).to_a
  end

  test "rounding at the ends of a type" do
    assert_equal [[250], [-120]],
                 [number(255, :ui8).floor(-1), number(-128, :i8).truncate(-1)].map(&:to_a)
    assert_raise(RangeError) { number(255, :ui8).ceil(-1) }
    assert_raise(RangeError) { number(-128, :i8).floor(-1) }
    assert_equal Tensor[1e300, Float::INFINITY], Tensor[1e300, Float::INFINITY].floor(2)
  end

  test "Math" do
    Math.singleton_methods.each do |name|
      others = Math.method(name).super_method.arity == 2 ? [2] : []
      value = name == :acosh ? 1.5 : 0.5
      assert_equal Math.public_send(name, value, *others),
                   Math.public_send(name, Tensor[value], *others)
    end
    assert_equal 3, Class.new { include Math }.new.instance_exec(number(8)) { log(_1, 2) }
    assert_equal [2], GTensor.fuse { |x, n| x / Math.sqrt(n) }.call([4], 4).to_a
    assert_raise_message(/use x.sqrt/) { Math.sqrt(Tensor[1, 2]) }
    assert_raise(TypeError) { Math.sqrt("4") }
  end

  test "no gradient is lost unnoticed" do
    x = number(4.0).tap { _1.requires_grad = true }
    [-> { Math.sqrt(x) }, -> { Math.hypot(1, x) }, -> { 1.fdiv(x) }, -> { Marshal.dump(x * 2) }]
      .each { assert_raise_message(/gradient/, &_1) }
    assert_equal(2, GTensor.no_grad { Math.sqrt(x) })
    [[x, 1].max, [x, x].sum, x.clamp(0, 9), 1.5.fdiv(x), x.round(1), (x * 2).dup, x.clone]
      .each { assert_predicate _1, :requires_grad? }
  end
end

# Copies and stored forms.
class TestAsValue < Test::Unit::TestCase
  # rubocop:disable Security/MarshalLoad
  def load(bytes) = Marshal.load(bytes)
  # rubocop:enable Security/MarshalLoad

  # Version 1, which every later release must load.
  STORED_TENSOR = [
    "\x04\bu:\x14GTensor::Tensor(", "\x01\x01\x02f16\0cpu\0",
    "\x01\0\0\0\0\0\0\0\0", "\x02\0\0\0\0\0\0\0\xC3\xA9\0", "\0\x3C\0\xC0"
  ].map(&:b).join.freeze
  STORED_GENERATOR = "\x04\bu:\x17GTensor::Generator\x19\x01\a\0\0\0\0\0\0\0\t\0\0\0\0\0\0\0cpu".b

  test "Marshal's bytes" do
    x = load(STORED_TENSOR)
    assert_equal [[[1, -2]], "f16", ["", "\u00e9"], true],
                 [x.to_a, x.dtype.name, x.names, x.requires_grad?]
    assert_equal STORED_TENSOR, Marshal.dump(x)
    generator = load(STORED_GENERATOR)
    assert_equal [7, 9, STORED_GENERATOR],
                 [generator.seed, generator.counter, Marshal.dump(generator)]
  end

  test "Marshal refuses other versions and damage" do
    assert_raise_message(/version 2/) { load(STORED_TENSOR.sub("(\x01".b, "(\x02".b)) }
    assert_raise_message(/cut short/) { GTensor::Generator._load("\x01\x07") }
    whole = load(STORED_TENSOR)._dump(-1)
    whole.size.times do |length|
      assert_raise(ArgumentError, GTensor::Error::Shape, GTensor::Error::InvalidArgument) do
        Tensor._load(whole[0, length])
      end
    end
  end

  test "Marshal keeps any type and layout" do
    grid = Tensor.arange(600).reshape(20, 30)
    values = [grid.transpose, grid[1, 2], grid[0...0], grid > 4, grid * 1i, grid.astype(:bf16),
              Tensor[(2**64) - 1], grid.dtype, grid.device, GTensor::Expression.parse("a + 1")]
    assert_equal values, load(Marshal.dump(values))
    assert_predicate load(Marshal.dump(grid)), :mutable?
  end

  test "JSON and YAML" do
    values = {a: Tensor[[(2**64) - 1]], b: Tensor[0.5].sum, c: Tensor[true], d: Tensor[1 + 2i]}
    assert_equal '{"a":[[18446744073709551615]],"b":0.5,"c":[true],"d":["1.0+2.0i"]}',
                 JSON.generate(values)
    assert_raise(JSON::GeneratorError) { Tensor[Float::NAN].to_json }
    assert_equal "[NaN]", JSON.generate(Tensor[Float::NAN], allow_nan: true)
    assert_equal [[1, 2], 3], YAML.safe_load([Tensor[1, 2], Tensor[3].sum].to_yaml)
  end

  test "dup and clone" do
    generator = GTensor::Generator.new(1).tap { _1.normal([3]) }
    assert_equal generator.dup.normal([2]), generator.normal([2])
    x = Tensor[1].freeze
    assert_equal [true, false, x.dtype], [x.clone.frozen?, x.dup.frozen?, x.dtype.dup]
    assert_raise(TypeError) { GTensor::Bundle.new.dup }
  end
end
