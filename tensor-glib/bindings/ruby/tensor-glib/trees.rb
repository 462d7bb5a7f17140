# frozen_string_literal: true

module GTensor
  # Values nested in Arrays and Hashes.
  module Trees
    def self.map(tree, &)
      case tree
      when Array then tree.map { map(_1, &) }
      when Hash then tree.transform_values { map(_1, &) }
      else yield tree
      end
    end

    def self.leaves(tree) = [].tap { |leaves| map(tree) { leaves << _1 } }

    # A tree like this one, with other leaves.
    def self.refill(tree, leaves) = leaves.dup.then { |rest| map(tree) { rest.shift } }
  end
  private_constant :Trees
end
