# frozen_string_literal: true

module GTensor
  # The block form of a scope.
  class Scope
    # Runs the block, and then releases the tensors that it made, even if it raises. Those that it
    # returns, alone or within Arrays, Hashes and Structs, survive, as do those given to #keep.
    def self.open
      scope = new
      yield(scope).tap { |result| keep_within(scope, result, {}.compare_by_identity) }
    ensure
      scope&.close
    end

    def self.keep_within(scope, value, seen)
      return if seen.key?(value)

      seen[value] = true
      case value
      when Tensor then scope.keep(value)
      when Array, Hash, Struct then value.to_a.each { |item| keep_within(scope, item, seen) }
      end
    end
    private_class_method :keep_within
  end
end
