# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor
GAIN = 3

# Plain numbers and single elements, against Ruby's own arithmetic and eager calls.
class TestNumbers < Test::Unit::TestCase
  Settings = Struct.new(:gain)

  def vector = Tensor[1.0, -2.0]

  test "plain numbers mean in a fused block what they mean outside it" do
    [
      ->(x, n) { x * (n / 2) }, ->(x, n) { x * (7 / (n + 1)) }, ->(x, n) { x * (2**-n) },
      ->(x, n) { x / ((n * 1_000_000)**3) }, ->(x, n) { x * 6.022 * (10**23) * n },
      ->(x, n) { n > 4 ? x : -x }, ->(x, n) { n == 3 ? x : -x }, ->(x, n) { x * (-n % 4) },
      ->(x, n) { x * ((n + 0.5).floor / 2) }, ->(x, n) { x * (n - 0.5).round },
      ->(x, n) { x * (-n).remainder(4) }, ->(x, n) { (1..5).cover?(n) ? x : -x },
      ->(x, n) { x * {3 => 10}.fetch(n, 1) }
    ].each do |function|
      fused = GTensor.fuse(&function)
      [3, 7, 3.0, 3].each { assert_equal function.call(vector, _1), fused.call(vector, _1) }
    end
  end

  test "a fused block is never stale" do
    gain = 1
    settings = Settings.new(1)
    gains = [1]
    blocks = [->(x) { x * gain }, ->(x) { x * settings.gain }, ->(x) { x * gains[0] },
              ->(x) { x * @gain }, lambda { |x|
                more = gain + 1
                x * (more - 1)
              }].map { GTensor.fuse(&_1) }
    by_argument = GTensor.fuse { |x, object| x * object.gain }

    [2, 2, 0.5].each do |value|
      gain = settings.gain = gains[0] = @gain = value
      blocks.each { assert_equal vector * value, _1.call(vector) }
      assert_equal vector * value, by_argument.call(vector, settings)
    end
  end

  test "a block that changes what it reads" do
    step = 0
    lazy = nil
    stepping = GTensor.fuse { |x| x * (step += 1) * (lazy ||= 2) }
    assert_equal([2, 4, 6], Array.new(3) { stepping.call(vector)[0].item })
  end

  test "ranges of Integers are exact" do
    start = (2**53) + 1
    assert_equal [start, start + 1], Tensor.arange(:i64, start, start + 2).to_a
  end

  test "a block isn't traced again while its variables stay the same" do
    gain = 2
    log = []
    scale = GTensor.fuse { |x| (log << :traced) && (x * gain * Math::PI * GAIN) }
    x = vector
    3.times { scale.call(x) }
    assert_equal [:traced], log
  end

  test "one element is a value" do
    v = vector
    elements = v.each.to_a
    view = v[0, :ellipsis]
    v[0], v[1] = v[1], v[0]
    assert_equal [[-2, 1], [1, -2], -2], [v.to_a, elements.map(&:item), view.item]
  end
end
