# frozen_string_literal: true

# JSON and YAML.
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

  # Ruby would write these as their inspect strings, or as empty objects, and lose a checkpoint.
  {
    Bundle => "use GTensor.save, or for the values alone its to_h",
    Generator => "store its seed and counter, or use Marshal",
    Optimizer => "write GTensor.save(file, optimizer.state), and restore it with state="
  }.each do |klass, advice|
    %i[as_json to_json encode_with].each do |name|
      klass.define_method(name) do |*|
        raise TypeError, "JSON and YAML can't hold a #{klass}; #{advice}"
      end
    end
  end
end
