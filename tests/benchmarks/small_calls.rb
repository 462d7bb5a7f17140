# frozen_string_literal: true

# Times small calls through the Ruby layer, beside a bare introspected call that returns an object.
#
# The bare call is x.detach, as Ruby-GNOME's loader defines that method, in a process that never
# loads the layer. It takes no argument, computes nothing and returns a new tensor, so no call that
# gives a tensor does less.
#
# Each figure is the mean processor time of a call, with the garbage collection that it causes.
# The two processes take turns, so that both meet the same load.
#
# Usage: ruby small_calls.rb [SECONDS]
# Prints {"bare": ns, "cases": {"name": ns, ...}}.

require "json"
require "socket"

BATCH = 2000
CASES = [
  "x + y", "x * 2.0", "x + 1", "2.0 * x", "-x", "x > y", "x.sqrt", "x.maximum(y)", "x.add!(0.0)",
  "x.matmul(t)", "x.reshape(4, 2)", "x.transpose", "x.astype(:f32)", "x.softmax(-1)",
  "x.sum", "x.sum(0)", "x.mean(-1)", "x.argmax(1)", "x.sum([0, 1])", "n.sum(:batch)",
  "x.sum(axis: 0, keepdims: true)", "x.std(0, ddof: 1)",
  "v[3]", "x[1, 2]", "v[1..3]", "x[0.., 1]", "v[i]", "v[[1, 2]]",
  "v[3] = 1.0", "x[0] = r", "v[1..3] = 0",
  "x == y", "v.to_a", "Tensor[1.0, 2.0, 3.0]", "s.item", "x.shape", "Tensor.zeros([2, 4])"
].freeze

# Gives a lambda that runs a batch of the code, and gives the nanoseconds per call.
def compile(code, variables)
  variables.eval(code)
  variables.eval(<<~RUBY)
    lambda do
      start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :nanosecond)
      left = BATCH
      (#{code}) while (left -= 1) >= 0
      (Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :nanosecond) - start) / BATCH
    end
  RUBY
end

# In the child: times a batch for each line that arrives.
def serve_bare_batches(pipe)
  require "gio2"
  bare = Object.const_set(:Bare, Module.new)
  GObjectIntrospection::Loader.load("GTensor", bare, version: "1.0")
  x = bare::Tensor.from_doubles([*1..8].map(&:to_f), [2, 4])
  batch = compile("x.detach", binding.tap { _1.local_variable_set(:x, x) })
  pipe.puts(batch.call) while pipe.gets
end

def operands
  x = Tensor.arange(:f64, 1, 9).reshape([2, 4])
  values = {x:, y: x + 1, t: x.transpose.copy, n: x.rename(%i[batch class]), v: x.flatten.copy,
            r: x[1].copy, s: x.sum, i: Tensor[1, 2]}
  TOPLEVEL_BINDING.dup.tap { |variables| values.each { variables.local_variable_set(_1, _2) } }
end

deadline = Process.clock_gettime(Process::CLOCK_MONOTONIC) + Float(ARGV.fetch(0, 5))
ours, theirs = UNIXSocket.pair
child = fork do
  ours.close
  serve_bare_batches(theirs)
end
theirs.close

require "tensor-glib"
Tensor = GTensor::Tensor
variables = operands
batches = CASES.to_h { [_1, compile(_1, variables)] }
bare = []
times = Hash.new { |all, name| all[name] = [] }
loop do
  batches.each_slice(12) do |some|
    ours.puts
    bare << Integer(ours.gets)
    some.each { |name, batch| times[name] << batch.call }
  end
  break if Process.clock_gettime(Process::CLOCK_MONOTONIC) > deadline - 0.5
end
ours.close
Process.wait(child)
mean = ->(samples) { samples.sum / samples.size }
puts JSON.generate(bare: mean[bare], cases: times.transform_values(&mean))
