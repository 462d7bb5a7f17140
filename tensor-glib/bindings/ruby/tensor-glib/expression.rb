# frozen_string_literal: true

# Formulas that run in one pass.
module GTensor
  # Computes a formula, which is text or an Expression. Several outputs make an Array. Inputs are
  # keywords or a Hash; a Gio::Cancellable may follow the Hash.
  def self.evaluate(formula, inputs = {}, cancellable = nil, **keywords)
    inputs = inputs.merge(keywords)
    owner, *text = formula.is_a?(Expression) ? [formula] : [Tensor, formula]
    outputs = owner.evaluate_all(*text, inputs.keys, inputs.values, cancellable)
    outputs.size == 1 ? outputs.first : outputs
  end

  # An expression has a tensor's methods for elementwise operations and reductions.
  class Expression
    (Operation.names - ["clip"]).each do |name|
      define_method(name) { |*operands| Expression.call(name, [self, *operands]) }
    end

    # The typelib marks the tensor's methods that an expression has as reductions.
    methods = GObjectIntrospection::Repository.default.find("GTensor", "Tensor").methods
    methods.select { _1["reduction"] && _1.name.end_with?("_axes") }.each do |info|
      name = info.name.delete_suffix("_axes")
      define_method(name) do |*arguments, **keywords|
        Wrapping::ALONG_AXES[name].by_name(self, arguments, keywords) do |operand, options|
          operand.send(options.key?(:correction) ? :spread_over : :reduce_over, name, **options)
        end
      end
    end

    def clip(low = nil, high = nil)
      return minimum(high || self) unless low

      high ? Expression.call(:clip, [self, low, high]) : maximum(low)
    end

    alias truncate trunc

    def coerce(number) = [Values.expression(number, "coerce"), self]

    # Every object is truthy, so these are the only signs of a branch.
    %i[item to_f to_i all? any?].each do |name|
      define_method(name) do
        raise TypeError, "#{name}: an expression has no value yet; to branch, use where"
      end
    end

    remove_method :inspect
    def inspect = "#<#{self.class} #{self}>"

    private

    def reduce_over(name, axes:, keep_dimensions:)
      return reduce(name, keep_dimensions) if axes.nil?

      axes = Names.axes(axes, name) if axes.is_a?(Range)
      names, places = Array(axes).partition { _1 in String | Symbol }
      reduce_axes(name, places, names, keep_dimensions)
    end

    def spread_over(name, correction:, **options)
      raise TypeError, "#{name}: correction is a plain number" if correction.is_a?(Tensor)

      reduce_over(name, **options).with_correction(Float(correction))
    end
  end
end
