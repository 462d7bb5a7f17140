# frozen_string_literal: true

require_relative "plain-number"

# Ruby's Math, for tensors.
module GTensor
  # Lets Math.sqrt and its kin take a tensor of one element. Math accepts only a Numeric, which a
  # GLib::Object can't be, and asks no other class for help. So these methods stand in front of it.
  module MathFunctions
    # Stands for a base that wasn't given.
    NATURAL = Object.new.freeze

    # Gives the number in a tensor, or in a plain number of a fused block.
    def self.number(value, function)
      case value
      when PlainNumber then value.to_f
      when Expression then refuse(function, "needs a value, which an expression lacks")
      when Tensor then element(value, function)
      else value
      end
    end

    def self.element(tensor, function)
      refuse(function, "takes one element") if tensor.size != 1
      return tensor.item unless tensor.requires_grad? && GTensor.grad_enabled?

      refuse(function, "would lose the gradient; pass x.item if that is meant")
    end

    def self.refuse(function, reason)
      own = Tensor.method_defined?(function) ? "x.#{function}" : "its own methods"
      raise TypeError, "Math.#{function} #{reason}. For a tensor, use #{own}"
    end

    # Every program's calls of Math pay for these, and a block or a splat would cost several times
    # as much as a plain method.
    Math.singleton_methods(false).select { Math.method(_1).arity.positive? }.each do |name|
      parameters = %w[x y].first(Math.method(name).arity)
      module_eval <<~RUBY, __FILE__, __LINE__ + 1
        # def sqrt(x)
        #   return super if x.is_a?(Numeric)
        #   super(MathFunctions.number(x, :sqrt))
        # end
        def #{name}(#{parameters.join(', ')})
          return super if #{parameters.map { "#{_1}.is_a?(Numeric)" }.join(' && ')}
          super(#{parameters.map { "MathFunctions.number(#{_1}, :#{name})" }.join(', ')})
        end
      RUBY
    end

    def log(value, base = NATURAL)
      value = MathFunctions.number(value, :log) unless value.is_a?(Numeric)
      NATURAL.equal?(base) ? super(value) : super(value, MathFunctions.number(base, :log))
    end

    # For a class that includes Math.
    Included = dup.tap { |copy| copy.module_eval { private(*instance_methods(false)) } }
  end

  Math.singleton_class.prepend(MathFunctions)
  Math.prepend(MathFunctions::Included)
  private_constant :MathFunctions
end
