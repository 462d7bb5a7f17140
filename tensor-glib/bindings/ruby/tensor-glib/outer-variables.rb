# frozen_string_literal: true

module GTensor
  # What a traced block can read besides its arguments. A number that it reads becomes a constant of
  # the expression, which is right only for as long as these variables keep their values.
  class OuterVariables
    # The block's bytecode shows what it reads. These reach state that can't be watched.
    UNWATCHED = /^\W*\d+ (?:putself|get(?:instancevariable|global|classvariable|blockparam))/
    LOCAL = /^\W*\d+ getlocal\S* +([[:word:]]+)@/
    CONSTANT = /^\W*\d+ (?:getconstant +:|opt_getconstant_path +<ic:\d+ :*)([[:word:]]+)/
    PURE_CONSTANTS = %w[Complex E Expression Float GTensor INFINITY Integer Math PI Tensor].freeze
    # Past this many items, tracing again is about as quick as comparing them.
    MAX_ITEMS = 100

    # Whether nothing about the value can change.
    def self.constant?(value)
      case value
      when nil, true, false, Numeric, Symbol, DataType, Device, Expression then true
      else false
      end
    end

    # A copy to compare the value with later. One that can't be copied gives what equals nothing.
    def self.record(value, depth = 3)
      return value if constant?(value)
      return value.dup if value.is_a?(String)
      return Object.new unless (value in Array | Hash) && value.size <= MAX_ITEMS && depth.positive?

      [value.class, *value.map { record(_1, depth - 1) }]
    end

    def initialize(block)
      @code = RubyVM::InstructionSequence.of(block)&.disasm
      @binding = block.binding if watchable?
      @names = @binding ? @code.scan(LOCAL).flatten.map(&:to_sym) & @binding.local_variables : []
    end

    # Runs the trace, and gives a lambda that tells whether what it read is still the same. A
    # variable that the block itself changes, such as a log, says nothing about its next call.
    def watch
      before = read(@names)
      yield
      after = read(@names)
      kept = after.reject { |name, value| changed?(before[name], value) }
      -> { !@binding.nil? && read(kept.keys).eql?(kept) }
    end

    private

    def watchable?
      @code && !@code.match?(UNWATCHED) && (@code.scan(CONSTANT).flatten - PURE_CONSTANTS).empty?
    end

    def read(names) = names.to_h { [_1, self.class.record(@binding.local_variable_get(_1))] }

    # What couldn't be copied isn't known to have changed.
    def changed?(before, after)
      !before.eql?(after) && [before].flatten.none? { _1.instance_of?(Object) }
    end
  end
  private_constant :OuterVariables
end
