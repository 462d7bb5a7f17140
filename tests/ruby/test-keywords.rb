# frozen_string_literal: true

require "test/unit"
require "tensor-glib"

Tensor = GTensor::Tensor

# The methods that the layer writes by hand take C's names as keywords, as the others do.
class TestKeywords < Test::Unit::TestCase
  def ruby_method(owner, info)
    case info
    when GObjectIntrospection::ConstructorInfo then owner.instance_method(:initialize)
    when GObjectIntrospection::MethodInfo
      owner.instance_method(info.name) if owner.method_defined?(info.name)
    else owner.method(info.name) if owner.respond_to?(info.name)
    end
  end

  test "every method with arguments takes keywords" do
    classes = GObjectIntrospection::Repository.default.to_enum(:each, "GTensor")
                                              .grep(GObjectIntrospection::ObjectInfo)
    methods = classes.flat_map do |each|
      owner = GTensor.const_get(each.name)
      each.methods.select { _1.n_in_args.positive? }.filter_map { ruby_method(owner, _1) }
    end
    assert_operator methods.size, :>, 200
    assert_equal([], methods.reject { _1.parameters.assoc(:keyrest) || _1.parameters.assoc(:rest) })
  end

  test "a bundle" do
    bundle = GTensor::Bundle.new.freeze
    bundle.insert(tensor: [1], name: :a)
    bundle.insert("b", tensor: [2])
    assert_equal [[1], [2]], [bundle.lookup(name: "a").to_a, bundle.lookup(:b).to_a]
    assert_raise_message(/tensor is missing/) { bundle.insert(name: "c") }
    assert_raise_message(/keyword :name/) { bundle.lookup("a", name: "a") }
  end

  test "the others" do
    tensor = Tensor.new(data_type: :i8, data: "\3", shape: [1], dimension_names: %w[x])
    assert_equal [[3], %w[x]], [tensor.to_a, tensor.names]
    assert_equal tensor, Tensor.from_variant(variant: tensor.to_variant)
    bytes = tensor.save_bytes(GTensor::FileOptions.new.tap { _1.format = :npy })
    assert_equal [3], GTensor::Reader.open_bytes(cancellable: nil, bytes:).read("").to_a
    assert_equal GTensor::Device.cpu, GTensor::Device.from_name(name: "cpu")

    x = Tensor[1.0].tap { _1.requires_grad = true }
    x.detach.with_gradient_rule(inputs: [x], saved: [Tensor[7.0]]) do |context|
      context.set_input_gradient(0, context.get_saved(0))
    end.backward(keep_graph: false)
    assert_equal [7], x.grad.to_a
  end
end
