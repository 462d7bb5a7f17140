# frozen_string_literal: true

require_relative "along-axes"
require_relative "direct"
require_relative "function"
require_relative "type"
require_relative "with-options"

module GTensor
  # Puts a Function in front of each method that Ruby-GNOME has made from the typelib, so that
  # whatever the library gains takes keywords and plain Ruby values with no code here.
  module Wrapping
    # The AlongAxes behind each method of a tensor that has one, by name.
    ALONG_AXES = {} # rubocop:disable Style/MutableConstant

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
        getters, others = infos.partition { !owner.singleton_class? && plain_getter?(_1) }
        getters.each { wrap_getter(owner, _1) } if [Tensor, DataType].include?(owner)
        named = others.to_h { [ruby_name(owner, _1), _1] }.except(nil)
        functions = named.to_h do |name, info|
          [name, Function.new(name, info, owner.instance_method(name))]
        end
        named.each { |name, info| wrap(owner, name, info, with_twin(owner, name, functions)) }
      end

      def with_twin(owner, name, functions)
        full = functions["#{name}_full"] and return WithOptions.new(functions[name], full)
        twin = functions["#{name}_axes"] or return functions[name]

        AlongAxes.new(functions[name], twin).tap { ALONG_AXES[name] = _1 if owner == Tensor }
      end

      # The name that Ruby-GNOME gave the method. It is nil for ==, which is left as it is, since a
      # stranger is unequal, not an error.
      def ruby_name(owner, info)
        short = info.name.sub(/\A(get|is|list)_/, "").sub(/\Ato_string\z/, "to_s")
        [info.name, "#{info.name}?", short, "#{short}?"].find { owner.method_defined?(_1, false) }
      end

      # A plain getter needs no conversions. Direct only makes it quicker.
      def wrap_getter(owner, info)
        name = ruby_name(owner, info)
        direct = Direct.for(info)
        replace(owner, name) { direct.get(self) } if name && direct
      end

      def plain_getter?(info)
        info.n_in_args.zero? && info.name.start_with?("get_", "is_") &&
          !(Type.new(info.return_type).kind in "Tensor" | "Bundle" | "Expression")
      end

      def wrap(owner, name, info, function)
        enumerable = !owner.singleton_class? && Enumerable.method_defined?(name)
        replace(owner, name) do |*arguments, **keywords, &block|
          next function.call(self, arguments, keywords, &block) unless block && enumerable

          Enumerable.instance_method(name).bind_call(self, *arguments, &block)
        end
        alias_setter(owner, name) if name.start_with?("set_") && info.n_in_args == 1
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
