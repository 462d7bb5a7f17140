# frozen_string_literal: true

require "test/unit"
require "tensor-glib"
require_relative "subprocess"

Tensor = GTensor::Tensor

# Calls that would take years, or wait for ever.
LONG_CALLS = {
  sum: "HUGE.sum",
  matmul: "Tensor[1.0].broadcast_to([1024, 2**38]).then { _1.matmul(_1.transpose) }",
  evaluate: 'GTensor.evaluate("sum(sin(x)), max(x)", x: HUGE)',
  "small arguments": <<~RUBY,
    inputs = %i[a b c d e].each_with_index.to_h { [_1, Tensor.ones(:f64, [1000] + [1] * _2)] }
    GTensor.evaluate("sum(sin(a + b + c + d + e))", inputs)
  RUBY
  save: 'GTensor.save("old.npy.gz", HUGE)',
  load: <<~RUBY,
    silent, $writer = IO.pipe
    GTensor.load("/dev/fd/\#{silent.fileno}", format: :npy)
  RUBY
  backward: "Tensor[1.0, 2.0].tap { _1.requires_grad = true }.broadcast_to(HUGE.shape)" \
            ".backward(HUGE)",
  launch: <<~RUBY
    GTensor::Program.parse("program version 1\\nworkgroup_size 1\\nread_write y: i64[]\\n" \\
                           "for i in range(\#{2**60}):\\n    y[0] = i\\n").run(1, y: Tensor[0])
  RUBY
}.freeze

# Stopping those calls.
class TestInterrupts < Test::Unit::TestCase
  include Subprocess

  # meanwhile runs its block once the thread is waiting for a call, which shows that the call has
  # let go of the global lock.
  PRELUDE = <<~'RUBY'
    require "timeout"
    trap("INT", "DEFAULT")
    HUGE = Tensor[1.0, 2.0].broadcast_to([2**54, 2])
    def meanwhile(thread = Thread.current)
      Thread.new do
        sleep 0.01 until thread.status == "sleep"
        sleep 0.02
        yield thread
      end
    end
  RUBY

  def assert_prints(lines, code) = super(lines, PRELUDE + code)

  test "Ctrl-C stops each kind of call" do
    attempts = LONG_CALLS.map do |name, code|
      "begin\nmeanwhile { Process.kill(:INT, $$) }\n#{code}\nrescue Interrupt\nputs '#{name}'\nend"
    end
    assert_prints [*LONG_CALLS.keys.map(&:name), "[3]", '["old.npy.gz"]', "1"], <<~RUBY
      GTensor.save("old.npy.gz", [1])
      #{attempts.join("\n")}
      p (GTensor.load("old.npy.gz") + 2).to_a, Dir.children(".")
      (Thread.list - [Thread.main]).each(&:join)
      p Thread.list.size
    RUBY
  end

  test "each way to stop a call" do
    outcomes = %w[SIGTERM Timeout::Error Timeout::Error raised killed trapped 5 cancelled 3.0]
    assert_prints outcomes, <<~RUBY
      def outcome
        HUGE.sum
      rescue SignalException, RuntimeError => e
        e.message
      end
      meanwhile { Process.kill(:TERM, $$) }
      puts outcome
      Timeout.timeout(0.05) { HUGE.sum } rescue puts $!.class
      Timeout.timeout(0.05) { HUGE == HUGE } rescue puts $!.class
      meanwhile { _1.raise "raised" }
      puts outcome
      victim = Thread.new { begin HUGE.sum; ensure puts "killed" end }
      meanwhile(victim, &:kill)
      victim.join
      trap("USR1") { raise "trapped" }
      meanwhile { Process.kill(:USR1, $$) }
      puts outcome
      trap("USR1") { throw :out, 5 }
      meanwhile { Process.kill(:USR1, $$) }
      puts catch(:out) { HUGE.sum }
      cancellable = Gio::Cancellable.new
      meanwhile { cancellable.cancel }
      GTensor.evaluate("sum(x)", {x: HUGE}, cancellable) rescue puts $!.message[/cancelled/]
      p HUGE[0].sum.item
    RUBY
  end

  test "SIGTERM ends a program whose threads are all in calls" do
    output, status = run_ruby(<<~RUBY)
      #{PRELUDE}
      other = Thread.new { HUGE.sum }
      meanwhile(other) { meanwhile(Thread.main) { Process.kill(:TERM, $$) } }
      HUGE.sum
    RUBY
    assert_equal [[], "TERM"], [output, Signal.signame(status.termsig)]
  end

  test "a trap that returns lets the call go on, and may use the library" do
    assert_prints %w[[7] 5 100000.0], <<~'RUBY'
      GTensor.save("seven.npy", [7])
      reader, writer = IO.pipe
      sums = Queue.new
      trap("USR1") { sums << Tensor.ones(:f64, [100_000]).sum.item }
      sender = meanwhile do
        Array.new(5) { Process.kill(:USR1, $$) && sums.pop }.tap do
          writer.write(File.binread("seven.npy"))
          writer.close
        end
      end
      p GTensor.load("/dev/fd/#{reader.fileno}", format: :npy).to_a
      p sender.value.size, *sender.value.uniq
    RUBY
  end

  test "a program can end while a callback's fiber is suspended" do
    assert_prints %w[true], <<~RUBY
      steps = Enumerator.new { |out| GTensor.save("x.npy.gz", HUGE, progress: proc { out << _1 }) }
      p steps.next < steps.next
    RUBY
  end
