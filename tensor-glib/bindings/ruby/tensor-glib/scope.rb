# frozen_string_literal: true

require_relative "fibers"

module GTensor
  # The block form of a scope.
  class Scope
    # Runs the block, and then releases the tensors that it made, even if it raises. Those that it
    # returns, alone or within Arrays, Hashes and Structs, survive, as do those given to #keep.
    def self.open
      scope = new
      yield(scope).tap { |result| keep_within(scope, result) }
    ensure
      scope&.close
    end

    def self.keep_within(scope, result)
      seen = {}.compare_by_identity
      waiting = [result]
      until waiting.empty?
        case (value = waiting.pop)
        when Tensor then scope.keep(value)
        when Array, Hash, Struct then seen[value] ||= waiting.concat(value.to_a)
        end
      end
    end
    private_class_method :keep_within

    # While a scope is open, it is in the list of the fiber that opened it.
    module Listed
      def initialize
        super
        @list = Fibers.scopes.push(self)
      end

      def close
        super
      ensure
        place = @list&.rindex(self)
        @list.delete_at(place) if place
      end
    end
    prepend Listed
    private_constant :Listed
  end
end
