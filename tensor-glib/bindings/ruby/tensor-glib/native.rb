# frozen_string_literal: true

require "fiddle"

module GTensor
  # Reaches C functions that introspection doesn't, in the libraries that are already loaded.
  module Native
    def self.function(name, parameters, result)
      # Some of them are Ruby's own, and need its lock.
      Fiddle::Function.new(Fiddle::Handle::DEFAULT[name], parameters, result, need_gvl: true)
    end
  end
  private_constant :Native
end
