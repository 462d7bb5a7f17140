# frozen_string_literal: true

require "json"
require "tempfile"
require "test/unit"
require "tensor-glib"
require "yaml"

Tensor = GTensor::Tensor

# A call that could be misread is refused, and the error says what to write.
class TestMistakes < Test::Unit::TestCase
  def setup
    @x = Tensor[[1.0, 2, 3], [4, 5, 9]]
    @y = Tensor[1.0, 3, 2]
  end

  def leaf = Tensor[1.0].tap { _1.requires_grad = true }

  test "a setting at the place of a tensor" do
    [[:trapezoid, 0], [:gradient, 0], [:gradient, -1], [:layer_norm, 1e-5], [:rms_norm, 1e-6],
     [:layer_norm, [3.0]], [:layer_norm, [2, 3]], [:layer_norm, @y, 1e-5], [:conv1d, @x, 2],
     [:scaled_dot_product_attention, @x, @x, true]].each do |call|
      assert_raise_message(/would be taken as the tensor/) { @x.public_send(*call) }
    end
  end

  test "numbers that can only be tensors" do
    assert_equal [[8, 23], [4, 11.5], [4, 11.5], [2.5, 3.5, 6]],
                 [@x.trapezoid(2), @x.trapezoid(1.0), @x.trapezoid(spacing: 1),
                  @x.trapezoid(1, axis: 0)].map(&:to_a)
    assert_equal [[-1, 3]] * 2, [Tensor[0.0, 2].layer_norm(2.0, 1.0, 0).to_a,
                                 Tensor[0.0, 2].layer_norm(2.0, 1.0, eps: 0).to_a]
  end

  test "the condition of where" do
    [@y, @y.sum].each do |x|
      assert_raise_message(/mask.where/) { x.where(x > 2, 0.0) }
    end
    assert_equal [[5, 6], [true, false], [false, true, false]],
                 [Tensor[1, 0].where(5, 6), Tensor[1, 0].where(true, false),
                  (@y > 1).where(@y > 2, false)].map(&:to_a)
  end

  test "a single value is looked for among the elements" do
    mask = @x > 2
    assert_equal [4, 1, 1, 2], [mask.count(true), @x.count(9), @x.count([1, 2, 3]), @x.count]
    assert_equal [true, false, true, true, true],
                 [mask.any?(true), @x.none?(9), @x.one?(9), (@x < 10).all?(true), @x.all?(1..9)]
    assert_equal 0, Tensor[1, dtype: :i8].count(300)
    assert_raise_message(/nonzero/) { @x.find_index(9) }
  end

  test "NumPy's keywords" do
    assert_in_delta 4.0 / 3, Tensor[1.0, 3].cov(fweights: [1, 2]).item, 1e-14
    assert_in_delta 2, @y.cov(aweights: [1, 1, 0]).item, 1e-14
    assert_equal [2, 2], GTensor::Generator.new(1).choice(3, size: 2, p: [0, 0, 1]).to_a
    assert_equal [[0, 2, 3], [0, 0, 9]], @x.triu(k: 1).to_a
  end

  test "a group is added with its settings, or not at all" do
    sgd = GTensor::Optimizer.sgd([leaf], lr: 0.1)
    adam = GTensor::Optimizer.adamw([leaf], lr: 0.1)
    [[sgd, {momentum: -1}], [sgd, {lr: -1}], [adam, {beta1: 2}], [adam, {momentum: 0.5}]]
      .each { |each, bad| assert_raise_kind_of(GTensor::Error) { each.add_group([leaf], **bad) } }
    sgd.add_group([leaf], nesterov: true, momentum: 0.9)
    adam.add_group([leaf], lr: 0.5)
    assert_equal [2, 2, 1, 0.1, 0.5], [sgd.n_groups, adam.n_groups, sgd.get_setting(1, :nesterov),
                                       adam.get_setting(0, :lr), adam.get_setting(1, :lr)]
  end

  test "errors say what to write" do
    optimizer = GTensor::Optimizer.adam([leaf], lr: 0.1)
    {
      -> { @y[!(@y > 1)] } => /~mask/, # rubocop:disable Style/InverseMethods
      -> { @y.cummax } => /cumulative_max/, -> { @y.cov(@y) } => /stack/,
      -> { @y.corrcoef(@y) } => /stack/, -> { Marshal.dump(optimizer) } => /state.to_h/,
      -> { JSON.generate([optimizer]) } => /save/, -> { optimizer.state.to_yaml } => /save/,
      -> { GTensor::Generator.new(1).to_json } => /seed and counter/
    }.each { |call, advice| assert_raise_message(advice, &call) }
  end

  test "an optimiser's state is stored as the errors advise" do
    saved, first, second = [0.5, 0.1, 0.1].map { GTensor::Optimizer.adam([leaf], lr: _1) }
    first.state = Marshal.load(Marshal.dump(saved.state.to_h))
    Tempfile.create(%w[state .safetensors]) do |file|
      GTensor.save(file.path, saved.state)
      second.state = GTensor.load(file.path)
    end
    assert_equal [0.5, 0.5], [first, second].map(&:learning_rate)
  end

  test "rounding to a step that the type can't hold" do
    x = Tensor[0, 127, dtype: :i8]
    zeros = Tensor[0, 0, dtype: :i8]
    assert_equal [zeros] * 4,
                 [x.floor(-3), (-x).ceil(-50), (-x).truncate(-3), x.round(-3, half: :up)]
    [-> { x.ceil(-3) }, -> { (-x).floor(-50) },
     -> { Tensor[50_000, dtype: :ui16].round(-5, half: :up) }]
      .each { assert_raise(RangeError, &_1) }
  end
end
