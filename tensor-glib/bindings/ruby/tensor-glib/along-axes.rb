# frozen_string_literal: true

module GTensor
  # A function and its twin that takes axes, such as sum and sum_axes, as one method.
  #
  # The axes follow the arguments that can't be left out: sum(0), sum(0, 1), quantile(0.5, 0). Any
  # option, such as the correction of std, is then a keyword. No axis, or nil, means all of them.
  class AlongAxes
    # The norms of NumPy, PyTorch and Numo all take their order first.
    LEADING_OPTIONS = %i[order].freeze
    # These take the type to compute in.
    ACCUMULATING = /(sum|prod|mean|std|var)\z/

    def initialize(plain, twin)
      @plain = plain
      @twin = twin
      @accumulates = plain.name.match?(ACCUMULATING)
    end

    def call(receiver, arguments, keywords)
      return @plain.call(receiver, arguments, keywords) if arguments.empty? && keywords.empty?

      if keywords.key?(:dtype) && @accumulates
        return in_type(receiver, keywords) { call(_1, arguments, keywords) }
      end

      unless place_axes(arguments, keywords)
        return @plain.call(receiver, arguments, keywords) if @plain.signature.accepts?(keywords)

        keywords[:axes] = [*0...receiver.n_dimensions]
      end
      @twin.call(receiver, arguments, keywords)
    end

    # Yields the operand to reduce, and the twin's arguments by name. The axes may be nil.
    def by_name(receiver, arguments, keywords)
      in_type(receiver, keywords) do |operand|
        keywords[:axes] = nil unless place_axes(arguments, keywords)
        signature = @twin.signature
        values = signature.bind(operand, arguments, keywords)
        yield operand, signature.parameters.map(&:name).zip(values).to_h
      end
    end

    private

    # The library widens a sum of integers, so the result is converted too.
    def in_type(receiver, keywords)
      type = keywords.delete(:dtype) if @accumulates
      type ? yield(receiver.astype(type)).astype(type) : yield(receiver)
    end

    # Moves the axes to where the twin takes them, and tells whether there are any.
    def place_axes(arguments, keywords)
      n_leading = @n_leading ||= count_leading
      # A lone number is no use as the weights of average, so it is the axis.
      n_leading = 0 if @tensor_leads && axis?(arguments[0])
      axes = pop_axes(arguments, arguments.size - n_leading) or return named_axes?(keywords)
      return arguments << axes if n_leading == @axes_place

      # Axes that were given by name too stay, so that the signature refuses the call.
      keywords[keywords.key?(:axes) ? :axis : :axes] = axes
    end

    def pop_axes(arguments, count)
      return if count < 1

      axes = count == 1 ? arguments.pop : arguments.pop(count)
      axes.is_a?(Integer) || axes.is_a?(Symbol) ? axes : check_axes(axes)
    end

    def named_axes?(keywords)
      keywords.delete(:axes) if keywords[:axes].nil?
      keywords.delete(:axis) if keywords[:axis].nil?
      keywords.key?(:axis) || keywords.key?(:axes)
    end

    def axis?(value) = value.is_a?(Integer) || value.is_a?(Symbol) || value.is_a?(String)

    def check_axes(axes)
      return axes if axes.is_a?(Array) && (axes.all?(Integer) || axes.all? { axis?(_1) })

      (axes in nil | String | Range) ? axes : refuse_axes(axes)
    end

    def refuse_axes(axes)
      stranger = [axes].flatten(1).find { !axis?(_1) }
      options = @twin.signature.parameters.select(&:optional?).map { ", #{_1.name}:" }
      raise TypeError, "#{@plain.name}: expected an axis, but found #{stranger.class}; " \
                       "the keywords are axis:#{options.join}"
    end

    # How many positional arguments precede the axes. If the plain function has a parameter that its
    # twin lacks there, as tensordot has, then all of them are the plain function's.
    def count_leading
      before = @twin.signature.parameters.take_while { _1.name != :axes }
      @axes_place = before.size
      own = @plain.signature.parameters.reject { _1.name == :axis }
      return Float::INFINITY if own.size > before.size

      @tensor_leads = before.first&.kind == "Tensor"
      before.take_while { !_1.optional? || LEADING_OPTIONS.include?(_1.name) }.size
    end
  end
  private_constant :AlongAxes
end
