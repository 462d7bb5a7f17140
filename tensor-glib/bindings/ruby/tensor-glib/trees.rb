# frozen_string_literal: true

module GTensor
  # Values nested in Arrays and Hashes.
  module Trees
    # Copies the tree, with the block's value for each leaf. An explicit stack allows any depth.
    def self.map(tree)
      root = [tree]
      # For each container on the way down: the original, its copy, and the keys yet to be visited.
      path = [[root, root, [0]]]
      inside = {}.compare_by_identity
      until path.empty?
        _, copy, keys = path.last
        next inside.delete(path.pop.first) if keys.empty?

        value = copy[key = keys.shift]
        copy[key] = (value in Array | Hash) ? descend(value, path, inside) : yield(value)
      end
      root.first
    end

    def self.descend(container, path, inside)
      raise ArgumentError, "an Array or a Hash contains itself" if inside[container]

      inside[container] = true
      copy = container.is_a?(Hash) ? container.transform_values(&:itself) : [].concat(container)
      path << [container, copy, copy.is_a?(Hash) ? copy.keys : [*0...copy.size]]
      copy
    end
    private_class_method :descend

    def self.leaves(tree) = [].tap { |leaves| map(tree) { leaves << _1 } }

    # A tree like this one, with other leaves.
    def self.refill(tree, leaves) = leaves.dup.then { |rest| map(tree) { rest.shift } }
  end
  private_constant :Trees
end
