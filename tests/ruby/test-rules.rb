# frozen_string_literal: true

require "test/unit"
require "tensor-glib"
require "weakref"

Tensor = GTensor::Tensor

# The identity, with a gradient of +slope+. It keeps what the block makes of its output.
class Layer
  def initialize(slope = 3, &keep)
    @slope = slope
    @keep = keep || :itself.to_proc
  end

  def rule(gradient, _result, _input) = gradient * @slope

  def call(input)
    GTensor.custom_gradient(method(:rule), &:copy).call(input).tap { @kept = @keep.call(_1) }
  end
end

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

  # The collector takes anything on a stack for a reference, so this uses a stack that then ends.
  def apart(&) = Thread.new(&).value

  def count_alive(references)
    2.times { GC.start }
    references.count(&:weakref_alive?)
  end

  def watch(layer, input) = WeakRef.new(layer.tap { _1.call(input) })

  data("its output" => :itself.to_proc,
       "its loss" => ->(y) { ((y - 1)**2).sum },
       "parts" => ->(y) { y.reshape([2, -1]).unstack },
       "items" => ->(y) { y.reshape([2, -1]).each.to_a },
       "a join" => ->(y) { Layer.new.call(y) + Layer.new.call(y) },
       "a gradient" => ->(y) { (y**3).sum.gradients([y], differentiable: true) })
  test "a layer is collected though it keeps" do |keep|
    x = leaf([1] * 1000)
    2.times { GC.start }
    before = GTensor.memory_in_use
    layers = apart { Array.new(20) { watch(Layer.new(&keep), x) } }
    assert_equal 0, count_alive(layers)
    assert_operator GTensor.memory_in_use, :<=, before
  end

  test "a block is collected though it sees its result" do
    results = apart do
      x = leaf([1, 2])
      first = x.detach.with_gradient_rule([x]) { first }
      second = (first * 2).with_gradient_rule([first], [first]) { second }
      [first, second].map { WeakRef.new(_1) }
    end
    assert_equal 0, count_alive(results)
  end

  test "a rule may keep what a differentiable pass gives it" do
    x = leaf([1, 2])
    watched = apart do
      seen = []
      rule = ->(*arguments) { seen.concat(arguments).first }
      (GTensor.custom_gradient(rule, &:copy).call(x)**2).sum.gradients([x], differentiable: true)
      WeakRef.new(seen)
    end
    assert_equal 0, count_alive([watched])
  end

  def three_layers(input, watched)
    layers = [2, 3, 5].map { Layer.new(_1) }
    watched.concat(layers.map { WeakRef.new(_1) })
    layers[2].call(layers[0].call(input) + layers[1].call(input)) * 1
  end

  data("a variable" => [:itself.to_proc, :itself.to_proc],
       "a bundle" => [->(y) { GTensor::Bundle.new.tap { _1.insert("y", y) } },
                      -> { _1.lookup("y") }],
       "an iterator" => [->(y) { y.reshape([1, 2]).iterate }, :next_value.to_proc])
  test "dropped layers live as long as they are needed by a tensor in" do |(hold, get)|
    x = leaf([1, 2])
    watched = []
    apart do
      holder = apart { hold.call(three_layers(x, watched)) }
      2.times { GC.start }
      GC.compact
      get.call(holder).sum.backward(keep_graph: true)
    end
    assert_equal [[25, 25], 0], [x.grad.to_a, count_alive(watched)]
  end

  test "a rule goes with its graph though the result stays" do
    watched = []
    loss = apart { three_layers(leaf([1, 2]), watched).sum }
    apart { loss.backward(keep_graph: true) }
    assert_equal 3, count_alive(watched)
    apart { loss.backward }
    assert_equal [0, 6], [count_alive(watched), loss.item]
  end
end
