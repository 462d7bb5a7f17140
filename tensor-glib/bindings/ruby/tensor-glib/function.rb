# frozen_string_literal: true

require_relative "async-call"
require_relative "dispatcher"
require_relative "fibers"
require_relative "memory"
require_relative "misreadings"
require_relative "parameter"
require_relative "signature"
require_relative "tokens"

module GTensor
  # One function of the library, called with positional and keyword arguments.
  class Function
    # The kinds of result whose size Memory.report can work out.
    WEIGHED = %w[Bundle Bytes Scalar Tensor].freeze

    attr_reader :name

    def initialize(name, info, raw)
      @name = name
      @info = info
      @raw = raw
      @starts = name.end_with?("_async")
      @finishes = name.end_with?("_finish")
      @dispatcher = nil
    end

    def signature
      @signature ||= Signature.new(@name, @info.in_args.map { Parameter.new(@name, _1) })
    end

    def call(receiver, arguments, keywords, &)
      prepare unless @dispatcher
      @misreadings&.check(receiver, arguments, keywords)
      arguments = @signature.bind(receiver, arguments, keywords)
      values = convert(receiver, arguments)
      Fibers.enter
      @starts ? start(receiver, values, &) : dispatch(receiver, values)
    rescue Values::Symbolic
      raise unless receiver.is_a?(Tensor) && Operation.names.include?(@name)

      Values.expression(receiver, @name).public_send(@name, *arguments)
    end

    private

    # Most programs call few of the functions, so this waits for the first call.
    def prepare
      @parameters = signature.parameters
      @misreadings = Misreadings.for(@name, @info, @signature)
      @hides_memory = hides_memory?
      @dispatcher = Dispatcher.new(@info, @parameters, @raw)
    end

    # Only a function that can fail allocates elements. An operation that writes to a tensor, whose
    # parameters have declared kinds, keeps none.
    def hides_memory?
      result = Type.new(@info.return_type).kind
      declared = @info.in_args.any? { _1["kind"] }
      return false if result == "boolean" && declared && !@info["repeatable"]

      @info.flags.throws? && !WEIGHED.include?(result)
    end

    def dispatch(receiver, values)
      AsyncCall.of(values.first)&.raise_failure if @finishes
      result = if @hides_memory
                 Memory.reporting_growth { @dispatcher.call(receiver, values) }
               else
                 @dispatcher.call(receiver, values)
               end
      Memory.report(result, receiver, values) unless Memory.negligible?(result)
      Tokens.adopt(result)
    end

    def start(receiver, values, &callback)
      @signature.refuse("needs a block, to call when it is done") unless callback
      AsyncCall.new(receiver, @dispatcher.box(values)).start(@raw, &callback)
    end

    # A name of an axis is looked up in the receiver, or failing that in the first tensor.
    def convert(receiver, arguments)
      subject = receiver.is_a?(Tensor) ? receiver : nil
      values = []
      place = -1
      # A block would cost as much as a conversion does.
      while (parameter = @parameters[place += 1])
        values << parameter.convert(arguments[place], subject)
        subject ||= first_tensor(values[place])
      end
      values
    end

    def first_tensor(value)
      value = value.first if value.is_a?(Array)
      value if value.is_a?(Tensor)
    end
  end
  private_constant :Function
end
