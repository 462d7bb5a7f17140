# frozen_string_literal: true

require_relative "function"
require_relative "type"

module GTensor
  # Puts a Function in front of each method that Ruby-GNOME has made from the typelib, so that
  # whatever the library gains takes keywords and plain Ruby values with no code here.
  module Wrapping
    class << self
      def wrap_namespace(namespace)
        infos = GObjectIntrospection::Repository.default.to_enum(:each, namespace).to_a
        wrap_all(GTensor.singleton_class, infos.grep(GObjectIntrospection::FunctionInfo))
        infos.each do |info|
          next unless info in GObjectIntrospection::ObjectInfo | GObjectIntrospection::StructInfo

          wrap_class(GTensor.const_get(info.name), info.methods) if info.methods.any?
        end
      end

      private

      def wrap_class(klass, infos)
        constructors, others = infos.partition { _1.is_a?(GObjectIntrospection::ConstructorInfo) }
        methods, functions = others.partition { _1.is_a?(GObjectIntrospection::MethodInfo) }
        # A type has at most one constructor.
        wrap_constructor(klass, constructors.first) if constructors.any?
        wrap_all(klass, methods)
        wrap_all(klass.singleton_class, functions)
      end

      def wrap_constructor(klass, info)
        function = Function.new("new", info, klass.instance_method(:initialize))
        replace(klass, :initialize) do |*arguments, **keywords|
          function.call(self, arguments, keywords)
          Memory.report(self, nil, [])
        end
      end

      def wrap_all(owner, infos)
        functions = infos.filter_map do |info|
          name = ruby_name(owner, info)
          [name, wrap(owner, name, info)] if name
        end.to_h
        functions.each { |name, function| function.along_axes = functions["#{name}_axes"] }
      end

      # The name that Ruby-GNOME gave the method, or nil for one that is left as it is: a plain
      # getter, which needs no conversions, and ==, for which a stranger is unequal, not an error.
      def ruby_name(owner, info)
        return if plain_getter?(info) && !owner.singleton_class?

        short = info.name.sub(/\A(get|is|list)_/, "").sub(/\Ato_string\z/, "to_s")
        [info.name, "#{info.name}?", short, "#{short}?"].find { owner.method_defined?(_1, false) }
      end

      def plain_getter?(info)
        info.n_in_args.zero? && info.name.start_with?("get_", "is_") &&
          !(Type.new(info.return_type).kind in "Tensor" | "Bundle" | "Expression")
      end

      def wrap(owner, name, info)
        function = Function.new(name, info, owner.instance_method(name))
        enumerable = !owner.singleton_class? && Enumerable.method_defined?(name)
        replace(owner, name) do |*arguments, **keywords, &block|
          next function.call(self, arguments, keywords, &block) unless block && enumerable

          Enumerable.instance_method(name).bind_call(self, *arguments, &block)
        end
        alias_setter(owner, name) if name.start_with?("set_") && info.n_in_args == 1
        function
      end

      def alias_setter(owner, name)
        setter = "#{name.delete_prefix('set_')}="
        owner.remove_method(setter) if owner.method_defined?(setter, false)
        owner.alias_method(setter, name)
      end

      def replace(owner, name, &)
        # Ruby doesn't warn of redefining a method that has an alias.
        owner.alias_method(name, name)
        owner.define_method(name, &)
      end
    end
  end
  private_constant :Wrapping
end
