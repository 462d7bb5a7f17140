# frozen_string_literal: true

module GTensor
  # A plain value at the place of an optional tensor is most often meant for a later parameter, as
  # in q.scaled_dot_product_attention(k, v, true), x.layer_norm(1e-5) and x.trapezoid(0), or is
  # PyTorch's shape, as in x.layer_norm([4]). This refuses such a call. By name, the value is taken.
  class Misreadings
    # Gives nil for a function that has no such place.
    def self.for(name, info, signature)
      return if !info["operation"] || info["elementwise"]

      places = signature.parameters.each_index.select do |place|
        parameter = signature.parameters[place]
        parameter.kind == "Tensor" && parameter.optional? && !parameter.list?
      end
      new(name, signature, places, info["family"] == "nn") if places.any?
    end

    def initialize(name, signature, places, layer)
      @name = name
      @signature = signature
      @parameters = signature.parameters
      @places = places
      @layer = layer
    end

    def check(receiver, arguments, keywords)
      @places.each do |place|
        value = arguments[place]
        next if value.nil? || value.is_a?(Tensor)

        refuse(value, place) if misread?(place, receiver, arguments, keywords)
      end
    end

    private

    def misread?(place, receiver, arguments, keywords)
      value = arguments[place]
      unserved = @signature.unserved(arguments, keywords)
      (value in true | false) || shape?(value, receiver) || setting?(value, place, unserved) ||
        (arguments.size == 1 && axis?(value, receiver, unserved))
    end

    def shape?(value, receiver)
      @name.end_with?("_norm") && value.is_a?(Array) && value.any? { _1 != 1 } &&
        value == receiver.shape.last(value.size)
    end

    # An Integer may be a size or any setting, and a Float only a float that has no value yet.
    def setting?(value, place, unserved)
      return false unless @layer && value.is_a?(Numeric) && @parameters[place].name != :scale
      return @parameters.drop(place).any? { _1.kind != "Tensor" } if value.is_a?(Integer)

      unserved.any? { _1.kind == "double" }
    end

    def axis?(value, receiver, unserved)
      value.is_a?(Integer) && unserved.any? { _1.name == :axis } &&
        value.between?(-receiver.ndim, receiver.ndim - 1)
    end

    def refuse(value, place)
      known = @parameters.select(&:optional?).map { "#{_1.name}:" }.join(", ")
      @signature.refuse("#{value.inspect} would be taken as the tensor " \
                        "#{@parameters[place].name}; name the one that you mean, of #{known}")
    end
  end
  private_constant :Misreadings
end
