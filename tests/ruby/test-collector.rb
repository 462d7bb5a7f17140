# frozen_string_literal: true

require "test/unit"
require "tensor-glib"
require_relative "subprocess"

Tensor = GTensor::Tensor

# The collector may free or move anything at any time, and deep data doesn't exhaust the stack.
class TestCollector < Test::Unit::TestCase
  include Subprocess

  test "objects that C gives back after compaction" do
    assert_prints ["[[2], [3], [4], [0, 1], [1, 2]]", "[true, true, true]"], <<~RUBY
      scope = GTensor::Scope.new
      held = [Tensor[1], Tensor.new(:i8, "\\3", [1]), GTensor::Bundle.from_hash(x: [4]),
              GTensor::FileOptions.new, Tensor[[0, 1]].unstack.first]
      seen = []
      held[3].signal_connect("progress") { |options| seen << options.equal?(held[3]) }
      GTensor.save("x.npy", [1, 2])
      GC.verify_compaction_references(toward: :empty, **{
        (RUBY_VERSION < "3.2" ? :double_heap : :expand_heap) => true
      })
      p [held[0].add!(1), scope.keep(held[1]), held[2].lookup(:x), scope.keep(held[4]),
         Tensor.load("x.npy", held[3])].map(&:to_a)
      p [seen.uniq == [true], held[0].add!(1).equal?(held[0]), held[0].data_type.name == "i64"]
    RUBY
  end

  test "collecting and compacting while other threads compute" do
    assert_prints ["[[200000.0, 200000.0, :shape]]"], <<~RUBY
      GC.auto_compact = true
      threads = Array.new(2) do
        Thread.new do
          Array.new(6) do
            x = Tensor.from_bytes(:f64, [1.0].pack("d"), [1]).tap { _1.requires_grad = true }
            total = (x.broadcast_to([100_000]) * 2).split([5]).sum(&:sum)
            total.backward
            [total.item, x.grad.item, (x.unstack(0).first.reshape([2]) rescue :shape)]
          end
        end
      end
      GC.compact while threads.any? { !_1.join(0.002) }
      p threads.flat_map(&:value).uniq
    RUBY
  end

  test "a bundle's tensors survive a lazy sweep" do
    assert_prints ["[[1]]"], <<~RUBY
      bundle = GTensor::Bundle.from_hash((0...50).to_h { [_1.to_s, [1]] })
      GC.start(immediate_sweep: false)
      tensors = bundle.to_h.values
      GC.start
      p tensors.map(&:to_a).uniq
    RUBY
  end

  test "dropped results don't pile up" do
    assert_prints ["[true, true, true]"], <<~RUBY
      x = Tensor.ones(:f64, [500_000])
      GTensor.save("x.npy", x)
      calls = [-> { GTensor.evaluate("x + 1, x + 2", x:) }, -> { GTensor::Bundle.load("x.npy") },
               -> { (x + 1).split([1]) }]
      p(calls.map { |call| Array.new(150) { call.call && GTensor.memory_in_use }.max < 300e6 })
    RUBY
  end

  test "nor does memory that isn't a tensor's" do
    assert_prints ["[]"], <<~'RUBY'
      x = Tensor.ones(:f64, [1_250_000]).tap { _1.requires_grad = true }
      x.sum.backward
      image = Tensor.ones(:ui8, [2500, 1000, 4])
      calls = {
        pixbuf: -> { begin image.to_pixbuf; rescue GTensor::Error::NotSupported; end },
        optimizer: -> { GTensor::Optimizer.adam([x]).step },
        variant: -> { image.to_variant },
        bytes: -> { image.to_bytes },
        saved: -> { image.save_bytes(GTensor::FileOptions.new.tap { _1.format = :npy }) }
      }
      resident = -> { File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i * 1024 }
      p calls.select { |_, call| Array.new(80) { call.call; resident.call }.max > 500e6 }.keys
    RUBY
  end

  test "what a call makes of numbers, lists and subscripts is freed, even if it fails" do
    x = Tensor[1.0, 2]
    GC.start
    before = GTensor.memory_in_use
    GTensor::Scope.open do
      big = Tensor.zeros(:i64, [20_000])
      [-> { x[big, 0] }, -> { Tensor.concat([big, 1.5]) }, -> { x[big] = [1, 2, 3] }]
        .each { assert_raise_kind_of(GTensor::Error, &_1) }
      assert_equal 1, big.ref_count
      x[big[0..1]] = 3
    end
    assert_operator GTensor.memory_in_use, :<=, before
  end

  test "deep and endless nesting" do
    nest = ->(value) { 50_000.times.reduce(value) { |inner, _| [inner] } }
    core = ->(tree) { 50_000.times.reduce(tree) { |outer, _| outer.first } }
    assert_equal [1], core.call(GTensor::Scope.open { nest.call(Tensor[1]) }).to_a
    assert_equal 6, core.call(GTensor.grad { core.call(_1)**2 }.call(nest.call(3))).item
    assert_raise_message(/contains itself/) { GTensor.grad { 1 }.call([].tap { _1 << _1 }) }
  end
end
