# frozen_string_literal: true

require "test/unit"
require "tensor-glib"
require_relative "subprocess"

Tensor = GTensor::Tensor

# Each fiber has its own scopes and gradient mode.
class TestFibers < Test::Unit::TestCase
  include Subprocess

  test "an enumerator that yields inside a scope" do
    source = Enumerator.new { |out| GTensor::Scope.open { 2.times { out << Tensor[_1] } && nil } }
    first = source.next
    mine = Tensor[5]
    assert_equal [[0], [1]], [first.to_a, source.next.to_a]
    assert_raise(StopIteration) { source.next }
    assert_equal [true, [5]], [first.released?, mine.to_a]
  end

  test "a scope leaves the tensors of another fiber alone" do
    totals = Enumerator.produce(Tensor[1]) { _1 * 2 }
    assert_equal [1, 2, 4, 8], Array.new(4) { GTensor::Scope.open { totals.next.item } }
  end

  test "nested scopes come back in order" do
    fiber = Fiber.new do
      GTensor::Scope.open do
        kept = GTensor::Scope.open { Fiber.yield && Tensor[1] }
        Fiber.yield(kept) && nil
      end
    end
    fiber.resume
    kept = Tensor[0] && fiber.resume(true)
    assert_equal [1], kept.to_a
    fiber.resume(true)
    assert_true kept.released?
  end

  test "a getter's tensor belongs to its own fiber" do
    x = Tensor[1.0].tap { _1.requires_grad = true }.tap { (_1 * 2).backward }
    fiber = Fiber.new { GTensor::Scope.open { Fiber.yield } }.tap(&:resume)
    gradient = x.grad
    fiber.resume
    assert_equal [2], gradient.to_a
  end

  test "no_grad" do
    x = Tensor[1.0].tap { _1.requires_grad = true }
    paused = Fiber.new { GTensor.no_grad { loop { Fiber.yield((x * 2).requires_grad?) } } }
    assert_equal [false, true, false, true],
                 [paused.resume, (x * 2).requires_grad?, paused.resume, GTensor.grad_enabled?]
    both = GTensor.no_grad { [Fiber.new { (x * 2).requires_grad? }.resume, GTensor.grad_enabled?] }
    assert_equal [true, false], both
  end

  test "zip and next make a tensor's slices in the fiber that asks" do
    x = Tensor[[1.0, 2.0], [3.0, 4.0]].tap { _1.requires_grad = true }
    [-> { x.zip(x) }, -> { x.zip(x.each(axis: 1)) }, -> { (1..2).zip(x) },
     -> { x.lazy.zip(x).to_a }, -> { [[x.each.next], [x.to_enum.peek]] }].each do |pairs|
      views = -> { pairs.call.map(&:last) }
      assert_equal [true, true], views.call.map(&:requires_grad?)
      assert_equal [false, false], GTensor.no_grad(&views).map(&:requires_grad?)
      made = nil
      GTensor::Scope.open { (made = views.call) && nil }
      assert_equal [true, true], made.map(&:released?)
    end
  end

  test "a tensor's enumerator behaves as an Array's" do
    script = %i[size peek next peek_values next_values next rewind next next next next]
    outcomes = [Tensor[1, 2, 3], [1, 2, 3]].map do |list|
      slices = list.each
      script.map do |step|
        result = GTensor::Scope.open { slices.public_send(step) }
        result.equal?(slices) ? :itself : Array(result).map(&:to_i)
      rescue StopIteration => e
        e.result.equal?(list)
      end
    end
    assert_equal(*outcomes)
    assert_equal [1, 2, nil], (1..3).zip(Tensor[1, 2]).map { _1.last&.item }
  end
end

# Long calls in the tasks of a fiber scheduler.
class TestScheduler < Test::Unit::TestCase
  include Subprocess

  # The scheduler gives up once a task has said so, as a real one does when it is interrupted.
  SCHEDULER = <<~RUBY
    class Scheduler
      def initialize = @ready = Queue.new
      def fiber(&) = Fiber.new(blocking: false, &).tap(&:resume)
      def block(*) = Fiber.yield
      def unblock(_, fiber) = @ready << fiber
      def kernel_sleep(*) = (@ready << Fiber.current) && Fiber.yield
      def io_wait(*) = raise(NotImplementedError)
      def close = (@ready.pop.resume until $done)
    end
    Fiber.set_scheduler(Scheduler.new)
  RUBY

  test "other tasks run during a long call, and the program can end without it" do
    assert_prints ["[100000.0, true]"], <<~RUBY
      #{SCHEDULER}
      x = Tensor.ones(:f64, [100_000]).tap { _1.requires_grad = true }
      Fiber.schedule { GTensor.no_grad { x.broadcast_to([2**40, 100_000]).sum } }
      Fiber.schedule do
        total = GTensor::Scope.open { x.abs.sum }
        p [total.item, total.requires_grad?]
        $done = true
      end
    RUBY
  end

  test "the program can end before each of a call's threads has begun" do
    [[0, 0.3], [0.3, 0]].each do |delays|
      assert_prints ["ended"], <<~RUBY
        #{SCHEDULER}
        huge = Tensor[1.0].broadcast_to([2**54])
        DELAYS = #{delays}
        Thread.singleton_class.prepend(Module.new do
          def new = DELAYS.shift.then { |delay| super() { sleep(delay) && yield } }
        end)
        Fiber.schedule { huge.sum }
        sleep 0.1
        puts $done = "ended"
      RUBY
    end
  end
end