end

# A call gives the same on whichever thread it runs. The first of a size goes to a worker if it is
# large, and if it only turns out to be long, is started again there.
class TestLongCalls < Test::Unit::TestCase
  N = 100_000

  def ramp = Tensor.arange(:f64, 0, N)

  test "each kind of result" do
    values = (0...N).map(&:to_f)
    assert_equal [[N - 1, N - 2]] * 2, ramp.top_k(2).map(&:to_a)
    assert_equal values.each_slice(N / 2).to_a, ramp.split_evenly(2).map(&:to_a)
    assert_equal [values.pack("d*"), values, values],
                 [ramp.to_bytes.to_s, ramp.to_doubles, ramp.to_floats]
    assert_equal [5, %w[größe]], [ramp.get_element([5]).value, ramp.rename(["größe"]).names]
    assert_equal [values, values], [Tensor.from_doubles(values, [N]).to_a,
                                    Tensor.from_bytes(:f64, values.pack("d*"), [N]).to_a]
  end

  test "numbers are packed and unpacked in pieces" do
    [0, 1, 1 << 16, (1 << 17) + 1].each do |length|
      values = [*0...length]
      assert_equal [values] * 2, [Tensor.from_int64s(values, [length]).to_int64s,
                                  Tensor.from_array(values, :i64).to_a]
    end
  end

  test "C's interrupt function is refused" do
    assert_raise(NotImplementedError) { GTensor.set_interrupt_func { true } }
  end

  test "equality in pieces" do
    left = Tensor.zeros(:i8, [3, 1 << 20]).rename(%i[y x])
    right = Tensor.zeros(:i8, [1 << 20, 3]).transpose
    assert_equal [true, false, false], [left == right, left == right.astype(:ui8), left == :x]
    right[-1, -1] = 1
    assert_not_equal left, right
  end

  test "errors" do
    error = assert_raise(GTensor::Error::Shape) { ramp.hypot([1, 2]) }
    assert_match(/\Ahypot: shapes/, error.message)
    assert_true error.backtrace.any?(/#{File.basename(__FILE__)}/)
    assert_raise(TypeError) { GTensor.load("x.npy", cancellable: ramp) }
  end

  test "scopes and the gradient mode follow the call" do
    x = ramp.tap { _1.requires_grad = true }
    dropped = nil
    kept = GTensor::Scope.open { (dropped = x.cos) && x.sin }
    assert_equal [true, false, true], [dropped.released?, kept.released?, kept.requires_grad?]
    assert_false GTensor.no_grad { x.tanh }.requires_grad?
  end

  test "a call that starts again draws its random numbers once" do
    generators = Array.new(2) { GTensor::Generator.new(1) }
    assert_equal(*generators.map { _1.permutation(3_000_000) })
    assert_equal [GTensor::Generator.new(1).tap { _1.permutation(3) }.counter] * 2,
                 generators.map(&:counter)
  end
end
