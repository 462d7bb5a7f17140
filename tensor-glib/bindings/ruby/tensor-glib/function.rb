# frozen_string_literal: true

require_relative "async-call"
require_relative "dispatcher"
require_relative "fibers"
require_relative "memory"
require_relative "parameter"
require_relative "tokens"

module GTensor
  # One function of the library, called with positional and keyword arguments.
  class Function
    AXIS_KEYWORDS = %i[axis axes].freeze
    # The kinds of result whose size Memory.report can work out.
    WEIGHED = %w[Bundle Bytes Scalar Tensor].freeze

    # The twin that takes axes, such as sum_axes for sum.
    attr_writer :along_axes

    def initialize(name, info, raw)
      @name = name
      @info = info
      @raw = raw
      @starts = name.end_with?("_async")
      @finishes = name.end_with?("_finish")
    end

    def call(receiver, arguments, keywords, &)
      if @along_axes && keywords.any? && !accepts?(keywords)
        return @along_axes.call(receiver, arguments, with_axes(receiver, keywords))
      end

      invoke(receiver, bind(arguments, keywords), &)
    end

    private

    def invoke(receiver, arguments, &)
      values = convert(receiver, arguments)
      Fibers.enter
      return start(receiver, values, &) if @starts

      AsyncCall.of(values.first)&.raise_failure if @finishes
      result = dispatch(receiver, values)
      Memory.report(result, receiver, values)
      Tokens.adopt(result)
    rescue Values::Symbolic
      raise unless receiver.is_a?(Tensor) && Operation.names.include?(@name)

      Values.expression(receiver, @name).public_send(@name, *arguments)
    end

    def dispatch(receiver, values)
      return dispatcher.call(receiver, values) unless hides_memory?

      Memory.reporting_growth { dispatcher.call(receiver, values) }
    end

    # Only a function that can fail allocates elements.
    def hides_memory?
      return @hides_memory unless @hides_memory.nil?

      @hides_memory = @info.flags.throws? && !WEIGHED.include?(Type.new(@info.return_type).kind)
    end

    def start(receiver, values, &callback)
      refuse("needs a block, to call when it is done") unless callback
      AsyncCall.new(receiver, values).start(@raw, &callback)
    end

    def parameters
      @parameters ||= @info.in_args.map { |argument| Parameter.new(@name, argument) }
    end

    def names = @names ||= parameters.map(&:name)

    def dispatcher = @dispatcher ||= Dispatcher.new(@info, parameters, @raw)

    def accepts?(keywords) = (keywords.keys - names).empty?

    # An axis of nil, or none, means all of them.
    def with_axes(tensor, keywords)
      given = keywords.reject { |key, value| AXIS_KEYWORDS.include?(key) && value.nil? }
      given.keys.intersect?(AXIS_KEYWORDS) ? given : given.merge(axes: [*0...tensor.n_dimensions])
    end

    def bind(arguments, keywords)
      return arguments if keywords.empty? && arguments.size == parameters.size

      given = by_name(arguments)
      keywords.each { |key, value| given[check_keyword(key, given)] = value }
      parameters.map { |parameter| given.fetch(parameter.name) { parameter.default } }
    end

    def by_name(arguments)
      return names.first(arguments.size).zip(arguments).to_h if arguments.size <= names.size

      refuse("wrong number of arguments (given #{arguments.size}, expected #{names.inspect})")
    end

    def check_keyword(key, given)
      key = :axes if key == :axis && names.include?(:axes)
      unless names.include?(key)
        refuse("unknown keyword #{key.inspect}; there are #{names.inspect}")
      end
      refuse("#{key} is given twice") if given.key?(key)
      key
    end

    def convert(receiver, values)
      # A name of an axis is looked up in the receiver, or for concat and stack in the first tensor.
      subject = receiver.is_a?(Tensor) ? receiver : nil
      Array.new(values.size) do |place|
        converted = parameters[place].convert(values[place], subject)
        subject ||= converted.first if converted.is_a?(Array) && converted.first.is_a?(Tensor)
        converted
      end
    end

    def refuse(reason) = raise(ArgumentError, "#{@name}: #{reason}")
  end
  private_constant :Function
end
