# frozen_string_literal: true

require_relative "outer-variables"
require_relative "plain-number"
require_relative "trees"

# GTensor.fuse, which traces a block: it calls the block with expressions in place of its tensors,
# and keeps the expression that comes back.
#
# C names the inputs, reuses compiled plans and runs the expression (ops/evaluate/trace.c). This
# file decides what only Ruby can know: which arguments are tensors, and whether a trace is still
# valid.
module GTensor
  # Gives a lambda that runs a block of elementwise operations, casts and reductions in one pass.
  # The block gets expressions for the tensors, Arrays and numbers among the positional arguments.
  # It runs again whenever it may give another expression.
  def self.fuse(&block)
    raise ArgumentError, "fuse: needs a block" unless block

    Fused.new(block).method(:call).to_proc
  end

  # A fused block, with a traced program for each combination of its static arguments.
  class Fused
    MAX_TRACES = 64
    # +outputs+ shows how the results are nested. +variables+ are the outer variables that the block
    # read, or nil if the program serves one call only.
    Program = Struct.new(:expression, :outputs, :variables)
    # +inputs+ are the traced arguments and then the captured tensors. +reusable+ turns false if the
    # block depended on something that the next call may change.
    Trace = Struct.new(:inputs, :reusable)

    def self.trace = Thread.current[:gtensor_trace]

    def self.capture(tensor)
      raise TypeError, "an expression holds no tensors: name an input instead" unless trace

      # The block may have computed this tensor from others, which may change before the next call.
      trace.reusable = false
      Expression.argument(trace.inputs.push(tensor).size - 1)
    end

    def initialize(block)
      @block = block
      @variables = OuterVariables.new(block)
      @programs = {}
    end

    def call(*arguments, **keywords)
      return @block.call(*arguments, **keywords) if Fused.trace || arguments.any?(Expression)

      inputs = arguments.select { traced?(_1) }
      key = [*arguments.map { traced?(_1) ? Expression : to_key(_1) }, to_key(keywords.to_a)]
      program = find_program(key) { trace(arguments, keywords, inputs, key) }
      Trees.refill(program.outputs, program.expression.replay(inputs))
    end

    private

    def traced?(value) = (value in Tensor | Array | Numeric)

    # A copy of a static argument that later changes don't reach. The class Object stands for a
    # value that can't be copied, which makes the block run at each call.
    def to_key(value, depth = 3)
      return value.map { to_key(_1, depth - 1) } if value.is_a?(Array) && depth.positive?
      return value.dup if value.is_a?(String)

      OuterVariables.constant?(value) ? value : Object
    end

    def find_program(key)
      known = @programs[key]
      return known if known&.variables && known.variables.eql?(@variables.read)

      @programs.clear if !known && @programs.size >= MAX_TRACES
      @programs[key] = yield
    end

    def trace(arguments, keywords, inputs, key)
      trace = Thread.current[:gtensor_trace] = Trace.new(inputs, !key.flatten.include?(Object))
      variables = @variables.read
      outputs = @block.call(*stand_ins(arguments), **keywords)
      expression = Expression.from_trace(Trees.leaves(outputs), @programs[key]&.expression)
      Program.new(expression, Trees.map(outputs) { nil }, (variables if trace.reusable))
    ensure
      Thread.current[:gtensor_trace] = nil
    end

    def stand_ins(arguments)
      place = -1
      arguments.map do |value|
        next value unless traced?(value)

        Expression.argument(place += 1).tap { PlainNumber.mark(_1, value) if value.is_a?(Numeric) }
      end
    end
  end
  private_constant :Fused
end
