# frozen_string_literal: true

module GTensor
  # In JSON and YAML a tensor is its nested Arrays, or if it is 0-d its number. Each library then
  # treats the elements as it does Ruby's own: JSON writes every digit of an Integer, writes a
  # Complex as a String, and refuses NaN and the infinities unless it is given allow_nan.
  class Tensor
    # Active Support calls this.
    def as_json(*) = ndim.zero? ? item : to_a

    def to_json(...)
      require "json"
      as_json.to_json(...)
    end

    # Psych calls this. It would otherwise write an empty object.
    def encode_with(coder) = coder.represent_object(nil, as_json)
  end
end
