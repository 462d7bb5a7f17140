# frozen_string_literal: true

require_relative "trees"

# Tracing blocks into expressions.
module GTensor
  # Gives a lambda that runs a block of elementwise operations, casts and reductions in one pass.
  # The block gets expressions for the tensors, Arrays and numbers among the positional arguments.
  # It runs once for each value of the others and of the keywords.
  def self.fuse(&block)
    raise ArgumentError, "fuse: needs a block" unless block

    Fused.new(block).method(:call).to_proc
  end

  # A block, and the expressions that it has given.
  class Fused
    MAX_TRACES = 64
    Program = Struct.new(:expression, :outputs, :captures)

    def self.inputs = Thread.current[:gtensor_traced_inputs]

    def self.capture(tensor)
      raise TypeError, "an expression holds no tensors: name an input instead" unless inputs

      Expression.input("captured#{inputs.size}".tap { inputs[_1] = tensor })
    end

    def initialize(block)
      @block = block
      @programs = {}
    end

    def call(*arguments, **keywords)
      return @block.call(*arguments, **keywords) if Fused.inputs || arguments.any?(Expression)

      named = arguments.each_with_index.to_h { |value, place| ["x#{place}", value] }
      inputs = named.select { |_, value| value in Tensor | Array | Numeric }
      program = find_program([named.except(*inputs.keys), inputs.keys, keywords]) do
        trace(named, inputs, keywords)
      end
      Trees.refill(program.outputs, program.expression.evaluate_all(inputs.keys, inputs.values))
    end

    private

    # What a block captured may have been computed from tensors that have changed since, so such a
    # block runs again. The library's plans belong to the expression that it has already seen.
    def find_program(key)
      known = @programs[key]
      return known if known && !known.captures

      program = yield
      program.expression = known.expression if known&.expression == program.expression
      @programs.clear if @programs.size >= MAX_TRACES
      @programs[key] = program
    end

    def trace(named, inputs, keywords)
      n_arguments = inputs.size
      stand_ins = named.map { |name, value| inputs.key?(name) ? Expression.input(name) : value }
      Thread.current[:gtensor_traced_inputs] = inputs
      outputs = @block.call(*stand_ins, **keywords)
      expression = Expression.group(Trees.leaves(outputs), [])
      Program.new(expression, Trees.map(outputs) { nil }, inputs.size > n_arguments)
    ensure
      Thread.current[:gtensor_traced_inputs] = nil
    end
  end
  private_constant :Fused
end
