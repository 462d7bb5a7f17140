# frozen_string_literal: true

require_relative "memory"
require_relative "parameter"
require_relative "tensor-lists"

module GTensor
  # One function of the library, called with positional and keyword arguments.
  class Function
    AXIS_KEYWORDS = %i[axis axes].freeze
    UNDER_WAY = {}.compare_by_identity

    # The twin that takes axes, such as sum_axes for sum.
    attr_writer :along_axes

    def initialize(name, info, raw)
      @name = name
      @info = info
      @raw = raw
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
      return start(receiver, values, &) if @name.end_with?("_async")

      result = lists ? lists.call(receiver, values) : @raw.bind_call(receiver, *values)
      Memory.report(result, receiver, values)
      result
    rescue Values::Symbolic
      raise unless receiver.is_a?(Tensor) && Operation.names.include?(@name)

      Values.expression(receiver, @name).public_send(@name, *arguments)
    end

    def start(receiver, values, &callback)
      refuse("needs a block, to call when it is done") unless callback
      # Ruby-GNOME doesn't keep a class method's block alive, nor the arguments' signal handlers.
      done = proc do |source, result|
        UNDER_WAY.delete(done)
        callback.call(source, result)
      end
      @raw.bind_call(receiver, *values, &done)
      UNDER_WAY[done] = values
      nil
    end

    def parameters
      @parameters ||= @info.in_args.map { |argument| Parameter.new(@name, argument) }
    end

    def names = @names ||= parameters.map(&:name)

    def lists
      @lists = TensorLists.returned_by?(@info) && TensorLists.new(@info, parameters) if @lists.nil?
      @lists
    end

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
      # In concat and stack, names are those of the first tensor.
      subject = receiver.is_a?(Tensor) ? receiver : nil
      parameters.zip(values).map do |parameter, value|
        parameter.convert(value, subject).tap do |converted|
          subject ||= converted.first if parameter.kind == "Tensor" && parameter.list?
        end
      end
    end

    def refuse(reason) = raise(ArgumentError, "#{@name}: #{reason}")
  end
  private_constant :Function
end
