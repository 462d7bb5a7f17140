# frozen_string_literal: true

require_relative "function"

module GTensor
  # Loads the typelib, and puts a Function in front of each method, so that whatever the library
  # gains takes keywords and plain Ruby values with no code here.
  class Loader < GObjectIntrospection::Loader
    private

    def define_method(info, klass, name)
      super
      # Comparing with a stranger has to be false, not an error.
      return if name == "==" || plain_getter?(info)

      function = remember(klass, name, info, klass.instance_method(name))
      enumerable = Enumerable.method_defined?(name)
      klass.remove_method(name)
      klass.define_method(name) do |*arguments, **keywords, &block|
        next function.call(self, arguments, keywords, &block) unless block && enumerable

        Enumerable.instance_method(name).bind_call(self, *arguments, &block)
      end
    end

    def define_singleton_method(klass, name, info)
      super
      function = remember(klass, name, info, klass.singleton_class.instance_method(name))
      klass.singleton_class.remove_method(name)
      klass.define_singleton_method(name) do |*arguments, **keywords, &block|
        function.call(self, arguments, keywords, &block)
      end
    end

    # A type has at most one constructor.
    def load_methods_constructor(infos, klass)
      super
      function = Function.new("new", infos.first, klass.instance_method(:initialize))
      # Ruby doesn't warn of redefining a method that has an alias.
      klass.alias_method(:initialize, :initialize)
      klass.define_method(:initialize) do |*arguments, **keywords|
        function.call(self, arguments, keywords)
      end
    end

    def plain_getter?(info) = info.n_in_args.zero? && info.name.start_with?("get_", "is_")

    def remember(klass, name, info, raw)
      (@functions ||= {})[[klass, name]] = Function.new(name, info, raw)
    end

    def post_load(_repository, _namespace)
      @functions.each do |(klass, name), each|
        each.along_axes = @functions[[klass, "#{name}_axes"]]
      end
    end
  end
  private_constant :Loader
end
