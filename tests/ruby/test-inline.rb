# frozen_string_literal: true

require "test/unit"
require "tensor-glib"
require_relative "subprocess"

# Long calls work where Ruby refuses to start a thread.
class TestInline < Test::Unit::TestCase
  include Subprocess

  # A thread of a frozen group can't start another.
  NO_THREADS = <<~RUBY
    trap("INT", "DEFAULT")
    HUGE = Tensor[1.0].broadcast_to([2**54])
    GTensor.save("old.npy.gz", [1])
    ThreadGroup.new.add(Thread.current).freeze
  RUBY

  test "training and saving while the process exits" do
    assert_prints ["[[-5.0], true]"] * 2, <<~RUBY
      def checkpoint
        x = Tensor[1.0].tap { _1.requires_grad = true }
        GTensor.custom_gradient(->(gradient, *) { gradient * 6 }) { _1 + 1 }.call(x).backward
        GTensor::Optimizer.sgd([x], 1).step
        reported = false
        GTensor.save("x.npy", x.detach, progress: proc { reported = true })
        p [GTensor.load("x.npy").to_a, reported]
      end
      ObjectSpace.define_finalizer($held = Object.new, proc { checkpoint })
      thread = Thread.new { begin sleep; ensure checkpoint end }
      Thread.pass until thread.status == "sleep"
    RUBY
  end

  test "whatever leaves a callback stops the call" do
    expected = [*%w[KeyError SystemExit LocalJumpError] * 2, '[[1], ["old.npy.gz"], nil, true]']
    assert_prints expected, <<~RUBY
      #{NO_THREADS}
      x = Tensor[1.0].tap { _1.requires_grad = true }
      calls = [->(leave) { GTensor.save("old.npy.gz", HUGE, progress: leave) },
               ->(leave) { (x.exp.with_gradient_rule([x], &leave) + x).backward }]
      calls.product([proc { raise KeyError }, proc { exit }, proc { throw :out }]) do |call, leave|
        catch(:out) { call.call(leave) }
      rescue Exception => e
        puts e.class
      end
      p [GTensor.load("old.npy.gz").to_a, Dir.children("."), x.grad, GTensor.grad_enabled?]
    RUBY
  end

  test "Ctrl-C stops a call, with callbacks or without" do
    assert_prints [*["stopped"] * 3, '[[1], ["old.npy.gz"]]'], <<~RUBY
      ready = Queue.new
      Thread.new { loop { ready.pop && sleep(0.3) && Process.kill(:INT, $$) } }
      #{NO_THREADS}
      [-> { HUGE.sum }, -> { GTensor.save("old.npy.gz", HUGE) },
       -> { GTensor.save("old.npy.gz", HUGE, progress: proc { GTensor.load("old.npy.gz") + 1 }) }]
        .each do |call|
        ready << true
        call.call
      rescue Interrupt
        puts "stopped"
      end
      p [GTensor.load("old.npy.gz").to_a, Dir.children(".")]
    RUBY
  end

  test "errors, scopes and the gradient mode are as on a worker" do
    assert_prints ["[GTensor::Error::Shape, nil]", "[true, false]"], <<~RUBY
      #{NO_THREADS}
      x = Tensor.ones(:f64, [100_000]).tap { _1.requires_grad = true }
      x.hypot([1, 2]) rescue p [$!.class, $!.cause]
      dropped = nil
      GTensor::Scope.open { (dropped = x.cos) && nil }
      p [dropped.released?, GTensor.no_grad { x.tanh }.requires_grad?]
    RUBY
  end
end
