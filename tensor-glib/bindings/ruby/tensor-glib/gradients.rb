# frozen_string_literal: true

require_relative "fibers"
require_relative "keywords"
require_relative "rules"
require_relative "trees"

# Gradients of blocks, no_grad, and blocks with a backward rule of their own.
#
# C decides how a block is differentiated, in gtensor_to_variable and gtensor_value_and_gradients.
# This file only flattens the arguments and calls the block.
module GTensor
  CAPTURED = "the block captured a tensor that requires a gradient; " \
             "pass it as an argument, or detach it"
  private_constant :CAPTURED

  class << self
    # Runs the block with no gradients recorded in this fiber.
    def no_grad(&) = recording(false, &)

    # Gives a lambda that computes the gradient of a block with a single value. +argnums+ chooses
    # the argument, or with an Array several. One may be a tensor, a number, or Arrays and Hashes of
    # them.
    def grad(argnums: 0, &function)
      both = value_and_grad(argnums:, &function)
      ->(*arguments, **keywords) { both.call(*arguments, **keywords).last }
    end

    # Like grad, but the lambda gives [value, gradient].
    def value_and_grad(argnums: 0, &function)
      lambda do |*arguments, **keywords|
        trees = Array(argnums).map do |place|
          arguments[place] = Trees.map(arguments.fetch(place)) { variable(_1) }
        end
        value, *flat = differentiate(Trees.leaves(trees)) { function.call(*arguments, **keywords) }
        gradients = Trees.refill(trees, flat)
        [value, argnums.is_a?(Array) ? gradients : gradients.first]
      end
    end

    # Gives a lambda that runs the block on detached tensors, with +rule+ for its gradient. That is
    # called with the result's gradient, the result and the arguments. It gives the gradient of the
    # first argument, or an Array with one for each, in which nil stands for one that isn't needed.
    def custom_gradient(rule, &function)
      lambda do |*arguments, **keywords|
        inputs = arguments.grep(Tensor)
        constants = arguments.map { _1.is_a?(Tensor) ? Tensor : _1 }
        if Trees.leaves([constants, keywords]).grep(Tensor).any?(&:requires_grad?)
          raise ArgumentError, "a tensor that requires a gradient must be a positional argument"
        end

        result, *captured = call_detached(function, arguments, keywords)
        apply_rule = backward(rule, constants, keywords)
        result.with_gradient_rule(inputs + captured, [result, *inputs], &apply_rule)
      end
    end

    private

    def recording(enabled, &)
      raise TypeError, "gradients can't be controlled inside a fused block" if Fused.trace

      Fibers.with_recording(enabled, &)
    end

    def variable(value) = (value.is_a?(Tensor) ? value : Tensor.from_array(value, :f64)).to_variable

    # Runs the block, and gives its value and then the gradient for each variable.
    def differentiate(variables, &)
      value = Values.tensor(recording(true, &), "grad")
      # C refuses this too, but not with an ArgumentError.
      raise ArgumentError, "grad: shape #{value.shape} is not a single value" if value.size != 1

      value.value_and_gradients(variables)
    end

    # Gives an Array of the detached result. If the block captured a tensor that requires a
    # gradient, the undetached result follows, so that the rule can refuse a pass that needs it.
    def call_detached(function, arguments, keywords)
      detached = arguments.map { _1.is_a?(Tensor) && _1.requires_grad? ? _1.detach : _1 }
      value = recording(grad_enabled?) { function.call(*detached, **keywords) }
      result = Values.tensor(value, "custom_gradient")
      result.requires_grad? ? [result.detach, result] : [result]
    end

    # Makes the rule in a method of its own, since a block in custom_gradient would keep all of that
    # call's tensors alive. In +constants+, the class Tensor marks the place of each tensor.
    def backward(rule, constants, keywords)
      places = constants.each_index.select { constants[_1].equal?(Tensor) }
      lambda do |context|
        next context.fail(CAPTURED) if context.needs_gradient(places.size)

        result, *inputs = Array.new(context.n_saved) { context.get_saved(_1) }
        arguments = constants.map { _1.equal?(Tensor) ? inputs.shift : _1 }
        gradients = [rule.call(context.output_gradient, result, *arguments, **keywords)].flatten(1)
        places.each_with_index { context.set_input_gradient(_2, gradients[_1]) if gradients[_1] }
      end
    end
  end

  # What Ruby adds for gradients.
  class Tensor
    %i[backward gradients value_and_gradients].each do |name|
      plain = instance_method(name)
      remove_method name
      define_method(name) do |*arguments, **keywords|
        Rules.dropping_spent { plain.bind_call(self, *arguments, **keywords) }
      end
    end

    remove_method :with_gradient_rule
    # As in C, with the rule as the block. What that raises reaches the caller of the backward pass.
    def with_gradient_rule(inputs, saved = nil, &rule)
      raise ArgumentError, "with_gradient_rule: needs a block" unless rule

      lists = [inputs, saved || []].map do |list|
        list.map { Values.tensor(_1, "with_gradient_rule") }
      end
      Rules.attach(self, *lists, rule)
    end
    Keywords.accept(self, :with_gradient_rule)
  end

  # What a backward rule is given.
  class GradientContext
    plain = instance_method(:output_gradient)
    remove_method :output_gradient
    # Plain getters aren't wrapped in a Function, which would otherwise adopt the rule tokens.
    define_method(:output_gradient) { Tokens.adopt(plain.bind_call(self)) }
  end
end
