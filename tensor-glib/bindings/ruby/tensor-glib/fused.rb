# frozen_string_literal: true

require_relative "outer-variables"
require_relative "plain-number"
require_relative "trees"

# Tracing blocks into expressions.
module GTensor
  # Gives a lambda that runs a block of elementwise operations, casts and reductions in one pass.
  # The block gets expressions for the tensors, Arrays and numbers among the positional arguments.
  # It runs again whenever it may give another expression.
  def self.fuse(&block)
    raise ArgumentError, "fuse: needs a block" unless block

    Fused.new(block).method(:call).to_proc
  end

  # A block, and the expressions that it has given.
  class Fused
    MAX_TRACES = 64
    # +variables+ are the values that the block read, or nil if the expression serves one call only.
    Program = Struct.new(:expression, :outputs, :variables)
    # +reusable+ turns false if the block's course depended on what the next call may change.
    Trace = Struct.new(:inputs, :reusable)

    def self.trace = Thread.current[:gtensor_trace]
    def self.inputs = trace&.inputs

    def self.capture(tensor)
      raise TypeError, "an expression holds no tensors: name an input instead" unless inputs

      # It may have been computed from tensors that will have changed.
      trace.reusable = false
      Expression.input("captured#{inputs.size}".tap { inputs[_1] = tensor })
    end

    def initialize(block)
      @block = block
      @variables = OuterVariables.new(block)
      @programs = {}
    end

    def call(*arguments, **keywords)
      return @block.call(*arguments, **keywords) if Fused.trace || arguments.any?(Expression)

      named = arguments.each_with_index.to_h { |value, place| ["x#{place}", value] }
      inputs = named.select { |_, value| value in Tensor | Array | Numeric }
      key = [inputs.keys, *[named.except(*inputs.keys), keywords].map { to_key(_1.to_a) }]
      program = find_program(key) { trace(named, inputs, keywords) }
      Trees.refill(program.outputs, program.expression.evaluate_all(inputs.keys, inputs.values))
    end

    private

    # A copy that later changes don't reach. What can't be copied gives a key that equals no other.
    def to_key(value, depth = 3)
      return value.map { to_key(_1, depth - 1) } if value.is_a?(Array) && depth.positive?
      return value.dup if value.is_a?(String)

      OuterVariables.constant?(value) ? value : Object.new
    end

    # The library's plans belong to the expression that it has already seen.
    def find_program(key)
      known = @programs[key]
      return known if known&.variables && known.variables.eql?(@variables.read)

      program = yield
      seen = [known&.expression, @latest].find { _1 == program.expression }
      @latest = program.expression = seen || program.expression
      @programs.clear if @programs.size >= MAX_TRACES
      @programs[key] = program
    end

    def trace(named, inputs, keywords)
      trace = Thread.current[:gtensor_trace] = Trace.new(inputs, true)
      stand_ins = named.map { |name, value| inputs.key?(name) ? stand_in(name, value) : value }
      variables = @variables.read
      outputs = @block.call(*stand_ins, **keywords)
      expression = Expression.group(Trees.leaves(outputs), [])
      Program.new(expression, Trees.map(outputs) { nil }, (variables if trace.reusable))
    ensure
      Thread.current[:gtensor_trace] = nil
    end

    def stand_in(name, value)
      Expression.input(name).tap { PlainNumber.mark(_1, value) if value.is_a?(Numeric) }
    end
  end
  private_constant :Fused
end
