# frozen_string_literal: true

module GTensor
  # What a traced block can read besides its arguments, as its bytecode shows. A number that it
  # reads becomes a constant of the expression, which is right only while that stays the same.
  class OuterVariables
    # These instructions reach state that can't be watched.
    UNWATCHED = /^(?:putself|get(?:instancevariable|global|classvariable|blockparam))/
    # The last number says how many blocks further out the variable is.
    LOCAL = /^getlocal(?:_WC_(?<level>\d))? +(?<name>[[:word:]]+)@\d+(?:, (?<level>\d+))?/
    # These patterns match a variable that is read only to count up or to append to a log, and that
    # therefore can't affect the result.
    ADDING = /\G.*\nputobject.*\nopt_plus.*\n/
    STORING = /setlocal\S* +(?<name>[[:word:]]+)@.*\n/
    COUNTING = /#{ADDING}(?:#{STORING}|dup.*\n#{STORING}dup.*\nbranchunless)/
    LOGGING = /\G.*\n(?:put|getlocal).*\nopt_ltlt/
    CONSTANT = /^(?:getconstant +:|opt_getconstant_path +<ic:\d+ :*)([[:word:]]+)/
    PURE_CONSTANTS = %w[Complex Expression Float GTensor Integer Math Tensor].freeze

    # Whether nothing about the value can change.
    def self.constant?(value)
      (value in nil | true | false | Numeric | Symbol | DataType | Device | Expression) ||
        (value.is_a?(String) && value.frozen?)
    end

    def initialize(block)
      code = RubyVM::InstructionSequence.of(block)
      @binding = block.binding if code
      @locals = []
      @constants = []
      scan(code, 0) if code
    end

    # The values, to compare with later ones, or nil if one of them could change unseen.
    def read
      return unless @binding

      values = @locals.map { @binding.local_variable_get(_1) }
      # One that isn't defined here is inside another, as PI is inside Math.
      values += @constants.map { @binding.eval("#{_1} if defined?(#{_1})") }
      values if values.all? { self.class.constant?(_1) }
    end

    private

    def scan(code, depth)
      text = own_instructions(code)
      @binding = nil if text.match?(UNWATCHED)
      @constants |= text.scan(CONSTANT).flatten - PURE_CONSTANTS
      text.scan(LOCAL) do
        read = Regexp.last_match
        @locals |= [read[:name]] if read[:level].to_i > depth && !tally?(text, read)
      end
      code.each_child { scan(_1, depth + 1) }
    end

    # The listing goes on with the blocks inside this one.
    def own_instructions(code)
      lines = code.disasm.lines.drop(1).take_while { !_1.start_with?("== disasm") }
      lines.filter_map { _1[/^\d+ (.*\n)/, 1] }.join
    end

    def tally?(text, read)
      return true if text.match(COUNTING, read.end(0))&.[](:name) == read[:name]

      text.match?(LOGGING, read.end(0)) && @binding&.local_variable_get(read[:name]).is_a?(Array)
    end
  end
  private_constant :OuterVariables
end
